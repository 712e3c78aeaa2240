"""An extractor's folder: weights, tokenizer, labels, settings and dev scores."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.initialization import no_init_weights

from rexkg import ASSETS
from rexkg.errors import InputError
from rexkg.extraction.pure import Pure, PureSettings
from rexkg.files import check_version, read_json, write_json
from rexkg.schema import ENTITY_LABELS, RELATION_LABELS

FORMAT_VERSION = 1
BUNDLED = ASSETS / "extractor"
SETTINGS, WEIGHTS = "extractor.json", "model.safetensors"


def save_pure(model: Pure, folder: Path) -> None:
    description = {
        "format_version": FORMAT_VERSION,
        "entity_labels": ENTITY_LABELS,
        "relation_labels": RELATION_LABELS,
        "settings": asdict(model.settings),
    }
    write_json(description, folder / SETTINGS)
    # fp16 halves the file. `save_file` would leave it readable by its owner alone.
    (folder / WEIGHTS).write_bytes(save({name: weight.half() for name, weight in model.state_dict().items()}))
    model.encoder.transformer.config.save_pretrained(folder)
    model.encoder.tokenizer.save_pretrained(folder)


def load_pure(folder: Path) -> Pure:
    settings = _description(folder)["settings"]
    try:
        # Scoring must not change the course of a seeded training run.
        with torch.random.fork_rng(devices=[]), no_init_weights():
            transformer = AutoModel.from_config(AutoConfig.from_pretrained(folder), dtype="float32")
            model = Pure(transformer, AutoTokenizer.from_pretrained(folder), PureSettings(**settings)).float()
        model.load_state_dict(load_file(folder / WEIGHTS))
    except (OSError, ValueError, TypeError, RuntimeError, SafetensorError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"The extractor in {folder} is damaged ({cause}). Copy or train it again.") from None
    return model.eval()


def fingerprint(folder: Path) -> str:
    """Names an extractor by what it predicts with, wherever its folder is."""
    digest = hashlib.sha256(repr(sorted(_description(folder)["settings"].items())).encode())
    digest.update((folder / WEIGHTS).read_bytes())
    return "pure-" + digest.hexdigest()[:12]


def _description(folder: Path) -> dict[str, Any]:
    for name in (SETTINGS, WEIGHTS, "config.json", "tokenizer.json"):
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}. Give the extractor folder that train.py wrote.")
    description = read_json(folder / SETTINGS)
    if not (isinstance(description, dict) and isinstance(description.get("settings"), dict)):
        raise InputError(f"{folder / SETTINGS} has no settings. Copy or train the extractor again.")
    check_version(description, FORMAT_VERSION, folder / SETTINGS)
    if (description.get("entity_labels"), description.get("relation_labels")) != ([*ENTITY_LABELS], [*RELATION_LABELS]):
        raise InputError(f"{folder / SETTINGS} lists other labels than rexkg's. Copy or train the extractor again.")
    return description
