"""The part of a knowledge graph that bears on one study's tags."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, pairwise

import networkx as nx

from rexkg.generation.knowledge import ROOT, Triple, nodes_of, term_key
from rexkg.graph.interfaces import Graph

TOP_PATHS, MAX_PATHS, LONGEST_PATH, NEIGHBOURS = 5, 2000, 8, 3
Path = tuple[str, ...]


class Grounder:
    """The paper's Algorithm 1. A graph without the root, such as ConceptNet, gives the tags' neighbourhood instead."""

    def __init__(self, triples: Sequence[Triple]) -> None:
        self.graph: Graph = nx.DiGraph()
        self.graph.add_edges_from((head, tail, {"relation": relation}) for head, relation, tail in reversed(triples))
        self.nodes = {term_key(node): node for node in nodes_of(triples)}
        self.is_hierarchy = ROOT in self.graph and not self.graph.out_degree(ROOT)
        self.defaults = [triple for triple in triples if triple.relation.startswith("Default")]
        self.properties = defaultdict(list)
        for triple in (own for own in triples if own.relation == "DefaultPropertyOf"):
            self.properties[triple.tail].append(triple)
        self.paths: dict[str, list[Path]] = {}

    def __call__(self, tags: Sequence[str]) -> list[Triple]:
        """Tags that name no node are passed over. `normal` stands for all that is so by default."""
        if not self.is_hierarchy:
            return self._neighbourhood(self.known(tags))
        if list(tags) == ["normal"]:
            paths = [path for triple in self.defaults for path in self._paths(triple.tail)[:1]]
            return list(dict.fromkeys([*self.defaults, *self._along(paths)]))
        paths = self._best_paths(self.known([tag for tag in tags if tag != "normal"]))
        properties = [triple for path in paths for node in path for triple in self.properties[node]]
        return list(dict.fromkeys([*self._along(paths), *properties]))

    def unrooted(self) -> str | None:
        """A node with no way to the root, or one that the root leads to."""
        if ROOT in self.graph and not self.is_hierarchy:
            return min(self.graph[ROOT])
        return min(
            set(self.graph) - {ROOT, *(nx.ancestors(self.graph, ROOT) if self.is_hierarchy else ())}, default=None
        )

    def known(self, tags: Sequence[str]) -> set[str]:
        """The nodes that the tags name. A tag that names none may be a list with commas."""
        terms = (part for tag in tags for part in ([tag] if term_key(tag) in self.nodes else tag.split(",")))
        return {self.nodes[key] for key in map(term_key, terms) if key in self.nodes}

    def _best_paths(self, tags: set[str]) -> list[Path]:
        def f_score(path: Path) -> float:
            return 2 * len(tags.intersection(path)) / (len(tags) + len(path))

        ranked = sorted({path for tag in tags for path in self._paths(tag)}, key=lambda path: (-f_score(path), path))
        chosen = ranked[:TOP_PATHS]
        for tag in sorted(tags):
            if not any(tag in path for path in chosen):
                chosen += [path for path in ranked if tag in path][:1]
        return chosen

    def _paths(self, node: str) -> list[Path]:
        if node not in self.paths:
            found = islice(nx.all_simple_paths(self.graph, node, ROOT, LONGEST_PATH), MAX_PATHS)
            self.paths[node] = sorted(map(tuple, found), key=lambda path: (len(path), path))
        return self.paths[node]

    def _along(self, paths: Sequence[Path]) -> list[Triple]:
        return [self._triple(*pair) for path in paths for pair in pairwise(path)]

    def _neighbourhood(self, tags: set[str]) -> list[Triple]:
        pairs = [
            (a, b) for a in sorted(tags) for b in sorted(self.graph[a], key=lambda b: (b not in tags, b))[:NEIGHBOURS]
        ]
        return [self._triple(*pair) for pair in pairs]

    def _triple(self, head: str, tail: str) -> Triple:
        return Triple(head, self.graph.edges[head, tail]["relation"], tail)
