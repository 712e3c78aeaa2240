"""Build a W&B report that compares the runs of a group."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rexkg.errors import InputError
from rexkg.tracking.runs import Run, is_number, read_runs, swept_options
from rexkg.tracking.weights_and_biases import prepare_wandb, score_key

if TYPE_CHECKING:
    from wandb_workspaces.reports.v2 import Report


def comparison_report(runs: Sequence[Run], entity: str) -> Report:
    """The panels name W&B's own keys, so they show whatever the group holds when the report is opened."""
    import wandb_workspaces.reports.v2 as wr
    from wandb_workspaces import expr

    project, group, scores = runs[0].tracked["project"], runs[0].tracked["group"], runs[0].headline
    names = list(dict.fromkeys(name for run in runs for name in run.rows))
    axes = [option for option in swept_options(runs) if any(is_number(run.overrides.get(option, "")) for run in runs)]

    def section(title: str, panels: list[Any]) -> list[Any]:
        runset = wr.Runset(name=group, filters=expr.And(expr.Metric("Group") == group))  # of the report's own project
        return [wr.H1(title), wr.PanelGrid(runsets=[runset], panels=panels)] if panels else []

    bars = [wr.BarPlot(title=score, metrics=[score_key(name, score) for name in names]) for score in scores]
    curves = [
        wr.ScatterPlot(title=f"{score} of {name}", x=wr.Config(axis), y=wr.SummaryMetric(score_key(name, score)))
        for axis in axes
        for name in names
        for score in scores
    ]
    training = [wr.LinePlot(x="epoch", y=[key]) for key in ("train/loss", "dev/f1") if "entity_f1" in scores]
    blocks = [
        *section("Scores", [*bars, wr.WeavePanelSummaryTable(table_name="comparison")]),
        *section("Sweep", curves),
        *section("Training", training),
        wr.H1("Signature"),
        wr.P("Scores compare only under one signature. This group has:"),
        wr.CodeBlock("\n".join(dict.fromkeys(run.signature for run in runs)), language=None),
    ]
    return wr.Report(project=project, entity=entity, title=f"rexkg: {group}", blocks=blocks)


def save_report(folder: Path, group: str | None, entity: str | None) -> str:
    prepare_wandb()
    import wandb

    tracked = [run for run in read_runs(folder).values() if run.tracked]
    groups = sorted({run.tracked["group"] for run in tracked})
    if len(chosen := [own for own in groups if group in (None, own)]) != 1:
        raise InputError(f"{folder} holds runs with logger=wandb of the groups {groups}. Choose one with --group.")
    runs = [run for run in tracked if run.tracked["group"] == chosen[0]]
    if not (entity := entity or runs[0].tracked["entity"]):
        raise InputError("These runs were offline. Upload them with `wandb sync`, and name their --entity.")
    try:
        wandb.Api()  # fails with an error of its own kind, which the report library would hide
        return str(comparison_report(runs, entity).save().url)
    except (wandb.Error, ValueError) as error:
        raise InputError(f"W&B did not save the report: {error} Check `wandb login` and --entity.") from None


def main() -> None:
    parser = argparse.ArgumentParser("rexkg-wandb-report", description=__doc__)
    parser.add_argument("folder", type=Path, help="the output_dir of a sweep, or any folder that holds the runs")
    parser.add_argument("--group", help="if the folder holds several")
    parser.add_argument("--entity", help="if the runs were offline")
    arguments = parser.parse_args()
    try:
        print(save_report(arguments.folder, arguments.group, arguments.entity))
    except InputError as error:
        raise SystemExit(f"Error: {error}") from None
