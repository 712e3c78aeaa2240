"""Extractions as RadGraph's JSON, whose schema has anatomy and observations alone."""

from pathlib import Path
from typing import Any

from rexkg.files import write_json
from rexkg.schema import Corpus, Report

LABELS = {"anatomy": "ANAT-DP", "disorder_notpresent": "OBS-DA", "device_notpresent": "OBS-DA"}


def write_radgraph(corpus: Corpus, path: Path) -> None:
    entries: dict[str, Any] = {}
    for number, report in enumerate(corpus.reports, 1):
        entries[f"{report.id} #{number}" if report.id in entries else report.id] = _entry(report)
    write_json(entries, path, indent=None)


def _entry(report: Report) -> dict[str, Any]:
    words: list[str] = []
    entities: dict[str, dict[str, Any]] = {}
    for sentence in report.sentences:
        # Offsets index text.split(), so a token must stay one word.
        offset = len(words)
        words += ["_".join(token.split()) or "_" for token in sentence.tokens]
        keys = {entity: str(number) for number, entity in enumerate(sentence.entities, len(entities) + 1)}
        for (start, end, label), key in keys.items():
            entities[key] = {
                "tokens": " ".join(words[offset + start : offset + end + 1]),
                "label": LABELS.get(label, "OBS-DP"),
                "rexkg_label": label,
                "start_ix": offset + start,
                "end_ix": offset + end,
                "relations": [],
            }
        for source, target, label in sentence.relations:
            entities[keys[source]]["relations"].append([label, keys[target]])
    return {"text": " ".join(words), "entities": entities}
