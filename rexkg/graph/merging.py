"""Merging nodes whose names embed alike."""

from collections.abc import Collection, Iterator, Mapping
from itertools import product

import numpy as np

from rexkg.graph.interfaces import Embed, Vectors
from rexkg.graph.opposites import must_stay_apart

ROWS_AT_ONCE = 256


def merge_targets(nodes: Mapping[str, Collection[str]], embed: Embed, threshold: float) -> dict[str, str]:
    """The node that each node merges into, which may be itself.

    `nodes` maps names to aliases, most frequent node first. A node joins the most similar earlier node that has
    joined no other, so merges never chain, and only if none of its terms contrasts with a term that is there.
    """
    names = list(nodes)
    members: dict[int, set[str]] = {}
    targets = {}
    for index, (name, cosines) in enumerate(zip(names, _cosines_to_earlier(embed(names)), strict=True)):
        terms = {name, *nodes[name]}
        close = sorted(np.flatnonzero(cosines >= threshold).tolist(), key=lambda other: -cosines[other])
        allowed = (other for other in close if other in members and _compatible(terms, members[other]))
        target = next(allowed, index)
        members.setdefault(target, set()).update(terms)
        targets[name] = names[target]
    return targets


def _cosines_to_earlier(vectors: Vectors) -> Iterator[Vectors]:
    for start in range(0, len(vectors), ROWS_AT_ONCE):
        block = vectors[start : start + ROWS_AT_ONCE] @ vectors[: start + ROWS_AT_ONCE].T
        yield from (row[:index] for index, row in enumerate(block, start))


def _compatible(first: set[str], second: set[str]) -> bool:
    return not any(must_stay_apart(*pair) for pair in product(first, second))
