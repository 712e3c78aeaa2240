"""Runs every analysis over the sides of one evaluation."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from rexkg.analysis import checks, details, gaps, uncertainty
from rexkg.analysis.analysis import Analysis
from rexkg.analysis.columns import OF_GRAPHS, unused
from rexkg.analysis.comparison import Comparison, Scoring
from rexkg.analysis.settings import AnalysisSettings
from rexkg.analysis.usage import Usage, Vocabulary
from rexkg.graph.counting import count_mentions
from rexkg.metrics.overlap import BertScore
from rexkg.metrics.scores import mean, rounded
from rexkg.reports.report_scores import read_report_scores
from rexkg.schema import Corpus
from rexkg.sides import Content, Side

Row = dict[str, Any]
BY_CANDIDATE: dict[str, Any] = {
    "largest_gaps": gaps.Gap,
    "missing_terms": gaps.MissingTerm,
    "missing_relations": gaps.MissingRelation,
    "missing_subgraphs": gaps.MissingSubgraph,
    "present_and_denied": gaps.Finding,
    "invented_terms": gaps.MissingTerm,
    "invented_relations": gaps.MissingRelation,
}
TEST_COLUMNS = ["first", "second", "score", "difference", "low", "high", "p"]


@dataclass
class Analyst:
    """A training corpus in `settings` must have been extracted."""

    reference: Side
    comparisons: Mapping[str, Comparison]
    scoring: Scoring
    settings: AnalysisSettings

    def __post_init__(self) -> None:
        self.candidates = {name: own.candidate for name, own in self.comparisons.items()}
        self.settings.check_names(self.candidates)
        self.label = unused("reference", self.candidates)
        self.sides = {self.label: self.reference, **self.candidates}
        self.vocabulary = Vocabulary([side.graph for side in self.sides.values()], self.scoring.link)
        self.usages = {name: self.vocabulary.usage(side.graph, side.counts) for name, side in self.sides.items()}

    def analyse(self, results: Mapping[str, Any]) -> Analysis:
        """`results` holds the three scores, to which the rest is added."""
        scores: Row = deepcopy(dict(results))
        rows = scores["candidates"]
        scores["analysis"] = {"draws": self.settings.draws, "seed": self.scoring.seed, "near": self.settings.near}
        tables = self._gaps(rows) | self._details({self.label: scores["reference"], **rows})
        tables["per_report"] = self._checks(scores)
        self._uncertainty(scores)
        scores["groups"] = {name: _group(own, rows) for name, own in self.settings.groups.items()}
        for name, row in rows.items():
            row["group"] = next((group for group, own in self.settings.groups.items() if name in own), None)
            row["not_measured"] = _not_measured(self.comparisons[name])
        tables["scores"] = pd.DataFrame([{"candidate": name, **_flat(row)} for name, row in rows.items()], dtype=object)
        tables["tests"] = pd.DataFrame(scores["tests"], columns=TEST_COLUMNS)
        tables["baseline"] = _baseline_table(scores, unused("radiologists", rows))
        return Analysis(scores, tables, self.sides, self.vocabulary, self.settings.training_corpus)

    def _gaps(self, rows: Mapping[str, Row]) -> dict[str, pd.DataFrame]:
        tables: dict[str, list[Any]] = defaultdict(list)
        for name in self.candidates:
            found = self._gaps_of(name)
            statuses = Counter(row.status for row in (*found["missing_terms"], *found["present_and_denied"]))
            rows[name] |= {
                "missing_terms": len(found["missing_terms"]) - statuses["near"],
                "near_terms": statuses["near"],
                **{table: len(found[table]) for table in ("missing_relations", "invented_terms", "invented_relations")},
                "only_denied": statuses["only denied"] if self.comparisons[name].knows_presence else None,
            }
            for table, own in found.items():
                tables[table] += [(name, *row) for row in own]
        return {table: _table(tables[table], "candidate", *row._fields) for table, row in BY_CANDIDATE.items()}

    def _gaps_of(self, name: str) -> dict[str, list[Any]]:
        comparison, near = self.comparisons[name], self.settings.near
        missing = self.reference.graph, comparison.alignment, self.usages[name], self.vocabulary
        invented = comparison.candidate.graph, comparison.reverse_alignment, self.usages[self.label], self.vocabulary
        terms, relations = gaps.missing_terms(*missing, near), gaps.missing_relations(*missing)
        findings = gaps.present_and_denied(comparison, self.usages[name], self.vocabulary)
        return {
            "largest_gaps": gaps.largest_gaps(self.reference.graph, terms, relations, findings),
            "missing_terms": terms,
            "missing_relations": relations,
            "missing_subgraphs": gaps.missing_subgraphs(comparison),
            "present_and_denied": findings,
            "invented_terms": [row for row in gaps.missing_terms(*invented, near) if not row.other_mentions],
            "invented_relations": [row for row in gaps.missing_relations(*invented) if not row.other_mentions],
        }

    def _details(self, rows: Mapping[str, Row]) -> dict[str, pd.DataFrame]:
        counts = {name: details.count_descriptors(side.graph) for name, side in self.sides.items()}
        for name, side in self.sides.items():
            rows[name]["descriptors"] = {
                kind: {row.category: row.descriptors for row in counts[name] if row.type == kind}
                for kind in details.DESCRIBED
            }
            rows[name]["measured_terms"] = details.count_measured(side.graph)
        usages, graphs = dict(self.usages), [side.graph for side in self.sides.values()]
        with_sizes = {name: usages[name] for name, side in self.sides.items() if details.knows_sizes(side.graph)}
        if (training := self.settings.training_corpus) is not None:
            usages[label := unused("training", self.candidates)] = self._usage(training)
            if isinstance(training, Corpus) or details.knows_sizes(training):
                with_sizes[label] = usages[label]
        by_corpus = [(name, *row) for name, own in counts.items() for row in own]
        return {
            "descriptors": _table(by_corpus, "corpus", *details.DescriptorCount._fields),
            "descriptor_grid": _table(
                details.descriptor_grid(graphs, usages, self.vocabulary), *details.Description._fields
            ),
            "measurements": _table(
                details.measurements(graphs, with_sizes, self.vocabulary), *details.Measurement._fields
            ),
        }

    def _checks(self, scores: Row) -> pd.DataFrame:
        settings, rows = self.settings, []
        bertscore = BertScore(settings.bertscore, settings.bertscore_layer) if settings.bertscore else None
        scores["analysis"]["bertscore"] = bertscore and bertscore.signature
        scores["reference"] |= checks.of_corpus(self.reference.corpus)
        for name, comparison in self.comparisons.items():
            corpus, each = comparison.candidate.corpus, checks.per_report(comparison, bertscore)
            from_file = (
                read_report_scores(Path(own).expanduser(), corpus) if (own := settings.report_scores.get(name)) else {}
            )
            scores["candidates"][name] |= checks.of_graphs(comparison) | checks.of_corpus(corpus)
            scores["candidates"][name] |= checks.of_pairs(comparison, each) | checks.of_file(comparison, from_file)
            for at, (reference, own_report) in enumerate(zip(*comparison.paired_reports, strict=True)):
                figures = rounded({key: float(values[at]) for key, values in each.items()})
                rows.append({"candidate": name, "study_id": reference.id} | figures | from_file.get(own_report.id, {}))
        return pd.DataFrame(rows) if rows else _table([], "candidate", "study_id", "graph_f1", "rouge_l")

    def _uncertainty(self, scores: Row) -> None:
        rows = scores["candidates"]
        scores |= {"baseline": None, "tests": []}
        for row in rows.values():
            row |= {"intervals": {}, "at_baseline_size": None}
        if not uncertainty.can_be_resampled(self.reference):
            return
        able = {name: own for name, own in self.comparisons.items() if uncertainty.can_be_resampled(own.candidate)}
        resampling = uncertainty.Resampling(self.reference, able, self.scoring)
        errors, scores["baseline"] = resampling.errors(rows, self.settings.draws), resampling.baseline()
        f1 = {name: own.f1_of_pairs for name, own in able.items()}
        for name, at_size in scores["baseline"].pop("candidates").items():
            own = {key: score if rows[name][key] is not None else None for key, score in at_size.items()}
            rows[name] |= {
                "intervals": uncertainty.intervals(rows[name], errors[name], f1[name]),
                "at_baseline_size": own,
            }
        scores["tests"] = uncertainty.paired_tests(rows, errors, f1)

    def _usage(self, content: Content) -> Usage:
        if isinstance(content, Corpus):
            return self.vocabulary.usage(None, count_mentions(content.reports))
        return self.vocabulary.usage(content, None)


def _not_measured(comparison: Comparison) -> dict[str, str]:
    sides, reasons = (comparison.reference, comparison.candidate), dict[str, str]()
    if not all(side.corpus for side in sides):
        why = "a saved graph has no reports. Give the reports, or their extractions.jsonl"
        reasons |= dict.fromkeys(("intervals, tests and baseline", "per-report scores"), why)
    else:
        if not all(map(uncertainty.can_be_resampled, sides)):
            reasons["intervals, tests and baseline"] = f"they take {uncertainty.MIN_REPORTS} reports on each side"
        if not comparison.pairs:
            reasons["per-report scores"] = "no report pairs up with the reference's. Give the files the same study ids"
    if not comparison.reference.corpus:
        reasons["exact count of inventions"] = "a saved reference lacks its rare terms, which then count as invented"
    if not comparison.knows_presence:
        reasons["present against denied"] = "a graph from another tool does not say what was denied"
    return reasons


def _group(members: Iterable[str], rows: Mapping[str, Row]) -> Row:
    """The mean of each figure that all members have."""
    own = [rows[name] for name in members]
    keys = [key for key in own[0] if all(isinstance(row.get(key), float) for row in own)] if own else []
    return {"candidates": list(members), **rounded({key: mean([row[key] for row in own]) for key in keys})}


def _flat(row: Row) -> Row:
    flat = {"group": row["group"]} | {key: value for key, value in row.items() if isinstance(value, int | float | None)}
    for key, (low, high) in row["intervals"].items():
        flat |= {f"{key}_low": low, f"{key}_high": high}
    return flat


def _baseline_table(scores: Row, label: str) -> pd.DataFrame:
    baseline = scores["baseline"] or {"radiologists": None}
    rows = {label: baseline["radiologists"]} | {
        name: row["at_baseline_size"] for name, row in scores["candidates"].items()
    }
    found = [(name, baseline["reports"], *row.values()) for name, row in rows.items() if row]
    return _table(found, "corpus", "reports", *OF_GRAPHS)


def _table(rows: list[Any], *columns: str) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(columns))
