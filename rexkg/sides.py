"""One side of a comparison, from whatever the user has: reports, saved extractions or a graph."""

from collections.abc import Mapping
from dataclasses import dataclass

from rexkg import __version__
from rexkg.errors import InputError
from rexkg.files import read_json, suffix
from rexkg.graph.building import Thresholds, build_graph
from rexkg.graph.importing import import_graph, is_authors_graph
from rexkg.graph.interfaces import Embed, Graph, Linker
from rexkg.graph.saving import is_saved_graph, parse_graph
from rexkg.reports.reading import Source, read_reports
from rexkg.reports.studies import like_with_like
from rexkg.schema import Corpus

Content = Corpus | Graph


@dataclass(frozen=True)
class Side:
    graph: Graph
    corpus: Corpus | None = None  # a saved graph has none

    @classmethod
    def of(cls, content: Content, link: Linker, embed: Embed, thresholds: Thresholds) -> "Side":
        """Build the graph of an extracted corpus. A saved graph is used as it is."""
        if not isinstance(content, Corpus):
            return cls(content)
        graph = build_graph(content.reports, link, embed, thresholds)
        origin = {"extractor": content.extractor, "precision": content.precision, "section": content.section}
        graph.graph["settings"] = {"rexkg": __version__, **origin, **graph.graph["settings"]}
        return cls(graph, content)


def read_side(source: Source, section: str, thresholds: Thresholds, generated: bool = False) -> Content:
    if is_authors_graph(source.file):
        return import_graph(source.file, thresholds)
    if suffix(source.file) == ".json" and source.file.is_file() and is_saved_graph(content := read_json(source.file)):
        return parse_graph(content, source.file)
    return read_reports(source, section, generated)


def read_sides(
    reference: Source,
    candidates: Mapping[str, Source],
    section: str,
    thresholds: Thresholds,
    max_reports: int | None = None,
    seed: int = 0,
) -> tuple[list[Content], Thresholds]:
    """The reference and then the candidates, cut down to what is compared, and the thresholds for all of them."""
    first = read_side(reference, section, thresholds)
    if isinstance(first, Corpus):
        size = min(sum(bool(report.sentences) for report in first.reports), max_reports or len(first.reports))
        if not size:
            others = "Try section=both or section=all, or name another column with text_column=NAME."
            raise InputError(
                f"{first.path} has no report with text for section={section}, in {first.text_from}. {others}"
            )
        thresholds = thresholds.for_size(size)
    else:
        saved = first.graph["settings"]
        thresholds = thresholds.filled(saved.get("min_count"), saved.get("min_edge_count"))
        thresholds = thresholds.for_size(first.graph["reports"] or 0)

    others_read = [read_side(source, section, thresholds, generated=True) for source in candidates.values()]
    corpora = [content for content in others_read if isinstance(content, Corpus)]
    selected = iter(like_with_like(first if isinstance(first, Corpus) else None, corpora, max_reports, seed))
    return [next(selected) if isinstance(content, Corpus) else content for content in (first, *others_read)], thresholds
