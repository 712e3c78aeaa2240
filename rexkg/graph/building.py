"""Extractions → the knowledge graph, by the steps of docs/scores.md."""

import math
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, replace
from itertools import chain
from typing import Any

import networkx as nx

from rexkg.errors import InputError, require_at_least
from rexkg.graph.counting import Counts, Occurrences, Tally, Triplet, most_frequent, pooled
from rexkg.graph.interfaces import Embed, Graph, Link, Linker, Pair
from rexkg.graph.merging import merge_targets
from rexkg.schema import NODE_TYPES
from rexkg.terms import spelling


@dataclass(frozen=True)
class Thresholds:
    """Counts are numbers of reports. None stands for `auto`."""

    min_count: int | None = None
    min_edge_count: int | None = None
    merge_threshold: float = 0.95

    def __post_init__(self) -> None:
        for name in ("min_count", "min_edge_count"):
            if (value := getattr(self, name)) is not None:
                require_at_least(1, f"graph.{name}, if not auto,", value)
        if not (isinstance(self.merge_threshold, int | float) and self.merge_threshold > 0):
            raise InputError(f"graph.merge_threshold must be a cosine above 0, not {self.merge_threshold!r}.")

    def for_size(self, reports: int) -> Thresholds:
        """`auto` is one per 2,000 reports, from 2 up to the 5 that the paper uses for its 24,086."""
        auto = min(max(math.ceil(reports / 2000), 2), 5)
        return self.filled(auto, auto)

    def filled(self, min_count: int | None, min_edge_count: int | None) -> Thresholds:
        return Thresholds(self.min_count or min_count, self.min_edge_count or min_edge_count, self.merge_threshold)


def build_graph(counts: Counts, link: Linker, embed: Embed, thresholds: Thresholds) -> tuple[Graph, Occurrences]:
    """The graph of counted mentions, and where its parts occur. Its `settings` name all that it depends on."""
    reports, terms, triplets = counts
    thresholds = thresholds.for_size(reports)
    assert thresholds.min_count and thresholds.min_edge_count
    concepts, links = _linked(terms, link)
    nodes = {name: tally for name, tally in concepts.items() if tally.report_count >= thresholds.min_count}
    last_words = _split_compounds(nodes, terms, link)
    nodes = _merged(nodes, embed, thresholds.merge_threshold)

    node_of = {term: name for name, tally in nodes.items() for term in tally.terms}
    node_of |= {compound: node_of[word] for compound, word in last_words.items()}
    settings = {"linker": link.signature, "embedder": embed.signature, **asdict(thresholds)}
    graph: Graph = nx.DiGraph(reports=reports, settings=settings)
    for name in _by_frequency(nodes):
        graph.add_node(name, **_node_attributes(name, nodes[name]), **(links[name].attributes if name in links else {}))
    edges = {}
    for pair, by_label in sorted(_by_pair(triplets, node_of).items()):
        mentions = list(chain(*by_label.values()))
        if (found_in := len(set(mentions))) >= thresholds.min_edge_count:
            relation = most_frequent({label: len(own) for label, own in by_label.items()})
            graph.add_edge(*pair, relation=relation, count=len(mentions), reports=found_in)
            edges[pair] = mentions
    return graph, Occurrences(nodes, edges)


def concept_key(term: str, node_type: str, linker: Linker) -> str:
    return link.key if (link := linker.link(term, node_type)) else spelling(term)


def _linked(terms: dict[str, Tally], linker: Linker) -> tuple[dict[str, Tally], dict[str, Link]]:
    """The pooled terms of each concept by its name, and the links behind those names."""
    groups = pooled((concept_key(term, tally.type, linker), tally) for term, tally in terms.items())
    found = [(linker.link(term := most_frequent(own.terms), terms[term].type), term, own) for own in groups.values()]
    nodes, links = {term: tally for link, term, tally in found if not link}, {}
    for link, term, tally in sorted(found, key=lambda row: (-row[2].count, row[1])):
        if link:
            # Two concepts may have one name, or that of a term whose type suits neither.
            name = next(name for name in (link.name, term, f"{term} ({link.key})") if name not in nodes)
            nodes[name], links[name] = tally, link
    return nodes, links


def _split_compounds(nodes: dict[str, Tally], terms: dict[str, Tally], linker: Linker) -> dict[str, str]:
    """The paper's Algorithm 1: remove each multi-word node whose words are all nodes, and give them its mentions.

    Returns, for each removed term, a term of the node that takes over its edges.
    """

    def key(word: str, node: str) -> str:
        return concept_key(word, terms.get(word, nodes[node]).type, linker)

    # A concept's name may have other words than the reports use, so the term that is written most decides.
    usual = {name: most_frequent(tally.terms) for name, tally in nodes.items()}
    compounds = sorted(name for name, term in usual.items() if " " in name and " " in term)
    single = {key(usual[name], name): nodes[name] for name in nodes.keys() - compounds}
    last_words: dict[str, str] = {}
    for name in compounds:
        keys = [key(word, name) for word in usual[name].split()]
        if all(own in single for own in keys):
            compound = nodes.pop(name)
            *modifiers, head = (single[own] for own in keys)
            head.absorb(replace(compound, terms=Counter()))
            for modifier in modifiers:
                modifier.absorb(Tally(reports=compound.reports, borrowed=compound.count))
            last_words |= dict.fromkeys(compound.terms, most_frequent(head.terms))
    return last_words


def _merged(nodes: dict[str, Tally], embed: Embed, threshold: float) -> dict[str, Tally]:
    targets: dict[str, str] = {}
    types = {name: nodes[name].type for name in _by_frequency(nodes)}
    for node_type in NODE_TYPES:
        if aliases := {name: nodes[name].terms for name, own_type in types.items() if own_type == node_type}:
            targets |= merge_targets(aliases, embed, threshold)
    return pooled((targets[name], tally) for name, tally in nodes.items())


def _by_pair(triplets: dict[Triplet, list[int]], node_of: dict[str, str]) -> dict[Pair, dict[str, list[int]]]:
    by_pair: dict[Pair, dict[str, list[int]]] = defaultdict(dict)
    for (source, target, label), reports in triplets.items():
        if source in node_of and target in node_of and node_of[source] != node_of[target]:
            by_pair[node_of[source], node_of[target]].setdefault(label, []).extend(reports)
    return by_pair


def _by_frequency(nodes: dict[str, Tally]) -> list[str]:
    return sorted(nodes, key=lambda name: (-nodes[name].count, name))


def _node_attributes(name: str, tally: Tally) -> dict[str, Any]:
    return {
        "name": name,
        "type": tally.type,
        "count": tally.count,
        "reports": tally.report_count,
        "present": tally.present,
        "present_reports": len(set(tally.asserting)),
        "denied": tally.denied,
        "aliases": sorted(tally.terms),
        "sizes": [{"mm": list(size), "count": count} for size, count in sorted(tally.sizes.items())],
    }
