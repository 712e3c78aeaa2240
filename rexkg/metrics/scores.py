"""NSC, AMS and SCS (Zhang et al. 2024, ReXKG) as pure functions. docs/scores.md defines them.

A score that the reference leaves undefined, such as that of a type which it lacks, is None.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean

import numpy as np

from rexkg.graph.interfaces import Embed, Graph, Pair, edge_counts
from rexkg.metrics.alignment import Alignment, align
from rexkg.metrics.subgraphs import Subgraphs
from rexkg.schema import NODE_TYPES

HEADLINE = ("nsc", "ams", "scs")
BLOCKS = (("disorder", "anatomy"), ("device", "anatomy"), ("disorder", "disorder"))
Scores = dict[str, float | None]


def compare(reference: Graph, candidate: Graph, embed: Embed, k: int = 2, top: float = 0.1) -> Scores:
    """How much of the reference graph the candidate covers: the columns of the paper's Table 1, and two more."""
    alignment = align(reference, candidate, embed)
    weighted, unweighted = scs(reference, alignment, k, top)
    scores = {
        "nsc": nsc(reference, alignment),
        "ams": ams(reference, alignment),
        "scs": weighted,
        **{f"nsc_{node_type}": nsc(reference, alignment, node_type) for node_type in NODE_TYPES},
        "nsc_exact": fmean(s == 1 for s in alignment.similarity.values()) if reference else None,
        **{f"ams_{rows}_{columns}": ams(reference, alignment, rows, columns) for rows, columns in BLOCKS},
        "scs_unweighted": unweighted,
    }
    # Later digits of a cosine depend on which names were embedded together.
    return {name: score and round(score, 6) for name, score in scores.items()}


def nsc(reference: Graph, alignment: Alignment, node_type: str | None = None) -> float | None:
    """Node similarity coefficient: the mean similarity of the reference's nodes to their matches."""
    nodes = _of_type(reference, node_type)
    return fmean(alignment.similarity[node] for node in nodes) if nodes else None


def ams(reference: Graph, alignment: Alignment, rows: str | None = None, columns: str | None = None) -> float | None:
    """Adjacency matrix similarity: the rows' Pearson correlations, weighted by the reference's row sums."""
    sources, targets = _of_type(reference, rows), _of_type(reference, columns)
    expected = _sparse_rows(edge_counts(reference), sources, targets)
    found = _sparse_rows(alignment.edges, sources, targets)
    if not expected:
        return None
    correlations = [_pearson(row, found[source], len(targets)) for source, row in expected.items()]
    return fmean(correlations, [sum(row.values()) for row in expected.values()])


def scs(reference: Graph, alignment: Alignment, k: int = 2, top: float = 0.1) -> tuple[float | None, float | None]:
    """Subgraph coverage score: the mean presence of the top subgraphs, weighted by importance and unweighted."""
    subgraphs = Subgraphs(reference, k, top)
    if not len(subgraphs.members):
        return None, None
    edges = subgraphs.edge_sums(dict.fromkeys(reference.edges, 1))
    covered = subgraphs.edge_sums({edge: edge in alignment.edges for edge in reference.edges})
    presence = (covered / edges + subgraphs.node_sums(alignment.similarity) / k) / 2
    return float(np.average(presence, weights=subgraphs.importance)), float(presence.mean())


def _of_type(graph: Graph, node_type: str | None) -> set[str]:
    return {node for node in graph if node_type in (None, graph.nodes[node]["type"])}


def _sparse_rows(edges: Mapping[Pair, int], sources: set[str], targets: set[str]) -> dict[str, dict[str, int]]:
    rows: dict[str, dict[str, int]] = defaultdict(dict)
    for (source, target), count in edges.items():
        if source in sources and target in targets:
            rows[source][target] = count
    return rows


def _pearson(first: Mapping[str, int], second: Mapping[str, int], width: int) -> float:
    """Correlation of two rows of `width` counts, of which the zeros are left out. Integers keep it exact."""

    def covariance(a: Mapping[str, int], b: Mapping[str, int]) -> int:
        return width * sum(count * b.get(column, 0) for column, count in a.items()) - sum(a.values()) * sum(b.values())

    first_variance, second_variance = covariance(first, first), covariance(second, second)
    if not (first_variance and second_variance):
        return float(bool(first and second) and first_variance == second_variance)
    shared = covariance(first, second)
    return math.copysign(math.sqrt(shared**2 / (first_variance * second_variance)), shared)
