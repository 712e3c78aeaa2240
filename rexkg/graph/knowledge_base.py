"""A knowledge base in scispaCy's JSON Lines. The file stays on disk: memory holds 12 bytes for each alias."""

import json
import zlib
from array import array
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rexkg.errors import InputError
from rexkg.terms import as_term, spelling


class Concept(NamedTuple):
    concept_id: str
    canonical_name: str
    aliases: list[str]
    types: list[str]
    definition: str | None


class KnowledgeBase:
    def __init__(self, path: Path) -> None:
        self.path, self.checksum = path, 0
        hashes, offsets = array("I"), array("q")
        for offset, line, concept in self._lines():
            self.checksum = (self.checksum + zlib.crc32(line.strip().removeprefix(BOM_UTF8))) % 2**32  # in any order
            own = set(map(_rough_hash, (concept.canonical_name, *concept.aliases)))
            hashes.extend(own)
            offsets.extend([offset] * len(own))
        if not hashes:
            raise InputError(f"{path} holds no concept. Check linker.kb.")
        order = np.argsort(hashes)
        self.hashes, self.offsets = np.asarray(hashes)[order], np.asarray(offsets)[order]

    def __iter__(self) -> Iterator[Concept]:
        return (concept for *_, concept in self._lines())

    def named(self, term: str) -> list[Concept]:
        """The concepts that have the term as their name or an alias, whatever its case, hyphens and spaces."""
        first, last = (self.hashes.searchsorted(np.uint32(_rough_hash(term)), side) for side in ("left", "right"))
        found = map(self._concept_at, self.offsets[first:last])
        return [own for own in found if as_key(term) in map(as_key, (own.canonical_name, *own.aliases))]

    def _concept_at(self, offset: int) -> Concept:
        with self.path.open("rb") as file:
            file.seek(offset)
            return _concept(file.readline())

    def _lines(self) -> Iterator[tuple[int, bytes, Concept]]:
        number, offset = 0, 0
        try:
            with self.path.open("rb") as file:
                for number, line in enumerate(file, 1):  # noqa: B007
                    if line.strip():
                        yield offset, line, _concept(line)
                    offset += len(line)
        except OSError as error:
            raise InputError(f"{self.path} cannot be read: {error.strerror}. Check linker.kb.") from None
        except AttributeError, KeyError, RecursionError, TypeError, ValueError:
            raise InputError(
                f"{self.path}, line {number} is no concept. Each line is one JSON object, unpacked and in UTF-8, with "
                "the texts concept_id and canonical_name, and optionally a definition and the lists aliases and types."
            ) from None


def as_key(name: str) -> str:
    return spelling(as_term(name)).replace(" ", "")


def _rough_hash(name: str) -> int:
    """The same for names with the same key, and far quicker to work out for millions of them."""
    return zlib.crc32(name.lower().replace("-", "").replace(" ", "").encode(errors="replace"))


def _concept(line: bytes) -> Concept:
    """`list.copy` and `str.strip` raise on a value of another type."""
    fields = json.loads(line)
    aliases, types = (list(map(str.strip, list.copy(fields.get(name) or []))) for name in ("aliases", "types"))
    if not (name := fields["canonical_name"].strip()) or fields["concept_id"] in (None, ""):
        raise ValueError
    return Concept(
        str(fields["concept_id"]), name, aliases, types, fields.get("definition") and str(fields["definition"])
    )
