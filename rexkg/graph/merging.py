"""Merging nodes whose names embed alike."""

from collections.abc import Collection, Mapping
from itertools import product

import numpy as np

from rexkg.graph.interfaces import Embed
from rexkg.graph.opposites import must_stay_apart


def merge_targets(nodes: Mapping[str, Collection[str]], embed: Embed, threshold: float) -> dict[str, str]:
    """The node that each node merges into, which may be itself.

    `nodes` maps names to aliases, most frequent node first. A node joins the most similar earlier node that has
    joined no other, so merges never chain, and only if none of its terms contrasts with a term that is there.
    """
    names = list(nodes)
    vectors = embed(names)
    members: dict[int, set[str]] = {}
    targets = {}
    for index, name in enumerate(names):
        terms = {name, *nodes[name]}
        cosines = vectors[:index] @ vectors[index]
        close = sorted(np.flatnonzero(cosines >= threshold).tolist(), key=lambda other: -cosines[other])
        allowed = (other for other in close if other in members and _compatible(terms, members[other]))
        target = next(allowed, index)
        members.setdefault(target, set()).update(terms)
        targets[name] = names[target]
    return targets


def _compatible(first: set[str], second: set[str]) -> bool:
    return not any(must_stay_apart(*pair) for pair in product(first, second))
