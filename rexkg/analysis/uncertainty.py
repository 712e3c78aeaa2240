"""Intervals, paired tests and the human baseline, all from halves of the studies. docs/analysis.md gives the method.

A bootstrap sample repeats studies, which lifts rare terms over the thresholds, and lacks a third of the others.
Two halves are independent samples of real studies, so their difference shows the spread without that bias.
"""

from collections.abc import Iterable, Mapping
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from rexkg.analysis.columns import OF_GRAPHS
from rexkg.analysis.comparison import Comparison, Scoring
from rexkg.metrics.alignment import Aligner
from rexkg.metrics.arrays import Floats, GraphArrays, Numbers
from rexkg.metrics.sampling import Sampler
from rexkg.metrics.scores import Scores, headline, mean, nsc, present_coverage, rounded
from rexkg.metrics.subgraphs import Subgraphs
from rexkg.reports.studies import shared_keys, study_keys
from rexkg.sides import Side

MIN_REPORTS, BASELINE_DRAWS = 20, 20
# Terms grow in number more slowly than reports, so a mean over terms gains less than others from twice the data.
OVER_TERMS = dict.fromkeys(("nsc", "nsc_reverse", "present_coverage"), 1.1)


def can_be_resampled(side: Side) -> bool:
    return bool(side.corpus and len(side.corpus.reports) >= MIN_REPORTS)


