"""How finely each corpus describes what it names: descriptors and measurements (the paper's Q3 and Q4)."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from rexkg.analysis.usage import Usage, Vocabulary
from rexkg.graph.descriptors import CATEGORIES, categories
from rexkg.graph.interfaces import Graph
from rexkg.terms import spelling

DESCRIBED, MEASURED = ("disorder", "anatomy"), ("disorder", "anatomy", "device")


class DescriptorCount(NamedTuple):
    type: str
    category: str
    descriptors: int  # distinct
    pairs: int  # of a descriptor and a term
    mentions: int


class Description(NamedTuple):
    term: str
    category: str
    descriptor: str
    corpus: str
    mentions: int


class Measurement(NamedTuple):
    type: str
    term: str
    corpus: str
    measured: int
    mentions: int


def count_descriptors(graph: Graph) -> list[DescriptorCount]:
    found: dict[tuple[str, str], list[tuple[str, int]]] = {key: [] for key in product(DESCRIBED, CATEGORIES)}
    for term, category, descriptor in _described(graph, DESCRIBED):
        found[graph.nodes[term]["type"], category].append((descriptor, graph.edges[descriptor, term]["count"]))
    return [DescriptorCount(*key, len(dict(own)), len(own), sum(n for _, n in own)) for key, own in found.items()]


def descriptor_grid(graphs: Sequence[Graph], usages: Mapping[str, Usage], name: Vocabulary) -> list[Description]:
    """Each descriptor of a disorder that any graph has, with its mentions in every corpus. The first one's lead."""
    found = {(name(term), name(word)): kind for graph in graphs for term, kind, word in _described(graph, ["disorder"])}
    first = next(iter(usages.values()))

    def order(pair: tuple[str, str]) -> tuple[object, ...]:
        term, word = pair
        return -first.terms[term], term, CATEGORIES.index(found[pair]), -first.relations[word, term], word

    return [
        Description(term, found[term, word], word, corpus, usage.relations[word, term])
        for term, word in sorted(found, key=order)
        for corpus, usage in usages.items()
    ]


def measurements(graphs: Sequence[Graph], usages: Mapping[str, Usage], name: Vocabulary) -> list[Measurement]:
    """Each term of the graphs that any corpus gives a size."""
    types = {name(node): about["type"] for graph in reversed(graphs) for node, about in graph.nodes(data=True)}
    terms = [term for term in types if types[term] in MEASURED and any(own.measured[term] for own in usages.values())]
    terms.sort(key=lambda term: ([-usage.measured[term] for usage in usages.values()], term))
    return [
        Measurement(types[term], term, corpus, usage.measured[term], usage.terms[term])
        for term in terms
        for corpus, usage in usages.items()
    ]


def count_measured(graph: Graph) -> dict[str, int] | None:
    """How many terms of each type get a size."""
    if not knows_sizes(graph):
        return None
    return {kind: sum(n["type"] == kind and bool(n["sizes"]) for n in graph.nodes.values()) for kind in MEASURED}


def knows_sizes(graph: Graph) -> bool:
    return all("sizes" in about for about in graph.nodes.values())


def _described(graph: Graph, types: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    for word, about in graph.nodes(data=True):
        listed = (categories().get(spelling(term)) for term in (word, *about["aliases"]))
        if about["type"] == "concept" and (category := next(filter(None, listed), None)):
            yield from ((term, category, word) for term in graph[word] if graph.nodes[term]["type"] in types)
