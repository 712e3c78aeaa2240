"""The paper's grading by a radiologist: a blinded sheet, and its tally."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rexkg.errors import InputError
from rexkg.files import staged, write_csv
from rexkg.generation.studies import Study
from rexkg.reports.studies import study_key
from rexkg.reports.tables import read_columns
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
    owners = {study_key(item): owner for _, (item, *owner) in read_columns(key, KEY)}
    if not (owners and all(map(all, owners.values()))):
        raise InputError(f"{key} needs the columns {', '.join(KEY)}. Give the file that rexkg-review wrote.")
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for place, (item, typed) in read_columns(sheet, ("item", "grade")):
        if not (grades := [grade for grade in GRADES if grade.startswith(typed.lower())]):
            raise InputError(f"{place}: the grade must be {', '.join(GRADES)}, or their first letter. Mend it.")
        if not (owner := owners.pop(study_key(item), None)):
            raise InputError(f"{place}: the item is missing, repeated, or not in {key}. Give the key of this sheet.")
        for part in ("all", owner[1]):
            counts[owner[0], part][grades[0] if typed else "ungraded"] += 1
    if not any(own.total() > own["ungraded"] for own in counts.values()):
        raise InputError(f"{sheet} has no grades. Fill in its column 'grade', and keep its column 'item'.")
    rows = []
    for (model, part), own in sorted(counts.items()):
        graded = own.total() - own["ungraded"]
        shares = {grade: own[grade] / graded if graded else None for grade in GRADES}
        rows.append({"model": model, "studies": part, "graded": graded, **shares, "ungraded": own["ungraded"]})
    return rows