class Resampling:
    """Every side must be one that `can_be_resampled`."""

    def __init__(self, reference: Side, comparisons: Mapping[str, Comparison], scoring: Scoring) -> None:
        self.graph, self.comparisons, self.scoring = reference.graph, comparisons, scoring
        self.reference = self._sampler(reference)
        self.candidates = {name: self._sampler(own.candidate, reference) for name, own in comparisons.items()}

    def errors(self, scores: Mapping[str, Scores], draws: int) -> dict[str, dict[str, Floats]]:
        """For each candidate and score of graphs, draws of how far it would stray on other studies."""
        found: dict[str, list[list[float]]] = {name: [] for name in self.comparisons}
        # The whole's subgraphs: a half's own top share would leave out the rarer ones, where candidates differ.
        subgraphs = Subgraphs(self.reference.whole, self.scoring.k, self.scoring.top)
        for draw in range(draws):
            references = [self.reference.graph(half) for half in np.array_split(self.reference.order(draw), 2)]
            for name, sampler in self.candidates.items():
                for reference, half in zip(references, np.array_split(sampler.order(draw), 2), strict=True):
                    found[name].append(self._scores(name, reference, half, subgraphs))
        return {name: _errors(scores[name], np.reshape(own, (draws, 2, -1))) for name, own in found.items()}

    def baseline(self) -> dict[str, Any]:
        """One part of the reference, covered by another part, and by each candidate's reports of that other part."""
        size = min([self.reference.size // 2, *(own.size for own in self.candidates.values())])
        itself = Aligner(self.graph, self.graph, self.scoring.embed)
        radiologists, candidates = [], {name: list[list[float]]() for name in self.candidates}
        for draw in range(BASELINE_DRAWS):
            order = self.reference.order(draw)
            radiologists.append(self._at_size(itself, itself, self.reference, order, order[-size:]))
            for name, sampler in self.candidates.items():
                aligners = self.comparisons[name].forwards, self.comparisons[name].backwards
                candidates[name].append(self._at_size(*aligners, sampler, order, sampler.order(draw)[-size:]))
        means = {name: _means(own) for name, own in candidates.items()}
        return {"reports": size, "splits": BASELINE_DRAWS, "radiologists": _means(radiologists), "candidates": means}

    def _at_size(
        self, forwards: Aligner, backwards: Aligner, sampler: Sampler, order: Numbers, studies: Numbers
    ) -> list[float]:
        """The scores of these studies against as many others of the reference: the first in `order`."""
        others = order[~np.isin(self.reference.hashes[order], sampler.hashes[studies])]
        benchmark = self.reference.graph(others[: len(studies)])
        subgraphs = Subgraphs(benchmark, self.scoring.k, self.scoring.top)
        return _graph_scores(forwards, backwards, benchmark, sampler.graph(studies), subgraphs)

    def _scores(self, name: str, reference: GraphArrays, studies: Numbers, subgraphs: Subgraphs) -> list[float]:
        comparison, candidate = self.comparisons[name], self.candidates[name].graph(studies)
        return _graph_scores(comparison.forwards, comparison.backwards, reference, candidate, subgraphs)

    def _sampler(self, side: Side, reference: Side | None = None) -> Sampler:
        assert side.corpus and side.occurrences
        keys = shared_keys(reference.corpus, side.corpus) if reference and reference.corpus else study_keys(side.corpus)
        return Sampler(side.graph, side.occurrences, keys, self.scoring.seed)


def intervals(scores: Scores, errors: Mapping[str, Floats], f1: Mapping[int, float]) -> dict[str, list[float]]:
    """95% intervals, cut to each score's range. `f1` holds the graph F1 of each pair."""
    estimates = {key: (scores[key] or 0, own) for key, own in errors.items()} | _mean_f1(list(f1.values()))
    return {key: _interval(*own).clip(-1 if key == "ams" else 0, 1).tolist() for key, own in estimates.items()}


def paired_tests(
    scores: Mapping[str, Scores], errors: Mapping[str, Mapping[str, Floats]], f1: Mapping[str, Mapping[int, float]]
) -> list[dict[str, Any]]:
    """Two-sided, for each pair of candidates and each score. What the two share in a draw, or a study, cancels."""
    tests = []
    for first, second in combinations(errors, 2):
        estimates = {
            key: ((scores[first][key] or 0) - (scores[second][key] or 0), own - errors[second][key])
            for key, own in errors[first].items()
            if key in errors[second]
        }
        estimates |= _mean_f1([own - f1[second][study] for study, own in f1[first].items() if study in f1[second]])
        for key, (difference, strays) in estimates.items():
            p = float(2 * stdtr(len(strays), -abs(difference) / max(_spread(strays), 1e-6)))
            low, high = _interval(difference, strays).tolist()
            figures = rounded({"difference": difference, "low": low, "high": high, "p": p})
            tests.append({"first": first, "second": second, "score": key, **figures})
    return tests


def _mean_f1(values: list[float]) -> dict[str, tuple[float, Floats]]:
    """A mean over reports needs no resampling: these errors have its standard error as their spread."""
    if len(values) < MIN_REPORTS:
        return {}
    centre = fmean(values)
    return {"graph_f1": (centre, (np.array(values) - centre) / np.sqrt(len(values) - 1))}


def _graph_scores(
    forwards: Aligner, backwards: Aligner, reference: GraphArrays, candidate: GraphArrays, subgraphs: Subgraphs
) -> list[float]:
    alignment = forwards(reference, candidate)
    reverse = nsc(backwards(candidate, reference))
    return _floats([*headline(alignment, subgraphs).values(), reverse, present_coverage(alignment)])


def _errors(scores: Scores, halves: Floats) -> dict[str, Floats]:
    """`halves` is [draws, 2, scores]. A score that most halves leave undefined gets no errors."""
    errors = {}
    for key, (first, second) in zip(OF_GRAPHS, halves.T, strict=True):
        if (whole := scores[key]) is not None and np.isfinite(first - second).mean() > 0.5:
            scale = OVER_TERMS.get(key, 1.0)
            if key == "ams":  # a correlation's variance shrinks with its distance from 1
                scale = np.sqrt((1 - whole) / max(1 - np.nanmean([first, second]), 1 - whole, 1e-9))
            errors[key] = scale * (first - second) / 2
    return errors


def _spread(errors: Floats) -> float:
    return float(np.sqrt(np.nanmean(errors**2)))


def _interval(centre: float, errors: Floats) -> Floats:
    bounds: Floats = (centre + stdtrit(len(errors), np.array([0.025, 0.975])) * _spread(errors)).round(6)
    return bounds


def _floats(scores: Iterable[float | None]) -> list[float]:
    return [np.nan if score is None else score for score in scores]


def _means(draws: list[list[float]]) -> Scores:
    return rounded({key: mean(own[np.isfinite(own)]) for key, own in zip(OF_GRAPHS, np.array(draws).T, strict=True)})
