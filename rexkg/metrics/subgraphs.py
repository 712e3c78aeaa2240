"""The connected subgraphs of two or three nodes, and the most important among them."""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np

from rexkg.errors import InputError
from rexkg.metrics.arrays import Floats, GraphArrays, Mask, Numbers, look_up

MAX_TRIPLES = 50_000_000  # over ten times as many as the paper's graph has


def check_subgraph_settings(k: object, top: object) -> None:
    if k not in (2, 3) or not (isinstance(top, int | float) and 0 < top <= 1):
        raise InputError(f"scs.k must be 2 or 3, and scs.top a share above 0 and up to 1, not {k!r} and {top!r}.")


class Subgraphs:
    """The `top` share, by importance, of a graph's connected sets of `k` nodes.

    `members` [subgraphs, k] holds node numbers, so its rows sort as their names do.
    """

    def __init__(self, graph: GraphArrays, k: int, top: float) -> None:
        check_subgraph_settings(k, top)
        self.size = len(graph.names)
        sources, targets = graph.ends.T
        self.links = np.unique(self._keys(sources, targets)[(sources != targets) & (graph.weights > 0)])
        self.link_of_edge = look_up(self.links, self._keys(sources, targets))
        self.members = np.stack(np.divmod(self.links, max(self.size, 1)), axis=1)
        if k == 3:
            self.members = self._triples()

        importance = self.importance(graph)
        count = math.ceil(Fraction(str(top)) * len(importance))  # in floats, 10% of 30 rounds up to 4
        contenders = np.flatnonzero(importance >= np.partition(importance, -count)[-count]) if count else np.arange(0)
        kept = contenders[np.lexsort((*self.members[contenders].T[::-1], -importance[contenders]))[:count]]
        self.members = self.members[kept]

    def importance(self, graph: GraphArrays) -> Floats:
        """By the counts of the graph that they were chosen from, or of a sample of it."""
        importance: Floats = graph.counts[self.members].sum(axis=1) * self.edge_sums(graph.weights)
        return importance

    def edge_sums(self, values: Numbers | Mask) -> Floats:
        """For each subgraph, the sum of the values [edges] of the directed edges among its nodes."""
        by_link = np.bincount(self.link_of_edge, values, len(self.links) + 1)
        by_link[-1] = 0  # stands for self-loops, and for nodes that are not joined
        sums = np.zeros(len(self.members))
        for first, second in combinations(self.members.T, 2):
            sums += by_link[look_up(self.links, self._keys(first, second))]
        return sums

    def _keys(self, first: Numbers, second: Numbers) -> Numbers:
        """One number for each pair of nodes, whatever its direction."""
        keys: Numbers = np.minimum(first, second) * self.size + np.maximum(first, second)
        return keys

    def _triples(self) -> Numbers:
        ends = np.unique(np.concatenate([self.members, self.members[:, ::-1]]), axis=0)
        degrees = np.bincount(ends[:, 0], minlength=self.size)
        if (degrees * (degrees - 1) // 2).sum() > MAX_TRIPLES:
            raise InputError(f"k=3 gives over {MAX_TRIPLES:,} subgraphs. Use k=2 or a higher graph.min_edge_count.")
        triples = [np.empty((0, 3), dtype=np.int64)]
        for centre, neighbours in enumerate(np.split(ends[:, 1], np.cumsum(degrees)[:-1])):
            first, second = (neighbours[side] for side in np.triu_indices(len(neighbours), 1))
            # A triangle has three centres, and counts at its lowest.
            once = (centre < first) | (look_up(self.links, self._keys(first, second)) == len(self.links))
            triples.append(np.sort(np.stack([np.full_like(first, centre), first, second], axis=1)[once]))
        return np.concatenate(triples)
