"""A trained extractor at work: any number of sentences, of any length."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from functools import cached_property
from itertools import batched, chain
from pathlib import Path

import torch

from rexkg import __version__
from rexkg.errors import InputError, require_at_least
from rexkg.extraction.cache import Cache
from rexkg.extraction.hardware import choose_device, has_fast_bf16
from rexkg.extraction.inference import in_parallel, packed
from rexkg.extraction.labeller import Labeller
from rexkg.extraction.pure import Pure
from rexkg.extraction.saving import BUNDLED, fingerprint, load_pure
from rexkg.extraction.windows import join, window_starts
from rexkg.schema import Sentence, Tokens

CLOSE_CALL = 0.25  # in logits; benchmarks/stability.py measures how far bf16 moves a margin
WORDS_PER_CPU_BATCH = 2048  # in smaller batches, setting up each operation takes a quarter of the time
SENTENCES_PER_STEP, WITH_MARKERS = 8192, 256  # between two writes to the cache


class Extractor(Labeller):
    """Labels entities and relations with the extractor in `path`, or the bundled one.

    In bf16, a sentence with a close call is read again in fp32, which keeps the labels of the two precisions alike.
    """

    def __init__(
        self,
        path: str | Path | None = None,
        batch_size: int = 128,
        precision: str = "auto",
        device: str = "auto",
        cache_dir: str | Path | None = None,
    ) -> None:
        require_at_least(1, "extractor.batch_size", batch_size)
        if precision not in ("auto", "bf16", "fp32"):
            raise InputError(f"extractor.precision must be auto, bf16 or fp32, not {precision!r}.")
        self.path = Path(str(path or BUNDLED)).expanduser()
        self.name = fingerprint(self.path)
        self.batch_size, self.cache_dir = batch_size, cache_dir
        self.asked_precision, self.asked_device = precision, device

    # Hardware is touched on first use: a trainer may yet fork, or choose this process's GPU.
    @cached_property
    def device(self) -> torch.device:
        return choose_device(self.asked_device)

    @cached_property
    def precision(self) -> str:
        if self.asked_precision != "auto":
            return self.asked_precision
        return "bf16" if has_fast_bf16(self.device) else "fp32"

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.cache_dir, f"{self.name}-{self.precision}-{__version__}")

    @cached_property
    def model(self) -> Pure:
        return packed(load_pure(self.path).to(self.device))

    @cached_property
    def fast_model(self) -> Pure:
        tokenizer = self.model.encoder.tokenizer
        model = deepcopy(self.model, {id(tokenizer): tokenizer}).bfloat16()
        model.encoder.transformer.set_attn_implementation("eager")  # in bf16, faster on sentences this short
        return model

    def label(self, sentences: Iterable[Tokens]) -> dict[Tokens, Sentence]:
        """Each distinct sentence is read once, in an order that does not depend on the input's."""
        distinct = set(sentences)
        with self.cache.claim(distinct):
            labelled = self.cache.load(distinct)
            remaining = sorted(distinct - labelled.keys(), key=lambda tokens: (len(tokens), tokens))
            size = WITH_MARKERS if remaining and self.model.settings.relations == "markers" else SENTENCES_PER_STEP
            steps = list(batched(remaining, size, strict=False))
            for step in self.progress.steps(steps, len(steps), f"Extracting {len(remaining):,} sentences"):
                found = self._label_in_windows(step)
                labelled.update(zip(step, found, strict=True))
                self.cache.save(found)
        return labelled

    def _label_in_windows(self, sentences: Sequence[Tokens]) -> list[Sentence]:
        size = self.model.encoder.max_words
        windows = [[tokens[at : at + size] for at in window_starts(len(tokens), size)] for tokens in sentences]
        found = self._predict(list(dict.fromkeys(window for group in windows for window in group)))
        return [
            join(tokens, [found[window] for window in group], size)
            for tokens, group in zip(sentences, windows, strict=True)
        ]

    def _predict(self, windows: list[Tokens]) -> dict[Tokens, Sentence]:
        quick = self._read(self.fast_model, windows) if self.precision == "bf16" else ()
        found = {sentence.tokens: sentence for sentence, margin in quick if margin > CLOSE_CALL}
        exact = self._read(self.model, [window for window in windows if window not in found])
        return found | {sentence.tokens: sentence for sentence, _ in exact}

    def _read(self, model: Pure, windows: list[Tokens]) -> Iterable[tuple[Sentence, float]]:
        return chain.from_iterable(in_parallel(model.predict, list(self._batches(windows)), self.device.type == "cpu"))

    def _batches(self, windows: list[Tokens]) -> Iterator[list[Tokens]]:
        ordered, start = sorted(windows, key=len, reverse=True), 0
        while start < len(ordered):
            fitting = WORDS_PER_CPU_BATCH // len(ordered[start]) if self.device.type == "cpu" else self.batch_size
            size = min(self.batch_size, fitting)
            yield ordered[start : (start := start + size)]
