"""What a candidate lacks, and what it invents. Each function gives the rows of a table, the most frequent first."""

from typing import Any, NamedTuple

import numpy as np

from rexkg.analysis.comparison import Comparison
from rexkg.analysis.usage import Usage, Vocabulary
from rexkg.graph.interfaces import Graph, reports_asserting
from rexkg.metrics.alignment import Alignment
from rexkg.metrics.scores import asserted_by_candidate, findings, presence
from rexkg.schema import NODE_TYPES

LARGEST = 10  # gaps that the page shows
MAX_SUBGRAPHS = 10_000  # with k = 3 there can be millions


class MissingTerm(NamedTuple):
    type: str
    term: str
    mentions: int
    reports: int | None
    status: str  # `near` or `missing`
    nearest: str | None  # in the other graph
    similarity: float
    other_mentions: int  # on the other side, too few to be in its graph


class MissingRelation(NamedTuple):
    source: str
    relation: str
    target: str
    importance: int
    mentions: int
    reports: int | None
    has_terms: bool  # whether the other graph has both ends
    other_mentions: int


class MissingSubgraph(NamedTuple):
    term_1: str
    term_2: str
    term_3: str | None
    importance: int
    presence: float
    scs_lost: float


class Finding(NamedTuple):
    type: str
    term: str
    status: str  # `asserted`, `too rare` for the threshold, `only denied` or `missing`
    reference_present: int
    reference_denied: int
    present: int
    denied: int


class Gap(NamedTuple):
    kind: str  # the type of a term that is lacking, or a finding's status, or `relation`
    term: str
    relation: str | None
    target: str | None
    frequency: int  # the reference's reports, or its mentions if it counts no reports


def missing_terms(graph: Graph, alignment: Alignment, other: Usage, name: Vocabulary, near: float) -> list[MissingTerm]:
    rows = []
    for at in np.flatnonzero(alignment.similarity < 1):
        term, similarity = alignment.reference.names[at], round(float(alignment.similarity[at]), 4)
        node, nearest = graph.nodes[term], alignment.candidate.names[alignment.matches[at]] if similarity else None
        match = "near" if similarity >= near else "missing", nearest, similarity
        rows.append(
            MissingTerm(node["type"], term, node["count"], node.get("reports"), *match, other.terms[name(term)])
        )
    return sorted(rows, key=lambda row: (NODE_TYPES.index(row.type), -row.mentions))


def missing_relations(graph: Graph, alignment: Alignment, other: Usage, name: Vocabulary) -> list[MissingRelation]:
    """Importance is as in SCS: the ends' mentions times the relation's."""
    reference, rows = alignment.reference, []
    ends, names = reference.ends[alignment.found == 0], {node: name(node) for node in graph}
    counts, has_terms = reference.counts[ends].sum(axis=1).tolist(), (alignment.similarity[ends] == 1).all(axis=1)
    for (source, target), count, has in zip(reference.names[ends].tolist(), counts, has_terms.tolist(), strict=True):
        edge, elsewhere = graph.edges[source, target], other.relations[names[source], names[target]]
        frequency = count * edge["count"], edge["count"], edge.get("reports")
        rows.append(MissingRelation(source, edge["relation"], target, *frequency, has, elsewhere))
    return sorted(rows, key=lambda row: -row.importance)


def missing_subgraphs(comparison: Comparison) -> list[MissingSubgraph]:
    """Those of SCS's subgraphs that the candidate has only in part."""
    alignment, subgraphs = comparison.alignment, comparison.subgraphs
    importance, present = subgraphs.importance(alignment.reference), presence(alignment, subgraphs)
    lost, rows = (1 - present) * importance / max(importance.sum(), 1), []
    for at in np.flatnonzero(present < 1)[:MAX_SUBGRAPHS]:
        terms: list[Any] = [*alignment.reference.names[subgraphs.members[at]], None]
        rows.append(
            MissingSubgraph(
                terms[0], terms[1], terms[2], int(importance[at]), round(present[at], 4), round(lost[at], 6)
            )
        )
    return rows


def present_and_denied(comparison: Comparison, own: Usage, name: Vocabulary) -> list[Finding]:
    """The disorders and devices that the reference asserts, and what the candidate says of each, in mentions."""
    alignment, rows = comparison.alignment, []
    asserted = asserted_by_candidate(alignment)
    for at in np.flatnonzero(findings(alignment.reference) & comparison.knows_presence):
        node = comparison.reference.graph.nodes[term := alignment.reference.names[at]]
        present, denied = own.present[name(term)], own.denied[name(term)]
        status = "asserted" if asserted[at] else "too rare" if present else "only denied" if denied else "missing"
        rows.append(Finding(node["type"], term, status, node["present"], node["denied"], present, denied))
    return sorted(rows, key=lambda row: -row.reference_present)


def largest_gaps(
    graph: Graph, terms: list[MissingTerm], relations: list[MissingRelation], asserted: list[Finding]
) -> list[Gap]:
    """A relation is left out if it is missing only because one of its terms is."""
    lacking = {row.term for row in terms}
    denied = [row for row in asserted if row.status != "asserted" and row.term not in lacking]
    gaps = [
        *(Gap(row.type, row.term, None, None, row.reports or row.mentions) for row in terms),
        *(Gap(row.status, row.term, None, None, reports_asserting(graph, row.term)) for row in denied),
        *(Gap("relation", *row[:3], row.reports or row.mentions) for row in relations if row.has_terms),
    ]
    return sorted(gaps, key=lambda gap: -gap.frequency)
