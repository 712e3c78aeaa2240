"""Extraction by several processes, which Lightning launches."""

from collections.abc import Iterable
from typing import Any

import torch.distributed
from lightning import Fabric

from rexkg.extraction.extractor import Extractor
from rexkg.schema import Sentence, Tokens


class DistributedExtractor(Extractor):
    """Each process labels its share of the distinct sentences, and all of them get every label.

    Every process must make the same calls with the same sentences.
    """

    def __init__(self, fabric: Fabric, **settings: Any) -> None:
        settings["device"] = str(fabric.device)
        super().__init__(**settings)
        self.rank, self.processes = fabric.global_rank, fabric.world_size

    def label(self, sentences: Iterable[Tokens]) -> dict[Tokens, Sentence]:
        own = super().label(sorted(set(sentences))[self.rank :: self.processes])
        shares: list[Any] = [None] * self.processes
        torch.distributed.all_gather_object(shares, list(own.values()))
        return {sentence.tokens: sentence for share in shares for sentence in share}
