"""The end of a sweep: one table and one plot across its runs."""

import sys
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig


class SweepSummary(Callback):
    def on_multirun_end(self, config: DictConfig, **kwargs: Any) -> None:
        # Hydra loads this module for every command, even for --help.
        from matplotlib import rc_context
        from rich.console import Console
        from rich.text import Text

        from rexkg.analysis.style import STYLE
        from rexkg.commands.tables import render_sweep
        from rexkg.files import staged, write_csv
        from rexkg.tracking.runs import read_runs, sweep_rows, swept_options
        from rexkg.tracking.sweep_plot import plot_sweep

        folder = Path(config.hydra.sweep.dir)
        if runs := read_runs(folder):
            rows, swept = sweep_rows(runs), swept_options(list(runs.values()))
            headline = next(iter(runs.values())).headline
            with staged(folder) as scratch, rc_context(STYLE):
                write_csv(rows, list(dict.fromkeys(name for row in rows for name in row)), scratch / "sweep.csv")
                plot_sweep(rows, swept, headline).savefig(scratch / "sweep.png")
            table = render_sweep(rows, [*swept, "name", *headline])
            Console().print(table, Text(f"Wrote sweep.csv and sweep.png to {folder}"))
        failed = sorted(int(run.name) for run in folder.iterdir() if run.name.isdigit() and run.name not in runs)
        if failed and not sys.exception():  # which must not be hidden
            raise SystemExit(
                f"Error: runs {failed} of the sweep failed, and its table lacks them. Their errors are above."
            )
