"""What needs no model: one report for everyone, and the most central report of the nearest training studies."""

import heapq
import random
from collections import Counter
from collections.abc import Sequence, Sized
from functools import cache, lru_cache

from rapidfuzz.distance import LCSseq

from rexkg.generation.studies import Study, Tags
from rexkg.metrics.overlap import ROUGE_WORD
from rexkg.schema import Tokens, tokenize

NEAREST, SAMPLED = 10, 300
RECALL = 0.65  # the best for the baselines on IU X-Ray's validation split


def most_central(texts: Sequence[str], others: Sequence[str] = (), recall: float = RECALL) -> str:
    """The one of `texts` and `others` that agrees most with `texts`, in phrases and in the order of its words.

    Agreement is an F-score, in which recall has this weight and precision the rest.
    """
    counts = Counter(texts)

    def f_score(shared: int, own: Sized, peer: Sized) -> float:
        return shared and shared / ((1 - recall) * len(own) + recall * len(peer))

    def agreement(text: str) -> float:
        (words, grams), peers = _parts(text), counts - Counter([text])  # a text does not vote for itself
        scores = (
            f_score(len(grams & its_grams), grams, its_grams)
            + f_score(LCSseq.similarity(words, its_words), words, its_words)
            for its_words, its_grams in map(_parts, peers.elements())
        )
        return sum(scores) / max(peers.total(), 1)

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
def _parts(text: str) -> tuple[list[str], frozenset[Tokens]]:
    """The words that ROUGE-L sees, and the phrases that BLEU does."""
    tokens = tokenize(text)
    grams = frozenset(tokens[at : at + n] for n in range(1, 5) for at in range(len(tokens) - n + 1))
    return ROUGE_WORD.findall(text.lower()), grams


def _sample[Item](items: list[Item], count: int = SAMPLED) -> list[Item]:
    return random.Random(0).sample(items, min(count, len(items)))
