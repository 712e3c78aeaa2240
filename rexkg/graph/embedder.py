"""Embeddings of node names, for merging and for alignment."""

from collections.abc import Sequence
from itertools import batched, chain, groupby
from pathlib import Path

import numpy as np
import torch

from rexkg.errors import InputError
from rexkg.extraction.inference import in_parallel, packed
from rexkg.graph.interfaces import Vectors
from rexkg.pretrained import load_pretrained, weights_digest

WAY_OUT = "Choose embedder=minilm, embedder=medcpt or embedder=biolord, or a local copy with embedder.model=FOLDER."
MAX_PIECES, PIECES_PER_BATCH = 64, 512


class Embedder:
    """A transformer, pooled by its `mean` or its `first` token. It runs in fp32 on the CPU on every machine."""

    def __init__(self, model: str = "sentence-transformers/all-MiniLM-L6-v2", pooling: str = "mean") -> None:
        if pooling not in ("mean", "first"):
            raise InputError(f"embedder.pooling must be mean or first, not '{pooling}'.")
        with torch.random.fork_rng(devices=[]):
            self.model, self.tokenizer = load_pretrained(str(model), WAY_OUT)
        self.model, self.pooling = packed(self.model), pooling
        self.known: dict[str, Vectors] = {}
        self.signature = f"{Path(str(model)).name}-{pooling}-{weights_digest(self.model)[:8]}"

    def __call__(self, names: Sequence[str]) -> Vectors:
        if new := list(set(names).difference(self.known)):
            pieces = dict(zip(new, self.tokenizer(new, truncation=True, max_length=MAX_PIECES).input_ids, strict=True))
            new.sort(key=lambda name: (len(pieces[name]), name))
            # Names of one length go together, and need no padding.
            batches = [
                batch
                for length, own in groupby((pieces[name] for name in new), len)
                for batch in batched(own, PIECES_PER_BATCH // length, strict=False)
            ]
            self.known.update(zip(new, chain(*in_parallel(self._embed, batches)), strict=True))
        return np.stack([self.known[name] for name in names])

    @torch.inference_mode()
    def _embed(self, pieces: Sequence[list[int]]) -> Vectors:
        states = self.model(input_ids=torch.tensor(pieces)).last_hidden_state
        return torch.nn.functional.normalize(states[:, 0] if self.pooling == "first" else states.sum(1)).numpy()
