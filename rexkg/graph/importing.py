"""The ReXKG authors' `kg_nodes.json` with `kg_relations.csv` → a graph like ours."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import networkx as nx

from rexkg.errors import InputError
from rexkg.files import read_json
from rexkg.graph.building import Thresholds
from rexkg.graph.counting import most_frequent
from rexkg.graph.interfaces import Graph, Pair, edge_counts
from rexkg.reports.tables import read_delimited
from rexkg.schema import NODE_TYPES
from rexkg.terms import can_be_node

NODES, RELATIONS = "kg_nodes.json", "kg_relations.csv"
PAPER_STUDIES = 24_086
IMPORTED = "imported"


def is_authors_graph(path: Path) -> bool:
    return path.name in (NODES, RELATIONS) or (path / NODES).is_file()


def import_graph(path: Path) -> Graph:
    """`path` is either file, or their folder. The graph has no thresholds yet."""
    folder = path if path.is_dir() else path.parent
    names, types, aliases = _read_nodes(folder / NODES)
    ranked = sorted(filter(can_be_node, types), key=lambda name: (-types[name].total(), name))
    # Each alias belongs to one node: the one that it names, or else the most frequent that lists it.
    owners = {alias: name for name in reversed(ranked) for alias in aliases[name]} | {name: name for name in ranked}

    graph: Graph = nx.DiGraph(reports=None, settings={"extractor": IMPORTED})
    for name in ranked:
        own = sorted(alias for alias in aliases[name] if owners[alias] == name)
        graph.add_node(name, name=name, type=most_frequent(types[name]), count=types[name].total(), aliases=own)
    for (source, target), labels in sorted(_read_edges(folder / RELATIONS, owners | names).items()):
        if source != target and source in graph and target in graph:
            graph.add_edge(source, target, relation=most_frequent(labels), count=labels.total())
    return graph


def with_thresholds(graph: Graph, thresholds: Thresholds) -> Graph:
    """A newly imported graph gets the thresholds, on mentions since it counts no reports. Any other stays as it is."""
    if graph.graph["settings"] != {"extractor": IMPORTED}:
        return graph
    kept = graph.copy()
    kept.remove_edges_from(
        pair for pair, count in edge_counts(graph).items() if count < (thresholds.min_edge_count or 1)
    )
    kept.remove_nodes_from(node for node in graph if graph.nodes[node]["count"] < (thresholds.min_count or 1))
    kept.graph["settings"] = {
        "extractor": IMPORTED,
        "min_count": thresholds.min_count,
        "min_edge_count": thresholds.min_edge_count,
    }
    return kept


def _read_nodes(path: Path) -> tuple[dict[str, str], dict[str, Counter[str]], dict[str, set[str]]]:
    """Each key's name, and each name's counts by type and its aliases."""
    names, types, aliases = {}, defaultdict[str, Counter[str]](Counter), defaultdict[str, set[str]](set)
    content: Any = read_json(path)
    try:
        for key, node in content.items():
            name, node_type = node["Name"].lower(), node["entity_type"].partition("_")[0].removesuffix("s")
            if node_type != "size":
                types[name][NODE_TYPES[NODE_TYPES.index(node_type)]] += int(node["count"])
                aliases[name] |= {alias.lower() for alias in node["Aliases"]}
            names[key] = name
    except AttributeError, KeyError, TypeError, ValueError:
        needs = f"Name, Aliases, count and an entity_type from {', '.join(NODE_TYPES)}"
        raise InputError(f"{path}, node {len(names) + 1}: each node needs {needs}. Mend it.") from None
    return names, types, aliases


def _read_edges(path: Path, names: dict[str, str]) -> dict[Pair, Counter[str]]:
    edges: dict[Pair, Counter[str]] = defaultdict(Counter)
    for place, row in read_delimited(path, ["source_index", "target_index"]):
        try:
            source, target = (names.get(row[f"{end}_index"], "") for end in ("source", "target"))
            edges[source, target][row["type"]] += int(row["count"])
        except KeyError, ValueError:
            raise InputError(f"{place}: each row needs source_index, target_index, type and count. Mend it.") from None
    return edges
