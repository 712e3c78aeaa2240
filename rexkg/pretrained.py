"""Pretrained transformers, by name on the Hugging Face Hub or from a folder."""

import hashlib
from collections.abc import Callable
from typing import Any

from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from rexkg.errors import InputError


def load_pretrained(
    name: str, way_out: str, layers: int | None = None, kind: Any = AutoModel, **changes: Any
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """A text model, or its lowest `layers`, and its tokenizer."""

    def load(local: bool) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
        config = AutoConfig.from_pretrained(name, local_files_only=local, **changes)
        config.num_hidden_layers = min(config.num_hidden_layers, layers or config.num_hidden_layers)
        model = kind.from_pretrained(name, config=config, local_files_only=local, dtype="float32")
        tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=local)
        if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers makes one up, which knows no word
            raise OSError("its tokenizer files are missing")
        return model, tokenizer

    return disk_first(load, name, way_out)


def disk_first[Loaded](load: Callable[[bool], Loaded], name: str, way_out: str) -> Loaded:
    """`load` takes `local_files_only`. A model that is on disk then costs no request."""
    for local in (True, False):
        try:
            return load(local)
        except (ImportError, OSError, ValueError, SafetensorError) as error:
            cause = str(error).strip().partition("\n")[0]
    raise InputError(
        f"The model '{name}' is not whole on this machine and could not be downloaded. {way_out} ({cause})"
    )


def weights_digest(model: PreTrainedModel) -> str:
    """Of a sample of the weights, since a folder's name says little. A checkpoint may lack the pooler."""
    samples = (own.detach().flatten()[:64] for name, own in model.named_parameters() if "pooler" not in name)
    return hashlib.sha256(b"".join(sample.numpy().tobytes() for sample in samples)).hexdigest()
