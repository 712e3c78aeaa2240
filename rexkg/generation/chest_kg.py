"""Builds chestX-KG from training studies, by the rules that docs/generation.md lists."""

from collections import Counter
from collections.abc import Iterator, Sequence

import networkx as nx

from rexkg import ASSETS
from rexkg.errors import require_at_least
from rexkg.generation.knowledge import ROOT, Triple, nodes_of, read_triples, term_key
from rexkg.generation.studies import NORMAL, Study
from rexkg.graph.descriptors import categories
from rexkg.graph.interfaces import Graph
from rexkg.pipeline import Pipeline
from rexkg.reports.reading import from_texts

PROPERTIES = {"size", "contour", "silhouette", "volume", "vascularity", "vasculature", "appearance"}
NO_FINDING = {"normal", "no indexing"}
STUDIES_PER_TRIPLE, USUAL = 300, 0.05


def build_chest_kg(studies: Sequence[Study], pipeline: Pipeline, min_studies: int | None = None) -> list[Triple]:
    """A triple needs `min_studies`: by default one in 300, and at least 2."""
    require_at_least(1, "graph.min_studies", least := min_studies or max(len(studies) // STUDIES_PER_TRIPLE, 2))
    everyone, healthy = (
        pipeline.build_graph(from_texts([study.report for study in own], "both"))
        for own in (studies, [study for study in studies if study.tags == NORMAL])
    )
    rules = Rules(read_triples(ASSETS / "anatomy.csv"), least)
    triples = [*rules.from_tags(studies), *rules.from_normal_reports(healthy)]
    triples += rules.from_reports(everyone, triples)
    return _rooted([*rules.anatomy, *triples], {node for triple in triples for node in (triple.head, triple.tail)})


class Rules:
    def __init__(self, anatomy: list[Triple], least: int) -> None:
        self.anatomy, self.least = anatomy, least
        self.parts = {term_key(part): part for part in nodes_of(anatomy)}
        self.names = dict(self.parts)

    def from_tags(self, studies: Sequence[Study]) -> Iterator[Triple]:
        """A finding is found in the body parts of its tag, and modified by its other qualifiers."""
        findings = [
            [[self._name(t) for t in own] for own in study.tags if own[0] not in NO_FINDING] for study in studies
        ]
        heads = Counter(head for own in findings for head in {terms[0] for terms in own})
        pairs = Counter(pair for own in findings for pair in {(terms[0], t) for terms in own for t in terms[1:]})
        common = {head for head, count in heads.items() if count >= self.least and not self._part(head)}
        for (head, qualifier), count in sorted(pairs.items()):
            if count < self.least or head == qualifier:
                continue
            if head in common and self._part(qualifier):
                yield Triple(head, "FoundIn", qualifier)
            elif not self._part(qualifier):
                modifies = head in common or categories().get(qualifier) in ("severity", "location", "number")
                yield Triple(qualifier, "ModifierOf" if modifies else "ObservationOf", head)
        for head in sorted(common):
            if (kind := self._name(head.split()[-1])) in common - {head}:
                yield Triple(head, "TypeOf", kind)
            yield from (Triple(head, "FoundIn", part) for word in head.split() if (part := self._part(word)))
            yield Triple(head, "FoundIn", ROOT)

    def from_normal_reports(self, graph: Graph) -> Iterator[Triple]:
        """What a normal report usually says of a body part is its default."""
        for word, part, reports in self._about_parts(graph):
            if reports >= max(USUAL * graph.graph["reports"], self.least):
                if word in PROPERTIES:
                    yield Triple(word, "DefaultPropertyOf", part)
                elif graph.nodes[word]["type"] == "concept":
                    yield Triple(word, "DefaultObservationOf", part)

    def from_reports(self, graph: Graph, known: Sequence[Triple]) -> list[Triple]:
        """Further properties, the place of a finding that its tags do not place, and what a finding suggests."""
        findings = {triple.head for triple in known if triple.relation == "FoundIn"}
        placed = {triple.head for triple in known if triple.relation == "FoundIn" and triple.tail != ROOT}
        by_word = {
            word: own for own in sorted(sorted(findings), key=len, reverse=True) for word in term_key(own.split()[-1])
        }
        triples = []
        for word, part, reports in self._about_parts(graph):
            if reports >= self.least and word in PROPERTIES:
                triples.append(Triple(word, "PropertyOf", part))
            elif reports >= self.least and word in by_word and by_word[word] not in placed:
                triples.append(Triple(by_word[word], "FoundIn", part))
        for source, target, edge in graph.edges(data=True):
            if (
                edge["relation"] == "suggestive_of"
                and edge["reports"] >= self.least
                and {source, target} <= by_word.keys()
            ):
                triples.append(Triple(by_word[source], "ObservationOf", by_word[target]))
        return triples

    def _about_parts(self, graph: Graph) -> Iterator[tuple[str, str, int]]:
        """Each other word that is joined to a body part, in either direction, with the reports that join them."""
        for source, target, edge in graph.edges(data=True):
            word, part = (target, source) if target in PROPERTIES else (source, target)
            if (name := self._part(part)) and not self._part(word) and categories().get(word) != "location":
                yield word, name, edge["reports"]

    def _part(self, term: str) -> str | None:
        return self.parts.get(term_key(term))

    def _name(self, term: str) -> str:
        """MeSH writes `hernia, hiatal`. The first spelling of a term stands for all."""
        return self.names.setdefault(term_key(term), " ".join(reversed(term.split(", "))))


def _rooted(triples: list[Triple], used: set[str]) -> list[Triple]:
    """A hierarchy: one triple for a pair, no cycle, no unused body part, and the root only as a last resort."""
    graph: Graph = nx.DiGraph()
    graph.add_nodes_from([ROOT, *nodes_of(triples)])
    for head, relation, tail in sorted(triples, key=lambda triple: triple[1:] == ("FoundIn", ROOT)):
        is_needless = (relation, tail) == ("FoundIn", ROOT) and nx.has_path(graph, head, ROOT)
        if not (is_needless or graph.has_edge(head, tail) or nx.has_path(graph, tail, head)):
            graph.add_edge(head, tail, relation=relation)
    kept = used.union(*(nx.descendants(graph, node) for node in used)) or set(graph)
    depth = dict(nx.shortest_path_length(graph, target=ROOT))
    found = [Triple(a, edge["relation"], b) for a, b, edge in graph.edges(data=True) if a in kept and b in depth]
    return sorted(found, key=lambda triple: (depth[triple.tail], triple.tail, triple.relation, triple.head))
