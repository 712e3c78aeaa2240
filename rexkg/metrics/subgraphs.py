"""The connected subgraphs of two or three nodes, and the most important among them."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from rexkg.errors import InputError
from rexkg.graph.interfaces import Graph, Pair, edge_counts

Numbers = NDArray[np.int64]
MAX_TRIPLES = 50_000_000  # over ten times as many as the paper's graph has


def check_subgraph_settings(k: object, top: object) -> None:
    if k not in (2, 3) or not (isinstance(top, int | float) and 0 < top <= 1):
        raise InputError(f"scs.k must be 2 or 3, and scs.top a share above 0 and up to 1, not {k!r} and {top!r}.")


class Subgraphs:
    """The `top` share, by importance, of a graph's connected sets of `k` nodes.

    Nodes are numbered alphabetically, so the rows of `members` [subgraphs, k] sort as their names do.
    """

    def __init__(self, graph: Graph, k: int, top: float) -> None:
        check_subgraph_settings(k, top)
        self.names = sorted(graph)
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.links = np.unique(self._keys_of((a, b) for a, b in graph.edges if a != b))
        self.members = np.stack(np.divmod(self.links, max(len(self.names), 1)), axis=1)
        if k == 3:
            self.members = self._triples()

        importance = self.node_sums({name: graph.nodes[name]["count"] for name in graph})
        importance *= self.edge_sums(edge_counts(graph))
        count = math.ceil(Fraction(str(top)) * len(importance))  # in floats, 10% of 30 rounds up to 4
        contenders = np.flatnonzero(importance >= np.sort(importance)[-count]) if count else np.arange(0)
        kept = contenders[np.lexsort((*self.members[contenders].T[::-1], -importance[contenders]))[:count]]
        self.members, self.importance = self.members[kept], importance[kept]

    def node_sums(self, values: Mapping[str, float]) -> NDArray[np.float64]:
        by_number = np.array([values[name] for name in self.names], dtype=float)
        sums: NDArray[np.float64] = by_number[self.members].sum(axis=1)
        return sums

    def edge_sums(self, values: Mapping[Pair, float]) -> NDArray[np.float64]:
        """For each subgraph, the sum of the values of the directed edges among its nodes."""
        values = {(a, b): value for (a, b), value in values.items() if a != b}
        by_link = np.bincount(self._link_numbers(self._keys_of(values)), list(values.values()), len(self.links) + 1)
        sums = np.zeros(len(self.members))
        for first, second in combinations(self.members.T, 2):
            sums += by_link[self._link_numbers(self._keys(first, second))]
        return sums

    def _keys(self, first: Numbers, second: Numbers) -> Numbers:
        """One number for each pair of nodes, whatever its direction."""
        keys: Numbers = np.minimum(first, second) * len(self.names) + np.maximum(first, second)
        return keys

    def _keys_of(self, pairs: Iterable[Pair]) -> Numbers:
        ends = np.array([(self.numbers[a], self.numbers[b]) for a, b in pairs], dtype=np.int64).reshape(-1, 2)
        return self._keys(*ends.T)

    def _link_numbers(self, keys: Numbers) -> Numbers:
        """Places in `links`; one past its end for nodes that are not joined."""
        places = np.searchsorted(self.links, keys)
        return np.where(np.append(self.links, -1)[places] == keys, places, len(self.links))

    def _triples(self) -> Numbers:
        ends = np.unique(np.concatenate([self.members, self.members[:, ::-1]]), axis=0)
        degrees = np.bincount(ends[:, 0], minlength=len(self.names))
        if (degrees * (degrees - 1) // 2).sum() > MAX_TRIPLES:
            raise InputError(f"k=3 gives over {MAX_TRIPLES:,} subgraphs. Use k=2 or a higher graph.min_edge_count.")
        triples = [np.empty((0, 3), dtype=np.int64)]
        for centre, neighbours in enumerate(np.split(ends[:, 1], np.cumsum(degrees)[:-1])):
            first, second = (neighbours[side] for side in np.triu_indices(len(neighbours), 1))
            # A triangle has three centres, and counts at its lowest.
            once = (centre < first) | (self._link_numbers(self._keys(first, second)) == len(self.links))
            triples.append(np.sort(np.stack([np.full_like(first, centre), first, second], axis=1)[once]))
        return np.concatenate(triples)
