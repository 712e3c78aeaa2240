"""Samples of studies, and their graphs, without extracting or building anything again."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from rexkg.graph.counting import Occurrences
from rexkg.graph.interfaces import Graph
from rexkg.metrics.arrays import GraphArrays, Mask, Numbers
from rexkg.schema import hashed


class Sampler:
    """Draws a side's studies by their `keys` alone, so sides with the same studies get the same samples."""

    def __init__(self, graph: Graph, occurrences: Occurrences, keys: Sequence[str], seed: int) -> None:
        self.whole, self.size = GraphArrays.of(graph), len(keys)
        self.least, self.least_for_edges = (graph.graph["settings"][name] for name in ("min_count", "min_edge_count"))
        self.hashes = np.frombuffer(b"".join(hashed(f"sampling {seed} {key}")[:8] for key in keys), dtype="<u8")
        tallies = [occurrences.nodes[name] for name in self.whole.names]
        self.nodes = self._mentions(tally.reports for tally in tallies)
        self.edges = self._mentions(occurrences.edges[a, b] for a, b in self.whole.names[self.whole.ends].tolist())
        asserting = self._mentions(tally.asserting for tally in tallies)
        self.node_in, self.edge_in, self.asserted_in = (table.sign() for table in (self.nodes, self.edges, asserting))

    def order(self, draw: int) -> Numbers:
        """The reports in the random order of this draw."""
        factor = np.frombuffer(hashed(f"draw {draw}")[:8], dtype="<u8") | np.uint64(1)
        return np.argsort(self.hashes * factor)

    def graph(self, reports: Numbers) -> GraphArrays:
        """The part of the whole graph that passes its thresholds in these reports, with their counts."""
        chosen = np.bincount(reports, minlength=self.size)
        nodes: Mask = self.node_in @ chosen >= self.least
        edges = (self.edge_in @ chosen >= self.least_for_edges) & nodes[self.whole.ends].all(axis=1)
        return replace(
            self.whole,
            counts=(self.nodes @ chosen) * nodes,
            asserted=self.whole.asserted & (self.asserted_in @ chosen >= self.least),
            weights=(self.edges @ chosen) * edges,
        )

    def _mentions(self, reports: Iterable[list[int]]) -> csr_array:
        """[nodes or edges, reports]"""
        rows = list(reports)
        columns, starts = np.fromiter(chain(*rows), np.int64), np.cumsum([0, *map(len, rows)])
        table = csr_array((np.ones_like(columns), columns, starts), shape=(len(rows), self.size))
        table.sum_duplicates()
        return table
