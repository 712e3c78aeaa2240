"""How all plots look. They stay readable in grey and for colour-blind readers: no colour carries meaning alone."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]  # Okabe and Ito's
MARKERS = "osD^v"
LONGEST_LABEL = 26
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # a dollar in a name is a dollar
    "text.usetex": False,
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "rexkg",
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "savefig.dpi": 200,
}


def label(text: str, longest: int = LONGEST_LABEL) -> str:
    """Matplotlib hides a legend entry that begins with an underscore, and SVG cannot hold control characters."""
    text = "".join(character if character.isprintable() else " " for character in text).lstrip("_")
    return text if len(text) <= longest else f"{text[: longest // 2 - 1]}…{text[-longest // 2 :]}"


def labels(texts: Iterable[str]) -> list[str]:
    """Names that would be shortened alike stay whole."""
    short = {text: label(text) for text in texts}
    takers = Counter(short.values())
    return [own if takers[own] == 1 else label(text, len(text)) for text, own in short.items()]
