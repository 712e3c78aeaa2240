"""Which terms may stand on a page that is shared. An extractor can mistake a person's name or an id for a term."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain

import pandas as pd

from rexkg import ASSETS
from rexkg.files import read_text
from rexkg.schema import Corpus, Tokens
from rexkg.terms import spelling

WORD = re.compile(r"[^\W_]+")
TITLES = {"dr", "drs", "doctor", "mr", "mrs", "ms", "miss", "prof", "professor", "nurse"}
ABOUT_PEOPLE = TITLES | {
    *("md", "rn", "np", "phd", "frcr", "mbbs", "patient", "pt", "name", "named", "mrn", "dob", "born", "accession"),
    *("radiologist", "physician", "resident", "attending", "fellow", "surgeon", "technologist", "sonographer"),
    *("discussed", "communicated", "relayed", "conveyed", "notified", "informed", "called", "phoned", "telephoned"),
    *("paged", "spoke", "signed", "dictated", "transcribed", "reviewed", "reported", "interpreted", "approved"),
    *("verified", "read", "referred", "requested", "ordered", "thank", "thanks", "sincerely", "regards"),
}
BEFORE_A_NAME = TITLES | {"by", "per"}
HAS_CASE = re.compile(r"(?:^|[.:]\s+)[A-Z][a-z]")
HARMLESS_NUMBER = re.compile(r"[a-z]?\d{1,2}(?:[a-z]|st|nd|rd|th)?")  # t12, 5th
CLINICAL_ENDING = re.compile(
    r"\w{3}(?:itis|osis|iasis|oma|omas|omata|ectomy|otomy|ostomy|plasty|pathy|graph\w*|gram|scop\w+|megaly|ectasia"
    r"|plasia|emia|cele|tions?|sions?|ments?|ness|ity|ities|ical|ular|ated|ized|ally|ous|ive|[aeo]tic|able|ible)$"
)
TERM_COLUMNS = ("term", "source", "target", "descriptor", "term_1", "term_2", "term_3")


class Screen:
    """A word of the package's own vocabulary passes. Any other must be shown to be no name.

    It takes a clinical ending, or a report with capitals that has the word in lower case, in a sentence that is not
    about people. It fails in any case if it follows a title, or if such reports always give it a capital.
    """

    def __init__(self, corpora: Sequence[Corpus]) -> None:
        reports = [report for corpus in corpora for report in corpus.reports]
        sentences = {sentence.tokens for report in reports for sentence in report.sentences}
        about_people = set(filter(is_about_people, sentences))
        self.plain = _words(" ".join(set(chain(*(sentences - about_people)))))
        self.titled = {word for tokens in about_people for word in _after(TITLES, tokens, 2)}
        written = {
            word for text in filter(HAS_CASE.search, {own.text for own in reports}) for word in WORD.findall(text)
        }
        self.vouched = self.plain & written
        self.suspect = self.titled | (_words(" ".join(written)) - written)
        self.suspect |= {
            word for own in sentences if not BEFORE_A_NAME.isdisjoint(own) for word in _after(BEFORE_A_NAME, own, 1)
        }
        self.ids = _words(" ".join(own.id for corpus in corpora if corpus.has_ids for own in corpus.reports))
        self.passes = cache(self._passes)

    def table(self, table: pd.DataFrame) -> pd.DataFrame:
        """Without the rows about terms that do not pass."""
        for column in (column for column in TERM_COLUMNS if column in table):
            table = table.loc[[self._may_stand(term) for term in table[column]]]
        if "nearest" in table:
            table = table.assign(nearest=table.nearest.where(table.nearest.map(self._may_stand).astype(bool)))
        return table

    def _may_stand(self, cell: object) -> bool:
        return not isinstance(cell, str) or self.passes(cell)

    def _passes(self, term: str) -> bool:
        could_be_name = not re.search(r"[^\w .,'’-]|_", term)
        return all(self._word_passes(word, could_be_name) for word in _words(term))

    def _word_passes(self, word: str, could_be_name: bool) -> bool:
        if not word.isalpha():
            return bool(HARMLESS_NUMBER.fullmatch(word)) and (word in known_words() or word not in self.ids)
        if word in known_words():
            return word in self.plain or word not in self.titled
        if word in self.suspect or word in self.ids:
            return False
        return word in self.vouched or not could_be_name or bool(CLINICAL_ENDING.search(word))


def is_about_people(tokens: Tokens) -> bool:
    return not ABOUT_PEOPLE.isdisjoint(map(str.lower, tokens))


@cache
def known_words() -> frozenset[str]:
    """The words of the lexicon and the descriptors, and of the bundled sentences that are not about people."""
    files = [ASSETS / "lexicon.txt", ASSETS / "descriptors.txt", *(ASSETS / "corpus").rglob("*.txt")]
    lines = (line for file in files for line in read_text(file).splitlines() if not line.startswith(("#", " ")))
    by_line = (_words(f"{line} {spelling(line)}" if "-" in line else line) for line in lines)
    return frozenset(chain(*(words for words in by_line if ABOUT_PEOPLE.isdisjoint(words))))


def _after(cues: set[str], tokens: Tokens, count: int) -> set[str]:
    words = WORD.findall(" ".join(tokens).lower())
    return {word for at, cue in enumerate(words) if cue in cues for word in words[at + 1 : at + 1 + count]}


def _words(text: str) -> set[str]:
    return set(WORD.findall(text.lower()))
