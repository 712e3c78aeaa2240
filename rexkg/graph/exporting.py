"""Graphs for other tools: GraphML, and CSVs of nodes and edges for Gephi, Neo4j and spreadsheets."""

import re
from pathlib import Path
from typing import Any

import networkx as nx

from rexkg.files import write_csv
from rexkg.graph.interfaces import Graph
from rexkg.graph.saving import signature

EXPORT_ENDINGS = (".graphml", ".nodes.csv", ".edges.csv")
NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def write_graphml(graph: Graph, stem: Path) -> None:
    flat: Graph = nx.DiGraph(signature=_flat(signature(graph.graph["settings"])))
    flat.add_nodes_from((_flat(node), _node_fields(graph, node)) for node in graph)
    flat.add_edges_from(
        (_flat(source), _flat(target), _edge_fields(graph, source, target)) for source, target in graph.edges
    )
    nx.write_graphml(flat, f"{stem}.graphml")


def write_csvs(graph: Graph, stem: Path) -> None:
    nodes = ({"id": _flat(node), **_node_fields(graph, node)} for node in graph)
    edges = (
        {"source": _flat(source), "target": _flat(target), **_edge_fields(graph, source, target)}
        for source, target in graph.edges
    )
    linked = ("cui", "tui", "definition") * any("cui" in node for node in graph.nodes.values())
    columns = ["id", "label", "type", "count", "present", "denied", "aliases", "sizes_mm", *linked]
    write_csv(nodes, columns, Path(f"{stem}.nodes.csv"))
    write_csv(edges, ["source", "target", "relation", "weight"], Path(f"{stem}.edges.csv"))


def _node_fields(graph: Graph, name: str) -> dict[str, Any]:
    node = graph.nodes[name]
    return {
        "label": _flat(name),
        **{field: node[field] for field in ("type", "count", "present", "denied") if field in node},
        "aliases": _flat("|".join(node.get("aliases", ()))),
        **({"cui": _flat(node["cui"]), "tui": _flat("|".join(node.get("tui", ())))} if "cui" in node else {}),
        **({"definition": _flat(node["definition"])} if node.get("definition") else {}),
        "sizes_mm": "|".join(" x ".join(f"{mm:g}" for mm in size["mm"]) for size in node.get("sizes", ())),
    }


def _edge_fields(graph: Graph, source: str, target: str) -> dict[str, Any]:
    edge = graph.edges[source, target]
    return {"relation": _flat(edge["relation"]), "weight": edge["count"]}


def _flat(text: object) -> str:
    return NOT_IN_XML.sub("\ufffd", str(text))
