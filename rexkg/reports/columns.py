"""Which columns of a table hold the text, the id and the split."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from rexkg.errors import InputError
from rexkg.reports.cleaning import clean
from rexkg.reports.sections import SECTIONS

# Names are matched in lower case, without spaces or punctuation.
WHOLE_TEXT = re.compile(r"(?:radiology|full)?reports?(?:text)?|(?:full)?texts?|captions?")
SECTION_TEXT = {
    "findings": re.compile(r"(?:section)?findings?(?:en|section|text)?"),
    "impression": re.compile(r"(?:section)?impressions?(?:en|section|text)?"),
}
OTHER_TEXT = re.compile(
    r"(?:section)?(?:indication|(?:clinical)?(?:history|information)|comparison|technique|lastparagraph)(?:en)?"
)
BESIDE_THE_TEXT = re.compile(r"section.*|context|prompt|instruction|question|input|query|notes?|comments?|remarks?")
_OF_TEXT = r"(?:reports?|texts?|findings|impressions?|captions?)?"
GENERATED = re.compile(
    rf"{_OF_TEXT}(?:model)?(?:pred(?:s|ict|icted|ictions?)?|gen(?:erated|erations?)?|hyp(?:othes[ie]s)?|candidates?"
    rf"|outputs?|res|responses?|answers?){_OF_TEXT}(?:v?\d+|[ab])?"
)
TRUE = re.compile(
    rf"{_OF_TEXT}(?:gts?|groundtruths?|true|truth|gold|refs?|references?|targets?|original|radiologists?|actual){_OF_TEXT}"
)
IDS = (  # the first that a file has is taken
    *("studyid", "study", "pathtoimage", "volumename", "uid", "reportid", "dockey", "accession", "accessionnumber"),
    *("caseid", "examid", "id", "imageid", "dicomid", "rocoid", "pathtodcm", "path", "filename"),
)
PER_FILE = "for this file alone, give it as {{path:FILE,{0}:NAME}}"


@lru_cache(maxsize=1024)
def plain(name: object) -> str:
    return re.sub(r"[\W_]", "", clean(str(name)).lower())


def is_known(name: object) -> bool:
    patterns = (WHOLE_TEXT, GENERATED, TRUE, *SECTION_TEXT.values())
    return plain(name) in IDS or any(pattern.fullmatch(plain(name)) for pattern in patterns)


@dataclass(frozen=True)
class Columns:
    path: object
    names: Mapping[str, Sequence[Any]]  # each with a sample of its cells that are not empty

    def text(self, section: str, generated: bool, chosen: str | None) -> list[str]:
        """The columns to score. Of a file that holds both sides, `generated` picks the model's."""
        if chosen is not None:
            return [self.named(chosen, "text_column")]
        own, other = (GENERATED, TRUE) if generated else (TRUE, GENERATED)
        if own_side := self._without_labels(own):
            return self._of_section(own_side, section)
        # A column with a model's name could be the one that is meant, and a side would be scored against itself.
        unknown = [name for name in self.names if self._is_unknown_prose(name)]
        parts = [self._without_labels(SECTION_TEXT[part]) for part in SECTION_TEXT if part in SECTIONS[section]]
        if parts and all(parts):
            return [self._only(part) for part in parts]
        if whole := self.matching(WHOLE_TEXT):
            return [self._only(whole + unknown * generated)]
        sections = self.matching(*SECTION_TEXT.values())
        if sections and section in ("both", "all"):
            return sections if section == "both" else self.matching(OTHER_TEXT, *SECTION_TEXT.values())
        if sections:
            raise self._error(f"has no column for the {section}, so try section=both", "text_column")
        return [self._only(found + unknown if (found := self.matching(other)) else [])]

    def id(self, chosen: str | None) -> str | None:
        if chosen is not None:
            return None if plain(chosen) == "none" else self.named(chosen, "id_column")
        return next((name for known in IDS for name in self.names if plain(name) == known), None)

    def split(self) -> str | None:
        return next((name for name in self.names if plain(name) == "split"), None)

    def matching(self, *patterns: re.Pattern[str]) -> list[str]:
        return [name for name in self.names if any(pattern.fullmatch(plain(name)) for pattern in patterns)]

    def named(self, chosen: str, option: str) -> str:
        found = [chosen] if chosen in self.names else [name for name in self.names if plain(name) == plain(chosen)]
        if len(found) != 1:
            raise self._error(f"has no column '{chosen}'", option)
        return found[0]

    def _without_labels(self, pattern: re.Pattern[str]) -> list[str]:
        """Beside a `report`, a `target` of 0 and 1 or a `finding` of one word is a class label."""

        def is_label(cell: Any) -> bool:
            is_term = pattern is not GENERATED and len(str(cell).split()) <= 2 and not str(cell).endswith(".")
            return is_term or not re.search("[a-z]", str(cell), re.IGNORECASE)

        labels = [name for name, cells in self.names.items() if cells and all(map(is_label, cells))]
        return [name for name in self.matching(pattern) if not (name in labels and self.matching(WHOLE_TEXT))]

    def _is_unknown_prose(self, name: str) -> bool:
        sentences = sum(isinstance(cell, str) and "." in cell and len(cell.split()) > 2 for cell in self.names[name])
        is_expected = is_known(name) or name in self.matching(OTHER_TEXT, BESIDE_THE_TEXT)
        return not is_expected and 2 * sentences > len(self.names[name])

    def _of_section(self, names: list[str], section: str) -> list[str]:
        """Of columns such as `pred_findings` and `pred_impression`, those of the section."""
        parts = {part: found for part in SECTION_TEXT if (found := [name for name in names if part in plain(name)])}
        if sum(map(len, parts.values())) != len(names):
            return [self._only(names)]
        if not (wanted := [part for part in parts if part in (SECTIONS[section] or SECTION_TEXT)]):
            raise self._error(f"has no column for the {section}, so try section=both", "text_column")
        return [self._only(parts[part]) for part in wanted]

    def _only(self, names: list[str]) -> str:
        if len(names) != 1:
            fault = "has several columns that may hold" if names else "has no columns that are known to hold"
            raise self._error(f"{fault} the reports", "text_column")
        return names[0]

    def _error(self, fault: str, option: str) -> InputError:
        # A cell that is mistaken for a name could be report text, which no message shows.
        shown = [name if len(name) <= 40 and len(name.split()) <= 3 else "…" for name in list(self.names)[:50]]
        return InputError(
            f"{self.path} {fault}. Its columns are: {', '.join(shown)}. "
            f"Choose one with {option}=NAME or, {PER_FILE.format(option)}."
        )
