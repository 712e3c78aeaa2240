"""A report's text → the sentences of one section, and entities → their places in that text."""

import re
from typing import NamedTuple

from rexkg.errors import InputError
from rexkg.reports.cleaning import clean, origins
from rexkg.reports.sections import SECTIONS, section_spans
from rexkg.reports.sentences import split_sentences
from rexkg.schema import Report, Sentence

MAX_CHARACTERS = 200_000
MISSING = re.compile(r"\s*+(?:nan|none|null|#?n/a|na)[\s.]*", re.IGNORECASE)


class Mention(NamedTuple):
    """An entity in a report: `report.text[start:end]` is its `text`."""

    text: str
    label: str
    start: int
    end: int


def check_section(section: object) -> None:
    if not isinstance(section, str) or section not in SECTIONS:
        raise InputError(f"section must be one of {', '.join(SECTIONS)}, not {section!r}.")


def check_length(characters: int, place: str) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(
            f"{place}: the report has {characters:,} characters, over the limit of {MAX_CHARACTERS:,}. "
            "Check that it is one report, and shorten or remove it."
        )


def parse_report(text: str, id: str = "", section: str = "findings", is_section: bool = False) -> Report:
    check_section(section)
    cleaned = clean(text)
    spans = [(a, b) for a, b in section_spans(cleaned, section, is_section) if not MISSING.fullmatch(cleaned, a, b)]
    found = [(start + at, tokens) for start, end in spans for at, tokens in split_sentences(cleaned[start:end])]
    return Report(id, tuple(Sentence(tokens) for _, tokens in found), text, tuple(start for start, _ in found))


def mentions(report: Report) -> list[Mention]:
    """The entities of an extracted report, with their character offsets in its original text."""
    if len(report.starts) != len(report.sentences):
        raise InputError("Character offsets need the report's text, and this report was read as tokens.")
    cleaned, origin = clean(report.text), origins(report.text)
    found = []
    for offset, sentence in zip(report.starts, report.sentences, strict=True):
        # The tokens hold, in order, every character of the sentence that is not a space.
        visible = (origin[at] for at in range(offset, len(cleaned)) if not cleaned[at].isspace())
        tokens = [[next(visible) for _ in token] for token in sentence.tokens]
        for first, last, label in sentence.entities:
            start, end = tokens[first][0], tokens[last][-1] + 1
            found.append(Mention(report.text[start:end], label, start, end))
    return found
