"""CSV, TSV, xlsx, Parquet and a report per line → records."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

from rexkg.errors import InputError
from rexkg.files import check_unpacked_size, read_bytes, read_text, suffix
from rexkg.reports.cleaning import clean
from rexkg.reports.columns import plain
from rexkg.reports.rows import ROWS_TO_INSPECT, Record, Row, has_columns, known_header, one_column, to_records
from rexkg.reports.sections import SCORED, header_kinds

DELIMITERS = ",;\t|"
NO_ROW = re.compile(r"\A(?:sep=.|```\w*)(?=\r?\n)|^```\s*\Z", re.MULTILINE)  # Excel's hint, and Markdown's fences
PANDAS_HEADER = re.compile(r"\A(,?)0(?=\r?\n)")  # of a list that was saved as a frame or a series


def read_delimited(path: Path, chosen: Sequence[str] = ()) -> list[Record]:
    """`chosen` are the column names that the user gave, which help to find the header."""
    csv.field_size_limit(2**31 - 1)  # a report's length is checked later, with a better message
    text = NO_ROW.sub("", read_text(path))
    if suffix(path) == ".txt" and _is_one_report(text, path):
        return [Record(str(path), {"report": text})]
    text = PANDAS_HEADER.sub(r"\1report", text)
    samples = {mark: list(islice(_rows(text, mark, path, strict=False), ROWS_TO_INSPECT)) for mark in DELIMITERS}
    headers = {mark: known_header(rows, chosen) for mark, rows in samples.items()}
    if widths := {mark: len(samples[mark][at].cells) for mark, at in headers.items() if at is not None}:
        delimiter = max(widths, key=widths.__getitem__)
        if widths[delimiter] > 1:
            return to_records(list(_rows(text, delimiter, path)), chosen)
    elif suffix(path) == ".txt":
        return _lines(text, path)
    elif delimiter := next((mark for mark in "\t,;|" if has_columns(samples[mark])), ""):
        return to_records(list(_rows(text, delimiter, path)), chosen)
    return to_records(
        [Row(place, [",".join(cells)] if cells else []) for place, cells in _rows(text, ",", path)], chosen
    )


def read_columns(path: Path, columns: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Each row's place and its cells in these columns, however their names are spelt. A missing one is empty."""
    records = (read_workbook if suffix(path) == ".xlsx" else read_delimited)(path, columns)
    rows = ((place, {plain(name): " ".join(text.split()) for name, text in row.items()}) for place, row in records)
    return [(place, [row.get(plain(name), "") for name in columns]) for place, row in rows]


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
    with_reports = [name for name, rows in sheets.items() if known_header(rows, chosen) is not None] or list(sheets)
    if len(found := [name for name in sheets if name == sheet] if sheet else with_reports) != 1:
        raise InputError(
            f"{path} has the sheets {list(sheets)}. Choose one: give the file as {{path:FILE,sheet:NAME}}."
        )
    return to_records(sheets[found[0]], chosen)


def read_parquet(path: Path) -> list[Record]:
    import pandas as pd
    from pyarrow import ArrowException, parquet

    content = io.BytesIO(read_bytes(path))
    try:
        about = parquet.read_metadata(content)
        check_unpacked_size(sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)), path)
        frame = pd.read_parquet(content, dtype_backend="pyarrow")
    except ArrowException, OSError:
        raise InputError(f"{path} cannot be read as Parquet. Copy or export it again.") from None
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    rows = (frame.reset_index(levels) if levels else frame).to_dict("records")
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
    return one_column([Row(f"{path}, line {at}", [line] * bool(line.strip())) for at, line in lines])


def _is_one_report(text: str, path: Path) -> bool:
    """With a report per line, the headers of one report never stand on several lines."""
    lines = clean(text[:20_000]).split("\n")
    by_line = [tuple(kinds) for line in lines if (kinds := header_kinds(line))]
    if list(pairwise(by_line)).count((("findings",), ("impression",))) > max(len(by_line) / 5, 1):
        raise InputError(
            f"{path} has reports of several lines. Put each on one line, in a CSV cell or in its own file."
        )
    scored = Counter(kind for kinds in by_line for kind in kinds if kind in SCORED)
    has_bare_header = any(line.strip().upper() in ("FINDINGS:", "IMPRESSION:") for line in lines)
    return set(scored.values()) == {1} and (len(by_line) > 1 or has_bare_header)
