"""One plot across the runs of a sweep."""

from collections import defaultdict
from itertools import cycle
from typing import Any

from matplotlib.figure import Figure

from rexkg.analysis.style import COLOURS, MARKERS
from rexkg.tracking.runs import is_number


def plot_sweep(rows: list[dict[str, Any]], swept: list[str], scores: list[str]) -> Figure:
    """A panel for each score, over the first swept option, with a line for each name and each value of the others."""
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
