"""Training from start to finish: each stage, its best checkpoint, and the saved extractor with its dev scores."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from lightning import Trainer
from lightning.pytorch.callbacks import ModelCheckpoint

from rexkg.errors import InputError
from rexkg.extraction.extractor import Extractor
from rexkg.extraction.pure import Pure
from rexkg.extraction.saving import save_pure
from rexkg.files import read_text, write_json
from rexkg.training.data import PureDataModule
from rexkg.training.f1 import score_extractor
from rexkg.training.modules import stages
from rexkg.training.optimization import Optimization, Optimized


@dataclass
class Checkpoints:
    """A folder with the best and the last checkpoint of each stage, and the settings of their run."""

    folder: Path
    settings: str
    resume: bool = False
    is_started: bool = False

    def __post_init__(self) -> None:
        exist = any(self.folder.glob("*/last.ckpt"))
        if self.resume and not exist:
            raise InputError(
                f"{self.folder} holds no checkpoint to resume. Give that run's output_dir, or resume=false."
            )
        self.resume |= exist and int(os.environ.get("SLURM_RESTART_COUNT", 0)) > 0  # Slurm has requeued this job
        if self.resume and read_text(self.folder / "settings.json") != self.settings:
            raise InputError(f"The run in {self.folder} had other settings. Resume it with those in its settings.json.")

    def start(self) -> None:
        """A new run never reads older checkpoints. It moves them aside, in case `resume` was only forgotten."""
        if not (self.resume or self.is_started) and self.folder.exists():
            shutil.rmtree(aside := self.folder.with_name(f"{self.folder.name}-previous"), ignore_errors=True)
            self.folder.rename(aside)
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "settings.json").write_text(self.settings, encoding="utf-8")
        self.is_started = True


def fit(
    model: Pure,
    data: PureDataModule,
    optimization: Optimization,
    make_trainer: Callable[..., Trainer],
    checkpoints: Checkpoints,
) -> None:
    """Train `model`, and leave it with the weights that had the best dev F1."""
    for stage in stages(model):
        fit_module(stage(model, optimization, data.seed), make_trainer, checkpoints, datamodule=data)


def fit_module(module: Optimized, make_trainer: Callable[..., Trainer], checkpoints: Checkpoints, **data: Any) -> float:
    """Leaves the module with the weights of its best epoch, and returns their score."""
    folder = checkpoints.folder / module.stage
    checkpoint = partial(ModelCheckpoint, folder, enable_version_counter=False)
    best = checkpoint(filename="best", monitor=module.monitor, mode="max")
    trainer = make_trainer(
        callbacks=[best, checkpoint(filename="last")],
        default_root_dir=folder,  # or Slurm's requeue checkpoints would be shared by all runs
        reload_dataloaders_every_n_epochs=1,
    )
    if trainer.is_global_zero:
        checkpoints.start()
    last = folder / "last.ckpt"
    trainer.fit(module, **data, ckpt_path=last if checkpoints.resume and last.exists() else None, weights_only=True)
    if (chosen := Path(str(best.dirpath), "best.ckpt")).exists():  # there is none if validation is turned off
        module.load_state_dict(torch.load(chosen, "cpu", weights_only=True)["state_dict"])
    return float(best.best_model_score or 0)


def save_with_scores(model: Pure, data: PureDataModule, folder: Path, device: str) -> dict[str, Any]:
    """The scores are those of the extractor as it loads again, for each dev file."""
    save_pure(model, folder)
    scores = score_extractor(Extractor(folder, device=device), data.dev)
    write_json(scores, folder / "dev_scores.json")
    return scores
