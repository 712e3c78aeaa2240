"""Labelled sentences in a form that a person can read and edit (docs/training.md).

small/C left/C pleural/A effusion/D, [8 mm]/S nodule/D in the left/C apex/A.
    small m effusion; left#1 m pleural; effusion l pleural; 8 mm m nodule; nodule l apex; left#2 m apex
"""

import re
from collections.abc import Iterator

from rexkg.errors import InputError
from rexkg.extraction.locating import named
from rexkg.schema import ENTITY_LABELS, RELATION_LABELS, TOKEN, Entity, Relation, Sentence, tokenize

ENTITY_CODES = dict(zip("ADNVXPCS", ENTITY_LABELS, strict=True))
RELATION_CODES = dict(zip("mls", RELATION_LABELS, strict=True))
PIECE = re.compile(rf"(?:\[([^\[\]]+)\]|({TOKEN.pattern}))/([A-Z])\b|({TOKEN.pattern})")
TRIPLET = re.compile(r"(.+?) ([mls]) (.+)")


def parse_notation(text: str, source: str) -> Iterator[Sentence]:
    sentence = None
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            if not line[0].isspace():
                if sentence:
                    yield sentence
                sentence = _parse_sentence(line)
            elif sentence:
                sentence = _with_relations(sentence, line)
            else:
                raise InputError("an indented line holds relations, so it must follow a sentence")
        except InputError as error:
            raise InputError(f"{source}, line {number}: {error}.") from None
    if sentence:
        yield sentence


def _parse_sentence(line: str) -> Sentence:
    tokens: list[str] = []
    entities = []
    for phrase, word, code, plain in PIECE.findall(line):
        start = len(tokens)
        tokens += tokenize(phrase or word or plain)
        if code and code not in ENTITY_CODES:
            raise InputError(f"/{code} is no entity code; use one of {', '.join(ENTITY_CODES)}")
        if code:
            entities.append(Entity(start, len(tokens) - 1, ENTITY_CODES[code]))
    return Sentence(tuple(tokens), tuple(entities))


def _with_relations(sentence: Sentence, line: str) -> Sentence:
    relations = list(sentence.relations)
    for number, triplet in enumerate(filter(str.strip, line.split(";")), 1):
        if not (match := TRIPLET.fullmatch(triplet.strip())):
            raise InputError(f"relation {number} must read 'source code target', with the code m, l or s")
        source, target = (_find(sentence, match[group], f"relation {number}") for group in (1, 3))
        if source == target or any({source, target} == {known.source, known.target} for known in relations):
            raise InputError(f"relation {number} must join two entities that no other relation joins")
        relations.append(Relation(source, target, RELATION_CODES[match[2]]))
    return sentence._replace(relations=tuple(relations))


def _find(sentence: Sentence, name: str, place: str) -> Entity:
    term, _, ordinal = name.partition("#")
    found = named(sentence, term)
    choices = {str(number): entity for number, entity in enumerate(found, 1)}
    if not found:
        raise InputError(f"{place} names a word that is not marked as an entity in the sentence above")
    if len(found) == 1 and not ordinal:
        return found[0]
    if ordinal not in choices:
        raise InputError(f"{place} names a word that is marked {len(found)} times; add #1 to #{len(found)} to it")
    return choices[ordinal]
