"""Graphs as networkx's node-link JSON, and the signature that says how each was made."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import networkx as nx

from rexkg.errors import InputError, require_at_least
from rexkg.files import check_version, write_json
from rexkg.graph.interfaces import Graph
from rexkg.schema import NODE_TYPES, UNKNOWN

FORMAT_VERSION = 1


def signature(settings: Mapping[str, Any]) -> str:
    return "|".join(f"{name}:{value}" for name, value in settings.items())


def save_graph(graph: Graph, path: str | Path) -> None:
    about = {"format_version": FORMAT_VERSION, "signature": signature(graph.graph["settings"])}
    write_json(nx.node_link_data(graph, edges="edges") | {"graph": graph.graph | about}, Path(path), indent=None)


def is_saved_graph(content: Any) -> bool:
    return isinstance(content, dict) and "nodes" in content and "edges" in content


def parse_graph(content: dict[str, Any], path: Path) -> Graph:
    place = f"{path}, 'graph'"
    try:
        about = content.get("graph", {})
        check_version(about, FORMAT_VERSION, path)
        settings = {**about.get("settings", {})}
        settings.setdefault("extractor", UNKNOWN)
        graph: Graph = nx.DiGraph(**{"reports": None, **about, "settings": settings})
        names = {}
        for number, node in enumerate(content["nodes"], 1):
            place = f"{path}, node {number}"
            name = str(node.get("name", node["id"]))
            if node["id"] in names or name in graph or node["type"] not in NODE_TYPES:
                raise InputError(f"{place} needs an id and a name of its own, and a type from {', '.join(NODE_TYPES)}.")
            require_at_least(1, f"{place}: count", node["count"])
            names[node["id"]] = name
            aliases = [alias.lower() for alias in list.copy(node.get("aliases", []))]
            graph.add_node(name, **_without(node, "id") | {"name": name, "aliases": aliases})
        for number, edge in enumerate(content["edges"], 1):
            place = f"{path}, edge {number}"
            require_at_least(1, f"{place}: count", edge["count"])
            ends = names[edge["source"]], names[edge["target"]]
            if graph.has_edge(*ends):
                raise InputError(f"{place} repeats an earlier edge. Keep one, with the sum of their counts.")
            graph.add_edge(*ends, **{"relation": UNKNOWN} | _without(edge, "source", "target"))
    except AttributeError, KeyError, TypeError:
        raise InputError(
            f"{place}: a node needs an id, a type and a count, and an edge needs a count and the ids of two nodes. "
            "Mend the file, or write it again with infer.py."
        ) from None
    return graph


def _without(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names}
