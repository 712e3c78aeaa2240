"""ReXKG's scores as a torchmetrics Metric."""

import json
import math
from collections.abc import Sequence
from os import PathLike
from typing import Any

import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from rexkg.errors import InputError
from rexkg.pipeline import Pipeline
from rexkg.reports.reading import from_texts
from rexkg.reports.text import check_section
from rexkg.schema import HEADLINE, Corpus
from rexkg.sides import Content, read

Texts = str | Sequence[str | Sequence[str]]


class ReXKGScore(Metric):
    """NSC, AMS and SCS of all the reports seen since the last reset, as evaluate.py gives them.

    These are scores of a corpus, so they are not averaged over batches: call `update` in each step, and `compute`
    once. A score that the reference leaves undefined is NaN.

    Args:
        reference: A fixed reference in place of the targets: a graph, or the path of a graph or of reports.
        pipeline: The extractor, embedder and thresholds, if not the defaults.
        section: The part of each report that is scored.
    """

    is_differentiable = False
    higher_is_better = True
    full_state_update = False
    plot_lower_bound, plot_upper_bound = 0.0, 1.0

    # JSON Lines as bytes: torchmetrics gathers only tensors across processes.
    lines: list[Tensor]

    def __init__(
        self,
        reference: Content | str | PathLike[str] | None = None,
        pipeline: Pipeline | None = None,
        section: str = "findings",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        check_section(section)
        # Not being a module, the pipeline adds no weights to the checkpoint or the optimizer.
        self.pipeline, self.section = pipeline or Pipeline(), section
        self.reference = read(reference, section) if isinstance(reference, str | PathLike) else reference
        self.add_state("lines", [], dist_reduce_fx="cat")
        self.reset()

    def reset(self) -> None:
        super().reset()
        # A rank with no state at all would send an empty float tensor, which cannot be gathered with bytes.
        self._store("\n")

    def update(self, preds: Texts, target: Texts | None = None, ids: Sequence[Any] | Tensor | None = None) -> None:
        """Add reports. With study `ids`, a study that `DistributedSampler` repeats to fill its shards counts once."""
        if target is None and self.reference is None:
            raise InputError("Give a target for each prediction, or give ReXKGScore a fixed reference.")
        preds = _listed(preds)
        target = [""] * len(preds) if target is None or self.reference is not None else _listed(target)
        keys = [None] * len(preds) if ids is None else list(map(str, ids.tolist() if isinstance(ids, Tensor) else ids))
        if not len(preds) == len(target) == len(keys):
            raise InputError(
                f"Got {len(preds)} preds, {len(target)} targets and {len(keys)} ids. Give as many of each."
            )
        if not all(isinstance(text, str) for text in (*preds, *target)):
            raise InputError("preds and target must hold one string for each report. Decode token ids first.")
        self._store("".join(json.dumps(row) + "\n" for row in zip(keys, preds, target, strict=True)))

    def compute(self) -> dict[str, Tensor]:
        lines = sorted(filter(None, dim_zero_cat(self.lines).cpu().numpy().tobytes().split(b"\n")))
        rows = enumerate(map(json.loads, lines))
        studies = {number if key is None else key: texts for number, (key, *texts) in rows}
        preds, target = (from_texts([texts[side] for texts in studies.values()], self.section) for side in (0, 1))
        if isinstance(self.reference, Corpus):
            self.reference = self.pipeline.sides(self.pipeline.prepare(self.reference, {}))[0].graph
        prepared = self.pipeline.prepare(target if self.reference is None else self.reference, {"preds": preds})
        reference, candidate = (side.graph for side in self.pipeline.sides(prepared))
        scores = self.pipeline.compare(reference, candidate)
        return {name: torch.tensor(math.nan if s is None else s, device=self.device) for name, s in scores.items()}

    def plot(self, val: dict[str, Tensor] | Sequence[dict[str, Tensor]] | None = None, ax: Any = None) -> Any:
        """The three scores of one result, or their course over several. Returns the figure and its axes."""
        results = [val or self.compute()] if val is None or isinstance(val, dict) else val
        headlines = [{name: result[name] for name in HEADLINE} for result in results]
        return self._plot(headlines if len(headlines) > 1 else headlines[0], ax)

    def _store(self, text: str) -> None:
        if text:
            self.lines.append(torch.frombuffer(bytearray(text.encode()), dtype=torch.uint8).to(self.device))


def _listed(texts: Texts) -> list[Any]:
    """BLEU wants a list of references for each report, so in a collection with it a target comes in a list of one."""
    if isinstance(texts, str):
        return [texts]
    return [text[0] if isinstance(text, list | tuple) and len(text) == 1 else text for text in texts]
