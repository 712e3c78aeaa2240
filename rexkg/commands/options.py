"""Config values → the typed arguments of the library."""

import os
from collections import Counter
from dataclasses import fields
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from hydra.utils import instantiate
from omegaconf import DictConfig, ListConfig, OmegaConf
from platformdirs import user_cache_path

from rexkg.errors import InputError, require_extra
from rexkg.graph.building import Thresholds
from rexkg.reports.reading import Source

SOURCE_KEYS = [field.name for field in fields(Source)]


def build(config: Any, **settings: Any) -> Any:
    """The object that `_target_` names."""
    try:
        return instantiate(config, **settings)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"An option is refused: {error}. --help lists the options.") from None


def sweep_name() -> str | None:
    hydra = HydraConfig.get()
    return Path(hydra.runtime.output_dir).parent.name if hydra.mode == RunMode.MULTIRUN else None


def overrides() -> dict[str, str]:
    pairs = (override.partition("=") for override in HydraConfig.get().overrides.task)
    return {option.lstrip("+~"): value for option, _, value in pairs}


def output_dir(config: DictConfig) -> Path:
    """Each run of a sweep gets a folder of its own."""
    folder = Path(HydraConfig.get().runtime.output_dir if sweep_name() else str(config.output_dir)).expanduser()
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise InputError(f"output_dir={folder} cannot be written: {existing} is a file or read-only. Give another.")
    return folder


def cache_dir(config: DictConfig) -> str | None:
    if not isinstance(config.cache, bool):
        raise InputError(f"cache must be true or false, not {config.cache!r}. cache_dir=FOLDER moves the cache.")
    return str(config.cache_dir or user_cache_path("rexkg")) if config.cache else None


def bertscore_model(value: object) -> str | None:
    if value:
        require_extra("BERTScore", "bertscore", "bert_score")
    return "distilroberta-base" if value is True else str(value) if value else None  # CXR-Report-Metric's


def thresholds(config: DictConfig) -> Thresholds:
    return Thresholds(**{name: value for name, value in config.graph.items() if value != "auto"})


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, ListConfig | list) else [] if value is None else [value]


def source(value: Any, config: DictConfig) -> Source:
    """A path, or a mapping with `path` and that file's own choices, which outrank those for all files."""
    own = OmegaConf.to_container(value, resolve=True) if isinstance(value, DictConfig) else {"path": value}
    assert isinstance(own, dict)
    if isinstance(value, ListConfig) or not own.get("path") or not set(own) <= set(SOURCE_KEYS):
        raise InputError(f"{value} is not a file. Give one path, or a mapping with keys from {', '.join(SOURCE_KEYS)}.")
    chosen = {key: own.get(key, config.get(key)) for key in SOURCE_KEYS}
    return Source(**{key: str(choice) for key, choice in chosen.items() if choice is not None})


def named_sources(value: Any, config: DictConfig) -> dict[str, Source]:
    if isinstance(value, DictConfig) and "path" not in value:
        return {str(name): source(item, config) for name, item in value.items()}
    sources = [source(item, config) for item in as_list(value)]
    return dict(zip(_names(sources), sources, strict=True))


def _names(sources: list[Source]) -> list[str]:
    """File stems, kept apart by as many folders as it takes, or else by their endings or columns."""
    choices = [_ever_longer_names(source) for source in sources]
    takers = Counter(name for own in choices for name in set(own))
    names = [next((name for name in own if takers[name] == 1), own[0]) for own in choices]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"Two candidates would be called {repeated[0]}. Name them: candidates={{a:FILE,b:FILE}}.")
    return names


def _ever_longer_names(source: Source) -> list[str]:
    path = Path(os.path.abspath(source.file))
    stem = path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
    folders = path.parts[1:-1]
    by_folder = ["_".join([*folders[at:], stem]) for at in range(len(folders), -1, -1)]
    return [*by_folder, path.name, *(f"{stem}_{choice}" for choice in (source.text_column, source.split) if choice)]
