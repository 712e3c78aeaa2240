"""Config → the pipeline and its inputs. What one run of a sweep has loaded serves the next."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from omegaconf import DictConfig, OmegaConf
from rich.console import Console
from rich.progress import track

from rexkg.commands import options
from rexkg.errors import InputError
from rexkg.extraction.labeller import Labeller, Progress
from rexkg.reports.reading import Source
from rexkg.sides import Content, read

if TYPE_CHECKING:
    from rexkg.pipeline import Pipeline


def frozen(config: DictConfig, *keys: str) -> str:
    content: Any = OmegaConf.to_container(config, resolve=True)
    return json.dumps({key: content[key] for key in keys or content})


@lru_cache(maxsize=16)
def _read(sweep: str, source: Source, section: str, generated: bool) -> Content:
    return read(source, section, generated)


def read_input(source: Source, config: DictConfig, generated: bool = False) -> Content:
    sweep, section = options.sweep_name(), str(config.section)
    return _read(sweep, source, section, generated) if sweep else read(source, section, generated)


@lru_cache(maxsize=8)
def _instantiate(sweep: str, config: str) -> Any:
    return options.build(json.loads(config))


def _part(config: DictConfig) -> Any:
    return _instantiate(sweep, frozen(config)) if (sweep := options.sweep_name()) else options.build(config)


def build_pipeline(config: DictConfig, **settings: Any) -> Pipeline:
    from rexkg.pipeline import Pipeline  # brings in torch, which a fault in a file need not wait for

    return Pipeline(
        _extractor(config),
        _part(config.linker),
        _part(config.embedder),
        _part(config.merge_embedder) if "merge_embedder" in config else None,
        options.thresholds(config),
        max_reports=config.max_reports,
        seed=config.seed,
        **settings,
    )


def _extractor(config: DictConfig) -> Labeller:
    settings: dict[str, Any] = {"cache_dir": options.cache_dir(config)}
    if "trainer" in config:
        if "base_url" in config.extractor:
            raise InputError("An LLM extractor runs in one process. Leave out trainer=, and raise its concurrency.")
        from rexkg.commands.trainers import launch_fabric  # Lightning takes seconds to import

        settings |= {"_target_": "rexkg.extraction.distributed.DistributedExtractor", "fabric": launch_fabric(config)}
    extractor: Labeller = options.build(config.extractor, **settings)
    if extractor.rank == 0:
        extractor.progress = OnConsole()
    return extractor


class OnConsole(Progress):
    def steps[Step](self, steps: Iterable[Step], count: int, description: str) -> Iterable[Step]:
        return track(steps, description, count, console=Console(stderr=True), disable=not count)

    def say(self, message: str) -> None:
        Console(stderr=True).print(message, markup=False, highlight=False, soft_wrap=True)
