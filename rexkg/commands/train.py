"""Labelled sentences → an extractor."""

from functools import partial
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf
from rich.console import Console
from rich.text import Text

from rexkg import __version__
from rexkg.commands import options, trainers
from rexkg.commands.building import frozen
from rexkg.commands.output import recording
from rexkg.commands.tables import render_f1
from rexkg.errors import InputError
from rexkg.extraction.pure import Pure, PureSettings
from rexkg.extraction.saving import BUNDLED, fingerprint, load_pure
from rexkg.files import staged
from rexkg.graph.saving import signature
from rexkg.training.augmentation import Augmentation, Rewording
from rexkg.training.data import PureDataModule
from rexkg.training.distillation import StudentModule
from rexkg.training.fitting import Checkpoints, fit, fit_module, save_with_scores
from rexkg.training.optimization import Optimization


def run(config: DictConfig) -> None:
    folder, is_first_process, tracker = options.output_dir(config), trainers.is_first_process(), trainers.start(config)
    model, is_teacher = _model(config), "teacher" in config.model
    augmentation: Any = Augmentation(**config.data.augmentation)
    if is_teacher:
        augmentation = Rewording(augmentation, config.model.cross, config.model.noise, model.encoder.whole_words())
    data = PureDataModule(
        [str(path) for path in options.as_list(config.data.train)],
        [str(path) for path in options.as_list(config.data.dev)],
        batch_size=config.data.batch_size,
        max_words=model.encoder.max_words,
        max_sentences=config.data.max_sentences,
        augmentation=augmentation,
        seed=config.seed,
    )
    checkpoints = Checkpoints(
        folder / "checkpoints",
        frozen(config, "model", "data", "optimizer", "seed", *["init"] * bool(config.init)),
        config.resume,
    )
    console = Console(quiet=not is_first_process)
    console.print(f"Training on {len(data.train):,} sentences, with {sum(map(len, data.dev.values())):,} for dev.")

    with recording(tracker, "train", config) as record:
        make_trainer = partial(trainers.build_trainer, config, tracker)
        optimization = Optimization(**config.optimizer)
        if is_teacher:
            student = StudentModule(model, data, optimization, config.model.width, config.model.feed_forward)
            fit_module(student, make_trainer, checkpoints, datamodule=data)
            model = student.model
        else:
            fit(model, data, optimization, make_trainer, checkpoints)
        if not is_first_process:
            return
        with staged(folder) as scratch:
            scores = save_with_scores(model, data, scratch / "extractor", trainers.device(config))
            OmegaConf.save(config, scratch / "config.yaml", resolve=True)
        console.print(render_f1(scores), Text(f"Use it with extractor.path={folder / 'extractor'}"))
        rows = {name: {f"{kind}_f1": own[kind]["all"]["f1"] for kind in own} for name, own in scores.items()}
        about = {"rexkg": __version__, "extractor": fingerprint(folder / "extractor")}
        record.scores(rows, ["entity_f1", "relation_f1"], signature(about))
        tracker.log_extractor(folder / "extractor")


def _model(config: DictConfig) -> Pure:
    """The extractor to train, or to learn from."""
    if "teacher" in config.model:
        if config.init:
            raise InputError("A student starts from model.teacher. Leave out init.")
        if (teacher := _folder(config.model.teacher)).resolve() == (options.output_dir(config) / "extractor").resolve():
            raise InputError(f"The student would replace its teacher, {teacher}. Give another output_dir.")
        return load_pure(teacher)
    if not config.init:
        settings = {key: value for key, value in config.model.items() if key not in ("encoder", "layers")}
        return Pure.untrained(str(config.model.encoder), config.model.layers, PureSettings(**settings))
    if given := [option for option in options.overrides() if option.startswith("model.")]:
        raise InputError(f"With init, the model is that of the extractor. Leave out {given[0]}, or set init=null.")
    return load_pure(_folder(config.init))


def _folder(extractor: str) -> Path:
    return BUNDLED if extractor == "bundled" else Path(str(extractor)).expanduser()
