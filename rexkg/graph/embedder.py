"""Embeddings of node names, for merging and for alignment."""

from collections.abc import Sequence
from itertools import batched, chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import BatchEncoding

from rexkg.errors import InputError
from rexkg.extraction.inference import in_parallel, packed
from rexkg.graph.interfaces import Vectors
from rexkg.pretrained import load_pretrained, weights_digest

WAY_OUT = "Choose embedder=minilm, embedder=medcpt or embedder=biolord, or a local copy with embedder.model=FOLDER."
BATCH_SIZE = 64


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
            lengths = map(len, self.tokenizer(new, verbose=False).input_ids)
            new = [name for _, name in sorted(zip(lengths, new, strict=True))]  # for less padding
            batches = [self._tokenize(list(batch)) for batch in batched(new, BATCH_SIZE, strict=False)]
            self.known.update(zip(new, chain(*in_parallel(self._embed, batches)), strict=True))
        return np.stack([self.known[name] for name in names])

    def _tokenize(self, names: list[str]) -> Any:
        return self.tokenizer(names, padding=True, truncation=True, max_length=64, return_tensors="pt")

    @torch.inference_mode()
    def _embed(self, inputs: BatchEncoding) -> Vectors:
        states = self.model(**inputs).last_hidden_state
        pooled = states[:, 0] if self.pooling == "first" else (states * inputs.attention_mask[..., None]).sum(1)
        return torch.nn.functional.normalize(pooled).numpy()
