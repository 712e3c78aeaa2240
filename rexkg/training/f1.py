"""Precision, recall and F1 of entities or relations."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import torch
from torch import Tensor
from torchmetrics import Metric

from rexkg.extraction.extractor import Extractor
from rexkg.schema import ENTITY_LABELS, RELATION_LABELS, EntitiesOnly, Sentence


class LabelF1(Metric):
    """Micro-averaged and per label, for the `kind` "entity" or "relation".

    An entity is right if its span and label are. A relation is right if its two spans, direction and label are.
    """

    counts: Tensor  # [labels, 3]: right, predicted, labelled

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind = kind
        self.labels = ENTITY_LABELS if kind == "entity" else RELATION_LABELS
        self.add_state("counts", torch.zeros(len(self.labels), 3, dtype=torch.long), dist_reduce_fx="sum")

    def update(self, predicted: Sequence[Sentence], labelled: Sequence[Sentence]) -> None:
        if self.kind == "relation":
            known = [not isinstance(sentence, EntitiesOnly) for sentence in labelled]
            predicted, labelled = list(compress(predicted, known)), list(compress(labelled, known))
        found, expected = self._items(predicted), self._items(labelled)
        groups = (found & expected, found, expected)
        counts = [[sum(item[-1] == label for item in group) for group in groups] for label in self.labels]
        self.counts += self.counts.new_tensor(counts)

    def compute(self) -> dict[str, dict[str, float]]:
        rows = zip(("all", *self.labels), (self.counts.sum(0).tolist(), *self.counts.tolist()), strict=True)
        return {
            label: {
                "precision": right / max(predicted, 1),
                "recall": right / max(labelled, 1),
                "f1": 2 * right / max(predicted + labelled, 1),
                "support": labelled,
            }
            for label, (right, predicted, labelled) in rows
            if label == "all" or predicted or labelled
        }

    def _items(self, sentences: Sequence[Sentence]) -> set[tuple[Any, ...]]:
        if self.kind == "entity":
            return {(number, *entity) for number, sentence in enumerate(sentences) for entity in sentence.entities}
        return {(number, a[:2], b[:2], label) for number, s in enumerate(sentences) for a, b, label in s.relations}


def score_extractor(extractor: Extractor, files: Mapping[str, Sequence[Sentence]]) -> dict[str, Any]:
    found = extractor.label(sentence.tokens for sentences in files.values() for sentence in sentences)
    return {name: label_scores([found[s.tokens] for s in sentences], sentences) for name, sentences in files.items()}


def label_scores(predicted: Sequence[Sentence], labelled: Sequence[Sentence]) -> dict[str, Any]:
    return {kind: LabelF1(kind)(predicted, labelled) for kind in ("entity", "relation")}
