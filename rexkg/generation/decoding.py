"""How a generator searches for a report."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched

import torch
from torch import Tensor
from transformers import GenerationConfig

from rexkg.errors import InputError, require_at_least
from rexkg.extraction.hardware import has_fast_bf16
from rexkg.extraction.labeller import Progress
from rexkg.generation.baselines import most_central
from rexkg.generation.model import Encoded, Example, KgvlBart
from rexkg.generation.studies import NORMAL

ROWS_AT_ONCE = 192
MORE_FOR_NORMAL = 24  # a third of all studies share its report, so an unlucky choice would move every score
RECALL = 0.8  # samples are shorter than real reports. On IU X-Ray's validation split, this weight evens that out
LEAST_PROBABILITY = 0.02  # of a sampled token
type Choice = Callable[[Tensor, Tensor, int], Tensor]  # logits, each row's number in its study, step → tokens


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
        by_samples[decoding.samples * (MORE_FOR_NORMAL if key == (NORMAL, b"") else 1)].append(key)
    batches = [
        (batch, samples)
        for samples, own in by_samples.items()
        for batch in batched(own, max(ROWS_AT_ONCE // max(decoding.beams, samples), 1), strict=False)
    ]
    device, reports = model.bart.device, dict[object, str]()
    with (
        torch.no_grad(),
        torch.autocast(device.type, torch.bfloat16, has_fast_bf16(device), cache_enabled=True),
    ):
        for batch, samples in (progress or Progress()).steps(batches, len(batches), "Writing reports"):
            found = _search(model, [distinct[key] for key in batch], replace(decoding, samples=samples))
            reports |= zip(batch, found, strict=True)
    return [reports[key] for key in keys]


def _search(model: KgvlBart, examples: list[Example], decoding: Decoding) -> Iterator[str]:
    encoded = model.encode(examples)
    beams = _beams(model, encoded, decoding) if decoding.beams > 1 else _draw(model, encoded, 1, _likeliest)
    if not decoding.samples:
        return (own[0] for own in beams)
    samples = _draw(model, encoded, decoding.samples, partial(_sampled, decoding.samples))
    return map(partial(most_central, recall=RECALL), samples, beams, strict=True)


def _beams(model: KgvlBart, encoded: Encoded, decoding: Decoding) -> list[Sequence[str]]:
    names = (f"{name}_token_id" for name in ("bos", "eos", "pad", "decoder_start"))
    config = GenerationConfig(
        **{name: getattr(model.bart.config, name) for name in names},
        max_new_tokens=model.settings.max_report_tokens,
        num_beams=decoding.beams,
        num_return_sequences=decoding.beams,
        length_penalty=decoding.length_penalty,
        early_stopping=True,
    )
    return model.texts(model.bart.generate(**encoded.for_bart(), generation_config=config), decoding.beams)


def _draw(model: KgvlBart, encoded: Encoded, each: int, choose: Choice) -> list[Sequence[str]]:
    """Rows leave as they end. transformers' `generate` carries them all on, which takes nearly twice as long."""
    config, limit = model.bart.config, model.settings.max_report_tokens
    rows, cache = torch.arange(len(encoded.mask) * each, device=encoded.mask.device), None
    tokens = rows.new_full((len(rows), limit + 1), config.pad_token_id)
    tokens[:, 0], inputs = config.decoder_start_token_id, encoded.of(rows // each)
    for step in range(limit):
        found = model.bart(**inputs.for_bart(), decoder_input_ids=tokens[rows, step, None], cache=cache, use_cache=True)
        tokens[rows, step + 1] = chosen = choose(found.logits[:, 0].float(), rows % each, step)
        going, cache = (chosen != config.eos_token_id).nonzero()[:, 0], found.cache
        if not len(going):
            break
        if len(going) < len(rows):
            cache.batch_select_indices(going)
            rows, inputs = rows[going], inputs.of(going)
    return model.texts(tokens, each)


def _likeliest(logits: Tensor, numbers: Tensor, step: int) -> Tensor:
    return logits.argmax(1)


def _sampled(count: int, logits: Tensor, numbers: Tensor, step: int) -> Tensor:
    """The winner of an exponential race is a sample. All studies get the same draws, whatever their batch."""
    times = torch.empty(count, logits.shape[1]).exponential_(generator=torch.Generator().manual_seed(step))
    shares = logits.softmax(1)
    likely = shares >= shares.amax(1, keepdim=True).clamp(max=LEAST_PROBABILITY)
    return (shares / times.to(logits.device)[numbers]).where(likely, 0).argmax(1)
