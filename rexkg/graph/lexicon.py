"""The default linker: a list of radiology concepts with their spellings."""

import hashlib
from pathlib import Path

from rexkg import ASSETS
from rexkg.errors import InputError
from rexkg.files import read_text
from rexkg.graph.interfaces import Link
from rexkg.terms import as_term, spelling


class LexiconLinker:
    """Links by a file of `concept: variant, variant` lines; the bundled one by default.

    >>> LexiconLinker()("pulmonary")
    'lung'
    """

    def __init__(self, path: str | Path | None = None) -> None:
        path = Path(path or ASSETS / "lexicon.txt")
        self.concepts: dict[str, str] = {}
        for number, line in enumerate(read_text(path).splitlines(), 1):
            concept, _, variants = line.partition("#")[0].partition(":")
            name, *terms = (as_term(term) for term in (concept, *variants.split(",")))
            if "," in name or (any(terms) and not name):
                raise InputError(f"{path}, line {number}: write a concept as 'name: variant, variant'.")
            for term in filter(None, (name, *terms)):
                if (other := self.concepts.setdefault(spelling(term), name)) != name:
                    raise InputError(f"{path}, line {number}: '{term}' already belongs to '{other}'. Keep one of them.")
        self.signature = "lexicon-" + hashlib.sha256(repr(sorted(self.concepts.items())).encode()).hexdigest()[:8]

    def __call__(self, term: str) -> str | None:
        return self.concepts.get(spelling(term))

    def link(self, term: str, node_type: str) -> Link | None:
        return Link(spelling(name), name) if (name := self(term)) else None
