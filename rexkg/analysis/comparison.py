"""A candidate beside the reference: what all the analyses of the two start from."""

from collections import ChainMap
from dataclasses import dataclass
from functools import cached_property

from rexkg.graph.interfaces import Embed, Linker
from rexkg.metrics.alignment import Aligner, Alignment
from rexkg.metrics.per_report import GraphF1
from rexkg.metrics.subgraphs import Subgraphs
from rexkg.reports.studies import shared_keys, study_keys
from rexkg.schema import Report
from rexkg.sides import Side


@dataclass(frozen=True)
class Scoring:
    link: Linker
    embed: Embed
    k: int
    top: float
    seed: int


@dataclass(frozen=True)
class Comparison:
    reference: Side
    candidate: Side
    scoring: Scoring

    @cached_property
    def forwards(self) -> Aligner:
        return Aligner(self.reference.graph, self.candidate.graph, self.scoring.embed)

    @cached_property
    def backwards(self) -> Aligner:
        return Aligner(self.candidate.graph, self.reference.graph, self.scoring.embed)

    @cached_property
    def alignment(self) -> Alignment:
        return self.forwards()

    @cached_property
    def reverse_alignment(self) -> Alignment:
        return self.backwards()

    @cached_property
    def subgraphs(self) -> Subgraphs:
        return Subgraphs(self.forwards.reference, self.scoring.k, self.scoring.top)

    @cached_property
    def knows_presence(self) -> bool:
        """Graphs from other tools do not say what was denied."""
        sides = self.reference, self.candidate
        return all("present" in about for side in sides for about in side.graph.nodes.values())

    @cached_property
    def pairs(self) -> dict[int, Report]:
        """The candidate's report of each study that both sides have, by the number of the reference's."""
        reference, candidate = self.reference.corpus, self.candidate.corpus
        if not (reference and candidate):
            return {}
        own = dict(zip(shared_keys(reference, candidate), candidate.reports, strict=True))
        return {number: own[key] for number, key in enumerate(study_keys(reference)) if key in own}

    @cached_property
    def paired_reports(self) -> tuple[list[Report], list[Report]]:
        references = self.reference.corpus.reports if self.reference.corpus else []
        return [references[number] for number in self.pairs], list(self.pairs.values())

    @cached_property
    def paired_texts(self) -> tuple[list[str], list[str]]:
        references, candidates = self.paired_reports
        return [report.words for report in references], [report.words for report in candidates]

    @cached_property
    def graph_f1(self) -> GraphF1:
        # One type for each term, so that it links alike on both sides.
        terms = ChainMap(*(side.counts.terms for side in (self.reference, self.candidate) if side.counts))
        return GraphF1(self.scoring.link, terms)

    @cached_property
    def f1_of_pairs(self) -> dict[int, float]:
        return dict(zip(self.pairs, self.graph_f1(*self.paired_reports).tolist(), strict=True))
