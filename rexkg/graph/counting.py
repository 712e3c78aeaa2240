"""Extractions → how often, and in which reports, each term and each pair of terms occurs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from rexkg.graph.interfaces import Pair
from rexkg.schema import Report, Sentence
from rexkg.terms import can_be_node, is_measurement, millimetres

Triplet = tuple[str, str, str]  # source, target, label
Size = tuple[float, ...]


@dataclass(slots=True)
class Tally:
    """The mentions of a term or a node."""

    labels: Counter[str] = field(default_factory=Counter)
    reports: list[int] = field(default_factory=list)  # may repeat: a list takes a tenth of a set's memory
    asserting: list[int] = field(default_factory=list)  # those of the reports where it is present
    terms: Counter[str] = field(default_factory=Counter)
    sizes: Counter[Size] = field(default_factory=Counter)
    borrowed: int = 0  # mentions as a word inside a longer term, whose label is not this word's

    @property
    def count(self) -> int:
        return self.labels.total() + self.borrowed

    @property
    def report_count(self) -> int:
        return len(set(self.reports))

    @property
    def present(self) -> int:
        return self.labels["disorder_present"] + self.labels["device_present"]

    @property
    def denied(self) -> int:
        return self.labels["disorder_notpresent"] + self.labels["device_notpresent"]

    @property
    def type(self) -> str:
        types: Counter[str] = Counter()
        for label, count in self.labels.items():
            types[label.partition("_")[0]] += count
        return most_frequent(types)

    def absorb(self, other: Tally) -> None:
        self.labels.update(other.labels)
        self.reports += other.reports
        self.asserting += other.asserting
        self.terms.update(other.terms)
        self.sizes.update(other.sizes)
        self.borrowed += other.borrowed


class Counts(NamedTuple):
    reports: int
    terms: dict[str, Tally]
    triplets: dict[Triplet, list[int]]  # the report of each mention


class Occurrences(NamedTuple):
    """The report of each mention of a graph's nodes and edges."""

    nodes: dict[str, Tally]
    edges: dict[Pair, list[int]]


def most_frequent(counts: Mapping[str, int]) -> str:
    return min(counts, key=lambda name: (-counts[name], name))


def pooled(tallies: Iterable[tuple[str, Tally]]) -> dict[str, Tally]:
    """Add up the tallies that share a key."""
    pools: dict[str, Tally] = defaultdict(Tally)
    for key, tally in tallies:
        pools[key].absorb(tally)
    return dict(pools)


def count_mentions(reports: Sequence[Report]) -> Counts:
    found_in: dict[Sentence, list[int]] = defaultdict(list)
    for number, report in enumerate(reports):
        for sentence in report.sentences:
            found_in[sentence].append(number)

    terms: dict[str, Tally] = defaultdict(Tally)
    triplets: dict[Triplet, list[int]] = defaultdict(list)
    for sentence, numbers in found_in.items():
        names, sizes = {}, {}
        for entity in sentence.entities:
            term = sentence.term(entity)
            if is_term(term) and entity.label != "size":
                names[entity] = term
                tally = terms[term]
                tally.labels[entity.label] += len(numbers)
                tally.reports += numbers
                if entity.label.endswith("_present"):
                    tally.asserting += numbers
            elif size := millimetres(term):
                sizes[entity] = size
        for source, target, label in sentence.relations:
            if source in names and target in names:
                triplets[names[source], names[target], label] += numbers
            elif source in sizes and target in names and label == "modify":
                terms[names[target]].sizes[sizes[source]] += len(numbers)
    for term, tally in terms.items():
        tally.terms[term] = tally.count
    return Counts(len(reports), dict(terms), dict(triplets))


@lru_cache(maxsize=100_000)
def is_term(text: str) -> bool:
    return can_be_node(text) and not is_measurement(text)
