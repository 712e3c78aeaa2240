"""How a generator searches for a report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import Any

import torch
from transformers import EpsilonLogitsWarper, LogitsProcessor

from rexkg.errors import InputError, require_at_least
from rexkg.extraction.hardware import has_fast_bf16
from rexkg.extraction.labeller import Progress
from rexkg.generation.baselines import most_central
from rexkg.generation.model import Example, KgvlBart
from rexkg.generation.studies import NORMAL

ROWS_AT_ONCE = 96
LEAST_PROBABILITY = 0.02  # of a sampled token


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


def generate(
    model: KgvlBart, examples: Sequence[Example], decoding: Decoding, progress: Progress | None = None
) -> list[str]:
    """Studies with the same inputs get the same report, which is searched for once."""
    keys = [(own.tags, b"" if own.features is None else own.features.numpy().tobytes()) for own in examples]
    distinct, by_samples = dict(zip(keys, examples, strict=True)), defaultdict(list)
    for key in sorted(distinct, key=lambda key: (len(key[0]), key)):  # more findings make longer reports
        # A third of all studies share the report of `normal`, so it is worth a whole batch of samples.
        by_samples[decoding.samples and max(decoding.samples, ROWS_AT_ONCE * (key == (NORMAL, b"")))].append(key)
    batches = [
        (batch, samples)
        for samples, own in by_samples.items()
        for batch in batched(own, max(ROWS_AT_ONCE // max(decoding.beams, samples), 1), strict=False)
    ]
    device, reports = model.bart.device, dict[object, str]()
    with (
        torch.random.fork_rng(),
        torch.autocast(device.type, torch.bfloat16, has_fast_bf16(device), cache_enabled=True),
    ):
        for batch, samples in (progress or Progress()).steps(batches, len(batches), "Writing reports"):
            found = _search(model, [distinct[key] for key in batch], replace(decoding, samples=samples))
            reports |= zip(batch, found, strict=True)
    return [reports[key] for key in keys]


def _search(model: KgvlBart, examples: list[Example], decoding: Decoding) -> Iterator[str]:
    search: dict[str, Any] = {"num_beams": decoding.beams, "num_return_sequences": decoding.beams}
    if decoding.beams > 1:
        search |= {"length_penalty": decoding.length_penalty, "early_stopping": True}
    beams = model.write(examples, **search)
    if not decoding.samples:
        return (own[0] for own in beams)
    drawing = EpsilonLogitsWarper(LEAST_PROBABILITY), _FixedNoise(decoding.samples)
    samples = model.write(examples, *drawing, do_sample=True, top_k=1, num_return_sequences=decoding.samples)
    return map(most_central, samples, beams, strict=True)


@dataclass
class _FixedNoise(LogitsProcessor):
    """With Gumbel noise, the top token is a sample. All studies get the same, whatever their batch."""

    samples: int

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        step = torch.Generator().manual_seed(input_ids.shape[1])
        noise = -torch.empty(self.samples, scores.shape[1]).exponential_(generator=step).log()
        return scores + noise.to(scores.device).repeat(len(scores) // self.samples, 1)
