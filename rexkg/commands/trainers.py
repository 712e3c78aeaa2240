"""The `trainer` settings → Lightning's Trainer, or the Fabric that shares out extraction."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hydra.utils import instantiate
from lightning import Callback, Fabric, Trainer, seed_everything
from lightning.fabric.plugins.environments.slurm import SLURMEnvironment
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch.loggers import CSVLogger
from lightning.pytorch.utilities import rank_zero_only
from omegaconf import DictConfig

from rexkg.commands import options
from rexkg.errors import InputError, require_at_least
from rexkg.extraction.hardware import choose_device, has_fast_bf16
from rexkg.tracking.local import Tracker

NEEDLESS_ADVICE = (
    *("does not have many workers", "smaller than the logging interval", "exists and is not empty", "in eval mode"),
    *("LeafSpec", "sync_dist=True", "wandb run already in progress"),
)


def start(config: DictConfig) -> Tracker:
    """What every training command does first."""
    require_at_least(0, "seed", config.seed)
    require_at_least(1, "trainer.max_epochs", config.trainer.max_epochs)
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", f".*(?:{'|'.join(NEEDLESS_ADVICE)})")
    seed_everything(config.seed, verbose=False)
    return options.build(config.logger) if is_first_process() else Tracker()


def is_first_process() -> bool:
    """Before a trainer exists. Lightning's own answer takes the first process of every node for the first of all."""
    return rank_zero_only(lambda: os.environ.get("NODE_RANK", "0") == "0", default=False)()


def accelerator(config: DictConfig) -> str:
    return str(config.trainer.accelerator).replace("auto", choose_device("auto").type)


def device(config: DictConfig) -> str:
    return "cpu" if accelerator(config) == "cpu" else "auto"


def build_trainer(config: DictConfig, tracker: Tracker, callbacks: list[Callback], **settings: Any) -> Trainer:
    if config.trainer.precision == "auto":
        is_fast = has_fast_bf16(choose_device(device(config)))
        settings["precision"] = "bf16-mixed" if is_fast else "32-true"
    settings.setdefault("use_distributed_sampler", False)  # the modules share out each batch themselves
    settings["callbacks"] = [*callbacks, *(options.build(config.trainer.get("callbacks")) or [])]
    settings["logger"] = [CSVLogger(options.output_dir(config), "logs"), *tracker.lightning_loggers()]
    with _explained():
        trainer: Trainer = instantiate(config.trainer, _partial_=True)(accelerator=accelerator(config), **settings)
    _check_sweep(trainer.world_size)
    return trainer


def launch_fabric(config: DictConfig) -> Fabric:
    with _explained():
        devices, nodes = config.trainer.devices, config.trainer.num_nodes
        fabric = Fabric(accelerator=accelerator(config), strategy="ddp", devices=devices, num_nodes=nodes)
    _check_sweep(nodes * len(getattr(fabric.strategy, "parallel_devices", ())))
    fabric.launch()
    return fabric


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (MisconfigurationException, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"Lightning refuses the trainer settings: {error}") from None


def _check_sweep(processes: int) -> None:
    if processes > 1 and options.sweep_name() and not SLURMEnvironment.detect():
        raise InputError(
            "Lightning would start the whole sweep again in each process of a run. "
            "Share the runs out with hydra/launcher=joblib, or use trainer=ddp with hydra/launcher=submitit_slurm."
        )
