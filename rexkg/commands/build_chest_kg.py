"""Training studies → chestX-KG, its picture, and how well TransE learns it."""

from pathlib import Path
from typing import Any

from omegaconf import DictConfig
from rich.console import Console
from rich.text import Text

from rexkg.analysis.figures import save_figure
from rexkg.commands import options
from rexkg.commands.building import OnConsole
from rexkg.commands.output import recording
from rexkg.errors import InputError
from rexkg.extraction.extractor import Extractor
from rexkg.files import staged, write_json
from rexkg.generation.chest_kg import build_chest_kg
from rexkg.generation.drawing import draw_triples
from rexkg.generation.grounding import Grounder
from rexkg.generation.knowledge import ROOT, Triple, nodes_of, read_triples, write_triples
from rexkg.generation.studies import Study, read_studies, split_studies
from rexkg.generation.transe import link_prediction
from rexkg.pipeline import Pipeline


def run(config: DictConfig) -> None:
    folder, train = options.output_dir(config), read_splits(config)["train"]
    triples = chest_kg(config, train, default_pipeline(config))
    with staged(folder) as scratch:
        about = save_chest_kg(triples, train, config.seed, scratch)
        write_json({"format_version": 1, "knowledge_graph": about}, scratch / "scores.json")
    with recording(options.build(config.logger), "train", config) as record:
        record.scores({"chest_kg": about}, ["nodes", "triples", "mrr"])
    summary = f"{about['nodes']} nodes and {about['triples']} triples, with a link-prediction MRR of {about['mrr']:.3f}"
    Console().print(Text(f"{summary}. Wrote chest_kg.csv, chest_kg.svg and scores.json to {folder}"))


def read_splits(config: DictConfig) -> dict[str, list[Study]]:
    return split_studies(read_studies(str(config.data.reports), config.data.projections), config.data.split)


def default_pipeline(config: DictConfig) -> Pipeline:
    extractor = Extractor(cache_dir=options.cache_dir(config))
    extractor.progress = OnConsole()
    return Pipeline(extractor)


def chest_kg(config: DictConfig, train: list[Study], pipeline: Pipeline) -> list[Triple]:
    if not config.graph.path:
        return build_chest_kg(train, pipeline, config.graph.min_studies)
    triples = read_triples(Path(str(config.graph.path)).expanduser())
    if (stray := Grounder(triples).unrooted()) is not None:
        raise InputError(f"In {config.graph.path}, '{stray}' is not below '{ROOT}'. Join it to a node that is.")
    return triples


def save_chest_kg(triples: list[Triple], train: list[Study], seed: int, folder: Path) -> dict[str, Any]:
    write_triples(triples, folder / "chest_kg.csv")
    (folder / "chest_kg.svg").write_bytes(save_figure(draw_triples(triples), "svg"))
    ground, terms = Grounder(triples), [term for study in train if study.is_abnormal for term in study.terms]
    known = sum(bool(ground.known([term])) for term in terms) / max(len(terms), 1)
    size = {"nodes": len(nodes_of(triples)), "triples": len(triples), "known_tag_terms": round(known, 6)}
    return size | link_prediction(triples, seed)
