"""A reference and candidates → NSC, AMS and SCS."""

import re
from collections.abc import Iterable, Mapping

from hydra.utils import instantiate
from omegaconf import DictConfig
from rich.console import Console
from rich.text import Text

from rexkg.analysis.results import score_sides
from rexkg.analysis.table import render_results
from rexkg.commands import options, steps
from rexkg.errors import InputError
from rexkg.files import staged, write_json
from rexkg.graph.importing import IMPORTED
from rexkg.metrics.subgraphs import check_subgraph_settings
from rexkg.reports.reading import Source, holds_both_sides
from rexkg.schema import UNKNOWN, Corpus
from rexkg.sides import Content, Side, read_sides


def run(config: DictConfig) -> None:
    folder, formats, max_reports = options.output_dir(config), steps.exports(config), options.max_reports(config)
    check_subgraph_settings(config.scs.k, config.scs.top)
    reference, candidates = _sources(config)
    contents, thresholds = read_sides(
        reference, candidates, config.section, options.thresholds(config), max_reports, config.seed
    )
    link, embed = instantiate(config.linker), instantiate(config.embedder)
    merge_embed = instantiate(config.merge_embedder) if "merge_embedder" in config else embed

    with staged(folder) as scratch:
        contents = steps.extract(contents, config)
        if not config.allow_mixed_extractors:
            _check_extractors(zip((reference, *candidates.values()), contents, strict=True))
        first, *others = (Side.of(content, link, merge_embed, thresholds) for content in contents)
        sides = dict(zip(candidates, others, strict=True))
        sampling = {"max_reports": max_reports, "seed": config.seed} if max_reports else {}
        results = score_sides(first, sides, embed, config.scs.k, config.scs.top, **sampling)

        steps.write_graph(first.graph, scratch / "graphs" / "reference", formats)
        for name, stem in _file_stems(sides).items():
            steps.write_graph(sides[name].graph, scratch / "graphs" / stem, formats)
            results["candidates"][name]["graph"] = f"graphs/{stem}.json"
        write_json(results, scratch / "scores.json")
    console = Console()
    for part in (*render_results(results, console.width), Text(f"Wrote scores.json and graphs/ to {folder}")):
        console.print(part)
    if config.note:
        console.print(Text(config.note, "bold"))


def _sources(config: DictConfig) -> tuple[Source, dict[str, Source]]:
    """One file is enough if it holds both sides, as a ReXrank submission does."""
    candidates = options.named_sources(config.candidates, config)
    if config.reference is not None and candidates:
        return options.source(config.reference, config), candidates
    given = candidates or options.named_sources(config.reference, config)
    if not (given and holds_both_sides(first := next(iter(given.values())))):
        raise InputError("Give both reference=FILE and candidates=FILE, or one file that holds both sides.")
    return first, given


def _check_extractors(sides: Iterable[tuple[Source, Content]]) -> None:
    """Files from elsewhere name no extractor of ours. They are compared, and marked in the table."""
    used = {
        content.extractor if isinstance(content, Corpus) else content.graph["settings"]["extractor"]: source.path
        for source, content in sides
    }
    if len(known := [f"{path} by {name}" for name, path in used.items() if name not in (UNKNOWN, IMPORTED)]) > 1:
        raise InputError(
            f"The sides were made with different extractors: {' and '.join(known)}. "
            "Extract them with one, or compare them anyway with allow_mixed_extractors=true."
        )


def _file_stems(sides: Mapping[str, Side]) -> dict[str, str]:
    """No name may leave the folder, or take another's file on a file system that ignores case."""
    stems, taken = {}, {"reference"}
    for name in sides:
        stem = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name)[:100]
        while stem.lower() in taken:
            stem += "-candidate"
        taken.add(stem.lower())
        stems[name] = stem
    return stems
