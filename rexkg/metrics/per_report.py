"""What single reports show and a corpus's graph cannot: whom a report is about, repetition, and prior studies."""

import re
from collections.abc import Mapping
from functools import cache

import numpy as np

from rexkg.graph.building import concept_key
from rexkg.graph.counting import Tally, is_term
from rexkg.graph.interfaces import Linker
from rexkg.metrics.arrays import Floats
from rexkg.schema import Corpus, Report, Sentence

STUDY = r"(?:stud(?:y|ies)|exam\w*|radiographs?|films?|x-?rays?|cxrs?|scans?|imag\w+|ct|mri?|ultrasound|priors?)"
PRIOR_STUDY = re.compile(
    r"\b(?:unchanged|stable|interval(?! (?:is|are|of|measur\w+)\b)|interim|again|re-?demonstrat\w+|re-?identified"
    r"|persist\w+|improv\w+|worse\w*|resolv\w+|no longer|new|newly|previously|(?:has|have) (?:in|de)creased"
    r"|no (?!acute)(?:\w+ )?change|not (?:\w+ )?changed"
    r"|(?:from|than|since|to|on|with) (?:the )?(?:prior|previous) ?(?:[.,]|$)"
    rf"|(?:prior|previous|earlier|preceding|last|comparison) (?:\S+ ){{0,2}}{STUDY}|since (?:\d|xxx|__)"
    r"|(?:compared?|comparison) (?:is made )?(?:to|with)(?! (?:the )?(?:left|right|contralateral|other|opposite)\b))"
    r"(?:\b|(?<=[.,\dx_]))"
)
NO_PRIOR_STUDY = re.compile(
    rf"\b(?:no|without) (?:\w+ )?(?:comparisons?|priors|(?:prior|previous|old) (?:\S+ ){{0,2}}{STUDY})\b"
    r"|\b(?:recommend\w*|unavailable|not available|would be)\b"
)


class GraphF1:
    """F1 of two reports' terms and relations. A denied term, and a relation to it, differs from the asserted one.

    Terms are linked, but pass no threshold: a finding that occurs once in the corpus counts.
    """

    def __init__(self, link: Linker, terms: Mapping[str, Tally]) -> None:
        self.concept = cache(lambda term: concept_key(term, terms[term].type, link))
        self.sentence_facts = cache(self._sentence_facts)

    def __call__(self, references: list[Report], candidates: list[Report]) -> Floats:
        pairs = zip(map(self._facts, references), map(self._facts, candidates), strict=True)
        return np.array([2 * len(a & b) / (len(a) + len(b)) if a or b else 1.0 for a, b in pairs])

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
    return bool(PRIOR_STUDY.search(sentence)) and not NO_PRIOR_STUDY.search(sentence)
