"""What an analysis takes besides the two sides, and the files that it gives."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rexkg.errors import InputError, require_at_least, require_extra, require_share
from rexkg.sides import Content

FIGURE_FORMATS = ("svg", "pdf", "png")
FIGURES = ("scores", "baseline", "present_and_denied", "descriptors", "descriptor_grid", "measurements")
TABLES = (
    *("scores", "tests", "baseline", "per_report", "largest_gaps", "present_and_denied", "measurements"),
    *("missing_terms", "missing_relations", "missing_subgraphs", "invented_terms", "invented_relations"),
    *("descriptors", "descriptor_grid"),
)
FILES = (
    "report.html",
    *(f"tables/{name}.csv" for name in TABLES),
    *(f"figures/{name}.{ending}" for name in FIGURES for ending in FIGURE_FORMATS),
)


@dataclass(frozen=True)
class AnalysisSettings:
    """docs/analysis.md explains each."""

    training_corpus: Content | None = None
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)  # candidates, by the name of their group
    report_scores: Mapping[str, str | Path] = field(default_factory=dict)  # CXR-Report-Metric's files, by candidate
    draws: int = 100
    near: float = 0.7
    bertscore: str | None = None
    bertscore_layer: int | None = None

    def __post_init__(self) -> None:
        require_at_least(20, "analysis.draws", self.draws)
        require_share("analysis.near", self.near)
        if self.bertscore:
            require_extra("BERTScore", "bertscore", "bert_score")
        if absent := [path for path in self.report_scores.values() if not Path(path).expanduser().is_file()]:
            raise InputError(f"{absent[0]} does not exist. Check the path in report_scores.")
        if self.bertscore_layer is not None:
            require_at_least(0, "analysis.bertscore_layer", self.bertscore_layer)

    def check_names(self, candidates: Collection[str]) -> None:
        members = Counter(name for own in self.groups.values() for name in own)
        for option, names in (("groups", members), ("report_scores", self.report_scores)):
            if unknown := [name for name in names if name not in candidates]:
                raise InputError(f"{option} names '{unknown[0]}'. The candidates are {', '.join(candidates)}.")
        if repeated := [name for name, count in members.items() if count > 1]:
            raise InputError(f"groups names '{repeated[0]}' twice. Put each candidate in one group.")


def check_figure_formats(formats: Sequence[str]) -> None:
    if unknown := [name for name in formats if name not in FIGURE_FORMATS]:
        raise InputError(f"report.figures has no format '{unknown[0]}'. Choose from {', '.join(FIGURE_FORMATS)}.")
