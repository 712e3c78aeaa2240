"""The paper's pretraining data, from the user's files: CommonGen's sentences, and ConceptNet among their concepts."""

import gzip
import re
from collections.abc import Collection
from pathlib import Path

from rexkg.errors import InputError
from rexkg.files import read_json_values
from rexkg.generation.knowledge import Triple
from rexkg.generation.studies import Study
from rexkg.reports.cleaning import clean

ASSERTION = re.compile(rb"[^\t]*\t/r/([\w/]+)\t/c/en/([^/\t]+)[^\t]*\t/c/en/([^/\t]+)")


def read_commongen(path: Path) -> list[Study]:
    """Lines with `concept_set` (`dog_N#run_V`) and `scene`, or with `concepts` and `target`."""
    studies = []
    for number, (place, row) in enumerate(read_json_values(path), 1):
        try:
            concepts = row.get("concepts") or [re.sub(r"_[NV]$", "", own) for own in row["concept_set"].split("#")]
            tags = tuple((concept.lower(),) for concept in list.copy(concepts))
            sentences = list.copy(row["scene"]) if "scene" in row else [row["target"]]
            studies += [
                Study(f"{number}-{at}", tags, " ".join(clean(text).split())) for at, text in enumerate(sentences)
            ]
        except AttributeError, KeyError, TypeError:
            raise InputError(f"{place} needs concept_set and scene, or concepts and target. Mend it.") from None
    return studies


def read_conceptnet(path: Path, concepts: Collection[str]) -> list[Triple]:
    """The English assertions between two of the concepts. The file has gigabytes, so it is streamed."""
    triples = set()
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            for match in filter(None, map(ASSERTION.match, file)):
                relation, head, tail = (part.decode(errors="replace").replace("_", " ") for part in match.groups())
                if head != tail and head in concepts and tail in concepts:
                    triples.add(Triple(head, relation, tail))
    except EOFError, OSError:
        raise InputError(f"{path} cannot be read. Check the path, or download it again.") from None
    if not triples:
        raise InputError(f"{path} joins no two of CommonGen's concepts. Give ConceptNet's file of assertions.")
    return sorted(triples)
