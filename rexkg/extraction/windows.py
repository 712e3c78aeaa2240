"""Sentences that are longer than the encoder can read: cut into overlapping windows, and joined again."""

from collections.abc import Iterable, Sequence

from rexkg.schema import Entity, Relation, Sentence, Tokens


def window_starts(length: int, size: int) -> range:
    """Windows overlap by half, so that each word has a quarter of a window of context on both sides."""
    stride = size // 2
    return range(0, max(length - size + stride, 1), stride) if length else range(0)


def cut(sentence: Sentence, size: int) -> list[Sentence]:
    """The windows of a sentence, each with the labels that lie wholly inside it."""
    if 0 < len(sentence.tokens) <= size:
        return [sentence]
    windows = []
    for start in window_starts(len(sentence.tokens), size):
        inside = {e: _moved(e, -start) for e in sentence.entities if start <= e.start and e.end < start + size}
        relations = _relations_among(inside, sentence.relations)
        windows.append(type(sentence)(sentence.tokens[start : start + size], tuple(inside.values()), relations))
    return windows


def join(tokens: Tokens, windows: Sequence[Sentence], size: int) -> Sentence:
    """Each entity comes from the window in whose middle it lies, and each relation from the first that has it."""
    if len(windows) == 1:
        return windows[0]
    starts = window_starts(len(tokens), size)
    entities: list[Entity] = []
    for start, window in zip(starts, windows, strict=True):
        low = start + size // 4 if start else 0
        high = start + starts.step + size // 4 if start != starts[-1] else len(tokens)
        for entity in (_moved(entity, start) for entity in window.entities):
            if low <= entity.start < high and not (entities and entity.start <= entities[-1].end):
                entities.append(entity)

    chosen = set(entities)
    relations: dict[frozenset[Entity], Relation] = {}
    for start, window in zip(starts, windows, strict=True):
        kept = {entity: moved for entity in window.entities if (moved := _moved(entity, start)) in chosen}
        for relation in _relations_among(kept, window.relations):
            relations.setdefault(frozenset((relation.source, relation.target)), relation)
    return Sentence(tokens, tuple(entities), tuple(relations.values()))


def _moved(entity: Entity, by: int) -> Entity:
    return Entity(entity.start + by, entity.end + by, entity.label)


def _relations_among(moved: dict[Entity, Entity], relations: Iterable[Relation]) -> tuple[Relation, ...]:
    return tuple(Relation(moved[a], moved[b], label) for a, b, label in relations if a in moved and b in moved)
