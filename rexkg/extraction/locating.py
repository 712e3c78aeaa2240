"""Labels that name terms, not places, as language models give them → spans of a sentence."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, chain, repeat, takewhile

from rexkg.schema import Entity, Relation, Sentence, Tokens, tokenize
from rexkg.terms import as_term, can_be_node


def places(tokens: Tokens, term: str) -> list[range]:
    """Where the term stands, as whole tokens. Nowhere, if it is a date, a bare number or a de-identification mark."""
    wanted, found = squeezed(term), []
    for start in range(len(tokens)) if can_be_node(as_term(term)) else ():
        ends = takewhile(wanted.startswith, accumulate(map(str.lower, tokens[start:])))
        found += [range(start, start + length) for length, text in enumerate(ends, 1) if text == wanted][:1]
    return found


def squeezed(term: str) -> str:
    """Without spaces, since `1.5cm` is one token in some files and two in others."""
    return "".join(term.lower().split())


def labels_by_term(terms: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    labels = defaultdict(list)
    for term, label in terms:
        labels[as_term(term)].append(label)
    return labels


def with_entities(tokens: Tokens, terms: Sequence[tuple[str, str]]) -> Sentence:
    """Marks every occurrence of each (term, label). Longer terms win.

    A term that is listed several times gives its labels to its occurrences in order, and the last to any that remain.
    """
    labels = labels_by_term(terms)
    entities, taken = [], set[int]()
    for term in sorted(labels, key=lambda term: -len(tokenize(term))):
        own = chain(labels[term], repeat(labels[term][-1]))
        for span in places(tokens, term):
            if taken.isdisjoint(span):
                entities.append(Entity(span[0], span[-1], next(own)))
                taken.update(span)
    return Sentence(tokens, tuple(sorted(entities)))


def named(sentence: Sentence, name: str) -> list[Entity]:
    """The entities with this text, or only the second of them for `left#2`."""
    term, *ordinal = re.split(r"#(?=\d+$)", name)
    found = [entity for entity in sentence.entities if squeezed(sentence.term(entity)) == squeezed(term)]
    return [entity for at, entity in enumerate(found, 1) if ordinal in ([], [str(at)])]


def relation_between(sentence: Sentence, source: str, target: str, label: str) -> Relation | None:
    """Where a term occurs twice, the relation joins the nearest occurrences."""
    pairs = [(a, b) for a in named(sentence, source) for b in named(sentence, target) if a != b]
    return Relation(*min(pairs, key=lambda pair: abs(pair[0].start - pair[1].start)), label) if pairs else None


def with_relations(sentence: Sentence, relations: Sequence[Relation | None]) -> Sentence:
    """Two entities keep their first relation alone."""
    by_pair: dict[frozenset[Entity], Relation] = {}
    for relation in filter(None, relations):
        by_pair.setdefault(frozenset((relation.source, relation.target)), relation)
    return sentence._replace(relations=tuple(by_pair.values()))
