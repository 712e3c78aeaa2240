"""The records that every stage passes on. Offsets count a sentence's tokens, and ends are inclusive."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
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
HEADLINE = ("nsc", "ams", "scs")

UNKNOWN = "unknown"  # in signatures, for what a file from elsewhere does not say

TOKEN = re.compile(r"\d+(?:\.\d+)+|\w+(?:-\w+)*|\S")

Tokens = tuple[str, ...]


def tokenize(text: str) -> Tokens:
    return tuple(TOKEN.findall(text.lower()))


def hashed(key: str) -> bytes:
    """For an order that looks random, and is the same on every machine."""
    return hashlib.sha256(key.encode(errors="replace")).digest()


class Entity(NamedTuple):
    start: int
    end: int
    label: str


shared_entity = lru_cache(maxsize=2**16)(Entity)  # millions of mentions have a few thousand distinct values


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


class EntitiesOnly(Sentence):
    """A training sentence whose relations nobody labelled, which is not to say that it has none."""


@dataclass(frozen=True, slots=True)
class Report:
    id: str
    sentences: tuple[Sentence, ...]
    text: str = ""  # as the file has it; empty if the file holds tokens
    starts: tuple[int, ...] = ()  # where each sentence begins in the cleaned text
    failed_sentences: int = 0  # left out, since the extractor could not label them

    @property
    def words(self) -> str:
        """The tokens of the section that is scored, with spaces between them."""
        return " ".join(" ".join(sentence.tokens) for sentence in self.sentences)


@dataclass(frozen=True)
class Corpus:
    """The reports of one file, with an account of how they were chosen."""

    reports: list[Report]
    path: str = ""
    text_from: str = ""
    has_ids: bool = True  # if not, reports are numbered from 1
    section: str = "findings"
    extractor: str | None = None  # until the sentences are labelled
    precision: str | None = None
    left_out: Counter[str] = field(default_factory=Counter)  # reports, by reason
    row_ids: Sequence[str] = ()  # the study of each row of the file, which may hold it several times
    paired_by: str | None = None  # "id" or "position", against the reference
