"""What each run leaves in `run.json`, and one table and one plot across the runs of a sweep."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rexkg.analysis.style import COLOURS, MARKERS
from rexkg.errors import InputError
from rexkg.files import check_version, read_json, write_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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


def plot_sweep(rows: list[dict[str, Any]], swept: list[str], scores: list[str]) -> Figure:
    """A panel for each score, over the first swept option, with a line for each name and each value of the others."""
    from matplotlib.figure import Figure

    axis, *others = swept or ["run"]
    values = list(dict.fromkeys(row[axis] for row in rows))
    ticks = sorted(filter(is_number, values), key=float) + [value for value in values if not is_number(value)]
    lines = defaultdict(list)
    for row in sorted(rows, key=lambda row: ticks.index(row[axis])):
        lines[", ".join([row["name"], *(f"{option}={row[option]}" for option in others)])].append(row)

    figure = Figure(figsize=(3.6 * len(scores), 3.4 + 0.11 * len(lines)), layout="constrained")
    is_ordered = any(map(is_number, ticks))
    for panel, score in zip(figure.subplots(1, len(scores), squeeze=False)[0], scores, strict=True):
        for (name, own), colour, marker in zip(lines.items(), cycle(COLOURS), cycle(MARKERS)):
            x, y = [ticks.index(row[axis]) for row in own], [row[score] for row in own]
            panel.plot(x, y, color=colour, marker=marker, linestyle="-" if is_ordered else "", label=name.lstrip("_"))
        tilt = {"rotation": 30, "ha": "right"} if len("".join(ticks)) > 28 else {}
        panel.set_xticks(range(len(ticks)), ticks, **tilt)
        panel.set(xlabel=axis, title=score)
        panel.grid(axis="y", alpha=0.3)
    figure.legend(*panel.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return figure
