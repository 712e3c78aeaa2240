"""A trained generator's folder, and the examples that it reads."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model
from transformers import AutoTokenizer, BartConfig, BartForConditionalGeneration
from transformers.initialization import no_init_weights

from rexkg.errors import InputError
from rexkg.extraction.hardware import choose_device
from rexkg.extraction.labeller import Progress
from rexkg.files import check_version, read_json, write_json
from rexkg.generation.decoding import Decoding
from rexkg.generation.images import Backbone, Precomputed
from rexkg.generation.knowledge import Triple
from rexkg.generation.model import Example, KgvlBart, KgvlSettings
from rexkg.generation.studies import Study

FORMAT_VERSION, DESCRIPTION, WEIGHTS = 1, "generator.json", "model.safetensors"
Features = Backbone | Precomputed


def as_examples(studies: Sequence[Study], features: Features | None, progress: Progress) -> list[Example]:
    """A view that is not named, or not found, is missing."""
    if features is None:
        return [Example(study.tags, None, study.report) for study in studies]
    steps = progress.steps(studies, len(studies), "Reading images")
    views = [[features(name) if name else None for name in study.views] for study in steps]
    if not (found := [vector for own in views for vector in own if vector is not None]):
        raise InputError("No image of these studies was found. Check the images' path, and their names or projections.")
    if absent := sum(bool(name) for study in studies for name in study.views) - len(found):
        progress.say(f"{len(found):,} images were found. {absent:,} were not, and count as missing views.")
    filled = (np.stack([np.zeros_like(found[0]) if vector is None else vector for vector in own]) for own in views)
    return [Example(study.tags, torch.tensor(own), study.report) for study, own in zip(studies, filled, strict=True)]


def save_generator(model: KgvlBart, decoding: Decoding, images: dict[str, str] | None, folder: Path) -> None:
    """`images` says where the features came from."""
    description = {
        "format_version": FORMAT_VERSION,
        "settings": asdict(model.settings),
        "decoding": asdict(decoding),
        "images": images,
        "vocabulary": model.vocabulary,
        "triples": model.triples,
    }
    write_json(description, folder / DESCRIPTION, indent=None)
    save_model(model, str(folder / WEIGHTS))
    model.bart_config.save_pretrained(folder)
    model.tokenizer.save_pretrained(folder)


def load_generator(folder: Path, device: str = "auto") -> tuple[KgvlBart, Decoding, dict[str, str] | None]:
    if not (folder / DESCRIPTION).is_file():
        raise InputError(f"{folder} has no {DESCRIPTION}. Give the generator folder that train.py wrote.")
    try:
        check_version(about := read_json(folder / DESCRIPTION), FORMAT_VERSION, folder / DESCRIPTION)
        with no_init_weights():
            bart = BartForConditionalGeneration(BartConfig.from_pretrained(folder))
        bart.tie_weights()
        tokenizer = AutoTokenizer.from_pretrained(folder)
        triples = [Triple(*row) for row in about["triples"]]
        model = KgvlBart(bart, tokenizer, about["vocabulary"], triples, KgvlSettings(**about["settings"]))
        load_model(model, folder / WEIGHTS)
        return model.eval().to(choose_device(device)), Decoding(**about["decoding"]), about["images"]
    except InputError:
        raise
    except (AttributeError, LookupError, OSError, RuntimeError, SafetensorError, TypeError, ValueError) as error:
        raise InputError(
            f"The generator in {folder} is damaged ({str(error).splitlines()[0]}). Copy it again."
        ) from None
