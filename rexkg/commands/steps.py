"""The steps that infer and evaluate share."""

from collections.abc import Sequence
from pathlib import Path

from hydra.utils import instantiate
from omegaconf import DictConfig
from platformdirs import user_cache_path
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from rexkg.commands.options import as_list
from rexkg.errors import InputError
from rexkg.graph.exporting import write_csvs, write_graphml
from rexkg.graph.interfaces import Graph
from rexkg.graph.saving import save_graph
from rexkg.schema import Corpus
from rexkg.sides import Content

GRAPH_EXPORTS = {"graphml": write_graphml, "csv": write_csvs}


def exports(config: DictConfig, *others: str) -> list[str]:
    known = [*GRAPH_EXPORTS, *others]
    if unknown := [name for name in as_list(config.export) if name not in known]:
        raise InputError(f"export has no format '{unknown[0]}' in this command. Choose from {', '.join(known)}.")
    return as_list(config.export)


def extract(contents: Sequence[Content], config: DictConfig) -> list[Content]:
    """Label the corpora that are not labelled yet."""
    corpora = [content for content in contents if isinstance(content, Corpus)]
    if all(corpus.extractor for corpus in corpora):
        return list(contents)
    if not isinstance(config.cache, bool):
        raise InputError(f"cache must be true or false, not {config.cache!r}. cache_dir=FOLDER moves the cache.")
    cache_dir = str(config.cache_dir or user_cache_path("rexkg")) if config.cache else None
    extractor = instantiate(config.extractor, cache_dir=cache_dir)
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)) as bar:
        task = bar.add_task("Extracting sentences", total=None)
        extracted = iter(extractor.extract(corpora, lambda done, total: bar.update(task, completed=done, total=total)))
    return [next(extracted) if isinstance(content, Corpus) else content for content in contents]


def write_graph(graph: Graph, stem: Path, formats: Sequence[str]) -> None:
    save_graph(graph, Path(f"{stem}.json"))
    for name in GRAPH_EXPORTS.keys() & formats:
        GRAPH_EXPORTS[name](graph, stem)
