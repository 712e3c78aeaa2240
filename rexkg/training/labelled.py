"""Files of labelled sentences: our notation, PURE's JSON Lines, and the ReXKG authors' annotations."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rexkg.errors import InputError
from rexkg.files import ASSETS, read_json_values, read_text, suffix
from rexkg.graph.terms import can_be_node
from rexkg.reports.pure_format import LABELLED, from_document
from rexkg.schema import ENTITY_LABELS, RELATION_LABELS, EntitiesOnly, Entity, Relation, Sentence, Tokens, tokenize
from rexkg.training.notation import parse_notation

BUNDLED = "bundled"
AUTHORS_LABELS = {label: label for label in ENTITY_LABELS} | {
    "devices_present": "device_present",
    "devices": "device_present",
    "device": "device_present",
    "devices_notpresent": "device_notpresent",
    "disorder": "disorder_present",
    "procedures": "procedure",
}


def read_labelled(source: str | Path) -> list[Sentence]:
    """The sentences of a file, or of the `bundled` corpus."""
    if source == BUNDLED:
        return [sentence for path in sorted((ASSETS / "corpus").glob("*.txt")) for sentence in read_labelled(path)]
    path = Path(source).expanduser()
    sentences = list(parse_notation(read_text(path), str(path)) if suffix(path) == ".txt" else _from_json(path))
    if not any(sentence.entities for sentence in sentences):
        raise InputError(f"{path} has no labelled entity. docs/training.md describes the formats.")
    return [sentence for sentence in sentences if sentence.tokens]


def _from_json(path: Path) -> Iterator[Sentence]:
    for place, value in read_json_values(path):
        if isinstance(value, dict) and any(isinstance(row, dict) and "res" in row for row in value.values()):
            yield from dict.fromkeys(_from_annotations(value, path))  # rows repeat for each image of a study
        else:
            yield from from_document(value, place, LABELLED).sentences


def _from_annotations(rows: dict[str, Any], path: Path) -> Iterator[Sentence]:
    for number, row in enumerate(rows.values(), 1):
        try:
            for text, terms in row["res"].items():
                sentence = _with_entities(tokenize(text), terms)
                triplets = row.get("res_relation", {}).get(text)
                yield EntitiesOnly(*sentence) if triplets is None else _with_relations(sentence, triplets)
        except InputError as error:
            raise InputError(f"{path}, entry {number}: {error}.") from None
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(
                f"{path}, entry {number} is not laid out as docs/training.md describes. Mend it."
            ) from None


def _with_entities(tokens: Tokens, terms: dict[str, str]) -> Sentence:
    """The file names terms, not places, so every occurrence is marked. Longer terms win."""
    entities, taken = [], set[int]()
    for term, spelt in sorted(terms.items(), key=lambda item: -len(tokenize(item[0]))):
        if not (label := AUTHORS_LABELS.get(spelt.lower())):
            raise InputError(f"{spelt!r:.40} is no label. Use one of {', '.join(ENTITY_LABELS)}")
        words = tokenize(term)
        for start in range(len(tokens)) if can_be_node(" ".join(words)) else ():
            span = range(start, start + len(words))
            if tokens[span.start : span.stop] == words and taken.isdisjoint(span):
                entities.append(Entity(start, span[-1], label))
                taken.update(span)
    return Sentence(tokens, tuple(sorted(entities)))


def _with_relations(sentence: Sentence, triplets: list[dict[str, str]]) -> Sentence:
    """Where a term occurs twice, its relation joins the nearest occurrences."""
    relations = []
    for triplet in triplets:
        if (label := triplet["relation"]) not in RELATION_LABELS:
            raise InputError(f"{label!r:.40} is no relation. Use one of {', '.join(RELATION_LABELS)}")
        ends = {key: value for key, value in triplet.items() if key != "relation"}
        source, target = next(iter(ends.items())) if len(ends) == 1 else (ends[key] for key in sorted(ends))
        sources, targets = (
            [entity for entity in sentence.entities if sentence.term(entity) == " ".join(tokenize(term))]
            for term in (source, target)
        )
        if pairs := [(a, b) for a in sources for b in targets if a != b]:
            relations.append(Relation(*min(pairs, key=lambda pair: abs(pair[0].start - pair[1].start)), label))
    return sentence._replace(relations=tuple(dict.fromkeys(relations)))
