"""Which candidate node stands for each reference node."""

from collections import defaultdict
from dataclasses import dataclass

from rexkg.graph.interfaces import Embed, Graph, Pair, edge_counts
from rexkg.graph.terms import spelling

ROWS_AT_ONCE = 1024
BELOW_ONE = 1 - 1e-7  # only a shared name or alias is a perfect match, however a cosine rounds


@dataclass(frozen=True)
class Alignment:
    """A candidate graph in the reference's terms."""

    matches: dict[str, str]  # reference node → its most similar candidate node
    similarity: dict[str, float]  # reference node → s
    edges: dict[Pair, int]  # counts of the candidate's edges, between the reference nodes that own their ends


def align(reference: Graph, candidate: Graph, embed: Embed) -> Alignment:
    if not candidate:
        return Alignment({}, dict.fromkeys(reference, 0.0), {})
    best = _shared_terms(reference, candidate)
    best |= _nearest([node for node in _ranked(reference) if node not in best], _ranked(candidate), embed)

    owners: dict[str, str] = {}
    for node in sorted(_ranked(reference), key=lambda node: (-best[node][1], best[node][0] != node)):
        owners.setdefault(best[node][0], node)
    return Alignment(
        matches={node: match for node, (match, _) in best.items()},
        similarity={node: similarity for node, (_, similarity) in best.items()},
        edges={
            (owners[source], owners[target]): count
            for (source, target), count in edge_counts(candidate).items()
            if source in owners and target in owners
        },
    )


def _ranked(graph: Graph) -> list[str]:
    """The order in which nodes win ties."""
    return sorted(graph, key=lambda node: (-graph.nodes[node]["count"], node))


def _spellings(graph: Graph, node: str) -> set[str]:
    return {spelling(term) for term in (node, *graph.nodes[node].get("aliases", ()))}


def _shared_terms(reference: Graph, candidate: Graph) -> dict[str, tuple[str, float]]:
    holders = defaultdict(list)
    for rank, node in enumerate(_ranked(candidate)):
        for term in _spellings(candidate, node):
            holders[term].append((rank, node))
    return {
        node: (node if node in candidate else min(found)[1], 1.0)
        for node in reference
        if (found := [holder for term in _spellings(reference, node) for holder in holders[term]])
    }


def _nearest(nodes: list[str], choices: list[str], embed: Embed) -> dict[str, tuple[str, float]]:
    if not nodes:
        return {}
    nearest = {}
    vectors = embed(choices).astype(float)
    for start in range(0, len(nodes), ROWS_AT_ONCE):
        rows = nodes[start : start + ROWS_AT_ONCE]
        cosines = (embed(rows) @ vectors.T).clip(0, BELOW_ONE)
        for node, row in zip(rows, cosines, strict=True):
            nearest[node] = (choices[row.argmax()], float(row.max()))
    return nearest
