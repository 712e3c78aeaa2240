"""CSV, TSV, xlsx, Parquet and a report per line → records."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any, NamedTuple

from rexkg.errors import InputError
from rexkg.files import check_unpacked_size, read_bytes, read_text, suffix
from rexkg.reports.cleaning import clean
from rexkg.reports.columns import is_known, plain
from rexkg.reports.sections import SCORED, header_kinds

DELIMITERS = ",;\t|"
ROWS_TO_INSPECT = 30
NO_ROW = re.compile(r"\A(?:sep=.|```\w*)(?=\r?\n)|^```\s*\Z", re.MULTILINE)  # Excel's hint, and Markdown's fences
NAME = re.compile(r"[^\W\d][\w./():#-]*(?: [\w()#-]+){0,2}(?<!\.)")


class Record(NamedTuple):
    place: str
    fields: dict[str, Any]


class Row(NamedTuple):
    place: str
    cells: Sequence[str]


def read_delimited(path: Path, chosen: Sequence[str] = ()) -> list[Record]:
    """`chosen` are the column names that the user gave, which help to find the header."""
    csv.field_size_limit(2**31 - 1)  # a report's length is checked later, with a better message
    text = NO_ROW.sub("", read_text(path))
    if suffix(path) == ".txt" and _is_one_report(text):
        return [Record(str(path), {"report": text})]
    samples = {mark: list(islice(_rows(text, mark, path, strict=False), ROWS_TO_INSPECT)) for mark in DELIMITERS}
    headers = {mark: _known_header(rows, chosen) for mark, rows in samples.items()}
    if widths := {mark: len(samples[mark][at].cells) for mark, at in headers.items() if at is not None}:
        delimiter = max(widths, key=widths.__getitem__)
        if widths[delimiter] > 1:
            return _records(list(_rows(text, delimiter, path)), chosen)
    elif suffix(path) == ".txt":
        return _lines(text, path)
    elif delimiter := next((mark for mark in "\t,;|" if _has_columns(samples[mark])), ""):
        return _records(list(_rows(text, delimiter, path)), chosen)
    return _records([Row(place, [",".join(cells)] if cells else []) for place, cells in _rows(text, ",", path)], chosen)


def read_workbook(path: Path, chosen: Sequence[str] = (), sheet: str | None = None) -> list[Record]:
    import pandas as pd  # half a second that other formats need not wait for

    content = io.BytesIO(read_bytes(path))
    try:
        check_unpacked_size(sum(member.file_size for member in zipfile.ZipFile(content).infolist()), path)
        frames = pd.read_excel(content, sheet_name=None, header=None, dtype=str, na_filter=False, engine="openpyxl")
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"{path} cannot be read as a workbook. Save it again as .xlsx or .csv.") from None
    sheets = {
        str(name): [Row(f"{path}, sheet {name}, row {at}", cells) for at, cells in enumerate(frame.values.tolist(), 1)]
        for name, frame in frames.items()
        if not frame.empty
    }
    with_reports = [name for name, rows in sheets.items() if _known_header(rows, chosen) is not None] or list(sheets)
    if len(found := [name for name in sheets if name == sheet] if sheet else with_reports) != 1:
        raise InputError(
            f"{path} has the sheets {list(sheets)}. Choose one: give the file as {{path:FILE,sheet:NAME}}."
        )
    return _records(sheets[found[0]], chosen)


def read_parquet(path: Path) -> list[Record]:
    import pandas as pd
    from pyarrow import ArrowException, parquet

    content = io.BytesIO(read_bytes(path))
    try:
        about = parquet.read_metadata(content)
        check_unpacked_size(sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)), path)
        frame = pd.read_parquet(content, dtype_backend="pyarrow")
    except (ArrowException, OSError):
        raise InputError(f"{path} cannot be read as Parquet. Copy or export it again.") from None
    rows = frame.reset_index(drop=frame.index.names == [None]).rename(columns=str).to_dict("records")
    return [Record(f"{path}, row {at}", {str(k): v for k, v in row.items()}) for at, row in enumerate(rows, 1)]


def _rows(text: str, delimiter: str, path: Path, strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield Row(f"{path}, line {line}", cells)
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'{path}, line {line}: a quoted cell is not closed properly. Write a quote inside a cell as "".'
        ) from None


def _lines(text: str, path: Path) -> list[Record]:
    lines = enumerate(re.split(r"\r\n|\r|\n", text), 1)
    return _one_column([Row(f"{path}, line {at}", [line] * bool(line.strip())) for at, line in lines])


def _is_one_report(text: str) -> bool:
    """Whether headers, none of them twice, stand on several lines, as they do not with a report per line."""
    lines = clean(text[:20_000]).split("\n")
    by_line = [kinds for line in lines if (kinds := header_kinds(line))]
    scored = Counter(kind for kinds in by_line for kind in kinds if kind in SCORED)
    return set(scored.values()) == {1} and (
        len(by_line) > 1 or any(line.strip().upper() == "FINDINGS:" for line in lines)
    )


def _known_header(rows: Sequence[Row], chosen: Sequence[str]) -> int | None:
    """The row with the most known names, among the first rows. Titles may stand above it."""
    wanted = {plain(name) for name in chosen if not name.isdigit()}
    counts = [
        sum(bool(NAME.fullmatch(clean(cell).strip()) and is_known(cell)) or plain(cell) in wanted for cell in cells)
        for _, cells in rows[:ROWS_TO_INSPECT]
    ]
    found = [at for at, count in enumerate(counts) if count and _may_be_header(rows, at)]
    return max(found, key=counts.__getitem__, default=None)


def _may_be_header(rows: Sequence[Row], at: int) -> bool:
    """A known word amid the reports is no header: only a few titles, or rows of fewer cells, come before one."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows[: at + 1]]
    names_only = all(len(cell.split()) <= 6 and not cell.endswith(".") for cell in rows[at].cells)
    rivals = [cells for (_, cells), count in zip(rows[:at], filled, strict=False) if count >= filled[-1]]
    return names_only and len(rivals) <= 3 and not any("".join(cells).rstrip().endswith(".") for cells in rivals)


