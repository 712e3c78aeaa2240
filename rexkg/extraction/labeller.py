"""What all extractors share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from rexkg.schema import Corpus, Report, Sentence, Tokens


class Progress:
    """Shows nothing. The commands put a bar in its place."""

    def steps[Step](self, steps: Iterable[Step], count: int, description: str) -> Iterable[Step]:
        return steps

    def say(self, message: str) -> None:
        pass


class Labeller(ABC):
    name: str  # in signatures
    rank = 0  # of this process, where several share the work
    progress = Progress()

    @property
    @abstractmethod
    def precision(self) -> str: ...

    @abstractmethod
    def label(self, sentences: Iterable[Tokens]) -> dict[Tokens, Sentence]:
        """Each distinct sentence with its labels. One that could not be labelled is left out."""

    def figures(self) -> dict[str, Any]:
        """What there is to count about the work so far."""
        return {}

    def extract(self, corpora: Sequence[Corpus]) -> list[Corpus]:
        """The corpora with their sentences labelled. Those that were extracted before stay as they are."""
        if all(corpus.extractor for corpus in corpora):
            return list(corpora)
        raw = [report for corpus in corpora if not corpus.extractor for report in corpus.reports]
        labelled = self.label(sentence.tokens for report in raw for sentence in report.sentences)

        def extracted(corpus: Corpus) -> Corpus:
            reports = [_with_labels(report, labelled) for report in corpus.reports]
            return replace(corpus, reports=reports, extractor=self.name, precision=self.precision)

        return [corpus if corpus.extractor else extracted(corpus) for corpus in corpora]


def _with_labels(report: Report, labelled: dict[Tokens, Sentence]) -> Report:
    sentences = tuple(labelled[tokens] for tokens, *_ in report.sentences if tokens in labelled)
    starts = tuple(at for at, own in zip(report.starts, report.sentences, strict=False) if own.tokens in labelled)
    return Report(report.id, sentences, report.text, starts, len(report.sentences) - len(sentences))
