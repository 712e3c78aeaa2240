"""Reports → extractions and a graph."""

from omegaconf import DictConfig
from rich.console import Console, Group
from rich.text import Text

from rexkg.analysis.results import describe
from rexkg.commands import options
from rexkg.commands.building import build_pipeline, read_input
from rexkg.commands.output import exports, recording, write_graph
from rexkg.commands.tables import render_sides
from rexkg.extraction.radgraph import write_radgraph
from rexkg.files import staged
from rexkg.graph.exporting import EXPORT_ENDINGS
from rexkg.reports.pure_format import write_extractions
from rexkg.schema import Corpus
from rexkg.sides import Side


def run(config: DictConfig) -> None:
    folder, formats, tracker = options.output_dir(config), exports(config, "radgraph"), options.build(config.logger)
    content = read_input(options.source(config.input, config), config)
    pipeline = build_pipeline(config)
    corpus = pipeline.extract(content) if isinstance(content, Corpus) else None
    if pipeline.extractor.rank:
        return
    side = Side(pipeline.build_graph(corpus or content), corpus)

    with staged(folder, [f"graph{end}" for end in EXPORT_ENDINGS]) as scratch:
        write_graph(side.graph, scratch / "graph", formats)
        if corpus:
            write_extractions(corpus, scratch / "extractions.jsonl")
        if corpus and "radgraph" in formats:
            write_radgraph(corpus, scratch / "radgraph.json")
        written = ", ".join(sorted(file.name for file in scratch.iterdir()))
    sides = {"input": describe(side) | pipeline.extractor.figures()}
    Console().print(Group(*render_sides(sides), Text(f"Wrote {written} to {folder}")))
    with recording(tracker, "infer", config) as record:
        record.scores(sides, ["nodes", "edges"], sides["input"]["graph_signature"])
        tracker.log_graphs([folder / "graph.json"])
