"""The end of a sweep: one table and one plot across its runs."""

from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig


class SweepSummary(Callback):
    def on_multirun_end(self, config: DictConfig, **kwargs: Any) -> None:
        # Hydra loads this module for every command, even for --help.
        from rich.console import Console
        from rich.text import Text

        from rexkg.analysis.runs import plot_sweep, read_runs, sweep_rows, swept_options
        from rexkg.analysis.table import render_sweep
        from rexkg.files import staged, write_csv

        folder = Path(config.hydra.sweep.dir).expanduser()
        if not (runs := read_runs(folder)):
            return
        rows, swept, headline = sweep_rows(runs), swept_options(list(runs.values())), next(iter(runs.values())).headline
        with staged(folder) as scratch:
            write_csv(rows, list(dict.fromkeys(name for row in rows for name in row)), scratch / "sweep.csv")
            plot_sweep(rows, swept, headline).savefig(scratch / "sweep.png", dpi=150)
        Console().print(
            render_sweep(rows, [*swept, "name", *headline]), Text(f"Wrote sweep.csv and sweep.png to {folder}")
        )
