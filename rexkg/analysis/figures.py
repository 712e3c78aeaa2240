"""The plots of an evaluation, each 7 inches wide for a two-column page."""

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from rexkg.analysis.columns import HEADLINE_COLUMNS, OF_GRAPHS, WITH_INTERVALS, unused
from rexkg.analysis.details import DESCRIBED
from rexkg.analysis.settings import FIGURES
from rexkg.analysis.style import COLOURS, MARKERS, STYLE, label, labels
from rexkg.graph.descriptors import CATEGORIES

Tables = Mapping[str, pd.DataFrame]
WIDTH, ROW = 7.0, 0.2  # inches
COLUMNS, DISORDERS = 18, 4
SHADES = LinearSegmentedColormap.from_list("used", ["#CFE5F3", "#004A75"]).with_extremes(bad="#F4F4F4")


def plot_scores(scores: Mapping[str, Any], tables: Tables) -> Figure | None:
    rows = in_groups(scores)
    keys = [key for key in WITH_INTERVALS if any(row[key] is not None for row in rows.values())]
    figure, panels = _dot_panels(list(rows), keys)
    groups = list(dict.fromkeys(row["group"] for row in rows.values()))
    for key, panel in zip(keys, panels, strict=True):
        for at, row in enumerate(rows.values()):
            number = groups.index(row["group"])
            colour, marker = COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]
            panel.plot(row["intervals"].get(key, [np.nan] * 2), [at, at], color=colour, linewidth=1.5)
            panel.plot([row[key]], [at], marker, color=colour, markersize=4, label=label(row["group"] or "no group"))
    if any(groups):
        handles = dict(zip(*reversed(panels[0].get_legend_handles_labels()), strict=True))
        figure.legend(handles.values(), handles, loc="outside lower center", ncols=4, frameon=False)
    return figure


def plot_baseline(scores: Mapping[str, Any], tables: Tables) -> Figure | None:
    if len(table := tables["baseline"]) < 2:
        return None
    keys = [key for key in OF_GRAPHS if table[key].notna().any()]
    figure, panels = _dot_panels(list(table.corpus), keys)
    for key, panel in zip(keys, panels, strict=True):
        values = table[key].to_numpy(float)
        panel.axvline(values[0], color="grey", linestyle=":", linewidth=1)
        panel.plot(values[:1], [0], "D", color="black", markersize=4)
        panel.plot(values[1:], range(1, len(values)), "o", color=COLOURS[0], markersize=4)
    figure.supxlabel(f"At {scores['baseline']['reports']:,} reports a side", fontsize=8)
    return figure


def plot_findings(scores: Mapping[str, Any], tables: Tables) -> Figure | None:
    if (table := tables["present_and_denied"]).empty:
        return None
    reference = table.drop_duplicates("term").assign(candidate=unused("reference", scores["candidates"]))
    reference = reference.assign(present=reference.reference_present, denied=reference.reference_denied)
    both = pd.concat([reference, table])
    grids = {f"Mentions as {key}": _grid(both, "candidate", "term", key) for key in ("present", "denied")}
    return _heatmaps(grids, shared=True)


def plot_descriptors(scores: Mapping[str, Any], tables: Tables) -> Figure | None:
    table = tables["descriptors"]
    grids = {f"Distinct descriptors of {kind}": table[table.type == kind] for kind in DESCRIBED}
    return _heatmaps({title: _grid(own, "corpus", "category", "descriptors") for title, own in grids.items()}, True)


def plot_descriptor_grid(scores: Mapping[str, Any], tables: Tables) -> Figure | None:
    table, grids = tables["descriptor_grid"], {}
    totals = table.groupby(["term", "descriptor"], sort=False).mentions.sum()
    for term in totals.groupby("term", sort=False).size().nlargest(DISORDERS).index:
        own = table[(table.term == term) & table.descriptor.isin(totals[term].nlargest(COLUMNS).index)]
        grids[label(term)] = _grid(own, "corpus", "descriptor", "mentions")
    return _heatmaps(grids)


