"""Any file of reports → a corpus. docs/files.md lists the formats."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rexkg.errors import InputError
from rexkg.files import read_bytes, suffix
from rexkg.reports.cleaning import clean
from rexkg.reports.columns import GENERATED, PER_FILE, SECTION_TEXT, Columns, plain
from rexkg.reports.folders import parse_open_i, read_collection
from rexkg.reports.json_shapes import read_json_records
from rexkg.reports.pure_format import read_documents
from rexkg.reports.rows import Record
from rexkg.reports.studies import fullness, half, study_of_image
from rexkg.reports.tables import read_delimited, read_parquet, read_workbook
from rexkg.reports.text import check_length, check_section, parse_report
from rexkg.schema import Corpus, Report, Sentence

SAMPLED_ROWS = 200
FORMATS = ".csv, .tsv, .txt, .json, .jsonl, .parquet, .xlsx or .xml, gzipped or not, or a folder or archive of reports"


@dataclass(frozen=True)
class Source:
    """A file, and the choices that it leaves open. Columns that are not named are found by their usual names."""

    path: str | Path
    text_column: str | None = None
    id_column: str | None = None
    split: str | None = None
    sheet: str | None = None
    half: str | None = None  # "first" or "second": the same studies in every file

    @property
    def file(self) -> Path:
        return Path(self.path).expanduser()


def read_reports(source: Source | str | Path, section: str = "findings", generated: bool = False) -> Corpus:
    """A report for each study, in the file's order, and empty where it lacks the section.

    Of a file that holds the radiologists' reports and a model's, `generated` picks the model's.
    """
    source = source if isinstance(source, Source) else Source(source)
    check_section(section)
    records = read_records(source)
    if not records:
        raise InputError(f"{source.path} holds no reports. Check the path.")
    is_pure = isinstance(records[0].fields.get("sentences"), list)
    corpus = read_documents(records, str(source.path)) if is_pure else _from_table(source, records, section, generated)
    return half(corpus, source.half) if source.half else corpus


def from_texts(texts: Iterable[str], section: str = "findings") -> Corpus:
    if hasattr(texts, "keys") and not hasattr(texts, "tolist"):  # a dict or a data frame would give its keys
        raise InputError("Give the reports as a list of strings, such as list(by_id.values()) or frame['report'].")
    records = [Record(f"report {number}", {"report": text}) for number, text in enumerate(texts, 1)]
    reports = [_report(record, str(number), ["report"], section) for number, record in enumerate(records, 1)]
    return Corpus(reports, text_from="texts", has_ids=False, section=section)


def _from_table(source: Source, records: list[Record], section: str, generated: bool) -> Corpus:
    columns = _columns(source, records)
    text_columns, id_column = columns.text(section, generated, source.text_column), columns.id(source.id_column)
    chosen, splits = _in_split(source, records, columns.split())
    ids = [cell(record, id_column) for record in chosen]
    unnamed = "row " if any(ids) else ""
    reports = [
        _report(record, id or f"{unnamed}{number}", text_columns, section)
        for number, (id, record) in enumerate(zip(ids, chosen, strict=True), 1)
    ]
    studies = _one_per_study(reports, chosen)
    left_out = Counter(other_split=len(records) - len(chosen), same_study=len(reports) - len(studies))
    corpus = Corpus(studies, str(source.path), " + ".join(text_columns) + splits, any(ids), section, left_out=+left_out)
    return replace(corpus, row_ids=[study_of_image(report.id) or report.id for report in reports])


def holds_both_sides(source: Source) -> bool:
    columns = _columns(source, read_records(source))
    return bool(columns.matching(GENERATED)) and not GENERATED.fullmatch(plain(columns.text("both", False, None)[0]))


def read_records(source: Source, names: Sequence[str] = ()) -> list[Record]:
    """`names` are further columns that help to find the header."""
    path, ending = source.file, suffix(source.file)
    chosen = [name for name in (source.text_column, source.id_column, *names) if name and plain(name) != "none"]
    if not path.exists():
        raise InputError(f"{source.path} does not exist. Check the path; it is read from {Path.cwd()}.")
    if path.is_dir() or ending in (".tar", ".tgz", ".zip"):
        return read_collection(path)
    match ending:
        case ".csv" | ".tsv" | ".txt":
            return read_delimited(path, chosen)
        case ".json" | ".jsonl" | ".ndjson":
            return read_json_records(path)
        case ".xlsx" | ".xlsm":
            return read_workbook(path, chosen, source.sheet)
        case ".parquet":
            return read_parquet(path)
        case ".xml":
            return [parse_open_i(read_bytes(path), str(path))]
    raise InputError(f"{source.path} is of no known format. Give {FORMATS}.")


def _columns(source: Source, records: list[Record]) -> Columns:
    names = dict.fromkeys(name for record in records for name in record.fields)
    sample = [record.fields for record in records[:: len(records) // SAMPLED_ROWS + 1]]
    nested = {name for row in sample for name, own in row.items() if isinstance(own, dict)}  # labels, never text
    cells = {name: [row[name] for row in sample if row.get(name)] for name in names if name not in nested}
    return Columns(source.path, cells)


def _in_split(source: Source, records: list[Record], column: str | None) -> tuple[list[Record], str]:
    """The records of the chosen split, and words that say which those are. A file without splits counts whole."""
    splits = sorted({cell(record, column).lower() for record in records} - {""}) if column else []
    if source.split is None or not splits:
        return records, f", splits {', '.join(splits)} (split=NAME takes one)" * (len(splits) > 1)
    if source.split.lower() not in splits:
        choice = f"Choose from {', '.join(splits)} with split=NAME or, {PER_FILE.format('split')}"
        raise InputError(f"{source.path} has no split '{source.split}'. {choice}.")
    return [r for r in records if cell(r, column).lower() == source.split.lower()], f", split {source.split}"


def cell(record: Record, column: str | None, strip: bool = True) -> str:
    value: Any = record.fields.get(column) if column else None
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else None
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if not isinstance(value, str | int | float):
        raise InputError(f"{record.place}: '{column}' must be one text, not a {type(value).__name__}. Keep one.")
    return str(value).strip() if strip else str(value)


def _report(record: Record, id: str, columns: list[str], section: str) -> Report:
    """The text of several columns is joined by blank lines."""
    text, sentences, starts = "", list[Sentence](), list[int]()
    for column in columns:
        content = cell(record, column, strip=False)
        check_length(len(content), record.place)
        # A column that is named for one section holds that section, whichever was asked for.
        own = next((name for name, pattern in SECTION_TEXT.items() if pattern.fullmatch(plain(column))), None)
        part = parse_report(content, id, section if section in ("both", "all") else own or section, bool(own))
        if len(columns) == 1:
            return part
        sentences += part.sentences
        starts += [len(clean(text)) + start for start in part.starts]
        text += content + "\n\n"
    return Report(id, tuple(sentences), text.removesuffix("\n\n"), tuple(starts))


def _one_per_study(reports: list[Report], records: list[Record]) -> list[Report]:
    """Copies from a study's images may differ a little, and the fullest stands. Other ids must repeat their text."""
    studies: dict[str, tuple[Report, Record]] = {}
    for report, record in zip(reports, records, strict=True):
        study = study_of_image(report.id)
        report = replace(report, id=study) if study else report
        known, first = studies.setdefault(report.id, (report, record))
        if known is report:
            continue
        if not study and known.sentences and report.sentences and known.sentences != report.sentences:
            raise InputError(
                f"{record.place} has the id of {first.place}, but another report. If both are to count, name a column "
                f"that tells them apart with id_column=NAME, or set id_column=none; {PER_FILE.format('id_column')}."
            )
        studies[report.id] = max(known, report, key=fullness), first
    return [report for report, _ in studies.values()]
