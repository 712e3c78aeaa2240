"""What the commands write besides their own results: exports, and the record of the run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from rexkg import __version__
from rexkg.commands import options
from rexkg.errors import InputError
from rexkg.graph.exporting import write_csvs, write_graphml
from rexkg.graph.interfaces import Graph
from rexkg.graph.saving import save_graph
from rexkg.tracking.local import Tracker
from rexkg.tracking.runs import Run

GRAPH_EXPORTS = {"graphml": write_graphml, "csv": write_csvs}


def exports(config: DictConfig, *others: str) -> list[str]:
    known = [*GRAPH_EXPORTS, *others]
    if unknown := [name for name in options.as_list(config.export) if name not in known]:
        raise InputError(f"export has no format '{unknown[0]}' in this command. Choose from {', '.join(known)}.")
    return options.as_list(config.export)


def write_graph(graph: Graph, stem: Path, formats: Sequence[str]) -> None:
    save_graph(graph, Path(f"{stem}.json"))
    for name in GRAPH_EXPORTS.keys() & formats:
        GRAPH_EXPORTS[name](graph, stem)


class Record:
    def __init__(self, tracker: Tracker, tracked: dict[str, Any], folder: Path) -> None:
        self.tracker, self.tracked, self.folder = tracker, tracked, folder

    def scores(
        self, rows: dict[str, dict[str, Any]], headline: Sequence[str], signature: str = f"rexkg:{__version__}"
    ) -> None:
        """Only numbers are passed on."""
        numbers = {
            name: {k: v for k, v in row.items() if isinstance(v, int | float) or k in headline}
            for name, row in rows.items()
        }
        Run(options.overrides(), numbers, list(headline), signature, self.tracked).save(self.folder)
        self.tracker.log_scores(numbers, signature)


@contextmanager
def recording(tracker: Tracker, job: str, config: DictConfig) -> Iterator[Record]:
    folder = options.output_dir(config)
    settings: Any = OmegaConf.to_container(config, resolve=True)
    with tracker.run(job, settings, folder, options.sweep_name()) as tracked:
        yield Record(tracker, tracked, folder)
