"""Sides and their scores → the content of scores.json."""

from collections.abc import Mapping
from typing import Any

from rexkg import __version__
from rexkg.errors import InputError
from rexkg.graph.interfaces import Embed
from rexkg.graph.saving import signature
from rexkg.metrics.scores import compare
from rexkg.sides import Side

FORMAT_VERSION = 1
LEFT_OUT = {
    "no_section": "the reference lacks the section (section=both or section=all would include those with other text)",
    "other_split": "of another split (split=null would include them)",
    "same_study": "further rows of a study that already counts (id_column=none would include them)",
    "not_sampled": "not in the sample (max_reports=null would include them)",
}


def score_sides(
    reference: Side, candidates: Mapping[str, Side], embed: Embed, k: int = 2, top: float = 0.1, **sampling: Any
) -> dict[str, Any]:
    """Score each candidate. `sampling` holds further settings for the signature."""
    expected = reference.graph.graph["settings"]
    if not reference.graph.number_of_edges():
        used = f"graph.min_count={expected.get('min_count')} and graph.min_edge_count={expected.get('min_edge_count')}"
        name = reference.corpus.path if reference.corpus else "the saved graph"
        raise InputError(
            f"The reference is too small to score: {name} has no edge at {used}. "
            "Give more reports, or build it with graph.min_count=1 graph.min_edge_count=1."
        )
    scoring = {"rexkg": __version__, "scoring_embedder": embed.signature, "k": k, "top": top, **sampling}
    return {
        "format_version": FORMAT_VERSION,
        "signature": signature({"rexkg": None} | expected | scoring),
        "reference": describe(reference),
        "candidates": {
            name: compare(reference.graph, side.graph, embed, k, top)
            | describe(side)
            | {"differs_in": _differences(reference, side)}
            for name, side in candidates.items()
        },
    }


def describe(side: Side) -> dict[str, Any]:
    graph, corpus, settings = side.graph, side.corpus, side.graph.graph["settings"]
    size = {"reports": graph.graph["reports"], "nodes": len(graph), "edges": graph.number_of_edges()}
    thresholds = {name: settings.get(name) for name in ("min_count", "min_edge_count")}
    reading: dict[str, Any] = {"text": "saved graph", "empty_reports": None, "paired_by": None, "left_out": []}
    if corpus:
        reading = {
            "text": f"{corpus.text_from}; section={corpus.section}",
            "empty_reports": sum(not report.sentences for report in corpus.reports),
            "paired_by": corpus.paired_by,
            "left_out": [{"reports": count, "reason": LEFT_OUT[reason]} for reason, count in corpus.left_out.items()],
        }
    return size | thresholds | reading | {"graph_signature": signature(settings)}


def _differences(reference: Side, candidate: Side) -> list[str]:
    first, second = (
        {"reports": side.graph.graph["reports"], **side.graph.graph["settings"]} for side in (reference, candidate)
    )
    return [name for name in first | second if first.get(name) != second.get(name)]
