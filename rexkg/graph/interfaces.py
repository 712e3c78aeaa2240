"""What a graph is, and what building one needs."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import networkx as nx
import numpy as np
from numpy.typing import NDArray

type Graph = nx.DiGraph[str]  # nodes are names
Pair = tuple[str, str]  # an edge's source and target
Vectors = NDArray[np.float32]


def edge_counts(graph: Graph) -> dict[Pair, int]:
    return {(source, target): edge["count"] for source, target, edge in graph.edges(data=True)}


def by_frequency(graph: Graph) -> list[str]:
    return sorted(graph, key=lambda node: (-graph.nodes[node]["count"], node))


def reports_asserting(graph: Graph, node: str) -> int:
    """Graphs of release 0.1 count mentions only, and those of other tools neither."""
    return int(graph.nodes[node].get("present_reports", graph.nodes[node].get("present", 0)))


class Link(NamedTuple):
    key: str  # the same for all terms of the concept. An unlinked term with this spelling joins them
    name: str  # in lower case
    attributes: Mapping[str, Any] = {}  # for the node


class Linker(Protocol):
    signature: str

    def link(self, term: str, node_type: str, /) -> Link | None:
        """The term's concept, if it has one."""


class Embed(Protocol):
    signature: str

    def __call__(self, names: Sequence[str], /) -> Vectors:
        """One unit vector for each name: [names, width]."""
