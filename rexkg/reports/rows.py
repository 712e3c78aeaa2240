"""Rows of cells → records: where the header is, if there is one."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile
from typing import Any, NamedTuple

from rexkg.errors import InputError
from rexkg.reports.cleaning import clean
from rexkg.reports.columns import is_known, plain

ROWS_TO_INSPECT = 30
NAME = re.compile(r"[^\W\d][\w./():#-]*(?: [\w()#-]+){0,2}(?<!\.)")


class Record(NamedTuple):
    place: str
    fields: dict[str, Any]


class Row(NamedTuple):
    place: str
    cells: Sequence[str]


def known_header(rows: Sequence[Row], chosen: Sequence[str]) -> int | None:
    """The row with the most known names, among the first rows. Titles may stand above it."""
    wanted = {plain(name) for name in chosen if not name.isdigit()}
    counts = [
        sum(bool(NAME.fullmatch(clean(cell).strip()) and is_known(cell)) or plain(cell) in wanted for cell in cells)
        for _, cells in rows[:ROWS_TO_INSPECT]
    ]
    found = [at for at, count in enumerate(counts) if count and _may_be_header(rows, at)]
    return max(found, key=lambda at: (counts[at], len(rows[at].cells)), default=None)


def _may_be_header(rows: Sequence[Row], at: int) -> bool:
    """A known word amid the reports is no header: only a few titles, or rows of fewer cells, come before one."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows[: at + 1]]
    names_only = all(len(cell.split()) <= 6 and not cell.endswith(".") for cell in rows[at].cells)
    rivals = [cells for (_, cells), count in zip(rows[:at], filled, strict=False) if count >= filled[-1]]
    is_alone = filled[-1] == 1  # in a single column, what ends in a full stop is a report
    return names_only and len(rivals) <= 3 and not (is_alone and any("".join(row).endswith(".") for row in rivals))


def has_columns(rows: list[Row]) -> bool:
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


def to_records(rows: list[Row], chosen: Sequence[str]) -> list[Record]:
    header = known_header(rows, chosen)
    filled = [row for row in rows[header or 0 :] if "".join(row.cells).strip()]
    if not any("".join(row.cells[1:]).strip() for row in filled):
        if header is not None:
            return one_column(rows[header + 1 :], rows[header].cells[0].strip())
        is_named = bool(filled) and bool(re.fullmatch(r"[a-zA-Z\d]+(?:_[a-zA-Z\d]+)+", filled[0].cells[0]))
        return one_column(rows[rows.index(filled[0]) + 1 :] if is_named else rows)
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


def one_column(rows: list[Row], name: str = "report") -> list[Record]:
    """A blank line between reports is an empty report; those around them are not."""
    for _ in ("end", "start"):
        rows = list(dropwhile(lambda row: not row.cells, reversed(rows)))
    return [Record(place, {name: "".join(cells)}) for place, cells in rows]
