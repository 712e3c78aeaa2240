"""Pretrained transformers, by name on the Hugging Face Hub or from a folder."""

from typing import Any

from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from rexkg.errors import InputError


def load_pretrained(
    name: str, way_out: str, layers: int | None = None, kind: Any = AutoModel, **changes: Any
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """Load a model, or its lowest `layers`, and its tokenizer. A model that is on disk costs no request."""
    for local in (True, False):
        try:
            config = AutoConfig.from_pretrained(name, local_files_only=local, **changes)
            config.num_hidden_layers = min(config.num_hidden_layers, layers or config.num_hidden_layers)
            model = kind.from_pretrained(name, config=config, local_files_only=local, dtype="float32")
            tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=local)
            if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers makes one up, which knows no word
                raise OSError("its tokenizer files are missing")
            return model, tokenizer
        except (OSError, ValueError, SafetensorError) as error:
            cause = str(error).splitlines()[0]
    raise InputError(
        f"The model '{name}' is not whole on this machine and could not be downloaded. {way_out} ({cause})"
    )
