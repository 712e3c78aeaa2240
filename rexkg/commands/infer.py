"""Reports → extractions and a graph."""

from hydra.utils import instantiate
from omegaconf import DictConfig
from rich.console import Console
from rich.text import Text

from rexkg.analysis.results import describe
from rexkg.analysis.table import render_sides
from rexkg.commands import options, steps
from rexkg.extraction.radgraph import write_radgraph
from rexkg.files import staged
from rexkg.reports.pure_format import write_extractions
from rexkg.reports.studies import sample
from rexkg.schema import Corpus
from rexkg.sides import Side, read_side


def run(config: DictConfig) -> None:
    folder, thresholds = options.output_dir(config), options.thresholds(config)
    formats = steps.exports(config, "radgraph")
    content = read_side(options.source(config.input, config), config.section, thresholds)
    if isinstance(content, Corpus):
        content = sample(content, options.max_reports(config), config.seed)
        # Empty reports are written out, but as a reference they would not count.
        thresholds = thresholds.for_size(sum(bool(report.sentences) for report in content.reports))
    link, embed = instantiate(config.linker), instantiate(config.embedder)

    with staged(folder) as scratch:
        side = Side.of(steps.extract([content], config)[0], link, embed, thresholds)
        steps.write_graph(side.graph, scratch / "graph", formats)
        if side.corpus:
            write_extractions(side.corpus, scratch / "extractions.jsonl")
        if side.corpus and "radgraph" in formats:
            write_radgraph(side.corpus, scratch / "radgraph.json")
        written = sorted(file.name for file in scratch.iterdir())
    Console().print(*render_sides({"input": describe(side)}), Text(f"Wrote {', '.join(written)} to {folder}"), sep="\n")
