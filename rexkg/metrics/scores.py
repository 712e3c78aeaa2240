"""NSC, AMS and SCS (Zhang et al. 2024, ReXKG) as pure functions. docs/scores.md defines them.

A score that the reference leaves undefined, such as that of a type which it lacks, is None.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from rexkg.graph.interfaces import Embed, Graph
from rexkg.metrics.alignment import Aligner, Alignment
from rexkg.metrics.arrays import Floats, GraphArrays, Mask, Numbers
from rexkg.metrics.subgraphs import Subgraphs
from rexkg.schema import NODE_TYPES

BLOCKS = (("disorder", "anatomy"), ("device", "anatomy"), ("disorder", "disorder"))
Scores = dict[str, float | None]


def compare(reference: Graph, candidate: Graph, embed: Embed, k: int = 2, top: float = 0.1) -> Scores:
    """How much of the reference graph the candidate covers: the columns of the paper's Table 1, and two more."""
    alignment = Aligner(reference, candidate, embed)()
    return all_scores(alignment, Subgraphs(alignment.reference, k, top))


def all_scores(alignment: Alignment, subgraphs: Subgraphs) -> Scores:
    return rounded(
        {
            **headline(alignment, subgraphs),
            **{f"nsc_{node_type}": nsc(alignment, node_type) for node_type in NODE_TYPES},
            "nsc_exact": mean(alignment.similarity == 1),
            **{f"ams_{rows}_{columns}": ams(alignment, rows, columns) for rows, columns in BLOCKS},
            "scs_unweighted": mean(presence(alignment, subgraphs)),
        }
    )


def headline(alignment: Alignment, subgraphs: Subgraphs) -> Scores:
    return {"nsc": nsc(alignment), "ams": ams(alignment), "scs": scs(alignment, subgraphs)}


def nsc(alignment: Alignment, node_type: str | None = None) -> float | None:
    """Node similarity coefficient: the mean similarity of the reference's nodes to their matches."""
    return mean(alignment.similarity[alignment.reference.of_type(node_type)])


def ams(alignment: Alignment, rows: str | None = None, columns: str | None = None) -> float | None:
    """Adjacency matrix similarity: the rows' Pearson correlations, weighted by the reference's row sums."""
    reference = alignment.reference
    sources, targets = reference.of_type(rows), reference.of_type(columns)

    def row_sums(ends: Numbers, values: Numbers) -> Floats:
        sums: Floats = np.bincount(ends[:, 0], values * targets[ends[:, 1]], len(sources))[sources].astype(float)
        return sums

    # Whole numbers throughout, so that a constant row has a variance of exactly 0.
    width = targets.sum()
    expected, found = row_sums(reference.ends, reference.weights), row_sums(alignment.ends, alignment.weights)
    expected_variance = width * row_sums(reference.ends, reference.weights**2) - expected**2
    found_variance = width * row_sums(alignment.ends, alignment.weights**2) - found**2
    covariance = width * row_sums(reference.ends, reference.weights * alignment.found) - expected * found
    spread = np.sqrt(expected_variance * found_variance)
    if_constant = ((found > 0) & (expected_variance == found_variance)).astype(float)
    return mean(np.divide(covariance, spread, out=if_constant, where=spread > 0), expected)


def scs(alignment: Alignment, subgraphs: Subgraphs) -> float | None:
    """Subgraph coverage score: the mean presence of the top subgraphs, weighted by importance."""
    return mean(presence(alignment, subgraphs), subgraphs.importance(alignment.reference))


def presence(alignment: Alignment, subgraphs: Subgraphs) -> Floats:
    """For each subgraph, the average of the share of its edges that the candidate has and its nodes' similarity."""
    expected = alignment.reference.weights > 0
    edges = subgraphs.edge_sums(expected & (alignment.found > 0)) / subgraphs.edge_sums(expected).clip(min=1)
    both: Floats = (edges + alignment.similarity[subgraphs.members].mean(axis=1)) / 2
    return both


def present_coverage(alignment: Alignment) -> float | None:
    """Of the disorders and devices that the reference asserts as present, the share that the candidate asserts."""
    return mean(asserted_by_candidate(alignment)[findings(alignment.reference)])


def findings(graph: GraphArrays) -> Mask:
    return graph.asserted & (graph.of_type("disorder") | graph.of_type("device"))


def asserted_by_candidate(alignment: Alignment) -> Mask:
    asserted: Mask = (alignment.similarity == 1) & np.append(alignment.candidate.asserted, False)[alignment.matches]
    return asserted


def mean(values: ArrayLike, weights: Floats | None = None) -> float | None:
    total = np.size(values) if weights is None else weights.sum()
    return float(np.average(np.asarray(values), weights=weights)) if total else None


def rounded(scores: Mapping[str, float | None]) -> Scores:
    """Later digits of a cosine depend on which names were embedded together."""
    return {name: score and round(score, 6) for name, score in scores.items()}
