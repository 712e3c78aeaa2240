"""A reference and candidates → scores, and the analyses behind them."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from omegaconf import DictConfig
from rich.console import Console, Group
from rich.text import Text

from rexkg.analysis.results import check_has_text
from rexkg.analysis.settings import FILES
from rexkg.commands import options
from rexkg.commands.analysing import analysis_settings
from rexkg.commands.building import build_pipeline, frozen, read_input
from rexkg.commands.output import exports, recording, write_graph
from rexkg.commands.tables import render_results
from rexkg.errors import InputError
from rexkg.files import staged, write_json
from rexkg.graph.exporting import EXPORT_ENDINGS
from rexkg.reports.reading import Source, holds_both_sides
from rexkg.schema import HEADLINE

if TYPE_CHECKING:
    from rexkg.pipeline import Prepared

# The last run's extractions and counts. Most points of a sweep change neither.
_prepared: dict[object, list[Prepared]] = {}


def run(config: DictConfig) -> None:
    folder, formats, tracker = options.output_dir(config), exports(config), options.build(config.logger)
    source, sources = _sources(config)
    check_has_text(reference := read_input(source, config))
    candidates = {name: read_input(own, config, generated=True) for name, own in sources.items()}
    settings = analysis_settings(config, list(candidates))
    pipeline = build_pipeline(config, **config.scs, allow_mixed_extractors=config.allow_mixed_extractors)

    sweep = options.sweep_name()
    key = sweep, source, *sources.values(), frozen(config, "section", "extractor", "max_reports", "seed")
    if not (sweep and key in _prepared):
        _prepared.clear()
        _prepared[key] = pipeline.prepare(reference, candidates)
    settings = settings and pipeline.extracted(settings)
    if pipeline.extractor.rank:
        return
    first, comparisons = pipeline.comparisons(_prepared[key], candidates)
    results = pipeline.results(first, comparisons)
    if config.note:
        results["note"] = str(config.note)

    stems = _file_stems(["reference", *candidates])
    for row, stem in zip([results["reference"], *results["candidates"].values()], stems, strict=True):
        row["graph"] = f"graphs/{stem}.json"
    with staged(folder, [*FILES, *(f"graphs/{stem}{end}" for stem in stems for end in EXPORT_ENDINGS)]) as scratch:
        for side, stem in zip([first, *(own.candidate for own in comparisons.values())], stems, strict=True):
            write_graph(side.graph, scratch / "graphs" / stem, formats)
        if settings:
            analysis = pipeline.analysis(first, comparisons, results, settings)
            analysis.save(scratch, options.as_list(config.report.figures), config.report.examples)
            results = analysis.scores
        else:
            write_json(results, scratch / "scores.json")
        written = ", ".join(sorted(file.name + "/" * file.is_dir() for file in scratch.iterdir()))
    console = Console()
    console.print(Group(*render_results(results, console.width), Text(f"Wrote {written} to {folder}")))
    if config.note:
        console.print(Text(str(config.note), "bold"))
    with recording(tracker, "evaluate", config) as record:
        record.scores(results["candidates"], HEADLINE, results["signature"])
        tracker.log_graphs([folder / "graphs" / f"{stem}.json" for stem in stems])


def _sources(config: DictConfig) -> tuple[Source, dict[str, Source]]:
    """One file is enough if it holds both sides, as a ReXrank submission does."""
    candidates = options.named_sources(config.candidates, config)
    if config.reference is not None and candidates:
        return options.source(config.reference, config), candidates
    given = candidates or options.named_sources(config.reference, config)
    if not (given and holds_both_sides(first := next(iter(given.values())))):
        raise InputError("Give both reference=FILE and candidates=FILE, or one file that holds both sides.")
    return first, given


def _file_stems(names: Iterable[str]) -> list[str]:
    """No name may leave the folder, or take another's file on a file system that ignores case."""
    stems: dict[str, str] = {}
    for name in names:
        stem = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name)[:100]
        while stem.lower() in stems:
            stem += "-candidate"
        stems[stem.lower()] = stem
    return list(stems.values())
