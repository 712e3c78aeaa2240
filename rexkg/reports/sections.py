"""Cleaned text → the stretches that belong to a section."""

import re
from collections.abc import Iterator
from typing import NamedTuple

SECTIONS = {"findings": {"findings"}, "impression": {"impression"}, "both": {"findings", "impression"}, "all": set()}

HEADERS = {
    "both": r"findings? ?(?:and|/|&) ?impressions?|impressions? ?(?:and|/|&) ?findings?",
    "findings": r"(?:(?:radiographic|radiologic(?:al)?|imaging|key|detailed) )?findings?",
    "impression": r"impressions?|conclusions?|opinion",
    "history": r"(?:clinical |patient )?(?:indications?|history|hx|reasons?)(?: for (?:the |this )?[a-z]{1,12})?"
    r"|clinical ?(?:information|info|data|details|question|notes?|statement|context|findings)"
    r"|admitting diagnosis|symptoms?",
    "preface": r"comparisons?(?: stud(?:y|ies)| films?| exams?)?|technique|exam|examination|procedure|study|date",
    "other": r"narrative|recommendations?(?:\(s\))?|notifications?|summary|accession(?: number)?|wet read|addendum"
    r"|(?:electronically )?signed(?: by)?|final report|end of impression",
    "organ": r"(?:lungs?|pleurae?|heart|cardiac|cardiomediastin\w+|mediastinum|hila|bones?|osseous|soft tissues?"
    r"|lines?|tubes?|(?:support )?devices?|airways?|pneumothorax|(?:pleural )?effusions?|consolidation|chest|brain)"
    r"(?:(?: ?[,/&] ?| and )[a-z]+| (?:size|silhouette|structures|volumes|fields|spaces?|wall|tissues?)){0,3}",
}
SCORED, NOT_SCORED = {"findings", "impression", "both"}, {"history", "preface", "other"}
NAMES = "|".join(f"(?P<{kind}>{names})" for kind, names in HEADERS.items()).replace(" ", r"\s")
HEADER = re.compile(rf"\b(?:{NAMES})(?:\"? {{0,4}}(?P<colon>:)|(?P<dash> {{1,4}}- )| {{0,20}}(?=\n|\Z))", re.IGNORECASE)
MAY_HAVE_HEADER = re.compile(r":| - |^[# ]*[a-z /&]{4,30}$", re.IGNORECASE | re.MULTILINE)
INSIDE_A_SECTION = re.compile(
    r"\b(?:other|additional|following|these|incidental|critical|significant|pertinent|key|secondary|chronic"
    r"|of|exam|physical)\s+$",
    re.IGNORECASE,
)
PARAGRAPH = re.compile(r"\s*.*?(?:\n *\n|\Z)", re.DOTALL)
FIRST_SENTENCE = re.compile(r"\s*.*?(?:\n *\n|\.(?!\S)|\Z)", re.DOTALL)


class Part(NamedTuple):
    kind: str
    start: int
    end: int


def section_spans(text: str, section: str, is_section: bool = False) -> list[tuple[int, int]]:
    """Where the section's text lies, without its header. Text with no findings or impression header is its own body.

    So is text that `is_section` already, such as a cell of a findings column, apart from the other section.

    >>> text = "Indication: rule out pneumonia. Lungs: clear. Impression: normal."
    >>> [text[start:end].strip() for start, end in section_spans(text, "findings")]
    ['Lungs: clear.']
    """
    parts = list(_parts(text))
    if section == "all":
        return [(start, end) for _, start, end in parts]
    kinds = {part.kind for part in parts}
    wanted = SECTIONS[section] | {"both"}
    if is_section or not kinds & SCORED:
        return [_body(text, part) for part in parts if part.kind not in SCORED - wanted]
    if "findings" in wanted and not kinds & {"findings", "both"}:
        is_title = parts[1].kind in ("history", "preface")
        wanted |= {"organ"} if is_title else {"organ", "opening"}
    spans, is_open = [], False
    for part in parts:
        # A line on technique or comparison interrupts a section without ending it.
        if is_open := part.kind in wanted or (is_open and part.kind == "preface"):
            spans.append(_body(text, part))
    return spans


def header_kinds(text: str) -> list[str]:
    return [part.kind for part in _parts(text)][1:]


def _parts(text: str) -> Iterator[Part]:
    kind, start = "opening", 0
    for match in HEADER.finditer(text) if MAY_HAVE_HEADER.search(text) else ():
        found = next(name for name in HEADERS if match[name])
        # An organ's label is part of a finding. It matters only where it ends a section that is not scored.
        if _is_header(text, match, found, kind) and (found != "organ" or kind in NOT_SCORED):
            yield Part(kind, start, match.start())
            kind, start = found, match.start() if found == "organ" else match.end()
    yield Part(kind, start, len(text))


def _is_header(text: str, match: re.Match[str], kind: str, within: str) -> bool:
    before = text[max(match.start() - 80, 0) : match.start()]
    previous = before.rstrip(' #*-•"')[-1:]
    if not match["colon"]:
        # It begins its line, and is no word of a wrapped sentence.
        is_followed = not match["dash"] and text[match.end() : match.end() + 80].lstrip()[:1].islower()
        return kind != "organ" and previous in "\n" and not (match[0].islower() or is_followed)
    if kind in SCORED:
        return not INSIDE_A_SECTION.search(before)
    if within in SCORED and match[0].islower():
        return before.rstrip()[-1:] in ".:"
    is_open_to = kind == "history" and within not in SCORED
    return is_open_to or previous in "\n.;:_" or before.rstrip().lower().endswith("final report")


def _body(text: str, part: Part) -> tuple[int, int]:
    """What is left of a part after the text that its header stands for."""
    if part.kind not in NOT_SCORED:
        return part.start, part.end
    own_text = (FIRST_SENTENCE if part.kind == "preface" else PARAGRAPH).match(text, part.start, part.end)
    return own_text.end() if own_text else part.end, part.end
