"""The layer above BART's encoder, which brings the grounded graph into the token states."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, gelu, leaky_relu

HIDDEN, HEADS = 128, 4


class GraphLayer(nn.Module):
    """Each node attends to its neighbours through their relations, and then each token attends to the nodes."""

    node_vectors: Tensor
    relation_vectors: Tensor

    def __init__(self, width: int, node_vectors: Tensor, relation_vectors: Tensor, dropout: float) -> None:
        """A node's vector is its TransE embedding beside that of its name."""
        super().__init__()
        self.register_buffer("node_vectors", node_vectors)
        # By class of link: none, a node's own, each relation from head to tail, and each the other way.
        still = relation_vectors.new_zeros(2, relation_vectors.shape[1])
        self.register_buffer("relation_vectors", torch.cat([still, relation_vectors, -relation_vectors]))
        self.read = nn.Sequential(nn.Linear(node_vectors.shape[1], HIDDEN), nn.LayerNorm(HIDDEN), nn.Dropout(dropout))
        self.as_asker, self.as_neighbour = nn.Linear(HIDDEN, HIDDEN), nn.Linear(HIDDEN, HIDDEN)
        self.as_link, self.weigh = nn.Linear(relation_vectors.shape[1], HIDDEN), nn.Linear(HIDDEN, HEADS)
        self.ask, self.answer = nn.Linear(width, HIDDEN), nn.Linear(HIDDEN, width, bias=False)
        self.attention = nn.MultiheadAttention(HIDDEN, HEADS, dropout, batch_first=True)
        nn.init.zeros_(self.answer.weight)  # so that training starts from the pretrained model as it is

    def forward(self, tokens: Tensor, nodes: Tensor, links: Tensor) -> Tensor:
        """`nodes` [studies, nodes] is -1 for padding, and `links` [studies, nodes, nodes] gives classes of link."""
        states = self.read(self.node_vectors[nodes])
        messages = self.as_neighbour(states)[:, None] + embedding(links, self.as_link(self.relation_vectors))
        scores = self.weigh(leaky_relu(self.as_asker(states)[:, :, None] + messages))
        weights = scores.masked_fill(links[..., None] == 0, -torch.inf).softmax(2)
        states = states + gelu((weights[..., None] * messages.unflatten(3, (HEADS, -1))).sum(2).flatten(2))

        is_empty = nodes[:, :1] < 0  # attention needs something to attend to
        found, _ = self.attention(self.ask(tokens), states, states, (nodes < 0) & ~is_empty, need_weights=False)
        fused: Tensor = tokens + self.answer(found) * ~is_empty[..., None]
        return fused
