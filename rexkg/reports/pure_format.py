"""PURE's JSON Lines: a report per line, with offsets that count tokens across the report and include their end."""

import json
import sys
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from rexkg.errors import InputError, require_at_least
from rexkg.files import check_version
from rexkg.reports.text import check_length
from rexkg.schema import (
    ENTITY_LABELS,
    RELATION_LABELS,
    UNKNOWN,
    Corpus,
    EntitiesOnly,
    Entity,
    Relation,
    Report,
    Sentence,
    shared_entity,
)

FORMAT_VERSION = 1
LABELLED, PREDICTED = ("ner", "relations"), ("predicted_ner", "predicted_relations")
FROM_ELSEWHERE: dict[str, Any] = {"extractor": UNKNOWN, "precision": UNKNOWN, "section": UNKNOWN, "has_ids": True}


def write_extractions(corpus: Corpus, path: Path) -> None:
    """Every line says how it was made, so that files can be cut and joined."""
    about = {"format_version": FORMAT_VERSION} | {name: getattr(corpus, name) for name in FROM_ELSEWHERE}
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(to_document(report) | {"rexkg": about}) + "\n" for report in corpus.reports)


def read_documents(records: Sequence[tuple[str, dict[str, Any]]], path: str) -> Corpus:
    """Saved extractions, if the lines hold predictions. Otherwise their tokens, for the extractor to label."""
    extracted = any(PREDICTED[0] in document for _, document in records)
    about = _about(*records[0])
    reports = []
    for number, (place, document) in enumerate(records, 1):
        if _about(place, document) != about:
            raise InputError(f"{place} was made with other settings than {records[0][0]}. Extract them in one run.")
        reports.append(from_document({"doc_key": number} | document, place, PREDICTED if extracted else None))
    about["has_ids"] &= all("doc_key" in document for _, document in records)
    if extracted:
        return Corpus(reports, path, "saved extractions", **about)
    return Corpus(reports, path, "tokens", about["has_ids"], about["section"])


def _about(place: str, document: dict[str, Any]) -> dict[str, Any]:
    stored = document.get("rexkg", {})
    if not isinstance(stored, dict):
        raise InputError(f"{place}: 'rexkg' must be as infer.py wrote it. Remove it, or extract the reports again.")
    check_version(stored, FORMAT_VERSION, place)
    return {name: type(default)(stored.get(name, default)) for name, default in FROM_ELSEWHERE.items()}


def to_document(report: Report) -> dict[str, Any]:
    placed = list(zip(_offsets(s.tokens for s in report.sentences), report.sentences, strict=False))
    return {
        "doc_key": report.id,
        "sentences": [sentence.tokens for sentence in report.sentences],
        "predicted_ner": [[(at + start, at + end, label) for start, end, label in s.entities] for at, s in placed],
        "predicted_relations": [
            [(at + a.start, at + a.end, at + b.start, at + b.end, label) for a, b, label in s.relations]
            for at, s in placed
        ],
        **({"failed_sentences": report.failed_sentences} if report.failed_sentences else {}),
    }


def from_document(document: Any, place: str, keys: tuple[str, str] | None) -> Report:
    """Read a line's tokens, and its labels from `keys`, if given."""
    try:
        tokens: Any = document.get("sentences") if isinstance(document, dict) else None
        if not (_is_list_of_lists(tokens) and all(isinstance(word, str) for words in tokens for word in words)):
            raise InputError("'sentences' must be a list of sentences, each a list of strings")
        sentences = [Sentence(tuple(map(sys.intern, words))) for words in tokens]
        if keys == LABELLED and "relations" not in document:
            sentences = [EntitiesOnly(*sentence) for sentence in _labelled(sentences, _rows(document, "ner"), [])]
        elif keys:
            sentences = _labelled(sentences, *(_rows(document, key) for key in keys))
    except InputError as error:
        raise InputError(f"{place}: {error}.") from None
    check_length(sum(len(word) for words in tokens for word in words), place)
    require_at_least(0, f"{place}: failed_sentences", failed := document.get("failed_sentences", 0))
    return Report(str(document.get("doc_key", "")), tuple(sentences), failed_sentences=failed)


def _labelled(sentences: list[Sentence], entity_rows: list[Any], relation_rows: list[Any]) -> list[Sentence]:
    offsets = _offsets(sentence.tokens for sentence in sentences)
    entities: list[dict[tuple[int, int], Entity]] = [{} for _ in sentences]
    relations: list[list[Relation]] = [[] for _ in sentences]

    def sentence_of(start: int, end: int) -> int:
        number = bisect_right(offsets, start) - 1
        if not (0 <= start <= end < offsets[-1] and end < offsets[number + 1]):
            raise InputError(
                f"the span [{start}, {end}] does not lie in one sentence. "
                f"Offsets count the report's {offsets[-1]} tokens from 0, and ends are inclusive"
            )
        return number

    for row in entity_rows:
        start, end, label = _checked(row, 2, ENTITY_LABELS)
        number = sentence_of(start, end)
        entity = shared_entity(start - offsets[number], end - offsets[number], label)
        if entities[number].setdefault((start, end), entity) != entity:
            raise InputError(f"the span [{start}, {end}] has two labels. Keep one")
    for row in relation_rows:
        *ends, label = _checked(row, 4, RELATION_LABELS)
        number = sentence_of(*ends[:2])
        source, target = (entities[number].get((start, end)) for start, end in (ends[:2], ends[2:]))
        if not (source and target):
            raise InputError(f"the relation {ends} must join two entities of one sentence. Add them, or remove it")
        relations[number].append(Relation(source, target, label))
    return [
        Sentence(sentence.tokens, tuple(sorted(found.values())), tuple(dict.fromkeys(joined)))
        for sentence, found, joined in zip(sentences, entities, relations, strict=True)
    ]


def _offsets(sentences: Iterable[tuple[str, ...]]) -> list[int]:
    return list(accumulate(map(len, sentences), initial=0))


def _is_list_of_lists(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, list) for item in value)


def _rows(document: dict[str, Any], key: str) -> list[Any]:
    if not _is_list_of_lists(document.get(key)):
        raise InputError(f"'{key}' must be there, and hold a list of labels for each sentence")
    return [row for rows in document[key] for row in rows]


def _checked(row: Any, offsets: int, labels: tuple[str, ...]) -> list[Any]:
    """A row of offsets and a label. Other tools put scores after those."""
    if not (isinstance(row, list) and len(row) > offsets and all(type(offset) is int for offset in row[:offsets])):
        raise InputError(f"each entry in a sentence's list must be {offsets} whole-number offsets and a label")
    if row[offsets] not in labels:
        raise InputError(f"{row[offsets]!r:.40} at {row[:offsets]} is no label. Use one of {', '.join(labels)}")
    return row[: offsets + 1]
