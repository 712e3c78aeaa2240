"""PURE's entity model: a classifier over every span of up to `max_width` words."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from rexkg.extraction.encoder import Words
from rexkg.schema import ENTITY_LABELS, Sentence

CLASSES = {label: number for number, label in enumerate(ENTITY_LABELS, 1)}  # 0 is no entity


class Spans(NamedTuple):
    """Spans of a batch, in reading order. Each field is [spans]."""

    sentence: Tensor
    start: Tensor
    end: Tensor
    label: Tensor

    def where(self, keep: Tensor) -> Spans:
        return Spans(*(field[keep] for field in self))

    def words(self) -> tuple[Tensor, Tensor]:
        """For each word inside a span: the span's number, and the word's place in its sentence."""
        span, step = expand(self.end - self.start + 1)
        return span, self.start[span] + step


def expand(counts: Tensor) -> tuple[Tensor, Tensor]:
    """All pairs (i, j) with j < counts[i]."""
    owner = torch.repeat_interleave(counts)
    return owner, torch.arange(len(owner), device=counts.device) - (counts.cumsum(0) - counts)[owner]


def labelled_spans(sentences: Sequence[Sentence], device: torch.device) -> Spans:
    rows = [
        (number, start, end, CLASSES[label])
        for number, sentence in enumerate(sentences)
        for start, end, label in sorted(sentence.entities)
    ]
    return Spans(*torch.tensor(rows, dtype=torch.long, device=device).view(-1, 4).T)


class EntityModel(nn.Module):
    """Reads a span from its first word, its last word and its width."""

    def __init__(self, width: int, hidden: int, max_width: int, dropout: float) -> None:
        super().__init__()
        self.max_width = max_width
        # One layer over [start; end; width] is a sum of three parts, so each word is projected once, not per span.
        self.ends = nn.Sequential(nn.Dropout(dropout), nn.Linear(width, 2 * hidden))
        self.widths = nn.Embedding(max_width, hidden)
        self.classify = nn.Linear(hidden, len(CLASSES) + 1)
        nn.init.normal_(self.widths.weight, std=0.2)

    def forward(self, words: Words) -> tuple[Spans, Tensor]:
        """Every span with its likeliest label, and the logits [spans, classes]."""
        first, last = self.ends(words.vectors).chunk(2, dim=-1)
        length = first.shape[1]
        last = nn.functional.pad(last, (0, 0, 0, self.max_width - 1))
        by_width = (first + last[:, extra : extra + length] + width for extra, width in enumerate(self.widths.weight))
        grid = torch.stack([self.classify(hidden.relu()) for hidden in by_width], dim=2)

        ends = torch.arange(length + self.max_width - 1, device=grid.device).unfold(0, self.max_width, 1)
        sentence, start, extra = (ends < words.lengths[:, None, None]).nonzero(as_tuple=True)
        logits = grid[sentence, start, extra].float()
        return Spans(sentence, start, start + extra, logits.argmax(1)), logits

    def loss(self, words: Words, labelled: Spans) -> Tensor:
        spans, logits = self(words)
        labelled = labelled.where(labelled.end - labelled.start < self.max_width)
        grid = spans.label.new_zeros(*words.vectors.shape[:2], self.max_width)
        grid[labelled.sentence, labelled.start, labelled.end - labelled.start] = labelled.label
        targets = grid[spans.sentence, spans.start, spans.end - spans.start]
        return nn.functional.cross_entropy(logits, targets, reduction="sum")


def found_spans(spans: Spans, logits: Tensor) -> tuple[Spans, Tensor]:
    """The spans that are entities, and which of them are the most confident one on each of their words."""
    is_entity = spans.label > 0
    spans, confidence = spans.where(is_entity), logits[is_entity].log_softmax(1).amax(1)
    span, word = spans.words()
    places, place = torch.unique(spans.sentence[span] * 2**32 + word, return_inverse=True)
    rank = confidence.argsort(stable=True).argsort()[span]
    best = torch.zeros_like(places).scatter_reduce(0, place, rank, "amax")
    keep = torch.ones_like(confidence, dtype=torch.bool)
    keep[span[rank < best[place]]] = False
    return spans, keep
