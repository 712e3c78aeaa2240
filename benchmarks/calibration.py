"""Whether intervals are as wide as the spread over disjoint real samples, and how often the test rejects a true null.

python benchmarks/calibration.py REPORTS [--size 500] [--rounds 100]

Each round draws two disjoint references. Each gets two candidates that are made in the same way, so neither is better.
"""

import argparse
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

import rexkg
from rexkg.analysis.checks import of_graphs
from rexkg.analysis.columns import WITH_INTERVALS
from rexkg.analysis.uncertainty import Resampling, intervals, paired_tests
from rexkg.metrics.scores import all_scores
from rexkg.schema import Corpus, Report

STOCK = 5  # a sentence that occurs this often is a stock phrase


def candidate(kind: str, reference: list[Report], unused: list[Report], uses: Counter[object]) -> list[Report]:
    """Other radiologists, a model that knows only their stock phrases, or one that misses 40% of the sentences."""
    made = []
    for report in reference:
        sentences = report.sentences if kind == "omitting" else unused.pop().sentences
        kept = {"radiologists": bool, "stock": lambda s: uses[s] >= STOCK, "omitting": lambda s: random.random() < 0.6}
        made.append(Report(report.id, tuple(filter(kept[kind], sentences))))
    return made


def trial(pipeline: rexkg.Pipeline, corpus: Corpus, reference: list[Report], candidates: list[list[Report]]) -> list:
    """The scores, intervals and tests of evaluate.py, without its tables."""
    named = {str(at): replace(corpus, reports=own) for at, own in enumerate(candidates)}
    first, comparisons = pipeline.comparisons(pipeline.prepare(replace(corpus, reports=reference), named), named)
    scores = {name: all_scores(own.alignment, own.subgraphs) | of_graphs(own) for name, own in comparisons.items()}
    errors = Resampling(first, comparisons, comparisons["0"].scoring).errors(scores, rexkg.AnalysisSettings().draws)
    f1 = {name: own.f1_of_pairs for name, own in comparisons.items()}
    bounds, scores["0"]["graph_f1"] = intervals(scores["0"], errors["0"], f1["0"]), np.mean(list(f1["0"].values()))
    p = {test["score"]: test["p"] for test in paired_tests(scores, errors, f1)}
    return [(scores["0"][key], *bounds.get(key, (np.nan, np.nan)), p.get(key, np.nan)) for key in WITH_INTERVALS]


def report(kind: str, rounds: np.ndarray) -> None:
    """`rounds` is [rounds, 2, scores, 4]."""
    score, low, high, p = np.moveaxis(rounds, -1, 0)
    spread = np.sqrt(np.nanmean(np.diff(score, axis=1) ** 2 / 2, axis=(0, 1)))
    for at, key in enumerate(WITH_INTERVALS):
        width = np.nanmedian((high - low)[..., at]) / (2 * 1.96 * spread[at]) if spread[at] else np.nan
        holds, rejects = np.mean(((low <= score) & (score <= high))[..., at]), np.mean(p[..., at] < 0.05)
        figures = f"mean {score[..., at].mean():.3f}, spread {spread[at]:.4f}, width / spread {width:.2f}"
        print(f"{kind:13}{key:17}{figures}, holds the score {holds:.0%}, rejects {rejects:.1%}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path)
    parser.add_argument("--size", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=100)
    arguments = parser.parse_args()
    random.seed(0)
    pipeline = rexkg.Pipeline()
    corpus = pipeline.extract(rexkg.read(arguments.reports))
    reports = [own for own in corpus.reports if own.sentences]
    uses = Counter(sentence for own in reports for sentence in own.sentences)
    for kind in ("radiologists", "stock", "omitting"):
        trials = []
        for _ in range(arguments.rounds):
            unused = random.sample(reports, len(reports))
            for reference in [[unused.pop() for _ in range(arguments.size)] for _ in range(2)]:
                trials.append(
                    trial(pipeline, corpus, reference, [candidate(kind, reference, unused, uses) for _ in "ab"])
                )
        report(kind, np.array(trials, dtype=float).reshape(arguments.rounds, 2, len(WITH_INTERVALS), -1))
