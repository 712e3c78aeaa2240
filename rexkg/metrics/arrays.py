"""A graph as arrays, on which a score takes a millisecond. Intervals need thousands of scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rexkg.graph.interfaces import Graph, edge_counts, reports_asserting

Numbers = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class GraphArrays:
    """Nodes are numbered alphabetically, and edges are sorted. A sample's graph has a count of 0 for what it lacks."""

    names: NDArray[np.object_]  # [nodes]
    types: NDArray[np.str_]  # [nodes]
    counts: Numbers  # [nodes]
    asserted: Mask  # [nodes] whether enough reports assert it as present
    ends: Numbers  # [edges, 2]
    weights: Numbers  # [edges]

    @classmethod
    def of(cls, graph: Graph) -> GraphArrays:
        names, least = sorted(graph), graph.graph.get("settings", {}).get("min_count") or 1
        number = {name: at for at, name in enumerate(names)}
        rows = sorted((number[source], number[target], count) for (source, target), count in edge_counts(graph).items())
        edges = np.array(rows, dtype=np.int64).reshape(-1, 3)
        return cls(
            np.array(names, dtype=object),
            np.array([graph.nodes[name]["type"] for name in names], dtype=str),
            np.array([graph.nodes[name]["count"] for name in names], dtype=np.int64),
            np.array([reports_asserting(graph, name) >= least for name in names], dtype=bool),
            edges[:, :2],
            edges[:, 2],
        )

    def of_type(self, node_type: str | None) -> Mask:
        found: Mask = (self.counts > 0) & (node_type is None or self.types == node_type)
        return found


def look_up(keys: Numbers, wanted: Numbers) -> Numbers:
    """Places in the sorted `keys`; one past their end for what is not among them."""
    places = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1)[places] == wanted, places, len(keys))
