"""A sentence of the reference for each of the largest gaps, for users who ask for them."""

import re
from collections.abc import Collection

import pandas as pd

from rexkg.analysis.gaps import LARGEST
from rexkg.analysis.screening import Screen, is_about_people, known_words
from rexkg.schema import Sentence
from rexkg.sides import Side

NUMBER = re.compile(r"\d{3}|\d\W+\d+\W+\d")  # as in ids and dates
GOOD_LENGTH = 8


def find_examples(gaps: pd.DataFrame, reference: Side, screen: Screen) -> dict[tuple[str, str], str]:
    """By term and target. The target is empty unless the gap is a relation."""
    if not (reference.corpus and reference.occurrences):
        return {}
    nodes, examples = reference.occurrences.nodes, {}
    largest = gaps.groupby("candidate").head(LARGEST).fillna({"target": ""})
    for term, target in set(zip(largest.term, largest.target, strict=True)):
        sentences = {sentence for at in set(nodes[term].reports) for sentence in reference.corpus.reports[at].sentences}
        showing = (s for s in sentences if _shows(s, nodes[term].terms, nodes[target].terms if target else ()))
        if found := [
            (_is_denial(s), abs(len(s.tokens) - GOOD_LENGTH), s.tokens) for s in showing if _is_safe(s, screen)
        ]:
            examples[term, target] = re.sub(r" (?=[.,;:)])|(?<=\() ", "", " ".join(min(found)[-1]))
    return examples


def _shows(sentence: Sentence, terms: Collection[str], targets: Collection[str]) -> bool:
    if targets:
        return any(sentence.term(a) in terms and sentence.term(b) in targets for a, b, _ in sentence.relations)
    return any(sentence.term(entity) in terms for entity in sentence.entities)


def _is_denial(sentence: Sentence) -> bool:
    return any(entity.label.endswith("_notpresent") for entity in sentence.entities)


def _is_safe(sentence: Sentence, screen: Screen) -> bool:
    """Every word is of the package's vocabulary, or a term that passes."""
    terms = {sentence.term(entity) for entity in sentence.entities}
    words = [token.lower() for token in sentence.tokens if any(map(str.isalnum, token))]
    are_known = all(screen.passes(word) and (word in known_words() or word in terms) for word in words)
    return are_known and not is_about_people(sentence.tokens) and not NUMBER.search(" ".join(sentence.tokens))
