"""What a graph is, and what building one needs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import networkx as nx
import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    Graph: TypeAlias = nx.DiGraph[str]  # nodes are names
else:
    Graph = nx.DiGraph
Pair = tuple[str, str]  # an edge's source and target
Vectors = NDArray[np.float32]


def edge_counts(graph: Graph) -> dict[Pair, int]:
    return {(source, target): edge["count"] for source, target, edge in graph.edges(data=True)}


def by_frequency(graph: Graph) -> list[str]:
    return sorted(graph, key=lambda node: (-graph.nodes[node]["count"], node))


def asserted_in(graph: Graph, node: str) -> bool:
    """Whether a node passes the graph's threshold on the reports that assert it as present alone."""
    about, least = graph.nodes[node], graph.graph.get("settings", {}).get("min_count") or 1
    # Graphs of release 0.1 count mentions only.
    return bool(about.get("present_reports", about.get("present", 0)) >= least)


class Linker(Protocol):
    signature: str

    def __call__(self, term: str, node_type: str, /) -> str | None:
        """The lower-case name of the term's concept, if it has one."""

    def describe(self, term: str, node_type: str, /) -> dict[str, Any]:
        """What a node of that concept says about it."""


class Embed(Protocol):
    signature: str

    def __call__(self, names: Sequence[str], /) -> Vectors:
        """One unit vector for each name: [names, width]."""
