"""One side of a comparison, from whatever the user has: reports, saved extractions or a graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from rexkg.files import read_json, read_text, suffix
from rexkg.graph.counting import Counts, Occurrences
from rexkg.graph.importing import import_graph, is_authors_graph
from rexkg.graph.interfaces import Graph
from rexkg.graph.saving import is_saved_graph, parse_graph
from rexkg.reports.reading import Source, from_texts, read_reports
from rexkg.schema import Corpus

Content = Corpus | Graph


@dataclass(frozen=True)
class Side:
    graph: Graph
    corpus: Corpus | None = None  # a saved graph has none of these three
    counts: Counts | None = None
    occurrences: Occurrences | None = None


def read(
    source: Source | str | PathLike[str] | Iterable[str], section: str = "findings", generated: bool = False
) -> Content:
    """A corpus from a file, a folder or a list of texts; or a graph, if the file holds one.

    Of a file that holds the radiologists' reports and a model's, `generated` picks the model's.
    """
    if isinstance(source, str | PathLike):
        source = Source(str(source))
    if not isinstance(source, Source):
        return from_texts(source, section)
    if is_authors_graph(source.file):
        return import_graph(source.file)
    if _may_be_graph(source.file) and is_saved_graph(content := read_json(source.file)):
        return parse_graph(content, source.file)
    return read_reports(source, section, generated)


def _may_be_graph(file: Path) -> bool:
    """Saves parsing a large file of reports twice."""
    return suffix(file) == ".json" and file.is_file() and '"edges"' in read_text(file)
