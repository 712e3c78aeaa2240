"""chestX-KG: triples that lead from findings and their descriptors down to the root, in a CSV that anyone can edit."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rexkg.errors import InputError
from rexkg.files import write_csv
from rexkg.graph.lexicon import LexiconLinker
from rexkg.reports.columns import plain
from rexkg.reports.tables import read_columns
from rexkg.schema import tokenize

ROOT = "chest"
RELATIONS = (
    *("PartOf", "TypeOf", "ModifierOf", "ObservationOf"),
    *("DefaultObservationOf", "PropertyOf", "DefaultPropertyOf", "FoundIn"),
)


class Triple(NamedTuple):
    head: str
    relation: str
    tail: str


def nodes_of(triples: Iterable[Triple]) -> list[str]:
    return sorted({node for head, _, tail in triples for node in (head, tail)})


def term_key(term: str) -> tuple[str, ...]:
    """The same for `Hernia, Hiatal` and `hiatal hernias`."""
    return tuple(sorted(_lexicon()(word) or word for word in tokenize(term) if word[0].isalnum()))


def write_triples(triples: Iterable[Triple], path: Path) -> None:
    write_csv((triple._asdict() for triple in triples), Triple._fields, path)


def read_triples(path: Path) -> list[Triple]:
    """Case and spacing are free, and further columns may hold comments."""
    known, triples = {plain(name): name for name in RELATIONS}, []
    for place, (head, relation, tail) in read_columns(path, Triple._fields):
        if not (head and tail and plain(relation) in known):
            raise InputError(f"{place} needs a head, a tail, and a relation from {', '.join(RELATIONS)}. Mend it.")
        triples.append(Triple(head.lower(), known[plain(relation)], tail.lower()))
    if not triples:
        raise InputError(f"{path} holds no triple. It needs the columns head, relation and tail.")
    return list(dict.fromkeys(triples))


@cache
def _lexicon() -> LexiconLinker:
    return LexiconLinker()
