"""Tables for the terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from rexkg.analysis.columns import HEADLINE_COLUMNS, OF_GRAPHS, PAPER_COLUMNS, shown, unused

COLUMNS_WIDTH = 100  # of all the scores side by side


def render_results(results: Mapping[str, Any], width: int) -> Iterator[RenderableType]:
    candidates = {name + " *" * bool(row["differs_in"]): row for name, row in results["candidates"].items()}
    yield from render_sides({unused("reference", candidates): results["reference"]}, candidates)
    # A table that is too wide would have its digits cut, so a narrow terminal gets two.
    is_wide = width >= COLUMNS_WIDTH + max(map(len, candidates))
    for groups in [("NSC", "AMS", "SCS")] if is_wide else [("NSC",), ("AMS", "SCS")]:
        yield _score_table(candidates, groups)
    yield "Higher is better, and 1 is full coverage. NSC: terms. AMS: their relations. SCS: the top subgraphs."
    if "analysis" in results:
        yield from _render_checks(results)
    for name, row in results["candidates"].items():
        if row["differs_in"]:
            yield Text(f"* {name} differs from the reference in {', '.join(row['differs_in'])}, which moves scores.")
    yield Text(f"Scores compare only under one signature, and on one reference:\n{results['signature']}", "dim")


def _render_checks(results: Mapping[str, Any]) -> Iterator[RenderableType]:
    """In two tables, since one would leave 80 columns no room for names."""
    table = _with_margins(results["candidates"], OF_GRAPHS)
    if baseline := results["baseline"]:
        table.add_section()
        table.add_row(f"At {baseline['reports']:,} reports:", style="bold")
        at_size = [(name, row["at_baseline_size"]) for name, row in results["candidates"].items()]
        for name, row in (
            item for item in [(unused("radiologists", dict(at_size)), baseline["radiologists"]), *at_size] if item[1]
        ):
            table.add_row(Text(name), *map(shown, row.values()))
    yield table
    yield _with_margins(results["candidates"], [key for key in HEADLINE_COLUMNS if key not in OF_GRAPHS])
    yield "± gives a 95% interval. report.html explains each column, and tests the differences."
    for name, row in results["candidates"].items():
        yield from (Text(f"{name} has no {what}: {why}.") for what, why in row["not_measured"].items())


def _with_margins(candidates: Mapping[str, Any], keys: Sequence[str]) -> Table:
    table = _table([HEADLINE_COLUMNS[key].title.replace(" ", "\n") for key in keys])
    for name, row in candidates.items():
        table.add_row(Text(name), *(shown(row[key]) for key in keys))
        if margins := {k: max(high - row[k], row[k] - low) for k, (low, high) in row["intervals"].items() if k in keys}:
            table.add_row("", *(f"±{margins[key]:.3f}" if key in margins else "" for key in keys), style="dim")
    return table


def render_sides(*groups: Mapping[str, Mapping[str, Any]]) -> Iterator[RenderableType]:
    sides = [side for group in groups for side in group.items()]
    table = _table(["Reports", "Empty", "Nodes", "Edges", "Thresholds", "Paired by"])
    for name, side in sides:
        counts = (shown(side[key]) for key in ("reports", "empty_reports", "nodes", "edges"))
        thresholds = f"{side['min_count'] or '-'} / {side['min_edge_count'] or '-'}"
        table.add_row(Text(name), *counts, Text(thresholds), side["paired_by"] or "-")
        left_out = "".join(f" Left out {entry['reports']:,}: {entry['reason']}." for entry in side["left_out"])
        if failed := side.get("failed_sentences"):
            left_out += f" {failed:,} sentences are missing, since the extractor could not label them."
        yield Text(f"{name}: read from {side['text']}.{left_out}")
    yield table


def _score_table(candidates: Mapping[str, Mapping[str, Any]], groups: tuple[str, ...]) -> Table:
    columns = {key: f"{group}\n{title}" for group in groups for key, title in PAPER_COLUMNS[group].items()}
    best = {key: max(row[key] or 0 for row in candidates.values()) for key in columns}
    table = _table(list(columns.values()))
    for name, row in candidates.items():
        cells = (Text(shown(row[key]), "bold" * (row[key] == best[key])) for key in columns)
        table.add_row(Text(name), *cells)
    return table


def render_f1(scores: Mapping[str, Any]) -> Table:
    """Precision, recall and F1 for each dev file and label."""
    table = _table(["Precision", "Recall", "F1", "Support"])
    for source, kinds in scores.items():
        table.add_section()
        table.add_row(Text(source, "bold"))
        for kind, labels in kinds.items():
            for label, row in labels.items():
                rates = (f"{row[key]:.3f}" for key in ("precision", "recall", "f1"))
                table.add_row(f"{kind}, all" if label == "all" else f"  {label}", *rates, str(row["support"]))
    return table


def render_sweep(rows: list[dict[str, Any]], columns: list[str]) -> Table:
    table = _table(columns)
    for row in rows:
        table.add_row(row["run"], *(Text(shown(row[key])) for key in columns))
    return table


def render_rows(rows: Mapping[str, Mapping[str, Any]], columns: list[str]) -> Table:
    table = _table(columns)
    for name, row in rows.items():
        table.add_row(Text(name), *(shown(row[key]) for key in columns))
    return table


def _table(titles: list[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 1, 0, 0))
    table.add_column(overflow="fold")
    for title in titles:
        table.add_column(title, justify="right", no_wrap=True)
    return table
