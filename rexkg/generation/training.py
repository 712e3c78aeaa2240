"""KGVL-BART in Lightning."""

import random
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import Any

import torch
from lightning import LightningDataModule
from torch import Tensor
from torch.utils.data import DataLoader

from rexkg.errors import require_at_least
from rexkg.generation.decoding import Decoding, generate
from rexkg.generation.model import Example, KgvlBart
from rexkg.generation.scoring import text_scores
from rexkg.metric import ReXKGScore
from rexkg.schema import HEADLINE
from rexkg.training.data import batch_loader
from rexkg.training.optimization import Optimization, Optimized


class StudiesDataModule(LightningDataModule):
    """Batches are lists of examples. Validation takes them all at once, since its scores are those of a corpus."""

    def __init__(self, train: Sequence[Example], val: Sequence[Example], batch_size: int, seed: int) -> None:
        super().__init__()
        require_at_least(1, "data.batch_size", batch_size)
        self.train, self.val, self.batch_size, self.seed = list(train), list(val), batch_size, seed

    def train_dataloader(self) -> DataLoader[Any]:
        draw = random.Random(f"{self.seed} {self.trainer.current_epoch if self.trainer else 0}")
        ordered = sorted(self.train, key=lambda own: len(own.report) * draw.uniform(0.93, 1.07))  # for less padding
        # Batches of equal text, not of equally many reports, or the words of short reports would weigh more.
        ends, count = list(accumulate(len(own.report) for own in ordered)), -(-len(ordered) // self.batch_size)
        places = groupby(zip(ends, ordered, strict=True), lambda item: (item[0] - 1) * count // ends[-1])
        batches = [[example for _, example in batch] for _, batch in places]
        return batch_loader(draw.sample(batches, len(batches)))

    def val_dataloader(self) -> DataLoader[Any]:
        return batch_loader([self.val])

    def transfer_batch_to_device(self, batch: Any, device: object, dataloader_idx: int) -> Any:
        return batch


class KgvlModule(Optimized):
    """The checkpoint is chosen by likelihood: greedy reports' scores jump with the one report that `normal` gets."""

    pretrained_part, stage, monitor = "model.bart.", "generator", "val/likelihood"

    def __init__(self, model: KgvlBart, optimization: Optimization, seed: int, graph_score: ReXKGScore | None) -> None:
        super().__init__(optimization, seed)
        self.model, self.graph_score = model.train(), graph_score

    def training_step(self, batch: list[Example]) -> Tensor:
        own = self.own_share(batch)
        loss = self.model.loss(own or batch[:1]) * len(own) * self.trainer.world_size / len(batch)
        self.log("train/loss", loss, prog_bar=True, batch_size=len(batch), sync_dist=True)
        return loss

    def validation_step(self, examples: list[Example]) -> None:
        """Every process does it all, and so agrees on the best checkpoint."""
        references, reports = [own.report for own in examples], generate(self.model, examples, Decoding(beams=1))
        ordered = sorted(examples, key=lambda own: len(own.report))
        losses = [self.model.loss(ordered[at : at + 16]) for at in range(0, len(ordered), 16)]
        loss = torch.stack(losses).mean()
        scores = text_scores(references, reports) | {"loss": float(loss), "likelihood": float((-loss).exp())}
        if self.graph_score:
            of_graphs = self.graph_score(reports, references)
            scores |= {name: float(of_graphs[name]) for name in HEADLINE}
            self.graph_score.reset()
        self.log_dict({f"val/{name}": score for name, score in scores.items()}, batch_size=len(examples))
