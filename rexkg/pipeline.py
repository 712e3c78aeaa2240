"""The one way from reports to scores, which the commands, the Metric and notebooks all take."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from rexkg import __version__
from rexkg.analysis.comparison import Comparison, Scoring
from rexkg.analysis.results import check_scorable, collect_results
from rexkg.analysis.settings import AnalysisSettings
from rexkg.errors import InputError, require_at_least
from rexkg.extraction.extractor import Extractor
from rexkg.extraction.labeller import Labeller
from rexkg.graph.building import Thresholds, build_graph
from rexkg.graph.counting import Counts, count_mentions
from rexkg.graph.embedder import Embedder
from rexkg.graph.importing import IMPORTED, PAPER_STUDIES, with_thresholds
from rexkg.graph.interfaces import Embed, Graph, Linker
from rexkg.graph.lexicon import LexiconLinker
from rexkg.metrics.scores import Scores, all_scores, compare
from rexkg.metrics.subgraphs import check_subgraph_settings
from rexkg.reports.studies import like_with_like, sample, sample_name
from rexkg.schema import UNKNOWN, Corpus
from rexkg.sides import Content, Side

if TYPE_CHECKING:
    from rexkg.analysis.analysis import Analysis


class Counted(NamedTuple):
    """An extracted corpus and its mentions: the slow part of a graph, which no threshold or embedder changes."""

    corpus: Corpus
    counts: Counts


Prepared = Counted | Graph


@dataclass
class Pipeline:
    """The models and settings behind a score. The defaults are those of the commands, but with no cache on disk."""

    extractor: Labeller = field(default_factory=Extractor)
    linker: Linker = field(default_factory=LexiconLinker)
    embedder: Embed = field(default_factory=Embedder)
    merge_embedder: Embed | None = None  # merges nodes, if another than `embedder` is to
    thresholds: Thresholds = field(default_factory=Thresholds)
    k: int = 2
    top: float = 0.1
    max_reports: int | None = None
    seed: int = 0
    allow_mixed_extractors: bool = False

    def __post_init__(self) -> None:
        check_subgraph_settings(self.k, self.top)
        if self.max_reports is not None:
            require_at_least(1, "max_reports", self.max_reports)

    def extract(self, corpus: Corpus) -> Corpus:
        """The corpus, or its sample, with entities and relations. Saved extractions stay as they are."""
        return self.extractor.extract([sample(corpus, self.max_reports, self.seed)])[0]

    def build_graph(self, content: Content, reference: Graph | None = None) -> Graph:
        """The graph of a corpus. For a candidate, give the `reference`, whose thresholds then stand in for `auto`."""
        prepared = _counted(self.extract(content)) if isinstance(content, Corpus) else content
        return self._side(prepared, self._thresholds(prepared if reference is None else reference)).graph

    def compare(self, reference: Graph, candidate: Graph) -> Scores:
        """How much of the reference the candidate covers. What the reference leaves undefined is None."""
        self._check_extractors([reference, candidate], ["the reference", "the candidate"])
        return compare(reference, candidate, self.embedder, self.k, self.top)

    def evaluate(self, reference: Content, candidates: Mapping[str, Content]) -> dict[str, Any]:
        """What evaluate.py writes to scores.json."""
        return self.analyse(reference, candidates).scores

    def analyse(
        self, reference: Content, candidates: Mapping[str, Content], settings: AnalysisSettings | None = None
    ) -> Analysis:
        """All that evaluate.py gives: scores, tables, figures and the page."""
        first, named = self.comparisons(self.prepare(reference, candidates), candidates)
        return self.analysis(first, named, self.results(first, named), self.extracted(settings or AnalysisSettings()))

    def prepare(self, reference: Content, candidates: Mapping[str, Content]) -> list[Prepared]:
        """The reference and then the candidates: cut down to the studies that are compared, extracted and counted."""
        contents = [reference, *candidates.values()]
        self._check_extractors(contents, ["the reference", *candidates])
        corpora = [content for content in candidates.values() if isinstance(content, Corpus)]
        paired_with = reference if isinstance(reference, Corpus) else None
        extracted = iter(self.extractor.extract(like_with_like(paired_with, corpora, self.max_reports, self.seed)))
        return [_counted(next(extracted)) if isinstance(content, Corpus) else content for content in contents]

    def sides(self, prepared: Sequence[Prepared]) -> list[Side]:
        """The graph of each, under the thresholds of the first."""
        thresholds = self._thresholds(prepared[0])
        return [self._side(own, thresholds) for own in prepared]

    def comparisons(self, prepared: Sequence[Prepared], names: Iterable[str]) -> tuple[Side, dict[str, Comparison]]:
        """The reference's side, and each candidate's beside it."""
        first, *others = self.sides(prepared)
        return first, {name: Comparison(first, own, self._scoring) for name, own in zip(names, others, strict=True)}

    def results(self, reference: Side, comparisons: Mapping[str, Comparison]) -> dict[str, Any]:
        check_scorable(reference)
        scoring = {"scoring_embedder": self.embedder.signature, "k": self.k, "top": self.top}
        if self.max_reports:
            sampled = {"sample": sample_name(reference.corpus)} if reference.corpus else {}
            scoring |= {"max_reports": self.max_reports, "seed": self.seed, **sampled}
        scores = {name: all_scores(own.alignment, own.subgraphs) for name, own in comparisons.items()}
        return collect_results(reference, {name: own.candidate for name, own in comparisons.items()}, scores, scoring)

    def extracted(self, settings: AnalysisSettings) -> AnalysisSettings:
        """With the whole of their training corpus extracted."""
        if not isinstance(settings.training_corpus, Corpus):
            return settings
        return replace(settings, training_corpus=self.extractor.extract([settings.training_corpus])[0])

    def analysis(
        self,
        reference: Side,
        comparisons: Mapping[str, Comparison],
        results: Mapping[str, Any],
        settings: AnalysisSettings,
    ) -> Analysis:
        from rexkg.analysis.analyst import Analyst  # pandas and matplotlib take a second that scoring need not wait for

        return Analyst(reference, comparisons, self._scoring, settings).analyse(results)

    @property
    def _scoring(self) -> Scoring:
        return Scoring(self.linker, self.embedder, self.k, self.top, self.seed)

    def _thresholds(self, reference: Prepared) -> Thresholds:
        if isinstance(reference, Counted):
            return self.thresholds.for_size(sum(bool(report.sentences) for report in reference.corpus.reports))
        saved = reference.graph["settings"]
        size = reference.graph["reports"] or (PAPER_STUDIES if saved["extractor"] == IMPORTED else 0)
        return self.thresholds.filled(saved.get("min_count"), saved.get("min_edge_count")).for_size(size)

    def _side(self, prepared: Prepared, thresholds: Thresholds) -> Side:
        if not isinstance(prepared, Counted):
            return Side(with_thresholds(prepared, thresholds))
        corpus, counts = prepared
        graph, occurrences = build_graph(counts, self.linker, self.merge_embedder or self.embedder, thresholds)
        origin = {"extractor": corpus.extractor, "precision": corpus.precision, "section": corpus.section}
        graph.graph["settings"] = {"rexkg": __version__, **origin, **graph.graph["settings"]}
        return Side(graph, corpus, counts, occurrences)

    def _check_extractors(self, contents: Sequence[Content], names: Sequence[str]) -> None:
        """Files from elsewhere name no extractor of ours. They are compared, and marked in the results."""
        extractors = (
            content.extractor or self.extractor.name
            if isinstance(content, Corpus)
            else content.graph.get("settings", {}).get("extractor", UNKNOWN)
            for content in contents
        )
        used = {own: name for own, name in zip(extractors, names, strict=True) if own not in (UNKNOWN, IMPORTED)}
        if len(used) > 1 and not self.allow_mixed_extractors:
            listed = " and ".join(f"{name} by {extractor}" for extractor, name in used.items())
            raise InputError(
                f"The sides come from different extractors: {listed}. "
                "Extract them with one, or compare them anyway with allow_mixed_extractors=true."
            )


def _counted(corpus: Corpus) -> Counted:
    return Counted(corpus, count_mentions(corpus.reports))