def _has_columns(rows: list[Row]) -> bool:
    """Whether a delimiter parts columns, not clauses: rows have one width, and begin with an id or a whole report."""
    filled = [cells for _, cells in rows if any(cells)]
    is_even = len({len(cells) for cells in filled}) == 1 and len(filled[0]) > 1
    starts = [cells[0] for cells in filled]
    are_ids = all(len(start.split()) <= 1 for start in starts[1:]) and any(map(str.isdigit, "".join(starts)))
    return is_even and (are_ids or all(start.endswith(".") for start in starts[1:] or starts) or _are_names(filled))


def _are_names(rows: list[Sequence[str]]) -> bool:
    def all_names(cells: Sequence[str]) -> bool:
        return all(NAME.fullmatch(cell.strip()) for cell in cells if cell)

    return all_names(rows[0]) and not re.search(r"\d", rows[0][0]) and not all(map(all_names, rows))


def _records(rows: list[Row], chosen: Sequence[str]) -> list[Record]:
    header = _known_header(rows, chosen)
    filled = [row for row in rows[header or 0 :] if "".join(row.cells).strip()]
    if not any("".join(row.cells[1:]).strip() for row in filled):
        return _one_column(rows) if header is None else _one_column(rows[header + 1 :], rows[header].cells[0].strip())
    if header is not None or _are_names([row.cells for row in filled[:ROWS_TO_INSPECT]]):
        names, filled = _distinct(filled[0].cells), filled[1:]
    elif len(filled[0].cells) == 2 and not chosen and all(len(row.cells[0].split()) == 1 for row in filled):
        names = ["id", "report"]
    else:
        names = [str(number) for number in range(1, len(filled[0].cells) + 1)]
    for place, cells in filled:
        if any(cells[len(names) :]):
            raise InputError(f"{place} has more cells than the {len(names)} columns. Put its report in double quotes.")
    # Files that were joined end to end repeat their header.
    repeated = None if header is None else rows[header].cells
    return [Record(place, dict(zip(names, cells, strict=False))) for place, cells in filled if cells != repeated]


def _distinct(cells: Sequence[str]) -> list[str]:
    """Names that repeat get spaces after them, so that they are found to be ambiguous rather than overwritten."""
    seen: Counter[str] = Counter()
    return [seen.update([name]) or name + " " * (seen[name] - 1) for name in map(str.strip, cells)]


def _one_column(rows: list[Row], name: str = "report") -> list[Record]:
    """A blank line between reports is an empty report; those around them are not."""
    for _ in ("end", "start"):
        rows = list(dropwhile(lambda row: not row.cells, reversed(rows)))
    return [Record(place, {name: "".join(cells)}) for place, cells in rows]
