"""The records that every stage passes on. Offsets count a sentence's tokens, and ends are inclusive."""

import re
from dataclasses import dataclass
from typing import NamedTuple

ENTITY_LABELS = (
    "anatomy",
    "disorder_present",
    "disorder_notpresent",
    "device_present",
    "device_notpresent",
    "procedure",
    "concept",
    "size",
)
RELATION_LABELS = ("modify", "located_at", "suggestive_of")
NODE_TYPES = ("anatomy", "disorder", "concept", "device", "procedure")

TOKEN = re.compile(r"\d+(?:\.\d+)+|\w+(?:-\w+)*|\S")

Tokens = tuple[str, ...]


def tokenize(text: str) -> Tokens:
    return tuple(TOKEN.findall(text.lower()))


class Entity(NamedTuple):
    start: int
    end: int
    label: str


class Relation(NamedTuple):
    source: Entity
    target: Entity
    label: str


class Sentence(NamedTuple):
    tokens: Tokens
    entities: tuple[Entity, ...] = ()
    relations: tuple[Relation, ...] = ()

    def term(self, entity: Entity) -> str:
        return " ".join(self.tokens[entity.start : entity.end + 1]).lower()


@dataclass(frozen=True, slots=True)
class Report:
    id: str
    sentences: tuple[Sentence, ...]
