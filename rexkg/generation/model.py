"""KGVL-BART: image features join the tags' embeddings, and the grounded graph joins the encoder's states."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import batched
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import (
    BartForConditionalGeneration,
    GenerationConfig,
    PreTrainedTokenizerBase,
)
from transformers.modeling_outputs import BaseModelOutput

from rexkg.errors import InputError, require_at_least, require_share, require_switch
from rexkg.generation.graph_layer import GraphLayer
from rexkg.generation.grounding import Grounder
from rexkg.generation.knowledge import Triple, nodes_of
from rexkg.generation.studies import Tags
from rexkg.generation.transe import WIDTH, Embeddings, relations_of

NOT_SCORED = -100


@dataclass(frozen=True)
class KgvlSettings:
    """conf/model/kgvl.yaml explains each."""

    tags: bool = True
    graph: bool = True
    image_width: int = 0  # of a view's features; 0 without images
    max_input_tokens: int = 300
    max_report_tokens: int = 500
    dropout: float = 0.1
    label_smoothing: float = 0.0

    def __post_init__(self) -> None:
        require_switch("model.tags", self.tags)
        require_switch("model.graph", self.graph)
        for name in ("max_input_tokens", "max_report_tokens"):
            require_at_least(4, f"model.{name}", getattr(self, name))
        for name in ("dropout", "label_smoothing"):
            require_share(f"model.{name}", getattr(self, name))


class Example(NamedTuple):
    tags: Tags
    features: Tensor | None  # [2, width], 0 for a view that is missing
    report: str


class Encoded(NamedTuple):
    states: Any  # [studies, tokens, width]
    mask: Tensor  # [studies, tokens]

    def of(self, studies: Tensor) -> Encoded:
        return Encoded(self.states[studies], self.mask[studies])

    def for_bart(self) -> dict[str, Any]:
        return {"encoder_outputs": BaseModelOutput(self.states), "attention_mask": self.mask}


class KgvlBart(nn.Module):
    """It reads with BART's whole vocabulary, and writes with `vocabulary` alone: the tokens of its training reports.

    Reports use a twentieth of BART's tokens, so the output layer is that much smaller.
    """

    def __init__(
        self,
        bart: BartForConditionalGeneration,
        tokenizer: PreTrainedTokenizerBase,
        vocabulary: Sequence[int],
        triples: Sequence[Triple],
        settings: KgvlSettings,
        embeddings: Embeddings | None = None,
    ) -> None:
        super().__init__()
        self.tokenizer, self.triples, self.settings = tokenizer, list(triples), settings
        self.bart_config, self.vocabulary = deepcopy(bart.config), list(vocabulary)
        self.place = {token: at for at, token in enumerate(vocabulary)}
        self.words: Any = deepcopy(bart.get_input_embeddings()).requires_grad_(False)
        self.bart: Any = _narrowed(bart, vocabulary)
        width: Any = bart.config.d_model
        self.views = nn.ModuleList(
            nn.Linear(settings.image_width, width, bias=False) for _ in range(2 * bool(settings.image_width))
        )
        for view in self.views:
            nn.init.zeros_(view.get_parameter("weight"))
        if settings.graph:
            self.ground, names, relations = Grounder(triples), nodes_of(triples), relations_of(triples)
            self.nodes, self.relations = ({name: at for at, name in enumerate(own)} for own in (names, relations))
            known = embeddings or Embeddings(torch.zeros(len(names), WIDTH), torch.zeros(len(relations), WIDTH))
            spelt = [
                self.words.get_parameter("weight")[ids].mean(0)
                for ids in tokenizer([f" {name}" for name in names], add_special_tokens=False).input_ids
            ]
            vectors = torch.cat([known.nodes, nn.functional.normalize(torch.stack(spelt))], dim=1)
            self.graph_layer = GraphLayer(width, vectors, known.relations, settings.dropout)

    def start_from(self, other: KgvlBart) -> None:
        """Takes over all weights but those that belong to another vocabulary, graph or kind of image."""
        own, theirs = dict(self.named_parameters()), dict(other.named_parameters())
        shapes = {(c.d_model, c.encoder_layers, c.decoder_layers) for c in (self.bart_config, other.bart_config)}
        if len(shapes) > 1:
            raise InputError("init is a generator on another BART. Give the model.bart and layers that it had.")
        shared = [(self.place[token], at) for at, token in enumerate(other.vocabulary) if token in self.place]
        rows, their_rows = map(list, zip(*shared, strict=True))
        with torch.no_grad():
            for name, weight in own.items():
                if weight is self.bart.get_input_embeddings().weight:
                    weight[rows] = theirs[name][their_rows]
                elif name in theirs and theirs[name].shape == weight.shape:
                    weight.copy_(theirs[name])

    def loss(self, examples: Sequence[Example]) -> Tensor:
        """The mean over the reports' tokens. Those that it cannot write, as in a validation report, do not count."""
        encoded = self.tokenizer(
            [own.report for own in examples], truncation=True, max_length=self.settings.max_report_tokens
        )
        rows = [torch.tensor([self.place.get(token, NOT_SCORED) for token in ids]) for ids in encoded.input_ids]
        labels = pad_sequence(rows, batch_first=True, padding_value=NOT_SCORED).to(self.bart.device)
        previous = self.bart.prepare_decoder_input_ids_from_labels(labels)
        logits = self.bart(**self.encode(examples).for_bart(), decoder_input_ids=previous, use_cache=False).logits
        smoothing = self.settings.label_smoothing * self.training
        return nn.functional.cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), label_smoothing=smoothing)

    def texts(self, rows: Tensor, each: int) -> list[Sequence[str]]:
        """The decoder's rows as reports, `each` for a study."""
        tokens = [[self.vocabulary[place] for place in row] for row in rows.tolist()]
        return list(
            batched(map(str.strip, self.tokenizer.batch_decode(tokens, skip_special_tokens=True)), each, strict=True)
        )

    def encode(self, examples: Sequence[Example]) -> Encoded:
        texts = ["; ".join(", ".join(finding) for finding in own.tags) * self.settings.tags for own in examples]
        limit = self.settings.max_input_tokens
        inputs = self.tokenizer(texts, padding=True, truncation=True, max_length=limit, return_tensors="pt").to(
            self.bart.device
        )
        embedded = self.words(inputs.input_ids)
        if self.views:
            unseen = torch.zeros(2, self.settings.image_width)
            features = torch.stack([unseen if own.features is None else own.features for own in examples]).to(embedded)
            if features.shape[2] != self.settings.image_width:
                raise InputError(
                    f"The generator was trained on features of length {self.settings.image_width}. Give such."
                )
            # Of length 1, so that a step of the optimiser moves the sum about as far as a word's embedding is long.
            features = nn.functional.normalize(features, dim=2)
            embedded = embedded + sum(view(features[:, at]) for at, view in enumerate(self.views))[:, None]  # type: ignore[index]
        states = self.bart.get_encoder()(inputs_embeds=embedded, attention_mask=inputs.attention_mask).last_hidden_state
        if self.settings.graph:
            states = self.graph_layer(states, *self._grounded(examples))
        return Encoded(states, inputs.attention_mask)

    def _grounded(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        graphs = [self.ground([term for finding in own.tags for term in finding]) for own in examples]
        names = [nodes_of(triples) for triples in graphs]
        size = max(1, *map(len, names))
        nodes, links = torch.full((len(graphs), size), -1), torch.eye(size, dtype=torch.long).repeat(len(graphs), 1, 1)
        for row, (triples, own) in enumerate(zip(graphs, names, strict=True)):
            nodes[row, : len(own)] = torch.tensor([self.nodes[name] for name in own], dtype=torch.long)
            for head, relation, tail in triples:
                forwards = 2 + self.relations[relation]
                links[row, own.index(tail), own.index(head)] = forwards
                links[row, own.index(head), own.index(tail)] = forwards + len(self.relations)
        return nodes.to(self.bart.device), links.to(self.bart.device)


def report_vocabulary(tokenizer: PreTrainedTokenizerBase, reports: Sequence[str]) -> list[int]:
    """BART's four special tokens come first, so they keep their numbers."""
    return sorted({*range(4), *(token for ids in tokenizer(list(reports), verbose=False).input_ids for token in ids)})


def keep_layers(bart: Any, part: str, count: int | None) -> None:
    """Cuts the encoder or decoder down to layers that are spread evenly from its first to its last."""
    if count is None:
        return
    require_at_least(1, f"model.{part}_layers", count)
    stack = getattr(bart.model, part)
    kept = torch.linspace(0, len(stack.layers) - 1, min(count, len(stack.layers))).round().int().tolist()
    stack.layers = nn.ModuleList(stack.layers[at] for at in kept)
    setattr(bart.config, f"{part}_layers", len(kept))
    for number, layer in enumerate(stack.layers):
        for attention in (own for own in layer.modules() if hasattr(own, "layer_idx")):
            attention.layer_idx = number  # its place in the cache


def _narrowed(bart: Any, vocabulary: Sequence[int]) -> Any:
    with torch.no_grad():
        table = bart.get_input_embeddings().weight
        table[: len(vocabulary)] = table[list(vocabulary)]
        bart.final_logits_bias[:, : len(vocabulary)] = bart.final_logits_bias[:, list(vocabulary)]
    bart.resize_token_embeddings(len(vocabulary))
    bart.final_logits_bias = bart.final_logits_bias.clone()  # safetensors refuses a slice
    bart.generation_config = GenerationConfig()  # bart-base's own forbids any repeated trigram, and reports have many
    return bart
