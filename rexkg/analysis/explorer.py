"""The graphs in the compact form that the page's explorer reads."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from rexkg.analysis.screening import Screen
from rexkg.analysis.usage import Vocabulary
from rexkg.graph.interfaces import Graph, by_frequency


def explorer_data(graphs: Mapping[str, Graph], grid: pd.DataFrame, name: Vocabulary, screen: Screen) -> dict[str, Any]:
    """`terms` are shared by all graphs, the reference's most frequent first. Nodes and edges give their numbers."""
    aliases: dict[str, set[str]] = {}
    withheld = set()
    for graph in graphs.values():
        for node in by_frequency(graph):
            if screen.passes(term := name(node)):
                aliases.setdefault(term, set()).update(
                    t for t in (node, *graph.nodes[node]["aliases"]) if screen.passes(t)
                )
            else:
                withheld.add(term)
    numbers = {term: number for number, term in enumerate(aliases)}
    counts, descriptors = defaultdict(list), defaultdict(list)
    for term, category, descriptor, _, mentions in grid.itertuples(index=False):
        counts[term, category, descriptor].append(mentions)
    for (term, *described), mentions in counts.items():
        descriptors[numbers[term]].append([*described, *mentions])
    return {
        "terms": [[term, *sorted(own - {term})] for term, own in aliases.items()],
        "graphs": [
            {"name": label, **_numbered(graph, {node: numbers[name(node)] for node in graph if name(node) in numbers})}
            for label, graph in graphs.items()
        ],
        "corpora": list(grid.corpus.unique()),
        "descriptors": descriptors,
        "withheld": len(withheld),
    }


def _numbered(graph: Graph, numbers: Mapping[str, int]) -> dict[str, list[Any]]:
    """Two nodes may have one term, where another graph merged them. Their counts add up."""
    relations = sorted({str(edge["relation"]) for edge in graph.edges.values()})
    nodes: dict[int, list[Any]] = {}
    edges: dict[tuple[int, int], list[int]] = {}
    for node in filter(numbers.__contains__, by_frequency(graph)):
        row = nodes.setdefault(numbers[node], [numbers[node], graph.nodes[node]["type"], 0, 0])
        row[2] += graph.nodes[node]["count"]
        row[3] += graph.nodes[node].get("denied", 0)
    for source, target, edge in graph.edges(data=True):
        if source in numbers and target in numbers:
            ends = numbers[source], numbers[target]
            edges.setdefault(ends, [*ends, relations.index(str(edge["relation"])), 0])[3] += edge["count"]
    return {"nodes": list(nodes.values()), "relations": relations, "edges": list(edges.values())}
