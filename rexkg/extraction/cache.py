"""Labels of sentences that were extracted before. It stores hashes, offsets and labels, and no text."""

import hashlib
import logging
import sqlite3
import zlib
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from filelock import FileLock

from rexkg.schema import ENTITY_LABELS, RELATION_LABELS, Relation, Sentence, Tokens, shared_entity

CREATE = "CREATE TABLE IF NOT EXISTS sentences (key BLOB PRIMARY KEY, labels BLOB, checksum INTEGER) WITHOUT ROWID"
SELECT = "SELECT key, labels, checksum FROM sentences WHERE key = ?"
INSERT = "INSERT OR REPLACE INTO sentences VALUES (?, ?, ?)"

log = logging.getLogger(__name__)


class Cache:
    """Safe for parallel runs. Whatever cannot be read back exactly is extracted again."""

    def __init__(self, folder: str | Path | None, name: str) -> None:
        """Without a folder, nothing is stored."""
        self.path = Path(folder or "").expanduser() / f"{name}.sqlite"
        self.usable = bool(folder)

    @contextmanager
    def claim(self, sentences: Collection[Tokens]) -> Iterator[None]:
        """Runs that need the same sentences take turns, so that only the first extracts them."""
        with ExitStack() as held:
            if self.usable and sentences:
                work = _key((str(len(sentences)), *min(sentences), *max(sentences)))
                with suppress(OSError, NotImplementedError):  # without a lock, work is only done twice
                    held.enter_context(FileLock(self.path.parent / "locks" / work.hex()))
            yield

    def load(self, sentences: Iterable[Tokens]) -> dict[Tokens, Sentence]:
        wanted = {_key(tokens): tokens for tokens in sentences} if self.usable else {}
        rows = self._run(lambda database: [row for key in wanted for row in database.execute(SELECT, (key,))])
        return {
            wanted[key]: _unpack(wanted[key], labels)
            for key, labels, checksum in rows
            if key in wanted and isinstance(labels, bytes) and zlib.crc32(key + labels) == checksum
        }

    def save(self, sentences: Iterable[Sentence]) -> None:
        packed = ((_key(sentence.tokens), _pack(sentence)) for sentence in sentences)
        rows = ((key, labels, zlib.crc32(key + labels)) for key, labels in packed)
        self._run(lambda database: database.executemany(INSERT, rows))

    def _run(self, query: Callable[[sqlite3.Connection], Iterable[Any]]) -> list[Any]:
        if not self.usable:
            return []
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(0o600)  # a hash can confirm a guessed sentence
            with closing(sqlite3.connect(self.path, timeout=60)) as database, database:
                database.execute(CREATE)
                database.execute("BEGIN")  # one lock for all the rows
                return list(query(database))
        except (sqlite3.Error, OSError) as error:
            log.warning("Going on without the cache (%s). If this repeats, delete %s.", error, self.path)
            self.usable = False
            return []


def _key(tokens: Tokens) -> bytes:
    return hashlib.blake2b(repr(tokens).encode(), digest_size=16).digest()


def _pack(sentence: Sentence) -> bytes:
    number = {entity: at for at, entity in enumerate(sentence.entities)}
    entities = ((start, end, ENTITY_LABELS.index(label)) for start, end, label in sentence.entities)
    relations = ((number[a], number[b], RELATION_LABELS.index(label)) for a, b, label in sentence.relations)
    return array("I", [len(number), *chain(*entities, *relations)]).tobytes()


def _unpack(tokens: Tokens, packed: bytes) -> Sentence:
    count, *numbers = array("I", packed)
    triples = list(zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True))
    entities = tuple(shared_entity(start, end, ENTITY_LABELS[label]) for start, end, label in triples[:count])
    relations = tuple(Relation(entities[a], entities[b], RELATION_LABELS[label]) for a, b, label in triples[count:])
    return Sentence(tokens, entities, relations)
