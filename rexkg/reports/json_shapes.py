"""The shapes in which JSON holds reports → records."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rexkg.errors import InputError
from rexkg.files import read_json_values
from rexkg.reports.columns import is_known
from rexkg.reports.rows import Record


def read_json_records(path: Path) -> list[Record]:
    values = read_json_values(path)
    if len(values) != 1:
        return [_record(place, value) for place, value in values]
    place, content = values[0]
    if isinstance(content, list):
        return list(_items(f"{path}", content))
    if isinstance(content, dict) and "sentences" not in content:
        return list(_from_mapping(path, content))
    return [_record(place, content)]


def _from_mapping(path: Path, content: dict[str, Any]) -> Iterator[Record]:
    groups = {key: value for key, value in content.items() if _is_list_of_records(value)}
    containers = [value for value in content.values() if isinstance(value, list | dict)]
    if "annotations" in groups:  # COCO, whose other lists describe the images
        yield from _items(f"{path}, annotations", [_by_image(note) for note in groups["annotations"]])
    elif groups and any(len(group) > 1 or key in ("train", "val", "test") for key, group in groups.items()):
        for split, group in groups.items():
            yield from (Record(at, {"split": split} | fields) for at, fields in _items(f"{path}, {split}", group))
    elif len(containers) == 1 < len(content) and not (any(map(is_known, content)) or len(containers[0]) < 2):
        wrapped = containers[0]  # the reports, beside a few settings
        yield from _items(f"{path}", wrapped) if isinstance(wrapped, list) else _from_mapping(path, wrapped)
    elif any(map(is_known, content)):
        yield from _from_columns(path, content)
    else:
        for number, (key, value) in enumerate(content.items(), 1):
            place, fields = _record(f"{path}, entry {number}", value[0] if key in groups else value)
            yield Record(place, fields | {"id": key})


def _from_columns(path: Path, content: dict[str, Any]) -> Iterator[Record]:
    """A list or a mapping for each column, as pandas writes them; or else a single record."""
    if not all(isinstance(column, list | dict) for column in content.values()):
        yield Record(str(path), content)
        return
    columns = {name: dict(enumerate(cells)) if isinstance(cells, list) else cells for name, cells in content.items()}
    for number, key in enumerate(dict.fromkeys(key for cells in columns.values() for key in cells), 1):
        yield Record(f"{path}, row {number}", {name: cells.get(key) for name, cells in columns.items()})


def _by_image(annotation: dict[str, Any]) -> dict[str, Any]:
    return annotation | {"id": annotation["image_id"]} if "image_id" in annotation else annotation


def _is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _items(place: str, values: list[Any]) -> Iterator[Record]:
    return (_record(f"{place}, item {number}", value) for number, value in enumerate(values, 1))


def _record(place: str, value: Any) -> Record:
    if isinstance(value, int):
        raise InputError(f"{place} holds neither a report nor a record. docs/files.md lists the shapes that are read.")
    return Record(place, value if isinstance(value, dict) else {"report": value})
