"""Weights & Biases. It gets settings, scores and extractors: no console output, report text or terms."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from rexkg.errors import InputError, require_extra
from rexkg.tracking.local import Tracker

PRIVATE: dict[str, Any] = {
    "console": "off",
    "disable_code": True,
    "disable_git": True,
    "disable_job_creation": True,
    "save_code": False,
    "host": "rexkg",
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_disable_machine_info": True,
    "x_save_requirements": False,
}


def prepare_wandb() -> None:
    require_extra("Weights & Biases", "wandb", "wandb", "wandb_workspaces")
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")  # read when wandb is imported


def score_key(row: str, score: str) -> str:
    """W&B reads a dot in a key as nesting."""
    return f"{score}/{row.replace('.', '_')}"


@dataclass
class WandbTracker(Tracker):
    project: str = "rexkg"
    entity: str | None = None
    group: str | None = None
    mode: Literal["online", "offline"] | None = None
    share_graphs: bool = False

    def __post_init__(self) -> None:
        prepare_wandb()

    @contextmanager
    def run(self, job: str, config: Mapping[str, Any], folder: Path, sweep: str | None) -> Iterator[dict[str, Any]]:
        import wandb

        group = str(self.group or sweep or folder.resolve().name)
        try:
            self.active = wandb.init(
                self.entity,
                self.project,
                dir=folder,
                name=f"{job}-{folder.resolve().name}",
                config=_without_folders(config),
                group=group,
                job_type=job,
                mode=self.mode,
                settings=wandb.Settings(**PRIVATE),
            )
        except (wandb.Error, ValueError) as error:
            raise InputError(f"W&B did not start: {error} Run `wandb login`, or set logger.mode=offline.") from None
        exit_code = 1  # as a context manager, a run would print the traceback of every error
        try:
            yield {"entity": self.active.entity or self.entity, "project": self.project, "group": group}
            exit_code = 0
        finally:
            self.active.finish(exit_code)

    def lightning_loggers(self) -> list[Any]:
        from lightning.pytorch.loggers import WandbLogger

        return [WandbLogger(experiment=self.active)]

    def log_scores(self, rows: Mapping[str, Mapping[str, Any]], signature: str) -> None:
        import wandb

        columns = list(dict.fromkeys(name for row in rows.values() for name in row))
        table = wandb.Table(["name", *columns], [[name, *map(row.get, columns)] for name, row in rows.items()])
        scores = {score_key(name, key): value for name, row in rows.items() for key, value in row.items()}
        self.active.config.update({"signature": signature})
        self.active.log({"comparison": table} | {key: value for key, value in scores.items() if value is not None})

    def log_extractor(self, folder: Path) -> None:
        self.active.log_artifact(folder, name="extractor", type="model")

    def log_graphs(self, files: list[Path]) -> None:
        import wandb

        if self.share_graphs:
            artifact = wandb.Artifact("graphs", type="graph")
            for file in files:
                artifact.add_file(str(file))
            self.active.log_artifact(artifact)


def _without_folders(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_folders(item) for key, item in value.items() if not str(key).endswith("_dir")}
    if isinstance(value, list):
        return [_without_folders(item) for item in value]
    return Path(value).name if isinstance(value, str) and os.path.exists(os.path.expanduser(value)) else value
