"""A trained generator: its folder, and how it searches for a report."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model
from transformers import AutoTokenizer, BartConfig, BartForConditionalGeneration

from rexkg.errors import InputError, require_at_least
from rexkg.extraction.hardware import choose_device, has_fast_bf16
from rexkg.extraction.labeller import Progress
from rexkg.files import check_version, read_json, write_json
from rexkg.generation.baselines import most_central
from rexkg.generation.images import Backbone, Precomputed
from rexkg.generation.knowledge import Triple
from rexkg.generation.model import Example, KgvlBart, KgvlSettings
from rexkg.generation.studies import NORMAL, Study

FORMAT_VERSION, DESCRIPTION, WEIGHTS = 1, "generator.json", "model.safetensors"
ROWS_AT_ONCE = 96
Features = Backbone | Precomputed


@dataclass(frozen=True)
class Decoding:
    beams: int = 5
    length_penalty: float = 0.6
    samples: int = 0  # if any, the beam or sample that agrees most with the samples is chosen

    def __post_init__(self) -> None:
        require_at_least(1, "decoding.beams", self.beams)
        require_at_least(0, "decoding.samples", self.samples)
        if not isinstance(self.length_penalty, int | float):
            raise InputError(f"decoding.length_penalty must be a number, not {self.length_penalty!r}.")


def as_examples(studies: Sequence[Study], features: Features | None, progress: Progress) -> list[Example]:
    """A view that is not named, or not found, is missing."""
    if features is None:
        return [Example(study.id, study.tags, None, study.report) for study in studies]
    steps = progress.steps(studies, len(studies), "Reading images")
    views = [[features(name) if name else None for name in study.views] for study in steps]
    if not (found := [vector for own in views for vector in own if vector is not None]):
        raise InputError("No image of these studies was found. Check the images' path, and their names or projections.")
    if absent := sum(bool(name) for study in studies for name in study.views) - len(found):
        progress.say(f"{len(found):,} images were found. {absent:,} were not, and count as missing views.")
    filled = (np.stack([np.zeros_like(found[0]) if vector is None else vector for vector in own]) for own in views)
    return [
        Example(study.id, study.tags, torch.tensor(own), study.report)
        for study, own in zip(studies, filled, strict=True)
    ]


def generate(
    model: KgvlBart, examples: Sequence[Example], decoding: Decoding, progress: Progress | None = None
) -> list[str]:
    """Studies with the same inputs get the same report, which is searched for once."""
    keys = [(own.tags, b"" if own.features is None else own.features.numpy().tobytes()) for own in examples]
    distinct = dict(zip(keys, examples, strict=True))
    order = sorted(distinct, key=lambda key: (len(key[0]), key))  # more findings make longer reports
    size = max(ROWS_AT_ONCE // max(decoding.beams, decoding.samples), 1)
    # A third of all studies share the report of `normal`, so it gets a batch's samples to itself.
    alone = [key for key in order if key == (NORMAL, b"")]
    others = [key for key in order if key not in alone]
    batches = [[key] for key in alone] + [others[at : at + size] for at in range(0, len(others), size)]
    device, reports = model.bart.device, dict[object, str]()
    with (
        torch.random.fork_rng(),
        torch.autocast(device.type, torch.bfloat16, has_fast_bf16(device), cache_enabled=True),
    ):
        torch.manual_seed(0)
        for batch in (progress or Progress()).steps(batches, len(batches), "Writing reports"):
            reports |= dict(zip(batch, _search(model, [distinct[key] for key in batch], decoding), strict=True))
    return [reports[key] for key in keys]


def _search(model: KgvlBart, examples: list[Example], decoding: Decoding) -> Iterator[str]:
    search: dict[str, Any] = {"num_beams": decoding.beams, "num_return_sequences": decoding.beams}
    if decoding.beams > 1:
        search |= {"length_penalty": decoding.length_penalty, "early_stopping": True}
    beams = model.write(examples, **search)
    if not decoding.samples:
        return (own[0] for own in beams)
    count = max(decoding.samples, ROWS_AT_ONCE if len(examples) == 1 else 0)
    samples = model.write(examples, do_sample=True, epsilon_cutoff=0.02, top_k=0, num_return_sequences=count)
    return map(most_central, samples, beams, strict=True)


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
        bart, tokenizer = (
            BartForConditionalGeneration(BartConfig.from_pretrained(folder)),
            AutoTokenizer.from_pretrained(folder),
        )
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
