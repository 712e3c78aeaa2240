"""Studies → a generator, its reports for the test split, and their scores beside the baselines'."""

from collections.abc import Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf
from rich.console import Console
from rich.text import Text
from transformers import AutoModelForSeq2SeqLM, BartForConditionalGeneration

from rexkg import __version__
from rexkg.commands import options, trainers
from rexkg.commands.build_chest_kg import chest_kg, default_pipeline, read_splits, save_chest_kg
from rexkg.commands.building import OnConsole, frozen
from rexkg.commands.generate import NOT_CLINICAL, image_features, write_predictions
from rexkg.commands.output import recording
from rexkg.commands.tables import render_rows
from rexkg.errors import InputError
from rexkg.files import staged, write_json
from rexkg.generation.baselines import constant_report, nearest_reports
from rexkg.generation.decoding import Decoding, generate
from rexkg.generation.generator import as_examples, load_generator, save_generator
from rexkg.generation.knowledge import Triple
from rexkg.generation.model import Example, KgvlBart, KgvlSettings, keep_layers, report_vocabulary
from rexkg.generation.scoring import Scorer
from rexkg.generation.training import KgvlModule, StudiesDataModule
from rexkg.generation.transe import embed_triples
from rexkg.graph.saving import signature
from rexkg.metric import ReXKGScore
from rexkg.metrics.overlap import BertScore
from rexkg.pretrained import load_pretrained
from rexkg.schema import HEADLINE
from rexkg.tracking.local import Tracker
from rexkg.training.fitting import Checkpoints, fit_module
from rexkg.training.optimization import Optimization

SHOWN = ["bleu4", "rouge_l", "chrf++", *HEADLINE]


def run(config: DictConfig) -> None:
    folder, tracker, splits = options.output_dir(config), trainers.start(config), read_splits(config)
    decoding, pipeline = Decoding(**config.decoding), default_pipeline(config)
    bertscore = options.bertscore_model(config.scoring.bertscore)
    scorer = Scorer(
        pipeline, BertScore(bertscore, config.scoring.bertscore_layer) if bertscore else None, config.scoring.bleurt
    )
    own = config.data
    features = image_features(config.model.backbone, own.images, own.features, config) if config.model.images else None
    examples = iter(as_examples([study for split in splits.values() for study in split], features, OnConsole()))
    train, val, test = ([next(examples) for _ in split] for split in splits.values())
    triples = chest_kg(config, splits["train"], pipeline) if config.model.graph else []
    model = untrained(config, train, triples)

    with recording(tracker, "train", config) as record:
        fit(config, tracker, model, train, val, ReXKGScore(pipeline=pipeline, section="both", sync_on_compute=False))
        if not trainers.is_first_process():
            return
        images = {"backbone": str(config.model.backbone), "signature": features.signature} if features else None
        with staged(folder) as scratch:  # first, so that no fault in scoring loses it
            save_generator(model, decoding, images, scratch / "generator")
            OmegaConf.save(config, scratch / "config.yaml", resolve=True)
        reports = generate(
            load_generator(folder / "generator", trainers.device(config))[0], test, decoding, OnConsole()
        )
        with staged(folder, ["scores.json"]) as scratch:
            write_predictions(splits["test"], reports, scratch)
        baselines = {"constant": constant_report, "nearest": nearest_reports}
        scores: dict[str, Any] = {
            "format_version": 1,
            **scorer(splits["test"], reports),
            "baselines": {
                name: scorer(splits["test"], own(splits["train"], splits["test"])) for name, own in baselines.items()
            },
            "inputs": {"tags": model.settings.tags, "graph": model.settings.graph, "images": bool(features)},
            "variants": scorer.variants,
            "not_measured": scorer.not_measured,
            "signature": signature({"rexkg": __version__, "extractor": pipeline.extractor.name, "section": "both"}),
        }
        with staged(folder, ["chest_kg.csv", "chest_kg.svg"]) as scratch:
            scores["knowledge_graph"] = (
                save_chest_kg(triples, splits["train"], config.seed, scratch) if triples else None
            )
            write_json(scores, scratch / "scores.json")
        record.scores(_show(scores, folder), SHOWN, scores["signature"])


def untrained(config: DictConfig, train: Sequence[Example], triples: list[Triple]) -> KgvlBart:
    chosen = {own.name: config.model[own.name] for own in fields(KgvlSettings) if own.name != "image_width"}
    settings = KgvlSettings(**chosen, image_width=0 if train[0].features is None else train[0].features.shape[1])
    way_out = "Give model.bart a folder, or a name such as facebook/bart-base."
    # bart-base also drops attention weights and activations, which takes a CPU a third of each step.
    dropouts: dict[str, Any] = {"dropout": settings.dropout, "attention_dropout": 0.0, "activation_dropout": 0.0}
    bart, tokenizer = load_pretrained(str(config.model.bart), way_out, kind=AutoModelForSeq2SeqLM, **dropouts)
    if not isinstance(bart, BartForConditionalGeneration):
        raise InputError(f"{config.model.bart} is no BART. {way_out}")
    if max(settings.max_input_tokens, settings.max_report_tokens + 1) > bart.config.max_position_embeddings:
        raise InputError(
            f"Lower model.max_input_tokens and max_report_tokens below {bart.config.max_position_embeddings}."
        )
    for part in ("encoder", "decoder"):
        keep_layers(bart, part, config.model[f"{part}_layers"])
    vocabulary = report_vocabulary(tokenizer, [example.report for example in train])
    model = KgvlBart(
        bart, tokenizer, vocabulary, triples, settings, embed_triples(triples, config.seed) if triples else None
    )
    if config.init:
        model.start_from(load_generator(Path(str(config.init)).expanduser(), "cpu")[0])
    return model


def fit(
    config: DictConfig,
    tracker: Tracker,
    model: KgvlBart,
    train: Sequence[Example],
    val: Sequence[Example],
    graph_score: ReXKGScore | None = None,
) -> float:
    settings = frozen(config, "model", "data", "graph", "optimizer", "seed", "init")
    checkpoints = Checkpoints(options.output_dir(config) / "checkpoints", settings, config.resume)
    data = StudiesDataModule(train, val, config.data.batch_size, config.seed)
    module = KgvlModule(model, Optimization(**config.optimizer), config.seed, graph_score)
    Console(quiet=not trainers.is_first_process()).print(
        f"Training on {len(train):,} studies, with {len(val):,} for validation."
    )
    return fit_module(module, partial(trainers.build_trainer, config, tracker), checkpoints, datamodule=data)


def _show(scores: dict[str, Any], folder: Path) -> dict[str, dict[str, Any]]:
    writers = {"model": scores, **scores["baselines"]}
    rows = {
        f"{name}{part.removeprefix('test')}": own[part]
        for part in ("test", "test_abnormal")
        for name, own in writers.items()
        if own[part]
    }
    console = Console()
    console.print(render_rows(rows, SHOWN))
    for name, why in scores["not_measured"].items():
        console.print(Text(f"No {name}: {why}"))
    console.print(Text(f"Wrote generator/, predictions.csv and scores.json to {folder}. {NOT_CLINICAL}"))
    return rows
