"""What each run leaves in `run.json`, and one table across the runs of a sweep."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from rexkg.errors import InputError
from rexkg.files import check_version, read_json, write_json

FORMAT_VERSION, RUN_FILE = 1, "run.json"


@dataclass(frozen=True)
class Run:
    overrides: dict[str, str]
    rows: dict[str, dict[str, Any]]  # figures by name, for each candidate or dev file
    headline: list[str]  # the names of those to show
    signature: str
    tracked: dict[str, Any] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        write_json({"format_version": FORMAT_VERSION, **asdict(self)}, folder / RUN_FILE)


def read_runs(folder: Path) -> dict[str, Run]:
    """The runs in and below a folder, by their own folders' names."""
    runs = {}
    for file in sorted(folder.rglob(RUN_FILE), key=lambda file: (len(str(file)), file)):
        try:
            check_version(content := read_json(file), FORMAT_VERSION, file)
            content.pop("format_version")
            runs[file.parent.relative_to(folder).as_posix()] = Run(**content)
        except AttributeError, KeyError, TypeError:
            raise InputError(
                f"{file} is not the record of a run. Give a folder that holds only rexkg's output."
            ) from None
    return runs


def swept_options(runs: Sequence[Run]) -> list[str]:
    """The options that differ between runs. The best one for an axis, numeric and with many values, is first."""
    options = dict.fromkeys(option for run in runs for option in run.overrides)
    values = {option: {run.overrides.get(option, "default") for run in runs} for option in options}
    swept = [option for option in options if len(values[option]) > 1]
    return sorted(swept, key=lambda option: (-sum(map(is_number, values[option])), -len(values[option])))


def is_number(value: str) -> bool:
    return value.replace("e-", "", 1).replace(".", "", 1).isdigit()


def sweep_rows(runs: dict[str, Run]) -> list[dict[str, Any]]:
    swept = swept_options(list(runs.values()))
    return [
        {"run": folder, **{option: run.overrides.get(option, "default") for option in swept}, "name": name, **figures}
        for folder, run in runs.items()
        for name, figures in run.rows.items()
    ]
