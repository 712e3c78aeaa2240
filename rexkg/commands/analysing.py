"""Config → the settings of evaluate.py's analyses."""

from dataclasses import replace
from typing import Any

from omegaconf import DictConfig

from rexkg.analysis.results import check_has_text
from rexkg.analysis.settings import AnalysisSettings, check_figure_formats
from rexkg.commands import options
from rexkg.commands.building import read_input
from rexkg.errors import InputError, require_switch
from rexkg.sides import Content

ITS_OPTIONS = ("analysis", "report", "training_corpus", "groups", "report_scores")


def analysis_settings(config: DictConfig, candidates: list[str]) -> AnalysisSettings | None:
    """None if only the three scores are wanted. That is the default in a sweep, whose points then cost little."""
    own = config.analysis
    require_switch("report.examples", config.report.examples)
    check_figure_formats(options.as_list(config.report.figures))
    if own.enabled != "auto":
        require_switch("analysis.enabled, if not auto,", own.enabled)
    is_asked_for = any(option.partition(".")[0] in ITS_OPTIONS for option in options.overrides())
    by_default = is_asked_for or not options.sweep_name()
    if not (by_default if own.enabled == "auto" else own.enabled):
        return None
    if not isinstance(config.groups, DictConfig | None):
        raise InputError("Give groups as 'groups={specialist:[model_a,model_b],generalist:[model_c]}'.")
    groups = {str(name): list(map(str, options.as_list(members))) for name, members in (config.groups or {}).items()}
    settings = AnalysisSettings(
        _training_corpus(config),
        groups,
        _report_scores(config.report_scores, candidates),
        own.draws,
        own.near,
        options.bertscore_model(own.bertscore),
        own.bertscore_layer,
    )
    settings.check_names(candidates)
    return settings


def _training_corpus(config: DictConfig) -> Content | None:
    if (value := config.training_corpus) is None:
        return None
    source = options.source(value, config)
    if not (isinstance(value, DictConfig) and "split" in value):
        source = replace(source, split="train")  # the `split` for all files names the one that is scored
    check_has_text(content := read_input(source, config))
    return content


def _report_scores(value: Any, candidates: list[str]) -> dict[str, str]:
    if isinstance(value, DictConfig | None):
        return {str(name): str(path) for name, path in (value or {}).items()}
    if len(paths := options.as_list(value)) != len(candidates):
        raise InputError(f"Say which candidate each file is for: 'report_scores={{{candidates[0]}:FILE}}'.")
    return dict(zip(candidates, map(str, paths), strict=True))
