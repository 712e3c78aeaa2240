"""Cleaned text → sentences. Letter case decides next to nothing, since many corpora have only one."""

import re
import sys
from collections.abc import Iterator
from itertools import pairwise

from rexkg.schema import Tokens, tokenize

BREAK = "\f"  # cleaning leaves none, so it can mark boundaries without moving any offset
ABBREVIATIONS = "dr|drs|mr|mrs|ms|prof|st|vs|cf|approx|appr|incl|esp|fig|rt|lt|sup|inf|ant|lat|bilat|resp"
INNER_STOP = "|".join(
    [
        r"(?<![a-z)]\.)(?=\d)",  # 1.2 and .5
        *(rf"(?<=\b{abbreviation}\.)" for abbreviation in ABBREVIATIONS.split("|")),
        r"(?<=\b[a-z]\.)(?=[a-z]\b)|(?<=\b[a-z]\.[a-z]\.)|(?<=\d[ap]\.)(?=m\b)|(?<=\d[ap]\.m\.)",  # e.g. and p.m.
        r"(?<=\bdr\. [a-z]\.)|(?<=\bno\.)(?= ?\d+\b[^.)])",
        r"(?<=[cm]m\.)(?=\s+(?:above|below|from|x|by|in\s+(?:size|diameter|length))\b)",
    ]
)
SENTENCE = re.compile(rf"(?:[\w(\[<>~\"']|\.\d)(?:[^.!?{BREAK}]+|\.(?:{INNER_STOP}))*[.!?]?", re.IGNORECASE)
LIST_NUMBER = re.compile(r"(?<![^\s.:;(])(?<!\d\.)(\d\d?)(?:\.(?!\d)|\))")
BULLET = re.compile(r"[•▪◦·]|^ *[-*]+ ", re.MULTILINE)
LABEL = re.compile(r"[a-z][a-z ,/&-]{1,40}:", re.IGNORECASE)
WRAPPED_HYPHEN = re.compile(r"(?<=\w)- *\n *(?=\w)")
JOINING_WORDS = {"and", "or", "of", "with", "without", "to", "is", "are", "was", "were", "than", "versus", "which"}
UNFINISHED = JOINING_WORDS | {"the", "a", "an", "in", "on", "at", "for", "from", "by", "not"}
FULL_STOP = re.compile(r"[^\d\s] ?\.(?!\S)")
NARROWEST_WRAP = 55  # the longest item of a list looks like a full line, but is seldom this long


def split_sentences(text: str) -> Iterator[tuple[int, Tokens]]:
    """Each sentence's offset and tokens.

    >>> [" ".join(tokens) for _, tokens in split_sentences("1. A 1.2 cm nodule.No effusion 2. Cardiomegaly")]
    ['a 1.2 cm nodule .', 'no effusion', 'cardiomegaly']
    """
    for match in SENTENCE.finditer(_mark_list_items(_mark_line_ends(text))):
        sentence = WRAPPED_HYPHEN.sub("-", match[0]) if "\n" in match[0] else match[0]
        tokens = tuple(map(sys.intern, tokenize(sentence)))
        if len(tokens) > 2 or any(character.isalpha() for character in sentence):
            yield match.start(), tokens


def _mark_line_ends(text: str) -> str:
    """In prose, a line break is nearly always a wrap. In text without full stops, it nearly always ends an item."""
    text = BULLET.sub(lambda bullet: BREAK.rjust(len(bullet[0])), text)
    if "\n" not in text:
        return text
    lines = text.split("\n")
    filled = [(number, line.strip(" ")) for number, line in enumerate(lines) if line.strip(" ")]
    width = max((len(line) for _, line in filled), default=0)
    stops, has_capitals = len(FULL_STOP.findall(text)), any(line[0].isupper() for _, line in filled)
    ends = ["\n"] * len(lines)
    for (number, line), (next_number, next_line) in pairwise(filled):
        last, first = line.rpartition(" ")[2].lower(), next_line.partition(" ")[0]
        is_full = len(line) + 1 + len(first) > width and (width >= NARROWEST_WRAP or stops > 1)
        is_unfinished = last in UNFINISHED or last[-1] in ",:/(-" or first.lower() in JOINING_WORDS
        if LABEL.match(line) and LABEL.match(next_line):
            breaks = True
        elif is_unfinished or (has_capitals and first[0].islower()):
            breaks = False
        elif next_number > number + 1:
            breaks = True
        elif stops:
            breaks = first[0].isupper() and first[1:2].islower() and not is_full
        else:
            breaks = not is_full
        ends[number] = BREAK if breaks else "\n"
    return "".join(map(str.__add__, lines, ends, strict=True))


def _mark_list_items(text: str) -> str:
    """Numbers count as a list's if they run 1, 2, 3 from the start of a sentence."""
    expected = 0

    def mark(number: re.Match[str]) -> str:
        nonlocal expected
        before = text[max(number.start() - 20, 0) : number.start()].rstrip(" \n(")
        if int(number[1]) != (expected or -1) and not (number[1] == "1" and before[-1:] in f".:;{BREAK}"):
            return number[0]
        expected = int(number[1]) + 1
        return BREAK.ljust(len(number[0]))

    return LIST_NUMBER.sub(mark, text) if "1." in text or "1)" in text else text
