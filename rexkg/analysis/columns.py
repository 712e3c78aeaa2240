"""The title and meaning of each figure, for the terminal, the plots and the page."""

from collections.abc import Container
from typing import NamedTuple

from rexkg.schema import HEADLINE


class Column(NamedTuple):
    title: str
    meaning: str
    best: str | None = "highest"


HEADLINE_COLUMNS = {
    "nsc": Column("NSC", "How closely the model's terms match the radiologists'. Near matches get part credit."),
    "ams": Column("AMS", "Whether each term has the same neighbours, in the same proportions."),
    "scs": Column("SCS", "How much of the most important subgraphs it has. A few stock phrases already score high."),
    "nsc_reverse": Column("Reverse NSC", "How closely radiologists' terms match the model's. Invented terms lower it."),
    "present_coverage": Column(
        "Present", "Of the disorders and devices that radiologists assert, the share that the model asserts too."
    ),
    "graph_f1": Column("Graph F1", "Agreement with the same study's report. The wrong patient or negation lowers it."),
    "laterality": Column(
        "Sides", "Where both reports of a study put a term on the left or right, how often they agree."
    ),
    "distinct_share": Column("Distinct", "The share of reports that differ from one another.", None),
    "prior_share": Column("Prior study", "The share of reports whose wording takes an earlier image to write.", None),
}
OF_GRAPHS = (*HEADLINE, "nsc_reverse", "present_coverage")  # the others are figures of reports
WITH_INTERVALS = (*OF_GRAPHS, "graph_f1")
REPORT_COLUMNS = {
    "graph_f1": HEADLINE_COLUMNS["graph_f1"],
    "graph_f1_chance": Column("By chance", "Graph F1 when the same reports are given to other studies.", None),
    "bleu2": Column("BLEU-2", "sacreBLEU's corpus score, in lower case."),
    "bleu4": Column("BLEU-4", "Likewise."),
    "rouge_l": Column("ROUGE-L", "The mean F-score, without stemming."),
    "bertscore": Column("BERTScore", "The mean F1, not rescaled."),
}
FILE_COLUMNS = {
    "cxr_bleu2": Column("BLEU-2", "The mean over reports."),
    "cxr_bertscore": Column("BERTScore", "Rescaled."),
    "sembscore": Column("SembScore", "The similarity of CheXbert's vectors."),
    "radgraph_f1": Column("RadGraph F1", "The overlap of RadGraph's entities and relations."),
    "radcliq_v0": Column("RadCliQ-v0", "Lower is better.", "lowest"),
    "radcliq_v1": Column("RadCliQ-v1", "Lower is better.", "lowest"),
    "reports_in_scores_file": Column("Reports", "Those of the compared reports that the file scores.", None),
}
PAIR_COLUMNS = {
    "paired_reports": Column("Paired", "Studies that both sides have.", None),
    "unpaired_reference": Column("Only in reference", "The reference's reports with no partner.", None),
    "unpaired_candidate": Column("Only in model", "The model's reports with no partner.", None),
}
REVERSE_COLUMNS = {
    "nsc_reverse": HEADLINE_COLUMNS["nsc_reverse"],
    "ams_reverse": Column("Reverse AMS", "AMS with the two sides exchanged."),
    "scs_reverse": Column("Reverse SCS", "SCS with the two sides exchanged."),
    "invented_terms": Column("Invented terms", "Terms of the model's graph that the reference never uses.", None),
    "invented_relations": Column("Invented relations", "Likewise for relations.", None),
    "prior_share": HEADLINE_COLUMNS["prior_share"],
}
# The paper's Table 1.
PAPER_COLUMNS = {
    "NSC": {
        "nsc_anatomy": "Ana.",
        "nsc_disorder": "Dis.",
        "nsc_concept": "Con.",
        "nsc_device": "Dev.",
        "nsc_procedure": "Pro.",
        "nsc": "All",
        "nsc_exact": "Exact",
    },
    "AMS": {
        "ams_disorder_anatomy": "Dis.Ana.",
        "ams_device_anatomy": "Dev.Ana.",
        "ams_disorder_disorder": "Dis.Dis.",
        "ams": "All",
    },
    "SCS": {"scs": "All", "scs_unweighted": "Unweighted"},
}


def shown(value: object) -> str:
    if value is None or value != value:  # pandas has NaN for None
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else str(value)


def unused(label: str, candidates: Container[str]) -> str:
    """A candidate may have any name."""
    return unused(f"({label})", candidates) if label in candidates else label