def plot_measurements(scores: Mapping[str, Any], tables: Tables) -> Figure | None:
    by_type = tables["measurements"].groupby("type", sort=False)
    return _heatmaps({f"Measurements of {kind}": _grid(own, "corpus", "term", "measured") for kind, own in by_type})


def draw_figures(scores: Mapping[str, Any], tables: Tables) -> dict[str, Figure]:
    plots = plot_scores, plot_baseline, plot_findings, plot_descriptors, plot_descriptor_grid, plot_measurements
    with rc_context(STYLE):
        return {name: figure for name, plot in zip(FIGURES, plots, strict=True) if (figure := plot(scores, tables))}


def save_figure(figure: Figure, ending: str) -> bytes:
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(ending)
    with rc_context(STYLE), warnings.catch_warnings(), io.BytesIO() as content:
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it would quote a term
        figure.savefig(content, format=ending, metadata=undated)
        return content.getvalue()


def in_groups(scores: Mapping[str, Any]) -> dict[str, Any]:
    order = [*scores["groups"], None]
    return dict(sorted(scores["candidates"].items(), key=lambda item: order.index(item[1]["group"])))


def _dot_panels(names: Sequence[str], keys: Sequence[str]) -> tuple[Figure, list[Axes]]:
    rows = -(-len(keys) // 3)
    figure = Figure(figsize=(WIDTH, 0.3 + rows * (0.6 + ROW * len(names))), layout="constrained")
    panels = [figure.add_subplot(rows, 3, number) for number, _ in enumerate(keys, 1)]
    for number, (key, panel) in enumerate(zip(keys, panels, strict=True)):
        panel.set(title=HEADLINE_COLUMNS[key].title, ylim=(len(names) - 0.5, -0.5))
        panel.set_yticks(range(len(names)), labels(names) if number % 3 == 0 else [""] * len(names))
        panel.locator_params(axis="x", nbins=4)
        panel.grid(axis="x", alpha=0.3)
    return figure, panels


def _grid(table: pd.DataFrame, rows: str, columns: str, values: str) -> pd.DataFrame:
    """In the table's order, and cut to the first columns."""
    grid = table.pivot(index=rows, columns=columns, values=values)
    return grid.reindex(index=table[rows].unique(), columns=table[columns].unique()[:COLUMNS])


def _heatmaps(grids: Mapping[str, pd.DataFrame], shared: bool = False) -> Figure | None:
    """Each cell gives its number, and grey stands for none. Narrow grids stand side by side."""
    if not grids:
        return None
    across = len(grids) if shared and max(len(grid.columns) for grid in grids.values()) <= len(CATEGORIES) else 1
    down, height = len(grids) // across, max(map(len, grids.values()))
    longest = max(len(label(word)) for grid in grids.values() for word in grid.columns)
    figure = Figure(figsize=(WIDTH, down * (0.4 + 0.045 * longest + ROW * height)), layout="constrained")
    for number, (title, grid) in enumerate(grids.items(), 1):
        panel, counts = figure.add_subplot(down, across, number), grid.to_numpy(int)
        shades = np.ma.log(counts) / np.log(max(counts.max(), 2))
        panel.pcolormesh(shades, cmap=SHADES, vmin=0, vmax=1, edgecolors="white", linewidth=1)
        for (y, x), count in np.ndenumerate(counts):
            if count:
                text, ink = (
                    f"{count / 1000:.0f}k" if count > 9999 else str(count),
                    "white" if shades[y, x] > 0.5 else "black",
                )
                panel.text(x + 0.5, y + 0.5, text, ha="center", va="center", color=ink, size=6.5, in_layout=False)
        words = labels(grid.columns)
        panel.set_xticks(np.arange(grid.shape[1]) + 0.5, words, rotation=35, ha="right", rotation_mode="anchor")
        panel.set_yticks(np.arange(len(grid)) + 0.5, labels(grid.index))
        panel.set(xlim=(0, COLUMNS if across == 1 else grid.shape[1]), ylim=(len(grid), 0), frame_on=False)
        panel.set_title(title, loc="left")
        panel.tick_params(length=0)
    return figure
