"""Labelled sentences: our notation, PURE's JSON Lines, saved extractions, and the ReXKG authors' annotations."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rexkg import ASSETS
from rexkg.errors import InputError
from rexkg.extraction.locating import relation_between, with_entities, with_relations
from rexkg.files import read_json_values, read_text, suffix
from rexkg.reports.pure_format import LABELLED, PREDICTED, from_document
from rexkg.schema import ENTITY_LABELS, RELATION_LABELS, EntitiesOnly, Sentence, Tokens, tokenize
from rexkg.training.notation import parse_notation

BUNDLED = {
    "bundled": ["chest_xray", "ct_mri_us"],
    "bundled_chest_xray": ["chest_xray"],
    "bundled_ct_mri_us": ["ct_mri_us"],
    "bundled_dev": ["dev"],
}
AUTHORS_LABELS = {label: label for label in ENTITY_LABELS} | {
    "devices_present": "device_present",
    "devices": "device_present",
    "device": "device_present",
    "devices_notpresent": "device_notpresent",
    "disorder": "disorder_present",
    "procedures": "procedure",
}


def read_labelled(source: str | Path) -> list[Sentence]:
    """The sentences of a file, or of a part of the package's corpus."""
    if folders := BUNDLED.get(str(source)):
        files = (file for folder in folders for file in sorted((ASSETS / "corpus" / folder).glob("*.txt")))
        return [sentence for file in files for sentence in read_labelled(file)]
    path = Path(source).expanduser()
    sentences = list(parse_notation(read_text(path), str(path)) if suffix(path) == ".txt" else _from_json(path))
    if not any(sentence.entities for sentence in sentences):
        raise InputError(f"{path} has no labelled entity. docs/training.md describes the formats.")
    return [sentence for sentence in sentences if sentence.tokens]


def _from_json(path: Path) -> Iterator[Sentence]:
    extracted: dict[Sentence, None] = {}  # a corpus repeats its stock sentences, which teach nothing new
    for place, value in read_json_values(path):
        if isinstance(value, dict) and any(isinstance(row, dict) and "res" in row for row in value.values()):
            yield from dict.fromkeys(_from_annotations(value, path))  # rows repeat for each image of a study
        elif isinstance(value, dict) and PREDICTED[0] in value and LABELLED[0] not in value:
            extracted |= dict.fromkeys(from_document(value, place, PREDICTED).sentences)
        else:
            yield from from_document(value, place, LABELLED).sentences
    yield from extracted


def _from_annotations(rows: dict[str, Any], path: Path) -> Iterator[Sentence]:
    for number, row in enumerate(rows.values(), 1):
        try:
            for text, terms in row["res"].items():
                sentence = _with_entities(tokenize(text), terms)
                triplets = row.get("res_relation", {}).get(text)
                yield EntitiesOnly(*sentence) if triplets is None else _with_relations(sentence, triplets)
        except InputError as error:
            raise InputError(f"{path}, entry {number}: {error}.") from None
        except AttributeError, KeyError, TypeError, ValueError:
            raise InputError(
                f"{path}, entry {number} is not laid out as docs/training.md describes. Mend it."
            ) from None


def _with_entities(tokens: Tokens, terms: dict[str, str]) -> Sentence:
    if unknown := [label for label in terms.values() if label.lower() not in AUTHORS_LABELS]:
        raise InputError(f"{unknown[0]!r:.40} is no label. Use one of {', '.join(ENTITY_LABELS)}")
    return with_entities(tokens, [(term, AUTHORS_LABELS[label.lower()]) for term, label in terms.items()])


def _with_relations(sentence: Sentence, triplets: list[dict[str, str]]) -> Sentence:
    relations = []
    for triplet in triplets:
        if (label := triplet["relation"]) not in RELATION_LABELS:
            raise InputError(f"{label!r:.40} is no relation. Use one of {', '.join(RELATION_LABELS)}")
        ends = {key: value for key, value in triplet.items() if key != "relation"}
        source, target = next(iter(ends.items())) if len(ends) == 1 else (ends[key] for key in sorted(ends))
        relations.append(relation_between(sentence, source, target, label))
    return with_relations(sentence, relations)
