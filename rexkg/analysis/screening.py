"""Which terms may stand on a page that is shared. An extractor can mistake a person's name or an id for a term."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain

import pandas as pd

from rexkg.files import ASSETS, read_text
from rexkg.graph.terms import spelling
from rexkg.schema import Corpus, Tokens

WORD = re.compile(r"[^\W_]+")
TITLES = {"dr", "drs", "doctor", "mr", "mrs", "ms", "miss", "prof", "professor", "nurse"}
ABOUT_PEOPLE = TITLES | {
    *("md", "rn", "np", "phd", "frcr", "mbbs", "patient", "pt", "name", "named", "mrn", "dob", "born", "accession"),
    *("radiologist", "physician", "resident", "attending", "fellow", "surgeon", "technologist", "sonographer"),
    *("discussed", "communicated", "relayed", "conveyed", "notified", "informed", "called", "phoned", "telephoned"),
    *("paged", "spoke", "signed", "dictated", "transcribed", "reviewed", "reported", "interpreted", "approved"),
    *("verified", "read", "referred", "requested", "ordered", "thank", "thanks", "sincerely", "regards"),
}
# A capitalised word inside a sentence, with the one before it.
PROPER_NOUN = re.compile(r"\b([^\W_]+)(?=,?[\s('’-]{1,9}([A-ZÀ-Þ][a-zß-ÿ]\w*))")
CLINICAL_ENDING = re.compile(
    r"\w{3}(?:itis|osis|iasis|oma|omas|omata|ectomy|otomy|ostomy|plasty|pathy|graph\w*|gram|scop\w+|megaly|ectasia"
    r"|plasia|emia|cele|tions?|sions?|ments?|ness|ity|ities|ical|ular|ated|ized|ally|ous|ive|[aeo]tic|able|ible)$"
)
TERM_COLUMNS = ("term", "source", "target", "descriptor", "term_1", "term_2", "term_3")


class Screen:
    """A word of the package's own vocabulary passes. Any other needs the reports to show that it is no name.

    That is so if it stands in a sentence that is not about people, and never after a title or with a capital inside a
    sentence. Without reports, as for a saved graph, it needs a clinical ending.
    """

    def __init__(self, corpora: Sequence[Corpus]) -> None:
        reports = [report for corpus in corpora for report in corpus.reports]
        sentences = {sentence.tokens for report in reports for sentence in report.sentences}
        about_people = {tokens for tokens in sentences if is_about_people(tokens)}
        self.plain = _words(" ".join(set(chain(*(sentences - about_people)))))
        self.titled = {word for tokens in about_people for word in _after_titles(tokens)}
        pairs = {pair for text in {report.text for report in reports} for pair in PROPER_NOUN.findall(text)}
        self.suspect = self.titled | _words(" ".join(f"{a} {b}" if a.istitle() else b for a, b in pairs))
        self.ids = _words(" ".join(report.id for corpus in corpora if corpus.has_ids for report in corpus.reports))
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
        could_be_name = not re.search(r"[^\w .,'’-]|[\d_]", term)
        return all(self._word_passes(word, could_be_name) for word in _words(term))

    def _word_passes(self, word: str, could_be_name: bool) -> bool:
        if word in known_words():
            return word in self.plain or word not in self.titled
        if word in self.suspect or re.search(r"\d{3}", word) or (word in self.ids and not word.isdigit()):
            return False
        return word in self.plain or not could_be_name or bool(CLINICAL_ENDING.search(word))


def is_about_people(tokens: Tokens) -> bool:
    return not ABOUT_PEOPLE.isdisjoint(map(str.lower, tokens))


@cache
def known_words() -> frozenset[str]:
    """The words of the lexicon and the descriptors, and of the bundled sentences that are not about people."""
    files = [ASSETS / "lexicon.txt", ASSETS / "descriptors.txt", *(ASSETS / "corpus").rglob("*.txt")]
    lines = (line for file in files for line in read_text(file).splitlines() if not line.startswith(("#", " ")))
    by_line = (_words(line) | _words(spelling(line)) for line in lines)
    return frozenset(chain(*(words for words in by_line if ABOUT_PEOPLE.isdisjoint(words))))


def _after_titles(tokens: Tokens) -> set[str]:
    words = WORD.findall(" ".join(tokens).lower())
    return {word for at, title in enumerate(words) if title in TITLES for word in words[at + 1 : at + 3]}


def _words(text: str) -> set[str]:
    return set(WORD.findall(text.lower()))
