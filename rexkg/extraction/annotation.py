"""A language model's answers → labels. What is faulty is counted in `dropped`, and never becomes a label."""

from collections import Counter
from collections.abc import Sequence

from rexkg.extraction.chat import Unanswered
from rexkg.extraction.locating import labels_by_term, named, relation_between, with_entities, with_relations
from rexkg.schema import ENTITY_LABELS, RELATION_LABELS, Sentence, Tokens
from rexkg.terms import can_be_node

TEXT = {"type": "string"}
FIELDS = {
    "entities": {"term": TEXT, "label": TEXT | {"enum": ENTITY_LABELS}},
    "relations": {"source": TEXT, "label": TEXT | {"enum": RELATION_LABELS}, "target": TEXT},
}
Items = Sequence[dict[str, str]]


def question(sentence: Sentence) -> str:
    """The sentence, and its entities if it has them yet."""
    listed = []
    for entity in sentence.entities:
        alike = named(sentence, term := sentence.term(entity))
        listed.append(f"{term}#{alike.index(entity) + 1} = {entity.label}" if alike[1:] else f"{term} = {entity.label}")
    return f"Sentence: {' '.join(sentence.tokens)}" + f"\nEntities: {'; '.join(listed)}" * bool(listed)


def read_entities(tokens: Tokens, items: Items, dropped: Counter[str]) -> Sentence:
    terms = [(item["term"], item["label"]) for item in items]
    marked = with_entities(tokens, terms)  # with unknown labels too, or the next label would slide into their place
    for term, labels in labels_by_term(terms).items():
        if not (occurrences := len(named(marked, term))):
            dropped["no term of the sentence"] += len(labels)
            continue
        # Which of two effusions is denied cannot be guessed.
        if len(labels) != occurrences and (
            len(set(labels)) > 1 or (len(labels) < occurrences and "present" in labels[0])
        ):
            raise Unanswered("unclear about a repeated term")
        dropped.update("unknown label" for label in labels if label not in ENTITY_LABELS)
    entities = tuple(entity for entity in marked.entities if entity.label in ENTITY_LABELS)
    if not entities and any(can_be_node(term.lower()) for term, _ in terms):
        raise Unanswered("no usable label")  # which is not to say that there is nothing to label
    return Sentence(tokens, entities)


def read_relations(sentence: Sentence, items: Items, dropped: Counter[str]) -> Sentence:
    known = [relation_between(sentence, **item) for item in items if item["label"] in RELATION_LABELS]
    labelled = with_relations(sentence, known)
    faults = {
        "unknown label": len(items) - len(known),
        "not between two entities": known.count(None),
        "second relation of a pair": len(set(known) - {None}) - len(labelled.relations),
    }
    dropped.update(+Counter(faults))
    if items and not labelled.relations:
        raise Unanswered("no usable label")
    return labelled
