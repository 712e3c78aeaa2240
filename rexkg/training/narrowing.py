"""A trained extractor, cut down to the directions, heads and neurons that it uses most: where a student starts."""

from collections import defaultdict
from collections.abc import Iterable
from copy import deepcopy
from itertools import batched
from typing import Any

import torch
from torch import Tensor, nn
from transformers import ElectraConfig, ElectraModel

from rexkg.errors import InputError
from rexkg.extraction.pure import Pure
from rexkg.schema import Tokens

KEPT_SETTINGS = (
    *("vocab_size", "type_vocab_size", "pad_token_id", "max_position_embeddings"),
    *("num_hidden_layers", "hidden_act", "layer_norm_eps"),
)


@torch.no_grad()
def narrowed(teacher: Pure, sample: Iterable[Tokens], width: int | None, feed_forward: int) -> tuple[Pure, Tensor]:
    """The student, and the axes [teacher's width, width] that it keeps of the teacher's vectors on `sample`."""
    config = _config(teacher, width, feed_forward)
    width = config.hidden_size
    model: Any = deepcopy(teacher)
    transformer = model.encoder.transformer
    seen = _activations(model, sample)
    axes = _main_axes(torch.cat([own for part, own in seen.items() if isinstance(part, nn.LayerNorm)]), width)

    if not hasattr(transformer, "embeddings_project"):
        transformer.embeddings_project = nn.Linear(len(axes), len(axes))
        nn.init.eye_(transformer.embeddings_project.weight)
        nn.init.zeros_(transformer.embeddings_project.bias)
    _project(transformer.embeddings_project, torch.eye(config.embedding_size), axes)
    for layer in transformer.encoder.layer:
        attention = layer.attention
        heads = _most_used(attention.output.dense, seen, width, group=attention.self.attention_head_size)
        neurons = _most_used(layer.output.dense, seen, feed_forward)
        for part in (attention.self.query, attention.self.key, attention.self.value):
            _project(part, axes, heads)
        _project(layer.intermediate.dense, axes, neurons)
        for output, inputs in ((attention.output, heads), (layer.output, neurons)):
            _project(output.dense, inputs, axes)
            output.LayerNorm.weight.data = (seen[output.LayerNorm] @ axes).std(0)
            output.LayerNorm.bias.data = output.LayerNorm.bias @ axes
    for part in (model.entities.ends[-1], model.relations.narrow):
        _project(part, axes, torch.eye(part.out_features))

    student = Pure(ElectraModel(config), teacher.encoder.tokenizer, teacher.settings)
    student.load_state_dict(model.state_dict())
    return student, axes


def _config(teacher: Pure, width: int | None, feed_forward: int) -> ElectraConfig:
    """ELECTRA is BERT with embeddings of their own width, so the student can keep its teacher's."""
    taught = teacher.encoder.transformer.config
    if taught.model_type not in ("bert", "electra") or teacher.settings.relations != "one_pass":
        raise InputError("model.teacher must be a one_pass extractor on BERT. Any other can label text for data.train.")
    head = taught.hidden_size // taught.num_attention_heads
    embedding_size = getattr(taught, "embedding_size", taught.hidden_size)
    # At the embeddings' own width, ELECTRA has no layer to project them with.
    if not (widths := [own for own in range(head, taught.hidden_size, head) if own != embedding_size]):
        raise InputError("model.teacher is too narrow to have a student. Use it as it is.")
    width = widths[len(widths) // 2] if width is None else width
    if type(width) is not int or width not in widths:
        raise InputError(f"With this teacher, model.width must be one of {widths}, not {width!r}.")
    if type(feed_forward) is not int or not 0 < feed_forward <= taught.intermediate_size:
        raise InputError(f"model.feed_forward must be from 1 to {taught.intermediate_size}, not {feed_forward!r}.")
    return ElectraConfig(
        embedding_size=embedding_size,
        hidden_size=width,
        intermediate_size=feed_forward,
        num_attention_heads=width // head,
        **{name: getattr(taught, name) for name in KEPT_SETTINGS},
    )


def _activations(model: Pure, sample: Iterable[Tokens]) -> dict[nn.Module, Tensor]:
    """What each normalisation gives, and what the last layer of each block takes: [positions, features]."""
    seen = defaultdict(list)
    for name, part in model.encoder.transformer.get_submodule("encoder").named_modules():
        if name.endswith("LayerNorm"):
            part.register_forward_hook(lambda own, _, output: seen[own].append(output.flatten(0, 1)))
        elif name.endswith("output.dense"):
            part.register_forward_pre_hook(lambda own, inputs: seen[own].append(inputs[0].flatten(0, 1)))
    for batch in batched(sorted(sample, key=len), 8, strict=False):  # small, since padding would count too
        model.read(batch)
    return {part: torch.cat(seen.pop(part)) for part in list(seen)}


def _main_axes(vectors: Tensor, count: int) -> Tensor:
    """Principal components, turned at random so that each has a like share of the variance, as LayerNorm expects."""
    components: Tensor = torch.linalg.eigh(vectors.T.cov()).eigenvectors[:, -count:]
    return components @ nn.init.orthogonal_(torch.empty(count, count))


def _most_used(layer: nn.Linear, seen: dict[nn.Module, Tensor], count: int, group: int = 1) -> Tensor:
    """The inputs, in whole groups, that move the layer's output most: [inputs, count] of 0 and 1."""
    effects = (seen[layer].var(0) * layer.weight.square().sum(0)).view(-1, group).sum(1)
    groups = torch.eye(layer.in_features).view(layer.in_features, -1, group)
    return groups[:, effects.topk(count // group).indices].flatten(1)


def _project(layer: nn.Linear, inputs: Tensor, outputs: Tensor) -> None:
    layer.weight.data, layer.bias.data = outputs.T @ layer.weight @ inputs, layer.bias @ outputs
