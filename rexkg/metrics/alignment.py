"""Which candidate node stands for each reference node."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rexkg.graph.interfaces import Embed, Graph
from rexkg.metrics.arrays import Floats, GraphArrays, Numbers, look_up
from rexkg.terms import spelling

ROWS_AT_ONCE, SHORTLIST = 1024, 48
BELOW_ONE = 1 - 1e-7  # only a shared name or alias is a perfect match, however a cosine rounds


@dataclass(frozen=True)
class Alignment:
    """A candidate graph in the reference's terms."""

    reference: GraphArrays
    candidate: GraphArrays
    matches: Numbers  # [reference nodes] the most similar candidate node, or -1 if there is none
    similarity: Floats  # [reference nodes]
    ends: Numbers  # [edges, 2] the candidate's edges, between the reference nodes that own their ends
    weights: Numbers  # [edges]
    found: Numbers  # [reference edges] the candidate's count of each


class Aligner:
    """Aligns two graphs, or the graphs of samples of their reports."""

    def __init__(self, reference: Graph, candidate: Graph, embed: Embed) -> None:
        self.reference, self.candidate, self.embed = GraphArrays.of(reference), GraphArrays.of(candidate), embed
        holders = defaultdict(list)
        for number, node in enumerate(self.candidate.names):
            for term in spellings(candidate, node):
                holders[term].append(number)
        pairs = {
            (number, holder, node != self.candidate.names[holder])
            for number, node in enumerate(self.reference.names)
            for term in spellings(reference, node)
            for holder in holders[term]
        }
        self.sharing = np.array(list(pairs), dtype=np.int64).reshape(-1, 3)  # two nodes, and if their names differ

    def __call__(self, reference: GraphArrays | None = None, candidate: GraphArrays | None = None) -> Alignment:
        is_sample = candidate is not None
        reference, candidate = reference or self.reference, candidate or self.candidate
        size = len(reference.names)
        matches, similarity, renamed = np.full(size, -1), np.zeros(size), np.ones(size, dtype=bool)

        node, holder, differs = self.sharing.T
        sharing = self.sharing[_best(node, differs, -candidate.counts[holder], holder, among=candidate.counts[holder])]
        node, holder, differs = sharing[reference.counts[sharing[:, 0]] > 0].T
        matches[node], similarity[node], renamed[node] = holder, 1, differs
        rest = np.flatnonzero((matches < 0) & (reference.counts > 0))
        if len(rest) and is_sample and candidate.counts.any():
            choices, cosines = self._shortlists[0][rest], self._shortlists[1][rest]
            in_sample = candidate.counts[choices] > 0
            rows, first = np.flatnonzero(has_one := in_sample.any(axis=1)), in_sample.argmax(axis=1)[has_one]
            matches[rest[rows]], similarity[rest[rows]], rest = (
                choices[rows, first],
                cosines[rows, first],
                rest[~has_one],
            )
        if len(rest) and candidate.counts.any():
            matches[rest], similarity[rest] = (own[:, 0] for own in self._nearest(reference.names[rest], candidate, 1))

        owning = _best(matches, -similarity, renamed, -reference.counts, among=matches + 1)
        owners = np.full(len(candidate.names), -1)
        owners[matches[owning]] = owning
        ends = owners[candidate.ends]
        owned = (ends[:, 0] >= 0) & (ends[:, 1] >= 0) & (candidate.weights > 0)
        ends, weights = ends[owned], candidate.weights[owned]
        places = look_up(reference.ends @ (size, 1), ends @ (size, 1))
        found = np.bincount(places, weights, len(reference.ends) + 1)[:-1].astype(np.int64)
        return Alignment(reference, candidate, matches, similarity, ends, weights, found)

    @cached_property
    def _shortlists(self) -> tuple[Numbers, Floats]:
        """A sample's nearest node is nearly always among the whole's few nearest, which saves comparing with all."""
        return self._nearest(self.reference.names, self.candidate, SHORTLIST)

    def _nearest(self, names: np.ndarray, candidate: GraphArrays, count: int) -> tuple[Numbers, Floats]:
        """The nearest candidate nodes and their cosines, best first: [names, count]."""
        choices = np.argsort(-candidate.counts, kind="stable")[: np.count_nonzero(candidate.counts)]
        vectors, places, nearest = self.embed(candidate.names[choices].tolist()).astype(float), [], []
        for start in range(0, len(names), ROWS_AT_ONCE):
            cosines = (self.embed(names[start : start + ROWS_AT_ONCE].tolist()) @ vectors.T).clip(0, BELOW_ONE)
            places.append(best := _largest(cosines, count))
            nearest.append(np.take_along_axis(cosines, best, 1))
        return choices[np.concatenate(places)], np.concatenate(nearest)


def _largest(values: Floats, count: int) -> Numbers:
    """The places of each row's largest values, in order. A single place is the first of its equals."""
    if count == 1:
        return np.asarray(np.argmax(values, axis=1, keepdims=True), dtype=np.int64)
    places = np.sort(np.argpartition(-values, min(count, values.shape[1]) - 1)[:, :count])
    return np.take_along_axis(places, np.argsort(-np.take_along_axis(values, places, 1), kind="stable"), 1)


def spellings(graph: Graph, node: str) -> set[str]:
    return {spelling(term) for term in (node, *graph.nodes[node].get("aliases", ()))}


def _best(groups: Numbers, *order: np.ndarray, among: Numbers) -> Numbers:
    """Of each group's rows where `among` is not 0, the first by the keys in `order`, and then by place."""
    rows = np.flatnonzero(among)
    is_alone = np.bincount(groups[rows])[groups[rows]] == 1  # as most are, and they need no sorting
    rivals = rows[~is_alone]
    rivals = rivals[np.lexsort([key[rivals] for key in reversed(order)])]
    return np.concatenate([rows[is_alone], rivals[np.unique(groups[rivals], return_index=True)[1]]])
