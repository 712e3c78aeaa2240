"""Labels that name terms, not places, as language models give them → spans of a sentence."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, repeat

from rexkg.graph.terms import can_be_node
from rexkg.schema import Entity, Relation, Sentence, Tokens, tokenize


def places(tokens: Tokens, term: str) -> list[range]:
    """Where the term stands, as whole tokens. Nowhere, if it is a date, a bare number or a de-identification mark."""
    words, lower = tokenize(term), tuple(map(str.lower, tokens))
    starts = range(len(tokens)) if can_be_node(" ".join(words)) else ()
    return [range(at, at + len(words)) for at in starts if lower[at : at + len(words)] == words]


def with_entities(tokens: Tokens, terms: Sequence[tuple[str, str]]) -> Sentence:
    """Marks every occurrence of each (term, label). Longer terms win.

    A term that is listed several times gives its labels to its occurrences in order, and the last to any that remain.
    """
    labels = defaultdict(list)
    for term, label in terms:
        labels[tokenize(term)].append(label)
    entities, taken = [], set[int]()
    for words in sorted(labels, key=len, reverse=True):
        own = chain(labels[words], repeat(labels[words][-1]))
        for span in places(tokens, " ".join(words)):
            if taken.isdisjoint(span):
                entities.append(Entity(span[0], span[-1], next(own)))
                taken.update(span)
    return Sentence(tokens, tuple(sorted(entities)))


def named(sentence: Sentence, name: str) -> list[Entity]:
    """The entities with this text, or only the second of them for `left#2`."""
    term, mark, ordinal = (
        name.rpartition("#") if name.rpartition("#")[2].isdecimal() and "#" in name else (name, "", "")
    )
    found = [entity for entity in sentence.entities if sentence.term(entity) == " ".join(tokenize(term))]
    return [entity for at, entity in enumerate(found, 1) if not mark or str(at) == ordinal]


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
