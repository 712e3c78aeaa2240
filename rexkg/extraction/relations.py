"""PURE's relation model, in the paper's form and in one pass.

Two entities have at most one relation, so both forms classify each unordered pair: no relation, a label from the
earlier entity to the later, or a label from the later to the earlier.
"""

from collections.abc import Sequence
from itertools import combinations

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from rexkg.extraction.encoder import Batch, Encoder, Word, Words, pick
from rexkg.extraction.entities import CLASSES, Spans, expand
from rexkg.schema import RELATION_LABELS, EntitiesOnly, Sentence, Tokens

DIRECTED_LABELS = [(label, forwards) for forwards in (True, False) for label in RELATION_LABELS]  # classes 1 to 6
NOT_LABELLED = -100  # the class that cross_entropy ignores
MAX_WORD_GAP, MAX_ENTITY_GAP = 32, 16


def entity_pairs(spans: Spans) -> tuple[Tensor, Tensor]:
    """The numbers of the earlier and of the later span, for all pairs within a sentence."""
    sentence_ends = torch.bincount(spans.sentence).cumsum(0)[spans.sentence]
    earlier, step = expand(sentence_ends - 1 - torch.arange(len(sentence_ends), device=sentence_ends.device))
    return earlier, earlier + 1 + step


def labelled_pairs(sentences: Sequence[Sentence], device: torch.device) -> Tensor:
    """The class of each pair, in the order of `entity_pairs`."""
    classes = []
    for sentence in sentences:
        known = {
            (min(source, target), max(source, target)): 1 + DIRECTED_LABELS.index((label, source < target))
            for source, target, label in sentence.relations
        }
        unrelated = NOT_LABELLED if isinstance(sentence, EntitiesOnly) else 0
        classes += [known.get(pair, unrelated) for pair in combinations(sorted(sentence.entities), 2)]
    return torch.tensor(classes, dtype=torch.long, device=device)


class OnePassRelationModel(nn.Module):
    """Adds entity types to the entity model's word vectors, reads them once more, and classifies all pairs."""

    def __init__(self, width: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.narrow = nn.Linear(width, 2 * hidden)
        self.types = nn.Embedding(len(CLASSES) + 1, 2 * hidden)
        self.forwards = nn.LSTM(2 * hidden, hidden, batch_first=True)
        self.backwards = nn.LSTM(2 * hidden, hidden, batch_first=True)
        self.as_earlier = nn.Linear(2 * hidden, 2 * hidden)
        self.as_later = nn.Linear(2 * hidden, 2 * hidden)
        self.word_gaps = nn.Embedding(MAX_WORD_GAP + 1, hidden)
        self.entity_gaps = nn.Embedding(MAX_ENTITY_GAP + 1, hidden)
        self.classify = nn.Linear(hidden, len(DIRECTED_LABELS) + 1)
        for gaps in (self.word_gaps, self.entity_gaps):
            nn.init.normal_(gaps.weight, std=0.2)

    def forward(self, tokens: Sequence[Tokens], words: Words, spans: Spans) -> Tensor:
        span, word = spans.words()
        types = spans.label.new_zeros(words.vectors.shape[:2])
        types[spans.sentence[span], word] = spans.label[span]
        typed = self.narrow(self.dropout(words.vectors)) + self.types(types)
        entities = self.dropout((typed + 2 * self._context(typed, words.lengths))[spans.sentence, spans.end])

        earlier, later = entity_pairs(spans)
        first, first_factor = self.as_earlier(entities).index_select(0, earlier).chunk(2, dim=1)
        second, second_factor = self.as_later(entities).index_select(0, later).chunk(2, dim=1)
        gaps = self.word_gaps((spans.end[later] - spans.end[earlier]).clamp(0, MAX_WORD_GAP))
        gaps = gaps + self.entity_gaps((later - earlier).clamp(max=MAX_ENTITY_GAP))
        logits: Tensor = self.classify((first + second + first_factor * second_factor + gaps).relu())
        return logits.float()

    def _context(self, typed: Tensor, lengths: Tensor) -> Tensor:
        # Mirroring each row within its length keeps padding out of the backward pass, without slow packed sequences.
        mirror = (lengths[:, None] - 1 - torch.arange(typed.shape[1], device=typed.device)) % typed.shape[1]
        typed = self.dropout(typed)
        return torch.cat([self.forwards(typed)[0], pick(self.backwards(pick(typed, mirror))[0], mirror)], dim=2)


class MarkerRelationModel(nn.Module):
    """The paper's form: an encoder of its own reads the sentence once per ordered pair, with typed markers."""

    PAIRS_AT_ONCE = 32

    def __init__(self, encoder: Encoder, dropout: float) -> None:
        super().__init__()
        self.encoder = encoder
        self.markers = encoder.add_markers(4 * len(CLASSES))  # each type opens and closes a subject and an object
        self.classify = nn.Sequential(
            nn.LayerNorm(2 * encoder.width), nn.Dropout(dropout), nn.Linear(2 * encoder.width, len(RELATION_LABELS) + 1)
        )

    def forward(self, tokens: Sequence[Tokens], words: Words, spans: Spans) -> Tensor:
        entities = torch.stack(spans, dim=1).tolist()
        marked = [
            self._mark(tokens[entities[first][0]], entities[source][1:], entities[target][1:])
            for first, second in torch.stack(entity_pairs(spans), dim=1).tolist()
            for source, target in ((first, second), (second, first))
        ]
        # Without any pair, a dummy still passes through every weight, as distributed training requires.
        passes = marked or [([*tokens[0]], [0, 0])]
        chunks = []
        for start in range(0, len(passes), self.PAIRS_AT_ONCE):
            sentences, openings = zip(*passes[start : start + self.PAIRS_AT_ONCE], strict=True)
            inputs = self.encoder.collate(sentences), spans.start.new_tensor(openings)
            # A sentence can hold thousands of pairs, whose activations would not fit in memory together.
            chunks.append(checkpoint(self._classify, *inputs, use_reentrant=False))
        logits = torch.cat(chunks)[: len(marked)].float()
        odds = logits[:, 1:] - logits[:, :1]
        return nn.functional.pad(odds.view(-1, len(DIRECTED_LABELS)), (1, 0))

    def _mark(self, tokens: Tokens, *pair: list[int]) -> tuple[list[Word], list[int]]:
        """The sentence with markers around the pair, and the places of the two opening markers."""
        placed: list[tuple[float, Word]] = list(enumerate(tokens))
        openings = []
        for role, (start, end, label) in enumerate(pair):
            openings.append(opening := self.markers[4 * (label - 1) + 2 * role])
            placed += [(start - 0.25, opening), (end + 0.25, opening + 1)]
        marked = [word for _, word in sorted(placed, key=lambda item: item[0])]
        return marked, [marked.index(opening) for opening in openings]

    def _classify(self, batch: Batch, openings: Tensor) -> Tensor:
        logits: Tensor = self.classify(pick(self.encoder(batch).vectors, openings).flatten(1))
        return logits
