"""Variations of the training sentences, drawn anew in each epoch."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from rexkg.errors import require_share
from rexkg.schema import Entity, Relation, Sentence


@dataclass(frozen=True)
class Augmentation:
    """Each field is a probability."""

    swap: float = 0.0  # per one-word entity: put another word with the same label in its place
    strip: float = 0.0  # per sentence: remove commas, colons, brackets and hyphens, as R2Gen-style cleaning does

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            require_share(f"data.augmentation.{name}", value)

    def __call__(self, sentences: Sequence[Sentence], draw: random.Random) -> list[Sentence]:
        mentions = defaultdict(list)
        for sentence in sentences:
            for entity in sentence.entities:
                if entity.start == entity.end:
                    mentions[entity.label].append(sentence.tokens[entity.start])
        swapped = (self._swapped(sentence, mentions, draw) for sentence in sentences)
        return [_stripped(sentence) if draw.random() < self.strip else sentence for sentence in swapped]

    def _swapped(self, sentence: Sentence, mentions: dict[str, list[str]], draw: random.Random) -> Sentence:
        tokens = list(sentence.tokens)
        for start, end, label in sentence.entities:
            # Concepts do not stand in for one another: `left` and `small` attach to different words.
            if start == end and label != "concept" and draw.random() < self.swap:
                tokens[start] = draw.choice(mentions[label])
        return sentence._replace(tokens=tuple(tokens))


def _stripped(sentence: Sentence) -> Sentence:
    inside = {index for start, end, _ in sentence.entities for index in range(start, end + 1)}
    kept = [token not in ",;:()-" or index in inside for index, token in enumerate(sentence.tokens)]
    place = list(accumulate(kept, initial=0))
    moved = {entity: Entity(place[entity.start], place[entity.end], entity.label) for entity in sentence.entities}
    return sentence._replace(
        tokens=tuple(
            token.replace("-", "") or token for token, keep in zip(sentence.tokens, kept, strict=True) if keep
        ),
        entities=tuple(moved.values()),
        relations=tuple(Relation(moved[source], moved[target], label) for source, target, label in sentence.relations),
    )
