"""CXR-Report-Metric's file of scores, which holds those that need gated models."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

from rexkg.errors import InputError
from rexkg.reports.columns import plain
from rexkg.reports.studies import study_key
from rexkg.reports.tables import read_delimited
from rexkg.reports.text import parse_report
from rexkg.schema import Corpus, Report

COLUMNS = {
    "radgraph_combined": "radgraph_f1",
    "semb_score": "sembscore",
    "RadCliQ-v0": "radcliq_v0",
    "RadCliQ-v1": "radcliq_v1",
    "bleu_score": "cxr_bleu2",
    "bertscore": "cxr_bertscore",
}
Rows = list[tuple[str, dict[str, str]]]  # places, and cells by plain column name


def read_report_scores(path: Path, candidate: Corpus | None) -> dict[str, dict[str, float]]:
    """The scores of each of the candidate's reports, by its id."""
    if candidate is None:
        raise InputError(f"{path} scores single reports, and its candidate is a saved graph. Give its reports.")
    records = read_delimited(path, ["study_id", *COLUMNS])
    rows = [(place, {plain(name): cell.strip() for name, cell in cells.items()}) for place, cells in records]
    columns = {name: key for name, key in COLUMNS.items() if rows and plain(name) in rows[0][1]}
    if not (columns and "studyid" in rows[0][1]):
        raise InputError(f"{path} needs the column study_id, and some of {', '.join(COLUMNS)}. Check the path.")
    return {
        report.id: {key: _number(cells.get(plain(name), ""), f"{place}, {name}") for name, key in columns.items()}
        for (place, cells), report in zip(rows, _scored_reports(rows, candidate), strict=True)
        if report
    }


def _scored_reports(rows: Rows, candidate: Corpus) -> list[Report | None]:
    """The file's `study_id` is often a row number, which may look like an id. Its copy of each report tells which."""
    by_id = {study_key(report.id): report for report in candidate.reports}
    by_row = {str(at): by_id.get(study_key(id)) for at, id in enumerate(candidate.row_ids)}
    keys = [study_key(cells.get("studyid", "")) for _, cells in rows]
    faults = []
    for reports in (by_row, by_id) if keys == list(by_row) else (by_id, by_row):
        found = [reports.get(key) for key in keys]
        differing = [place for (place, cells), own in zip(rows, found, strict=True) if own and not _agree(cells, own)]
        if any(own and own.sentences for own in found) and not differing:
            return found
        faults += differing
    raise InputError(
        f"{(faults or rows[0])[0]} scores a report that {candidate.path or 'the candidate'} does not have, under that "
        "id or row number. Give report_scores the file that was made from this candidate."
    )


def _agree(cells: Mapping[str, str], report: Report) -> bool:
    """Either may hold more sections than the other."""
    scored, own = (re.sub(r"\W", "", r.words) for r in (parse_report(cells.get("report", ""), section="all"), report))
    return scored in own or own in scored


def _number(cell: str, place: str) -> float:
    try:
        if math.isfinite(number := float(cell.replace(",", "."))):
            return number
    except ValueError:
        pass
    raise InputError(f"{place}: the score is not a number. Mend the row, or remove it.")
