"""A generator and studies → their reports."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from omegaconf import DictConfig
from rich.console import Console
from rich.text import Text

from rexkg.commands import options
from rexkg.commands.building import OnConsole
from rexkg.commands.output import recording
from rexkg.errors import InputError
from rexkg.files import staged, write_csv
from rexkg.generation.decoding import generate
from rexkg.generation.generator import Features, as_examples, load_generator
from rexkg.generation.images import Backbone, ImageFiles, Precomputed
from rexkg.generation.studies import VIEWS, Study, parse_tags, read_studies

NOT_CLINICAL = "Generated reports are not for clinical use."


def run(config: DictConfig) -> None:
    folder, studies = options.output_dir(config), _studies(config)
    model, decoding, images = load_generator(Path(str(config.generator)).expanduser())
    decoding = replace(decoding, **{name: value for name, value in config.decoding.items() if value is not None})
    features = None
    has_images = config.images or config.features or any(name for study in studies for name in study.views)
    if has_images and not images:
        OnConsole().say("This generator was trained without images, so it reads the tags alone.")
    if images and has_images:
        if (images["signature"] == Precomputed.signature) != bool(config.features):
            raise InputError("Give features=FILE if the generator was trained on precomputed features, and only then.")
        where = config.images or (Path(str(config.input)).expanduser().parent if config.input else ".")
        features = image_features(
            config.backbone or images["backbone"], None if config.features else where, config.features, config
        )
        if features and features.signature != images["signature"]:
            raise InputError(
                "The generator was trained with other weights than these. Give its backbone as backbone=FOLDER."
            )
    elif not any(study.tags for study in studies):
        raise InputError("This generator has nothing to read. Give tags, or images to one that was trained on them.")
    reports = generate(model, as_examples(studies, features, OnConsole()), decoding, OnConsole())
    with staged(folder) as scratch:
        write_predictions(studies, reports, scratch)
    with recording(options.build(config.logger), "infer", config) as record:
        counts = {"reports": len(reports), "distinct_reports": len(set(reports))}
        record.scores({"predictions": counts}, list(counts))
    Console().print(Text(f"Wrote predictions.csv to {folder}. {NOT_CLINICAL}"))


def image_features(backbone: object, folder: object, precomputed: object, config: DictConfig) -> Features | None:
    if folder and precomputed:
        raise InputError("Give either a folder of images or precomputed features.")
    if folder:
        return Backbone(str(backbone), ImageFiles(str(folder)), options.cache_dir(config))
    return Precomputed(str(precomputed)) if precomputed else None


def write_predictions(studies: Sequence[Study], reports: Sequence[str], folder: Path) -> None:
    rows = ({"study_id": study.id, "report": report} for study, report in zip(studies, reports, strict=True))
    write_csv(rows, ["study_id", "report"], folder / "predictions.csv")


def _studies(config: DictConfig) -> list[Study]:
    if bool(config.input) == any(config[name] for name in ("tags", *VIEWS)):
        raise InputError("Give either input=FILE, or one study's tags=, frontal= and lateral=.")
    if config.input:
        return read_studies(str(config.input), config.projections)
    frontal, lateral = (str(config[view] or "") for view in VIEWS)
    if absent := [
        name for name in (frontal, lateral) if name and not (config.features or config.images or Path(name).is_file())
    ]:
        raise InputError(f"{absent[0]} does not exist. Check the path.")
    return [Study("1", parse_tags(str(config.tags or "")), views=(frontal, lateral))]
