"""How often each corpus uses a term or a relation, under names that all corpora share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from rexkg.graph.building import concept_key
from rexkg.graph.counting import Counts
from rexkg.graph.interfaces import Graph, Linker, Pair, by_frequency, edge_counts
from rexkg.metrics.alignment import spellings
from rexkg.terms import spelling


@dataclass(frozen=True)
class Usage:
    """Mentions. Unlike a graph's, they include what is below the thresholds, wherever the reports are at hand."""

    terms: Counter[str] = field(default_factory=Counter)
    relations: Counter[Pair] = field(default_factory=Counter)
    measured: Counter[str] = field(default_factory=Counter)  # with a size
    present: Counter[str] = field(default_factory=Counter)
    denied: Counter[str] = field(default_factory=Counter)


class Vocabulary:
    """Gives each term the name of its node in the first graph that has it."""

    def __init__(self, graphs: Sequence[Graph], link: Linker) -> None:
        self.link = link
        self.names = {spelling(node): node for node in graphs[0]}  # by spelling, and by the key of a concept
        for graph in graphs:
            for node in by_frequency(graph):
                terms = [spelling(node), *sorted(spellings(graph, node))]
                name = next((self.names[term] for term in terms if term in self.names), node)
                self.names |= {term: name for term in terms if term not in self.names}
                self.names.setdefault(graph.nodes[node].get("cui", terms[0]), name)

    def __call__(self, term: str) -> str:
        return self.names.get(spelling(term), term)

    def _linked(self, term: str, node_type: str) -> str:
        return self.names.get(spelling(term)) or self.names.get(concept_key(term, node_type, self.link), term)

    def usage(self, graph: Graph | None, counts: Counts | None) -> Usage:
        # The graph knows the words of compounds, and the counts know what is rare.
        built = self._of_graph(graph) if graph else Usage()
        counted = self._of_counts(counts) if counts else Usage()
        return Usage(**{name: own | getattr(counted, name) for name, own in vars(built).items()})

    def _of_graph(self, graph: Graph) -> Usage:
        usage, names = Usage(), {node: self(node) for node in graph}
        for node, about in graph.nodes(data=True):
            usage.terms[names[node]] += about["count"]
            usage.measured[names[node]] += sum(size["count"] for size in about.get("sizes", ()))
            usage.present[names[node]] += about.get("present", 0)
            usage.denied[names[node]] += about.get("denied", 0)
        for (source, target), count in edge_counts(graph).items():
            usage.relations[names[source], names[target]] += count
        return usage

    def _of_counts(self, counts: Counts) -> Usage:
        usage, names = Usage(), {term: self._linked(term, tally.type) for term, tally in counts.terms.items()}
        for term, tally in counts.terms.items():
            usage.terms[names[term]] += tally.count
            usage.measured[names[term]] += tally.sizes.total()
            usage.present[names[term]] += tally.present
            usage.denied[names[term]] += tally.denied
        for (source, target, _), reports in counts.triplets.items():
            usage.relations[names[source], names[target]] += len(reports)
        return usage
