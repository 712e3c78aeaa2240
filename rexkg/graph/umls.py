"""Linking to UMLS, or to any knowledge base in scispaCy's form."""

import re
from collections.abc import Iterator
from pathlib import Path

from rexkg.errors import InputError, require_share
from rexkg.graph.interfaces import Link
from rexkg.graph.knowledge_base import Concept, KnowledgeBase, as_key
from rexkg.graph.near_aliases import NearAliases, umls_file
from rexkg.graph.opposites import must_stay_apart
from rexkg.terms import as_term

# The semantic types that suit each type of node: the first choice, and then what will do.
SUITABLE = {
    "anatomy": ("T017 T018 T021 T022 T023 T024 T029 T030", "T031 T082"),  # body parts; body substances, places
    "disorder": ("T019 T020 T033 T037 T046 T047 T048 T049 T184 T190 T191", "T031 T034 T067 T070 T080 T081 T169"),
    "device": ("T074 T075 T203", "T073 T122"),  # medical devices; other made things
    "procedure": ("T058 T059 T060 T061", "T052 T169"),  # health care activities; other activities
    "concept": ("T079 T080 T081 T082 T169", "T029 T033 T078 T201"),  # time, quality, amount, space, function
}
TUI = re.compile(r"T\d{3}")


class UmlsLinker:
    """Links a term to the concept that has it as a name or alias, and whose semantic type suits the term's.

    With a `threshold` below 1, scispaCy's candidate generator finds near aliases for the terms that remain.
    conf/linker/scispacy.yaml explains the arguments.
    """

    def __init__(self, kb: str | Path | None = None, threshold: float = 1.0, index: str | Path | None = None) -> None:
        require_share("linker.threshold", threshold)
        if index and threshold == 1:
            raise InputError("linker.index serves near matches alone. Leave it out, or set linker.threshold=0.85.")
        self.kb = KnowledgeBase(Path(str(kb)).expanduser().resolve() if kb else umls_file())
        self.near = NearAliases(self.kb, threshold, index, is_umls=not kb) if threshold < 1 else None
        self.signature = f"kb-{self.kb.checksum:08x}-{self.near.signature if self.near else 'exact'}"
        self.links: dict[tuple[str, str], Link | None] = {}

    def __deepcopy__(self, memo: object) -> UmlsLinker:
        return self  # a Metric's clones can share its gigabytes

    def link(self, term: str, node_type: str) -> Link | None:
        if (term, node_type) not in self.links:
            found = filter(None, (self._best(alias, node_type) for alias in self._aliases(term)))
            self.links[term, node_type] = next(map(_link, found), None)
        return self.links[term, node_type]

    def _aliases(self, term: str) -> Iterator[str]:
        yield term
        if self.near:
            yield from (alias for alias in self.near(term) if not must_stay_apart(term, as_term(alias)))

    def _best(self, alias: str, node_type: str) -> Concept | None:
        """By semantic type; then the concept that the alias names; then the better known; then by id."""
        ranked = [
            (tier, as_key(own.canonical_name) != as_key(alias), not own.definition, -len(own.aliases), own[:2], own)
            for own in self.kb.named(alias)
            if (tier := _tier(own, node_type)) is not None
        ]
        return min(ranked, key=lambda row: row[:-1])[-1] if ranked else None


def _link(concept: Concept) -> Link:
    about = {"cui": concept.concept_id, "tui": concept.types, "definition": concept.definition}
    aliases = sorted({alias.lower() for alias in concept.aliases})
    return Link(concept.concept_id, " ".join(concept.canonical_name.lower().split()), about | {"kb_aliases": aliases})


def _tier(concept: Concept, node_type: str) -> int | None:
    """None if the concept is of the wrong kind. One without semantic types, as in a home-made base, comes last."""
    if not (types := set(filter(TUI.fullmatch, concept.types))):
        return len(SUITABLE[node_type])
    return next((at for at, suitable in enumerate(SUITABLE[node_type]) if types & set(suitable.split())), None)
