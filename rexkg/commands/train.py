"""Labelled sentences → an extractor."""

import logging
import warnings
from typing import Any

from hydra.utils import instantiate
from lightning import Callback, Trainer, seed_everything
from lightning.fabric.utilities.exceptions import MisconfigurationException
from omegaconf import DictConfig, OmegaConf
from rich.console import Console
from rich.text import Text

from rexkg.analysis.table import render_f1
from rexkg.commands import options
from rexkg.errors import InputError, require_at_least
from rexkg.extraction.hardware import choose_device, has_fast_bf16
from rexkg.extraction.pure import Pure, PureSettings
from rexkg.files import staged
from rexkg.training.augmentation import Augmentation
from rexkg.training.data import PureDataModule
from rexkg.training.fitting import fit, save_with_scores
from rexkg.training.modules import Optimization


def run(config: DictConfig) -> None:
    folder = options.output_dir(config)
    require_at_least(0, "seed", config.seed)
    require_at_least(1, "trainer.max_epochs", config.trainer.max_epochs)
    _quieten_lightning()
    seed_everything(config.seed, verbose=False)
    settings = {key: value for key, value in config.model.items() if key not in ("encoder", "layers")}
    model = Pure.untrained(str(config.model.encoder), config.model.layers, PureSettings(**settings))
    data = PureDataModule(
        [str(path) for path in options.as_list(config.data.train)],
        [str(path) for path in options.as_list(config.data.dev)],
        batch_size=config.data.batch_size,
        max_words=model.encoder.max_words,
        augmentation=Augmentation(**config.data.augmentation),
        seed=config.seed,
    )
    console = Console()
    console.print(f"Training on {len(data.train):,} sentences, with {sum(map(len, data.dev.values())):,} for dev.")
    logger = instantiate(config.logger, save_dir=folder)

    def make_trainer(callbacks: list[Callback], **settings: Any) -> Trainer:
        callbacks += instantiate(config.trainer.get("callbacks")) or []
        try:
            trainer: Trainer = instantiate(config.trainer, _partial_=True)(
                callbacks=callbacks, logger=logger, precision=_precision(config), **settings
            )
        except (MisconfigurationException, TypeError, ValueError) as error:
            raise InputError(f"Lightning refuses the trainer settings: {error}") from None
        return trainer

    fit(model, data, Optimization(**config.optimizer), make_trainer, folder / "checkpoints", config.resume)

    with staged(folder) as scratch:
        scores = save_with_scores(model, data, scratch / "extractor")
        OmegaConf.save(config, scratch / "config.yaml", resolve=True)
    console.print(render_f1(scores), Text(f"Use it with extractor.path={folder / 'extractor'}"))


def _precision(config: DictConfig) -> str:
    if config.trainer.precision != "auto":
        return str(config.trainer.precision)
    device = choose_device("cpu" if config.trainer.accelerator == "cpu" else "auto")
    return "bf16-mixed" if has_fast_bf16(device) else "32-true"


def _quieten_lightning() -> None:
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    for advice in (
        "does not have many workers",
        "smaller than the logging interval",
        "exists and is not empty",
        "in eval mode",
        "LeafSpec",
        "returned `None`",
    ):
        warnings.filterwarnings("ignore", f".*{advice}")
