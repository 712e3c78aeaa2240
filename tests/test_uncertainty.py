import random
from dataclasses import replace

import numpy as np
import pytest
from conftest import Cosines, labelled, sample_rows

import rexkg
from rexkg.metrics.arrays import GraphArrays
from rexkg.metrics.sampling import Sampler
from rexkg.schema import Corpus

SETTINGS = rexkg.AnalysisSettings(draws=25)
NAMES = [
    first + second for first in "bcdfghjklm" for second in ("ara", "eli", "ino", "oru", "ute", "ysa", "opa", "ebo")
]


def draw_corpus(draw, size):
    """Findings and places with a long tail, as in real reports."""
    weights = 1 / np.arange(1, len(NAMES) + 1) ** 1.3
    pairs = zip(draw.choices(NAMES, weights, k=size), draw.choices(NAMES, weights, k=size), strict=True)
    return Corpus(labelled(*(f"q{a}/D z{b}/A | q{a} l z{b}" for a, b in pairs)), extractor="test", precision="fp32")


@pytest.fixture(scope="module")
def plain(extractor):
    return rexkg.Pipeline(extractor, embedder=Cosines())


@pytest.fixture(scope="module")
def independent_runs(plain):
    draw = random.Random(0)
    runs = [[draw_corpus(draw, 300) for _ in range(3)] for _ in range(40)]
    return [plain.analyse(reference, {"a": a, "b": b}, SETTINGS).scores for reference, a, b in runs]


@pytest.mark.parametrize("key", ["nsc", "ams", "nsc_reverse", "present_coverage", "graph_f1"])
def test_intervals_hold_the_score_and_are_as_wide_as_the_spread_of_real_samples(independent_runs, key):
    rows = [row for run in independent_runs for row in run["candidates"].values()]
    assert all(row["intervals"][key][0] <= row[key] <= row["intervals"][key][1] for row in rows)
    width = np.median([np.ptp(row["intervals"][key]) for row in rows])
    assert 1 / 1.5 < width / (2 * 1.96 * np.std([row[key] for row in rows])) < 1.5


def test_about_one_true_null_in_twenty_is_rejected(independent_runs):
    assert 0.015 < np.mean([test["p"] < 0.05 for run in independent_runs for test in run["tests"]]) < 0.09


def test_the_graph_of_a_sample_is_the_one_that_its_reports_would_give(pipeline):
    plain = replace(pipeline, thresholds=rexkg.Thresholds(merge_threshold=2))
    (side,) = plain.sides(plain.prepare(rexkg.read([text for _, text in sample_rows(count=200)]), {}))
    sampler = Sampler(side.graph, side.occurrences, [report.id for report in side.corpus.reports], 0)
    studies = sampler.order(0)[:100]
    built = GraphArrays.of(plain.build_graph(replace(side.corpus, reports=[side.corpus.reports[n] for n in studies])))
    sampled = sampler.graph(studies)
    assert sampled.counts[sampled.counts > 0].tolist() == built.counts.tolist()
    assert sampled.weights[sampled.weights > 0].tolist() == built.weights.tolist()
    assert sampled.asserted.sum() == built.asserted.sum()


def test_a_copy_of_the_reference_equals_the_baseline_and_its_twin(plain):
    reference = draw_corpus(random.Random(0), 101)
    scores = plain.analyse(reference, {"a": reference, "b": reference}, SETTINGS).scores
    assert scores["baseline"]["reports"] == 50
    assert scores["candidates"]["a"]["at_baseline_size"] == scores["baseline"]["radiologists"]
    assert scores["baseline"]["radiologists"]["nsc"] < 0.9
    assert {test["p"] for test in scores["tests"]} == {1}


def test_the_baseline_is_taken_at_a_size_that_every_candidate_has(plain):
    draw = random.Random(0)
    assert plain.evaluate(draw_corpus(draw, 200), {"a": draw_corpus(draw, 30)})["baseline"]["reports"] == 30


def test_a_candidate_with_some_of_the_studies_gains_nothing_by_it(plain):
    reference, model = (draw_corpus(random.Random(seed), 300) for seed in (0, 1))
    candidates = {"copy": replace(reference, reports=reference.reports[:150]), "model": model}
    scores = plain.analyse(
        reference, candidates | {"part": replace(model, reports=model.reports[:150])}, SETTINGS
    ).scores
    assert scores["candidates"]["copy"]["at_baseline_size"]["nsc"] < scores["baseline"]["radiologists"]["nsc"] + 0.1
    assert [test for test in scores["tests"] if test["score"] == "graph_f1"][-1]["p"] == 1


def test_order_and_other_candidates_move_no_interval(plain):
    draw = random.Random(0)
    reference, first, second = (draw_corpus(draw, 100) for _ in range(3))
    alone = plain.analyse(reference, {"a": first}, SETTINGS).scores["candidates"]["a"]
    reference, first = (replace(own, reports=draw.sample(own.reports, 100)) for own in (reference, first))
    assert plain.analyse(reference, {"b": second, "a": first}, SETTINGS).scores["candidates"]["a"] == alone
