"""Pairs of terms that embeddings place close together although they must stay apart."""

import re
from functools import cache, lru_cache

from rexkg import ASSETS
from rexkg.files import read_text
from rexkg.terms import spelling

# Words with one stem and different prefixes contrast: (ab)normal, in-/decreased, pre-/postoperative.
PREFIXES = (
    *("", "a", "ab", "an", "anti", "de", "dis", "dys", "il", "im", "in", "ir", "mal", "mis", "non", "un"),
    *("hyper", "hypo", "iso", "over", "under", "macro", "micro", "pre", "post", "antero", "retro", "postero"),
    *("ad", "ex", "endo", "epi", "extra", "infra", "inter", "intra", "sub", "supra", "semi", "pseudo"),
    *("mono", "uni", "bi", "tri", "multi", "poly"),
)
STEM_LENGTH = 4
NUMBER = re.compile(r"(?:\b[a-z])?\d+|\b(?:i{1,3}|iv|vi{0,3})\b")  # with its letter: t4 is not l4
# These contrast whatever follows them: hypodense, hyperattenuating.
STRONG_PREFIX = re.compile(r"\b(?:hyper|hypo|non|un(?!der|i))")


def must_stay_apart(first: str, second: str) -> bool:
    """Whether two terms are opposites, or differ in side, number or a negating prefix.

    >>> must_stay_apart("2-lead", "3-lead"), must_stay_apart("nodule", "nodules")
    (True, False)
    """
    (first_marks, first_points), (second_marks, second_points) = _traits(first), _traits(second)
    shared_scales = first_points.keys() & second_points.keys()
    return first_marks != second_marks or any(first_points[s].isdisjoint(second_points[s]) for s in shared_scales)


@lru_cache(maxsize=100_000)
def _traits(term: str) -> tuple[list[object], dict[int | str, set[int | str]]]:
    """The marks that two terms must share, and the term's points on each scale. A stem is a scale of its prefixes."""
    marks: list[object] = [*NUMBER.findall(term), *STRONG_PREFIX.findall(term)]
    points: dict[int | str, set[int | str]] = {}
    for scale, point, required, pattern in _scales():
        if pattern.search(term):
            points.setdefault(scale, set()).add(point)
            marks += [(scale, point)] * required
    for word in spelling(term).split():
        for prefix in filter(word.startswith, PREFIXES):
            if len(stem := word.removeprefix(prefix)[:STEM_LENGTH]) == STEM_LENGTH:
                points.setdefault(stem, set()).add(prefix)
    return marks, points


@cache
def _scales() -> list[tuple[int, int, bool, re.Pattern[str]]]:
    lines = [line for line in read_text(ASSETS / "opposites.txt").splitlines() if line and not line.startswith("#")]
    return [
        (scale, point, line.startswith("!"), re.compile(rf"\b(?:{'|'.join(words.split())})\b".replace("*", r"\w*")))
        for scale, line in enumerate(lines)
        for point, words in enumerate(line.lstrip("!").split("|"))
    ]
