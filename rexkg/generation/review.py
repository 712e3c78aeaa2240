"""The paper's grading by a radiologist: a blinded sheet, and its tally."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rexkg.errors import InputError
from rexkg.files import staged, write_csv
from rexkg.generation.studies import Study
from rexkg.reports.columns import plain
from rexkg.reports.studies import study_key
from rexkg.reports.tables import read_delimited, read_workbook
from rexkg.schema import Corpus

GRADES = ("accurate", "missing details", "false")
SHEET, KEY = ("item", "study_id", "reference", "generated", "grade"), ("item", "model", "studies")


def write_sheet(studies: Sequence[Study], models: Mapping[str, Corpus], count: int, seed: int, folder: Path) -> int:
    """Every model's report of the same studies, in random order. Only key.csv says whose each is."""
    if (folder / "sheet.csv").exists() or (folder / "key.csv").exists():
        raise InputError(f"{folder} has a sheet already, which someone may have filled. Give another folder.")
    texts = {name: {study_key(report.id): report.text for report in own.reports} for name, own in models.items()}
    shared = [study for study in studies if all(study_key(study.id) in own for own in texts.values())]
    if not (shared and all(own.has_ids for own in models.values())):
        raise InputError("No study is in the reference and in every model's file. Give them the same study ids.")
    draw = random.Random(seed)
    chosen = draw.sample(sorted(shared, key=lambda study: study.id), min(count, len(shared)))
    items = [(study, name) for study in chosen for name in models]
    rows = [
        {"item": number, "study_id": study.id, "reference": study.report, "generated": texts[name][study_key(study.id)]}
        | {"model": name, "studies": "abnormal" if study.is_abnormal else "normal"}
        for number, (study, name) in enumerate(draw.sample(items, len(items)), 1)
    ]
    with staged(folder) as scratch:
        write_csv(rows, SHEET, scratch / "sheet.csv")
        write_csv(rows, KEY, scratch / "key.csv")
    return len(rows)


def tally(sheet: Path, key: Path) -> list[dict[str, Any]]:
    """The share of each grade, for each model on all, normal and abnormal studies. Empty grades are counted apart."""
    owners = {row["item"]: row for _, row in _rows(key, KEY)}
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for place, row in _rows(sheet, ("item", "grade")):
        grades = [grade for grade in GRADES if grade.startswith(row["grade"].lower())]
        if not grades:
            raise InputError(f"{place}: the grade must be {', '.join(GRADES)}, or their first letter. Mend it.")
        if not (owner := owners.pop(row["item"], None)):
            raise InputError(f"{place}: the item is repeated, or is not in {key}. Give the key of this sheet.")
        for part in ("all", owner["studies"]):
            counts[owner["model"], part][grades[0] if row["grade"] else "ungraded"] += 1
    rows = []
    for (model, part), own in sorted(counts.items()):
        graded = own.total() - own["ungraded"]
        shares = {grade: own[grade] / graded if graded else None for grade in GRADES}
        rows.append({"model": model, "studies": part, "graded": graded, **shares, "ungraded": own["ungraded"]})
    return rows


def _rows(path: Path, columns: Sequence[str]) -> list[tuple[str, dict[str, str]]]:
    records = (read_workbook if path.suffix.lower() == ".xlsx" else read_delimited)(path, columns)
    rows = [(place, {plain(name): " ".join(text.split()) for name, text in row.items()}) for place, row in records]
    if not (rows and all(any(name in row for _, row in rows) for name in columns)):
        raise InputError(f"{path} needs the columns {', '.join(columns)}. Give the file that rexkg-review wrote.")
    return [(place, {name: row.get(name, "") for name in columns}) for place, row in rows]
