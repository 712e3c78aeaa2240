"""NIH's labels and images → a vision backbone for the generator."""

from functools import partial
from pathlib import Path

from omegaconf import DictConfig
from rich.console import Console
from rich.text import Text
from transformers import AutoModelForImageClassification

from rexkg.commands import options, trainers
from rexkg.commands.building import frozen
from rexkg.commands.output import recording
from rexkg.errors import InputError, require_at_least
from rexkg.files import staged
from rexkg.generation.images import ImageFiles, load_vision_model
from rexkg.generation.nih import FindingsModule, Pictures, read_labels
from rexkg.training.fitting import Checkpoints, fit_module
from rexkg.training.optimization import Optimization


def run(config: DictConfig) -> None:
    folder, tracker, data = options.output_dir(config), trainers.start(config), config.data
    require_at_least(1, "data.batch_size", data.batch_size)
    require_at_least(0, "data.workers", data.workers)
    train, val, absent = read_labels(Path(str(data.labels)).expanduser(), ImageFiles(str(data.images)))
    if len(findings := sorted(set[str]().union(*(image.findings for image in train)))) < 2:
        raise InputError(f"The training images of {data.labels} show fewer than two findings. Give more of them.")
    heads = {
        "id2label": dict(enumerate(findings)),
        "problem_type": "multi_label_classification",
        "ignore_mismatched_sizes": True,
    }
    model, processor = load_vision_model(AutoModelForImageClassification, str(config.model.backbone), **heads)
    console = Console(quiet=not trainers.is_first_process())
    console.print(f"Training on {len(train):,} images, with {len(val):,} for validation. {absent:,} were not found.")

    loader = partial(Pictures(processor, findings).loader, batch_size=data.batch_size, workers=data.workers)
    checkpoints = Checkpoints(
        folder / "checkpoints", frozen(config, "model", "data", "optimizer", "seed"), config.resume
    )
    with recording(tracker, "train", config) as record:
        auroc = fit_module(
            FindingsModule(model, Optimization(**config.optimizer), config.seed),
            partial(trainers.build_trainer, config, tracker, use_distributed_sampler=True),
            checkpoints,
            train_dataloaders=loader(train, shuffle=True),
            val_dataloaders=loader(val, shuffle=False),
        )
        if trainers.is_first_process():
            with staged(folder) as scratch:
                for part in (model, processor):
                    part.save_pretrained(scratch / "backbone")
            record.scores({"val": {"auroc": auroc}}, ["auroc"])
    console.print(Text(f"The validation AUROC is {auroc:.3f}. Use it with model.backbone={folder / 'backbone'}"))
