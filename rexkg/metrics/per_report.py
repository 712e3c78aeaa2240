"""What single reports show and a corpus's graph cannot: whom a report is about, repetition, and prior studies."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from rexkg.graph.building import concept_key
from rexkg.graph.counting import Tally, is_term
from rexkg.graph.interfaces import Linker
from rexkg.metrics.arrays import Floats
from rexkg.schema import Corpus, Report, Sentence

STUDY = r"(?:stud(?:y|ies)|exam\w*|radiographs?|films?|x-?rays?|cxrs?|scans?|imag\w+|ct|mri?|ultrasound|priors?)"
COMPARISON = re.compile(
    rf"\b(?:prior|previous|earlier|preceding|last|comparison) (?:\S+ ){{0,2}}{STUDY}\b|\bsince (?:\d|xxx|__)"
    r"|\b(?:from|than|since|to|on|with) (?:the )?(?:prior|previous) ?(?:[.,]|$|(?:in|and|with|but)\b)"
    r"|\b(?:than|as) before\b"
    r"|\b(?:compared?|comparison) (?:is made )?(?:to|with)\b(?! (?:the )?(?:left|right|contralateral|other|opposite)\b)"
)
NO_COMPARISON = re.compile(
    rf"\b(?:no|without) (?:\w+ )?(?:comparisons?|priors|(?:prior|previous|old) (?:\S+ ){{0,2}}{STUDY})\b"
    r"|\b(?:recommend\w*|unavailable|not available|would be)\b"
)
CHANGE = re.compile(
    r"\b(?:unchanged|stable|interim|again|re-?demonstrat\w+|re-?identified|improv\w+|worse\w*|resolv\w+|progressed"
    r"|no longer|newly|previously|(?:in|de)creasing|(?:has|have) (?:in|de)creased|been (?:removed|withdrawn|retracted)"
    r"|(?<!rotator )interval(?! (?:is|are|of|measur\w+)\b)|new(?! bone)|persist\w+(?! left (?:superior|svc))"
    r"|no (?!acute)(?:\w+ )?change|not (?:\w+ )?changed)\b"
)
SIDES = {
    word + ending: {word} if word in ("left", "right") else {"left", "right"}
    for word in ("left", "right", "bilateral", "both")
    for ending in ("", "sided", "-sided", "ly")
}


class GraphF1:
    """F1 of two reports' terms and relations. A denied term, and a relation to it, differs from the asserted one.

    Terms are linked, but pass no threshold: a finding that occurs once in the corpus counts.
    """

    def __init__(self, link: Linker, terms: Mapping[str, Tally]) -> None:
        self.concept = cache(lambda term: concept_key(term, terms[term].type, link))
        self.sentence_facts = cache(self._sentence_facts)

    def __call__(self, references: list[Report], candidates: list[Report]) -> Floats:
        return self.shifted(references, candidates, [0])[0]

    def shifted(self, references: list[Report], candidates: list[Report], shifts: Iterable[int]) -> list[Floats]:
        """For each shift, the F1 of every reference with the candidate that many places further on."""
        first, second = ([self._facts(report) for report in side] for side in (references, candidates))
        rounds = (zip(first, second[by:] + second[:by], strict=True) for by in shifts)
        return [np.array([2 * len(a & b) / (len(a) + len(b)) if a or b else 1.0 for a, b in pairs]) for pairs in rounds]

    def sides_agree(self, references: list[Report], candidates: list[Report]) -> list[bool]:
        """For each term to which both reports of a pair give a side, whether it is the same."""
        pairs = zip(map(self._sides, references), map(self._sides, candidates), strict=True)
        return [own == second[term] for first, second in pairs for term, own in first.items() if term in second]

    def _sides(self, report: Report) -> dict[str, set[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        for sentence in report.sentences:
            for source, target, _ in sentence.relations:
                side = SIDES.get(sentence.term(source))
                if side and target.label != "size" and is_term(term := sentence.term(target)):
                    found[self.concept(term)] |= side
        return found

    def _facts(self, report: Report) -> set[object]:
        return set().union(*map(self.sentence_facts, report.sentences))

    def _sentence_facts(self, sentence: Sentence) -> set[object]:
        terms = {
            entity: (self.concept(term), entity.label.endswith("_notpresent"))
            for entity in sentence.entities
            if entity.label != "size" and is_term(term := sentence.term(entity))
        }
        return {*terms.values(), *((terms[a], terms[b]) for a, b, _ in sentence.relations if a in terms and b in terms)}


def distinct_reports(corpus: Corpus) -> int:
    return len({report.words for report in corpus.reports})


def prior_study_reports(corpus: Corpus) -> int:
    refers = cache(refers_to_prior_study)
    return sum(any(refers(" ".join(s.tokens).lower()) for s in report.sentences) for report in corpus.reports)


def refers_to_prior_study(sentence: str) -> bool:
    """Whether it takes an earlier image to write this, by its wording.

    >>> refers_to_prior_study("stable cardiomegaly"), refers_to_prior_study("sequela of prior infection")
    (True, False)
    """
    return bool(CHANGE.search(sentence) or (COMPARISON.search(sentence) and not NO_COMPARISON.search(sentence)))
