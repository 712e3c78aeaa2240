"""Cleaned text → sentences. Letter case decides next to nothing, since many corpora have only one."""

import re
import sys
from collections.abc import Iterator

from rexkg.schema import Tokens, tokenize

BREAK = "\f"  # cleaning leaves none, so it can mark boundaries without moving any offset
ABBREVIATIONS = ("dr", "drs", "mr", "mrs", "ms", "prof", "st", "vs", "cf", "approx", "appr", "incl", "esp", "fig")
ABBREVIATIONS += ("rt", "lt", "sup", "inf", "ant", "lat", "bilat", "resp")
INNER_STOP = "|".join(
    [
        r"(?<![a-z)]\.)(?=\d)",  # 1.2 and .5
        *(rf"(?<=\b{abbreviation}\.)" for abbreviation in ABBREVIATIONS),
        r"(?<=\b[a-z]\.)(?=[a-z]\b)|(?<=\b[a-z]\.[a-z]\.)",  # e.g. and p.m.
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
WRAP_SLACK = 8  # de-identification shortens lines after they were wrapped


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
    text = BULLET.sub(lambda bullet: BREAK.rjust(len(bullet[0])), text)
    if "\n" not in text:
        return text
    lines = text.split("\n")
    width = max(len(line.rstrip()) for line in lines)
    is_prose, has_capitals = bool(re.search(r"[^\d\s] ?\.(?!\S)", text)), not text.islower()
    # An unfinished sentence goes on even after a blank line.
    following = [""] * len(lines)
    for number in range(len(lines) - 2, -1, -1):
        following[number] = lines[number + 1].strip(" ") or following[number + 1]
    marked = []
    for line, next_line, next_text in zip(lines, [*lines[1:], ""], following, strict=True):
        is_full = len(line.rstrip()) + len(next_text.partition(" ")[0]) + WRAP_SLACK > width
        is_wrapped = is_prose and is_full and bool(next_line.strip())
        goes_on = is_wrapped or _is_unfinished(line, next_text, has_capitals)
        marked.append(line + ("\n" if goes_on and not _starts_labelled_item(line, next_text) else BREAK))
    return "".join(marked)


def _is_unfinished(line: str, following: str, has_capitals: bool) -> bool:
    if not (line.strip() and following):
        return False
    last, first = line.rsplit(maxsplit=1)[-1].lower(), following.partition(" ")[0]
    is_open = last in UNFINISHED or last[-1] in ",:/(-"
    return is_open or first.lower() in JOINING_WORDS or (has_capitals and first[0].islower())


def _starts_labelled_item(line: str, following: str) -> bool:
    return bool(LABEL.match(following) and LABEL.match(line.lstrip()))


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
