"""Training from start to finish: each stage, its best checkpoint, and the saved extractor with its dev scores."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from lightning import Trainer
from lightning.pytorch.callbacks import ModelCheckpoint

from rexkg.errors import InputError
from rexkg.extraction.extractor import Extractor
from rexkg.extraction.pure import Pure
from rexkg.extraction.saving import save_pure
from rexkg.files import write_json
from rexkg.training.data import PureDataModule
from rexkg.training.f1 import score_extractor
from rexkg.training.modules import Optimization, stages


def fit(
    model: Pure,
    data: PureDataModule,
    optimization: Optimization,
    make_trainer: Callable[..., Trainer],
    checkpoints: Path,
    resume: bool = False,
) -> None:
    """Train `model`, and leave it with the weights that had the best dev F1. Only `resume` reads older checkpoints."""
    if resume and not any(checkpoints.glob("*/last.ckpt")):
        raise InputError(f"{checkpoints} holds no checkpoint to resume. Give that run's output_dir, or resume=false.")
    for old in [] if resume else list(checkpoints.glob("*/*.ckpt")):
        old.unlink(missing_ok=True)
    for stage in stages(model):
        folder = checkpoints / stage.stage
        best = ModelCheckpoint(
            folder, "best", "dev/f1", mode="max", save_weights_only=True, enable_version_counter=False
        )
        latest = ModelCheckpoint(folder, "last", enable_version_counter=False)
        module, last = stage(model, optimization, data.seed), folder / "last.ckpt"
        trainer = make_trainer(
            callbacks=[best, latest], reload_dataloaders_every_n_epochs=1, use_distributed_sampler=False
        )
        trainer.fit(module, data, ckpt_path=last if last.exists() else None, weights_only=True)
        if (chosen := Path(str(best.dirpath), "best.ckpt")).exists():  # there is none if validation is turned off
            module.load_state_dict(torch.load(chosen, "cpu", weights_only=True)["state_dict"])


def save_with_scores(model: Pure, data: PureDataModule, folder: Path) -> dict[str, Any]:
    """The scores are those of the extractor as it loads again, for each dev file."""
    save_pure(model, folder)
    scores = score_extractor(Extractor(folder), data.dev)
    write_json(scores, folder / "dev_scores.json")
    return scores
