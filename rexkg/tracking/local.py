"""The default: nothing leaves the machine."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class Tracker:
    """Records nothing beyond the files that a command writes anyway."""

    @contextmanager
    def run(self, job: str, config: Mapping[str, Any], folder: Path, sweep: str | None) -> Iterator[dict[str, Any]]:
        """The span of a run. Gives what is needed to find its record again."""
        yield {}

    def lightning_loggers(self) -> list[Any]:
        return []

    def log_scores(self, rows: Mapping[str, Mapping[str, Any]], signature: str) -> None:
        """`rows` holds figures by name for each candidate or dev file."""

    def log_extractor(self, folder: Path) -> None:
        pass

    def log_graphs(self, files: list[Path]) -> None:
        pass
