"""Text as it was typed or pasted → plain characters, with a way back to the original offsets."""

import re
import unicodedata

LOOKALIKES = {"‐": "-", "‒": "-", "–": "-", "−": "-", "—": " - ", "×": "x", "‘": "'", "’": "'", "“": '"', "”": '"'}
# Each keeps its length, so that only single characters move offsets. The last two are left by Excel and Markdown.
SEQUENCES = {"\r\n": " \n", "\\n": " \n", "_x000D_": " " * 7, "**": "  "}
MARKUP = re.compile(r"</?[a-zA-Z|][\w|]{0,20} ?/?>|\[(?:CLS|SEP|PAD|UNK)\]|\x1b\[[\d;]{0,12}m")  # HTML, <pad>, colours
SECTION_TAG = re.compile(r"<(findings|impression|indication|comparison)>", re.IGNORECASE)
LINE_TAG = re.compile(r"<(?:br|/p|/li)\b")


class _PlainCharacters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        if chr(code) in "\n\r\v\f\x85\u2028\u2029":
            self[code] = "\n"
        elif chr(code).isspace():
            self[code] = " "
        else:
            parts = unicodedata.normalize("NFKD", chr(code))
            visible = (part for part in parts if unicodedata.category(part) not in ("Cc", "Cf", "Cs", "Mn"))
            self[code] = "".join(LOOKALIKES.get(part, part) for part in visible)
        return self[code]


PLAIN = _PlainCharacters()


def clean(text: str) -> str:
    """Drop invisible characters, accents and markup, and make all spaces, line breaks, dashes and quotes plain."""
    return _without_sequences(text).translate(PLAIN)


def origins(text: str) -> list[int]:
    """For each character of `clean(text)`, its offset in `text`."""
    return [offset for offset, character in enumerate(_without_sequences(text)) for _ in PLAIN[ord(character)]]


def _without_sequences(text: str) -> str:
    for sequence, plain in SEQUENCES.items():
        text = text.replace(sequence, plain)
    if "<" in text:
        reasoning, tag, answer = text.rpartition("</think>")  # what a model weighed is not what it reported
        text = SECTION_TAG.sub(r"\1: ", " " * len(reasoning + tag) + answer)
    return MARKUP.sub(lambda tag: ("\n" if LINE_TAG.match(tag[0]) else "").rjust(len(tag[0])), text)
