"""What the spelling of a term tells: whether it can be a node, which terms it equals, and what it measures."""

import re

from rexkg.schema import tokenize

MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
SHORT_MONTHS = "jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec"
NO_NODE = re.compile(rf"xxx|__|^[\W\d_]*$|^(?:nan|null)$|(?:^|[\d -])(?:{MONTHS}|{SHORT_MONTHS})(?:$|[\d -])")
HYPHEN = re.compile(r"(?<!\d)-|-(?!\d)")

MM_PER_UNIT = {"mm": 1.0, "millimet": 1.0, "cm": 10.0, "centimet": 10.0, "inch": 25.4}
NUMBER = r"(?:\d+(?:\.\d+)?|\.\d+)"
UNIT = r"mm|cm|millimet|centimet|inch"
MEASUREMENT = re.compile(rf"(?:[\d.,\sx×*-]|by|to|(?:{UNIT})(?:ers?|res?|es|s)?)+")
DIMENSION = re.compile(rf"(?<![a-wyz\d.])(?:{NUMBER}(?:-|to))?({NUMBER})-?({UNIT})?")


def as_term(name: str) -> str:
    return " ".join(tokenize(name))


def can_be_node(term: str) -> bool:
    """De-identification marks, dates, bare numbers and missing-value marks say nothing about radiology."""
    return not NO_NODE.search(term)


def spelling(term: str) -> str:
    """The term without its hyphens, which preprocessing often strips. `t1-2` keeps its one: `t12` is another place."""
    return HYPHEN.sub("", term)


def is_measurement(term: str) -> bool:
    return bool(MEASUREMENT.fullmatch(term) and millimetres(term))


def millimetres(size: str) -> tuple[float, ...]:
    """The dimensions of a size; none if it lacks a number or a unit. A range gives its upper end.

    >>> millimetres("1.2 x 3.4 cm"), millimetres("3-4 mm"), millimetres("t12 inferior")
    ((12.0, 34.0), (4.0,), ())
    """
    if re.search(r"\d ?/ ?\d|,.*(?:,|and)", size):  # a fraction, or a list of several things' sizes
        return ()
    decimal_points = re.sub(r"(?<=\d) ?, ?(?=\d)|\. ", ".", size)
    compact = re.sub(r"\b(?:by|and)\b|(?<=\d) (?=\d)", "x", decimal_points).replace(" ", "")
    dimensions, unit = [], ""
    for number, own_unit in reversed(DIMENSION.findall(compact)):
        if unit := own_unit or unit:
            dimensions.append(round(float(number) * MM_PER_UNIT[unit], 3))
    return tuple(reversed(dimensions))
