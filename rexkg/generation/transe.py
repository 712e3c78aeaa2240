"""TransE (Bordes et al. 2013): vectors for which head + relation lies near tail."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding, normalize

from rexkg.generation.knowledge import Triple, nodes_of

WIDTH, STEPS, BATCH, NEGATIVES, MARGIN = 32, 400, 512, 8, 1.0
HELD_OUT_ONE_IN, MOST_HELD_OUT = 10, 500


class Embeddings(NamedTuple):
    nodes: Tensor  # [nodes, WIDTH], in alphabetical order
    relations: Tensor  # [relations, WIDTH], likewise


def relations_of(triples: Sequence[Triple]) -> list[str]:
    return sorted({triple.relation for triple in triples})


def embed_triples(triples: Sequence[Triple], seed: int = 0) -> Embeddings:
    rows = _numbered(triples)
    return _fit(rows, rows, torch.Generator().manual_seed(seed))


def link_prediction(triples: Sequence[Triple], seed: int = 0) -> dict[str, float]:
    """How well a fit without a tenth of the triples ranks their tails, with other true tails left out."""
    rows, draw = _numbered(triples), torch.Generator().manual_seed(seed)
    count = min(len(rows) // HELD_OUT_ONE_IN + 1, MOST_HELD_OUT)
    held_out, rest = rows[torch.randperm(len(rows), generator=draw)].split([count, len(rows) - count])
    nodes, relations = _fit(rest if len(rest) else rows, rows, draw)
    ranks, by_chance = [], []
    for head, relation, tail in held_out:
        distances = (nodes[head] + relations[relation] - nodes).norm(dim=1)
        rivals = torch.ones(len(nodes), dtype=torch.bool)
        rivals[rows[(rows[:, 0] == head) & (rows[:, 1] == relation), 2]] = False
        ranks.append(1 + (distances[rivals] < distances[tail]).sum())
        by_chance.append((1 / torch.arange(1, int(rivals.sum()) + 2)).mean())
    rank = torch.stack(ranks).float()
    figures = {"mrr": 1 / rank, "hits_at_10": (rank <= 10).float(), "mrr_by_chance": torch.stack(by_chance)}
    return {"held_out": count} | {name: round(float(own.mean()), 6) for name, own in figures.items()}


def _numbered(triples: Sequence[Triple]) -> Tensor:
    nodes, relations = ({name: at for at, name in enumerate(own)} for own in (nodes_of(triples), relations_of(triples)))
    return torch.tensor([(nodes[head], relations[relation], nodes[tail]) for head, relation, tail in sorted(triples)])


@torch.enable_grad()
def _fit(rows: Tensor, all_rows: Tensor, draw: torch.Generator) -> Embeddings:
    sizes = int(all_rows[:, ::2].max()) + 1, int(all_rows[:, 1].max()) + 1
    nodes, relations = (normalize(torch.randn(size, WIDTH, generator=draw)).requires_grad_() for size in sizes)
    optimizer = torch.optim.Adam([nodes, relations], lr=0.02)
    for _ in range(max(STEPS, 20 * len(rows) // BATCH)):
        head, relation, tail = rows[torch.randint(len(rows), (min(BATCH, 4 * len(rows)), 1), generator=draw)].unbind(2)
        other = torch.randint(len(nodes), (len(head), NEGATIVES), generator=draw)
        spoils_head = torch.rand(other.shape, generator=draw) < 0.5
        heads, tails = (
            torch.cat([own, other.where(spoilt, own)], 1) for own, spoilt in ((head, spoils_head), (tail, ~spoils_head))
        )
        unit = normalize(nodes)
        # Not by indexing, whose gradient is summed by several threads, in an order that varies.
        moved = embedding(heads, unit) + embedding(relation, relations)
        distances = (moved - embedding(tails, unit)).norm(dim=2)  # the true triple's first
        optimizer.zero_grad()
        (MARGIN + distances[:, :1] - distances[:, 1:]).relu().mean().backward()
        optimizer.step()
    return Embeddings(normalize(nodes).detach(), relations.detach())
