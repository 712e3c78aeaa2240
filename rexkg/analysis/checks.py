"""The figures that show what NSC, AMS and SCS cannot: invention, negation, the wrong patient, and repetition."""

from collections.abc import Mapping

import numpy as np

from rexkg.analysis.comparison import Comparison
from rexkg.metrics.arrays import Floats
from rexkg.metrics.overlap import BertScore, bleu, rouge_l
from rexkg.metrics.per_report import distinct_reports, prior_study_reports
from rexkg.metrics.scores import Scores, headline, mean, present_coverage, rounded
from rexkg.metrics.subgraphs import Subgraphs
from rexkg.reports.studies import study_keys
from rexkg.schema import Corpus, hashed

PerReport = dict[str, Floats]  # each score, for each pair of reports
SHUFFLES = 3


def of_graphs(comparison: Comparison) -> Scores:
    backwards, scoring = comparison.reverse_alignment, comparison.scoring
    reverse = headline(backwards, Subgraphs(backwards.reference, scoring.k, scoring.top))
    present = present_coverage(comparison.alignment) if comparison.knows_presence else None
    return rounded({f"{key}_reverse": score for key, score in reverse.items()} | {"present_coverage": present})


def of_corpus(corpus: Corpus | None) -> Scores:
    if not (corpus and corpus.reports):
        return dict.fromkeys(("distinct_reports", "distinct_share", "prior_share"))
    distinct, size = distinct_reports(corpus), len(corpus.reports)
    shares = {"distinct_share": distinct / size, "prior_share": prior_study_reports(corpus) / size}
    return {"distinct_reports": distinct} | rounded(shares)


def per_report(comparison: Comparison, bertscore: BertScore | None) -> PerReport:
    texts = comparison.paired_texts
    scores = {"graph_f1": np.array(list(comparison.f1_of_pairs.values())), "rouge_l": rouge_l(*texts)}
    return scores | ({"bertscore": bertscore(*texts)} if bertscore else {})


def of_file(comparison: Comparison, by_report: Mapping[str, Mapping[str, float]]) -> Scores:
    """The means of the scores that another tool gave, over the paired reports if there are any."""
    if comparison.pairs:
        by_report = {own.id: by_report[own.id] for own in comparison.pairs.values() if own.id in by_report}
    keys = next(iter(by_report.values()), ())
    means = rounded({key: mean([scores[key] for scores in by_report.values()]) for key in keys})
    return means | ({"reports_in_scores_file": len(by_report)} if by_report else {})


def of_pairs(comparison: Comparison, each: PerReport) -> Scores:
    reference, candidate, paired = comparison.reference.corpus, comparison.candidate.corpus, len(comparison.pairs)
    counts: Scores = dict.fromkeys(("paired_reports", "unpaired_reference", "unpaired_candidate"))
    if reference and candidate:
        counts = dict(
            zip(counts, (paired, len(reference.reports) - paired, len(candidate.reports) - paired), strict=True)
        )
    means = {key: mean(own) for key, own in each.items()}
    overlap = bleu(*comparison.paired_texts) if paired else dict.fromkeys(("bleu2", "bleu4"))
    sides = comparison.graph_f1.sides_agree(*comparison.paired_reports)
    counts["sided_terms"] = len(sides) if paired else None
    return counts | rounded({**means, "graph_f1_chance": _by_chance(comparison), "laterality": mean(sides), **overlap})


def _by_chance(comparison: Comparison) -> float | None:
    """Graph F1 when each report is given to other studies."""
    if not comparison.reference.corpus or len(comparison.pairs) < 2:
        return None
    keys, reports = study_keys(comparison.reference.corpus), comparison.reference.corpus.reports
    order = sorted(comparison.pairs, key=lambda number: hashed(keys[number]))
    references, candidates = [reports[number] for number in order], [comparison.pairs[number] for number in order]
    return mean(comparison.graph_f1.shifted(references, candidates, range(1, min(SHUFFLES + 1, len(order)))))
