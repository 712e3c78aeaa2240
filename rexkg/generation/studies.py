"""Studies for a generator: tags, two views and a report. docs/generation.md lists the layouts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rexkg.errors import InputError
from rexkg.files import read_json
from rexkg.reports.cleaning import clean
from rexkg.reports.columns import IDS, plain
from rexkg.reports.reading import Source, cell, read_records
from rexkg.reports.studies import study_key
from rexkg.schema import hashed

Tags = tuple[tuple[str, ...], ...]  # each finding's head, and then its qualifiers
SPLITS, VIEWS, NORMAL = ("train", "val", "test"), ("frontal", "lateral"), (("normal",),)
Row = dict[str, str]  # by plain column name


@dataclass(frozen=True)
class Study:
    id: str
    tags: Tags = ()
    report: str = ""
    views: tuple[str, str] = ("", "")  # file names, empty where a view is missing

    @property
    def terms(self) -> list[str]:
        return [term for finding in self.tags for term in finding]

    @property
    def is_abnormal(self) -> bool:
        return self.tags not in (NORMAL, ())


def parse_tags(text: str) -> Tags:
    """As in Open-i's MeSH field.

    >>> parse_tags("Hernia, Hiatal/large; Cardiomegaly")
    (('hernia, hiatal', 'large'), ('cardiomegaly',))
    """
    findings = ([" ".join(term.split()) for term in own.split("/")] for own in clean(text).lower().split(";"))
    return tuple(terms for finding in findings if (terms := tuple(filter(None, finding))))


def read_studies(path: str | Path, projections: str | Path | None = None) -> list[Study]:
    """`projections` is Kaggle's table of each image's view."""
    studies: dict[str, Study] = {}
    rows = _rows(path, "mesh", "tags", *VIEWS)
    if not any(name in row for _, row in rows for name in ("mesh", "tags", *VIEWS)):
        raise InputError(f"{path} needs a column of tags (MeSH or tags), or of images (frontal, lateral). Add one.")
    for number, (place, row) in enumerate(rows, 1):
        id, views = _id(row) or str(number), (row.get("frontal", ""), row.get("lateral", ""))
        study = Study(id, parse_tags(row.get("mesh") or row.get("tags", "")), _target(row), views)
        if studies.setdefault(study_key(id), study) != study:
            raise InputError(f"{place} repeats the id of an earlier study, with other content. Keep one of them.")
    if not projections:
        return list(studies.values())
    files = _projections(projections)
    return [replace(own, views=(files[key, "frontal"], files[key, "lateral"])) for key, own in studies.items()]


def split_studies(studies: Sequence[Study], path: str | Path | None) -> dict[str, list[Study]]:
    """By a JSON file of ids under train, val and test; or else a tenth each for val and test, by the ids alone."""
    by_key = {study_key(study.id): study for study in studies if study.report}
    if path is None:
        order, tenth = sorted(by_key, key=hashed), -(-len(by_key) // 10)
        listed = {"train": order[2 * tenth :], "val": order[:tenth], "test": order[tenth : 2 * tenth]}
    else:
        listed = _listed(Path(path).expanduser(), {study_key(study.id) for study in studies})
    splits = {name: [by_key[key] for key in listed[name] if key in by_key] for name in SPLITS}
    if empty := [name for name in SPLITS if not splits[name]]:
        raise InputError(f"No study of the split {empty[0]} has a report. Check data.reports and data.split.")
    return splits


def _listed(path: Path, known: set[str]) -> dict[str, list[str]]:
    content = read_json(path)
    if not (isinstance(content, dict) and all(isinstance(content.get(name), list) for name in SPLITS)):
        raise InputError(f"{path} must hold a list of study ids under each of {', '.join(SPLITS)}. Mend it.")
    listed, seen = {name: [study_key(str(id)) for id in content[name]] for name in SPLITS}, set()
    for name, keys in listed.items():
        for number, key in enumerate(keys, 1):
            if key in seen or key not in known:
                fault = "is listed twice" if key in seen else "is no id of data.reports"
                raise InputError(f"{path}, entry {number} of {name} {fault}. Remove it.")
            seen.add(key)
    return listed


def _target(row: Row) -> str:
    """The paper's form. A missing section is empty."""
    impression, findings, whole = (
        " ".join(clean(row.get(name, "")).split()) for name in ("impression", "findings", "report")
    )
    return f"Impression: {impression} Findings: {findings}" if impression or findings else whole


def _projections(path: str | Path) -> dict[tuple[str, str], str]:
    """Of several images of one view, the first counts."""
    files: dict[tuple[str, str], str] = defaultdict(str)
    for place, row in reversed(_rows(path, "projection")):
        if not (_id(row) and row.get("filename") and row.get("projection", "").lower() in VIEWS):
            raise InputError(f"{place} needs a uid, a filename, and the projection Frontal or Lateral. Mend it.")
        files[study_key(_id(row)), row["projection"].lower()] = row["filename"]
    return files


def _rows(path: str | Path, *names: str) -> list[tuple[str, Row]]:
    wanted = re.compile("|".join((*names, *IDS, "impression", "findings", "report")))
    return [
        (record.place, {plain(name): cell(record, name) for name in record.fields if wanted.fullmatch(plain(name))})
        for record in read_records(Source(path), names)
    ]


def _id(row: Row) -> str:
    return next((row[name] for name in IDS if name in row), "")
