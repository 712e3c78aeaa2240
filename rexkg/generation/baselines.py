"""What needs no model: one report for everyone, and the most central report of the nearest training studies."""

import heapq
import random
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache

from rexkg.generation.studies import Study, Tags
from rexkg.schema import tokenize

NEAREST, SAMPLED = 10, 300


def most_central(texts: Sequence[str], others: Sequence[str] = ()) -> str:
    """The one of `texts` and `others` whose words and phrases agree most with `texts`."""
    counts = Counter(texts)

    def agreement(text: str) -> float:
        own, peers = _grams(text), counts - Counter([text])  # a text does not vote for itself
        shares = (len(own & _grams(peer)) / max(len(own) + len(_grams(peer)), 1) for peer in peers.elements())
        return sum(shares) / max(peers.total(), 1)

    return max(sorted({*texts, *others}), key=agreement)


def constant_report(train: Sequence[Study], studies: Sequence[Study]) -> list[str]:
    return [most_central(_sample([study.report for study in train]))] * len(studies)


def nearest_reports(train: Sequence[Study], studies: Sequence[Study]) -> list[str]:
    """Nearness is the overlap of the tags' terms. Among equally near studies, the order is random."""
    shuffled = [
        (set(study.terms), study.report) for study in _sample(sorted(train, key=lambda own: own.id), len(train))
    ]

    @cache
    def report(tags: Tags) -> str:
        terms = set(Study("", tags).terms)
        nearest = heapq.nlargest(NEAREST, shuffled, key=lambda own: len(terms & own[0]) / max(len(terms | own[0]), 1))
        return most_central([text for _, text in nearest])

    return [report(study.tags) for study in studies]


@lru_cache(maxsize=4096)
def _grams(text: str) -> frozenset[tuple[str, ...]]:
    words = tokenize(text)
    return frozenset(words[at : at + n] for n in range(1, 5) for at in range(len(words) - n + 1))


def _sample[Item](items: list[Item], count: int = SAMPLED) -> list[Item]:
    return random.Random(0).sample(items, min(count, len(items)))
