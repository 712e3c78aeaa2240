"""The paper's six categories of descriptor."""

from functools import cache

from rexkg import ASSETS
from rexkg.files import read_text
from rexkg.terms import spelling

CATEGORIES = ("severity", "location", "duration", "progression", "size", "number")


@cache
def categories() -> dict[str, str]:
    """The category of each descriptor, by its spelling."""
    lines = (line.partition(":") for line in read_text(ASSETS / "descriptors.txt").splitlines())
    return {spelling(word.strip()): name for name, _, words in lines if name in CATEGORIES for word in words.split(",")}
