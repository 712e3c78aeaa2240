"""PURE (Zhong and Chen 2021): entities first, then the relations among them."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from rexkg.errors import InputError, require_at_least, require_share
from rexkg.extraction.encoder import Encoder, Words
from rexkg.extraction.entities import EntityModel, Spans, found_spans, labelled_spans
from rexkg.extraction.relations import (
    DIRECTED_LABELS,
    MarkerRelationModel,
    OnePassRelationModel,
    entity_pairs,
    labelled_pairs,
)
from rexkg.pretrained import load_pretrained
from rexkg.schema import ENTITY_LABELS, Entity, Relation, Sentence, Tokens, shared_entity


@dataclass(frozen=True)
class PureSettings:
    """conf/model/pure.yaml explains each setting."""

    relations: str = "one_pass"
    positions_per_word: int = 1
    max_span_width: int = 8
    hidden: int = 128
    dropout: float = 0.1

    def __post_init__(self) -> None:
        if self.relations not in ("one_pass", "markers"):
            raise InputError(f"model.relations must be one_pass or markers, not '{self.relations}'.")
        for name in ("positions_per_word", "max_span_width", "hidden"):
            require_at_least(1, f"model.{name}", getattr(self, name))
        require_share("model.dropout", self.dropout)


class Pure(nn.Module):
    """The entity model and the relation model. It takes sentences of 1 to `encoder.max_words` words."""

    def __init__(self, transformer: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, settings: PureSettings):
        super().__init__()
        self.settings = settings
        self.encoder = Encoder(transformer, tokenizer, settings.positions_per_word)
        self.entities = EntityModel(self.encoder.width, settings.hidden, settings.max_span_width, settings.dropout)
        self.relations = (
            OnePassRelationModel(self.encoder.width, settings.hidden, settings.dropout)
            if settings.relations == "one_pass"
            else MarkerRelationModel(deepcopy(self.encoder), settings.dropout)
        )

    @classmethod
    def untrained(cls, encoder: str, layers: int | None, settings: PureSettings) -> Pure:
        """Start from a pretrained encoder, by name or folder, of which the lowest `layers` are kept."""
        if layers is not None:
            require_at_least(1, "model.layers", layers)
        way_out = "Give model.encoder another name, such as sentence-transformers/all-MiniLM-L6-v2, or a folder."
        return cls(*load_pretrained(encoder, way_out, layers), settings)

    def entity_loss(self, sentences: Sequence[Sentence], words: Words) -> Tensor:
        return self.entities.loss(words, labelled_spans(sentences, words.vectors.device))

    def relation_loss(self, sentences: Sequence[Sentence], words: Words) -> Tensor:
        """As in the paper, relations are learnt on the labelled entities."""
        device = words.vectors.device
        logits = self.relations([sentence.tokens for sentence in sentences], words, labelled_spans(sentences, device))
        return nn.functional.cross_entropy(logits, labelled_pairs(sentences, device), reduction="sum")

    def read(self, sentences: Sequence[Tokens]) -> Words:
        words: Words = self.encoder(self.encoder.collate(sentences))
        return words

    @torch.inference_mode()
    def predict(self, sentences: Sequence[Tokens], relations: bool = True) -> list[tuple[Sentence, float]]:
        """Each sentence with its labels, and the margin of its closest call, in logits."""
        words = self.read(sentences)
        spans, logits = self.entities(words)
        margins = _lowered(logits.new_full((len(sentences),), torch.inf), spans.sentence, logits)
        spans, keep = found_spans(spans, logits)
        margins[spans.sentence[~keep]] = 0
        spans = spans.where(keep)

        triplets = []
        if relations:
            earlier, later = entity_pairs(spans)
            logits = self.relations(sentences, words, spans)
            margins = _lowered(margins, spans.sentence[earlier], logits)
            classes = logits.argmax(1)
            triplets = torch.stack([earlier, later, classes], dim=1)[classes > 0].tolist()
        return list(zip(_decode(sentences, spans, triplets), margins.tolist(), strict=True))


def _lowered(margins: Tensor, sentence: Tensor, logits: Tensor) -> Tensor:
    best, second = logits.topk(2).values.T
    return margins.scatter_reduce(0, sentence, best - second, "amin")


def _decode(sentences: Sequence[Tokens], spans: Spans, triplets: list[list[int]]) -> list[Sentence]:
    owners, starts, ends, labels = (field.tolist() for field in spans)
    found = list(map(shared_entity, starts, ends, (ENTITY_LABELS[label - 1] for label in labels), strict=True))
    entities: list[list[Entity]] = [[] for _ in sentences]
    relations: list[list[Relation]] = [[] for _ in sentences]
    for owner, entity in zip(owners, found, strict=True):
        entities[owner].append(entity)
    for earlier, later, number in triplets:
        label, forwards = DIRECTED_LABELS[number - 1]
        source, target = (earlier, later) if forwards else (later, earlier)
        relations[owners[earlier]].append(Relation(found[source], found[target], label))
    return list(map(Sentence, sentences, map(tuple, entities), map(tuple, relations), strict=True))
