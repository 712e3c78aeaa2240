"""Variations of the training sentences, drawn anew in each epoch."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from rexkg.errors import require_share
from rexkg.schema import Entity, Relation, Sentence, Tokens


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


@dataclass(frozen=True)
class Rewording:
    """Goes on from `augmentation` to changes that no label would survive. A student's teacher reads them anew."""

    augmentation: Augmentation
    cross: float  # per sentence: from one of its words on, follow another sentence, which mostly stays grammatical
    noise: float  # per word: put any word of the text or of `vocabulary` in its place
    vocabulary: Sequence[str]

    def __post_init__(self) -> None:
        require_share("model.cross", self.cross)
        require_share("model.noise", self.noise)

    def __call__(self, sentences: Sequence[Sentence], draw: random.Random) -> list[Sentence]:
        texts = [sentence.tokens for sentence in self.augmentation(sentences, draw) if sentence.tokens]
        crossing = Crossing(texts)
        word_lists = [own for own in (list(crossing.endings), self.vocabulary) if own]
        crossed = (crossing(tokens, draw) if draw.random() < self.cross else tokens for tokens in texts)
        return [
            Sentence(tuple(draw.choice(draw.choice(word_lists)) if draw.random() < self.noise else w for w in tokens))
            for tokens in crossed
        ]


class Crossing:
    """Follows a sentence up to one of its words, and one of `texts` from that word on."""

    def __init__(self, texts: Iterable[Tokens]) -> None:
        self.endings: dict[str, list[tuple[Tokens, int]]] = defaultdict(list)
        for tokens in texts:
            for at, word in enumerate(tokens[:-1]):
                self.endings[word].append((tokens, at))

    def __call__(self, tokens: Tokens, draw: random.Random) -> Tokens:
        at = draw.randrange(len(tokens))
        other, start = draw.choice(self.endings.get(tokens[at], [(tokens, at)]))
        return tokens[:at] + other[start:]
