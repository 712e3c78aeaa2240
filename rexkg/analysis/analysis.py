"""The outcome of an evaluation, and its files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from rexkg.analysis.examples import find_examples
from rexkg.analysis.explorer import explorer_data
from rexkg.analysis.figures import draw_figures, save_figure
from rexkg.analysis.gaps import LARGEST
from rexkg.analysis.page import records, render_page
from rexkg.analysis.screening import Screen
from rexkg.analysis.settings import FILES, check_figure_formats
from rexkg.analysis.usage import Vocabulary
from rexkg.files import staged, write_csv, write_json
from rexkg.schema import Corpus
from rexkg.sides import Content, Side


@dataclass(frozen=True, eq=False)
class Analysis:
    """`scores` is the content of scores.json, and `tables` that of the CSV files. docs/analysis.md lists both.

    The figures and the page are made for sharing, so they leave out terms that may be names or ids.
    """

    scores: dict[str, Any] = field(repr=False)
    tables: dict[str, pd.DataFrame] = field(repr=False)
    sides: Mapping[str, Side] = field(repr=False)  # the reference first
    vocabulary: Vocabulary = field(repr=False)
    training_corpus: Content | None = field(repr=False)

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """Those that have something to show."""
        return draw_figures(self.scores, self._screened_tables)

    def page(self, examples: bool = False) -> str:
        """report.html. With `examples`, it quotes a sentence of the reference for each of the largest gaps."""
        reference = next(iter(self.sides.values()))
        quotes = find_examples(self._screened_tables["largest_gaps"], reference, self._screen) if examples else {}
        graphs = {name: side.graph for name, side in self.sides.items()}
        explorer = explorer_data(graphs, self._screened_tables["descriptor_grid"], self.vocabulary, self._screen)
        largest = self.tables["largest_gaps"].groupby("candidate").head(LARGEST)
        withheld = Counter(largest.drop(self._screened_tables["largest_gaps"].index, errors="ignore").candidate)
        return render_page(self.scores, self._screened_tables, self._drawings, explorer, quotes, withheld)

    def save(self, folder: str | PathLike[str], figures: Sequence[str] = ("svg",), examples: bool = False) -> None:
        """Write scores.json, report.html, tables/ and figures/."""
        check_figure_formats(figures)
        with staged(Path(folder).expanduser(), FILES) as scratch:
            self._write(scratch, figures, examples)

    def _write(self, folder: Path, figures: Sequence[str], examples: bool) -> None:
        write_json(self.scores, folder / "scores.json")
        (folder / "report.html").write_text(self.page(examples), encoding="utf-8", errors="replace")
        for name in ("tables", "figures"):
            (folder / name).mkdir(exist_ok=True)
        for name, table in self.tables.items():
            write_csv(records(table), list(table.columns), folder / "tables" / f"{name}.csv")
        for name, figure in self.figures.items():
            for ending in figures:
                content = self._drawings[name] if ending == "svg" else save_figure(figure, ending)
                (folder / "figures" / f"{name}.{ending}").write_bytes(content)

    @cached_property
    def _screen(self) -> Screen:
        contents = [*(side.corpus for side in self.sides.values()), self.training_corpus]
        return Screen([content for content in contents if isinstance(content, Corpus)])

    @cached_property
    def _screened_tables(self) -> dict[str, pd.DataFrame]:
        return {name: self._screen.table(table) for name, table in self.tables.items() if name != "per_report"}

    @cached_property
    def _drawings(self) -> dict[str, bytes]:
        return {name: save_figure(figure, "svg") for name, figure in self.figures.items()}
