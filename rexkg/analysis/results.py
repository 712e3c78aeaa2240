"""Sides and their scores → the content of scores.json."""

from collections.abc import Mapping
from typing import Any

from rexkg import __version__
from rexkg.errors import InputError
from rexkg.graph.saving import signature
from rexkg.metrics.scores import Scores
from rexkg.schema import Corpus
from rexkg.sides import Content, Side

FORMAT_VERSION = 1
THRESHOLDS = ("min_count", "min_edge_count")
LEFT_OUT = {
    "no_section": "the reference lacks the section (section=both or section=all would include those with other text)",
    "other_split": "of another split (split=null would include them)",
    "other_half": "of the other half (leave out `half` to include them)",
    "same_study": "further rows of a study that already counts (id_column=none would include them)",
    "not_sampled": "not in the sample (max_reports=null would include them)",
}


def check_has_text(reference: Content) -> None:
    if isinstance(reference, Corpus) and not any(report.sentences for report in reference.reports):
        raise InputError(
            f"{reference.path} has no report with text for section={reference.section}, in {reference.text_from}. "
            "Try section=both or section=all, or name another column with text_column=NAME."
        )


def check_scorable(reference: Side) -> None:
    if not reference.graph.number_of_edges():
        settings = reference.graph.graph["settings"]
        used = " and ".join(f"graph.{name}={settings.get(name)}" for name in THRESHOLDS)
        name = (reference.corpus and reference.corpus.path) or "its graph"
        raise InputError(
            f"The reference is too small to score: {name} has no edge at {used}. "
            "Give more reports, or build it with graph.min_count=1 graph.min_edge_count=1."
        )


def collect_results(
    reference: Side, candidates: Mapping[str, Side], scores: Mapping[str, Scores], scoring: Mapping[str, Any]
) -> dict[str, Any]:
    """`scoring` holds the settings that the scores depend on, beyond those of the reference graph."""
    settings = {**reference.graph.graph["settings"], **scoring, "rexkg": __version__}
    made_by = [side.graph.graph["settings"] for side in candidates.values()]
    for name in dict.fromkeys(name for own in made_by for name in own):
        if others := {str(own[name]) for own in made_by if name in own and own[name] != settings.get(name)}:
            settings[f"candidate_{name}"] = "+".join(sorted(others))
    return {
        "format_version": FORMAT_VERSION,
        "signature": signature(settings),
        "reference": describe(reference),
        "candidates": {
            name: {**scores[name], **describe(side), "differs_in": _differences(reference, side)}
            for name, side in candidates.items()
        },
    }


def describe(side: Side) -> dict[str, Any]:
    graph, corpus, settings = side.graph, side.corpus, side.graph.graph["settings"]
    size = {"reports": graph.graph["reports"], "nodes": len(graph), "edges": graph.number_of_edges()}
    thresholds = {name: settings.get(name) for name in THRESHOLDS}
    reading: dict[str, Any] = {"text": "saved graph", "empty_reports": None, "paired_by": None, "left_out": []}
    if corpus:
        reading = {
            "text": f"{corpus.text_from}; section={corpus.section}",
            "empty_reports": sum(not report.sentences for report in corpus.reports),
            "paired_by": corpus.paired_by,
            "left_out": [{"reports": count, "reason": LEFT_OUT[reason]} for reason, count in corpus.left_out.items()],
        }
        if failed := sum(report.failed_sentences for report in corpus.reports):
            reading["failed_sentences"] = failed
    return size | thresholds | reading | {"graph_signature": signature(settings)}


def _differences(reference: Side, candidate: Side) -> list[str]:
    first, second = (
        {"reports": side.graph.graph["reports"], **side.graph.graph["settings"]} for side in (reference, candidate)
    )
    return [name for name in first | second if first.get(name) != second.get(name)]
