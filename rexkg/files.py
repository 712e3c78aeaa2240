"""Reading files with errors that name the place, and writing results all at once."""

import csv
import gzip
import json
import re
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from rexkg.errors import InputError

MAX_UNPACKED_BYTES = 2 * 2**30
FORMULA_START = re.compile(r"(^|[;\t])(?=\s*[=+\-@'])")  # in some locales a semicolon starts a cell too


def suffix(path: Path) -> str:
    """The ending that tells the format: `.csv` for `reports.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_unpacked_size(size: int, path: Path) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{path} unpacks to over {MAX_UNPACKED_BYTES / 2**30:g} GiB. Unpack it, or keep fewer columns."
        )


def read_bytes(path: Path) -> bytes:
    try:
        if path.suffix.lower() not in (".gz", ".tgz"):
            return path.read_bytes()
        with gzip.open(path) as file:
            check_unpacked_size(file.seek(MAX_UNPACKED_BYTES + 1), path)  # seeking keeps nothing in memory
            file.seek(0)
            return file.read()
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise InputError(f"{path} is not a whole gzip file. Copy or download it again.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def decode(content: bytes, place: object) -> str:
    text = content and UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text and "\0" in text:
        raise InputError(f"{place} is not text. Check its format, or save it as UTF-8.")
    return text or ""


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)


def read_json_values(path: Path) -> list[tuple[str, Any]]:
    """The values of a JSON or JSON Lines file, each with its place. PURE calls its JSON Lines `.json`."""
    text, decoder, values = read_text(path), json.JSONDecoder(), []
    start, end, line = 0, 0, 1
    while found := re.compile(r"\S").search(text, end):
        line += text.count("\n", start, start := found.start())
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            place = f"{path}, line {error.lineno}, column {error.colno}"
            raise InputError(f"{place}: not valid JSON ({error.msg}). Mend it, or export the file again.") from None
        except RecursionError, ValueError:
            raise InputError(f"{path}, line {line}: the JSON is nested too deeply, or a number is too long.") from None
        values.append((f"{path}, line {line}", value))
    return values


def read_json(path: Path) -> Any:
    """The file's one value, or None if it has another number of them."""
    values = read_json_values(path)
    return values[0][1] if len(values) == 1 else None


def write_json(content: Any, path: Path, indent: int | None = 1) -> None:
    """Large files go without `indent`, which makes writing several times slower."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, indent=indent, allow_nan=False) + "\n", encoding="utf-8")


def write_csv(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        for cells in (columns, *([row.get(name) for name in columns] for row in rows)):
            writer.writerow(FORMULA_START.sub(r"\1'", c) if isinstance(c, str) else c for c in cells)


def check_version(stored: Mapping[str, Any], current: int, place: object) -> None:
    if (version := stored.get("format_version", current)) != current:
        raise InputError(f"{place} has format version {version}, and this rexkg reads {current}. Upgrade rexkg.")


@contextmanager
def staged(folder: Path, outdated: Iterable[str] = ()) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` only if the block succeeds, so earlier results stay whole.

    Files at the paths in `outdated` belong to those results, and go with them.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".partial-") as name:
        yield Path(name)
        moves = {file: folder / file.relative_to(name) for file in Path(name).rglob("*") if file.is_file()}
        for target in moves.values():
            target.parent.mkdir(parents=True, exist_ok=True)
        for path in outdated:
            if (folder / path).is_file():
                (folder / path).unlink()
        for file, target in moves.items():
            file.replace(target)
