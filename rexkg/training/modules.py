"""PURE as Lightning modules. Each trains some parts of one `Pure`, and logs `dev/f1` for choosing a checkpoint."""

from dataclasses import dataclass
from statistics import fmean

import torch
from lightning import LightningModule
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor, nn
from transformers import get_linear_schedule_with_warmup

from rexkg.errors import require_share
from rexkg.extraction.encoder import Words
from rexkg.extraction.pure import Pure
from rexkg.schema import Sentence
from rexkg.training.f1 import LabelF1


@dataclass(frozen=True)
class Optimization:
    encoder_lr: float = 3e-4
    head_lr: float = 2e-3
    warmup: float = 0.1
    weight_decay: float = 0.01

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            require_share(f"optimizer.{name}", value)


class PureModule(LightningModule):
    """Trains the entity model and the one-pass relation model together, since they share their encoder."""

    stage = "joint"
    kinds: tuple[str, ...] = ("entity", "relation")

    def __init__(self, model: Pure, optimization: Optimization, seed: int = 0) -> None:
        super().__init__()
        self.model, self.optimization, self.seed = model, optimization, seed
        self.scores = nn.ModuleDict({kind: LabelF1(kind) for kind in self.kinds})
        model.eval().requires_grad_(False)
        for part in self.trained_parts():
            part.train().requires_grad_(True)

    def trained_parts(self) -> list[nn.Module]:
        return [self.model]

    def loss(self, batch: list[Sentence], words: Words) -> Tensor:
        return self.model.entity_loss(batch, words) + self.model.relation_loss(batch, words)

    def on_train_epoch_start(self) -> None:
        # Dropout then depends on the seed and the epoch alone, so a resumed run ends as an unbroken one.
        torch.manual_seed(hash((self.seed, self.current_epoch, self.global_rank)))

    def training_step(self, batch: list[Sentence]) -> Tensor:
        """Processes share out each batch, so that any number of them takes the same steps as one."""
        own = self._own_share(batch)
        sentences = own or batch[:1]  # a process with no share must still take part in the backward pass
        loss = self.loss(sentences, self.model.read([sentence.tokens for sentence in sentences])) * bool(own)
        loss = loss * self.trainer.world_size / sum(len(sentence.tokens) for sentence in batch)
        self.log("train/loss", loss, prog_bar=True, batch_size=len(batch), sync_dist=True)
        return loss

    def validation_step(self, batch: list[Sentence]) -> None:
        """Relations are scored end to end, on the predicted entities."""
        own = self._own_share(batch)
        predicted = self.model.predict([sentence.tokens for sentence in own], "relation" in self.kinds) if own else []
        for metric in self._metrics():
            metric.update([sentence for sentence, _ in predicted], own)

    def on_validation_epoch_end(self) -> None:
        overall = []
        for metric in self._metrics():
            scores = metric.compute()
            metric.reset()
            overall.append(scores["all"]["f1"])
            for label, values in scores.items():
                self.log_dict({f"dev/{metric.kind}/{label}/{name}": float(value) for name, value in values.items()})
        self.log("dev/f1", fmean(overall), prog_bar=True)

    def configure_optimizers(self) -> OptimizerLRScheduler:
        settings = self.optimization
        trained = {name: weight for name, weight in self.named_parameters() if weight.requires_grad}
        groups = [
            {"params": [weight for name, weight in trained.items() if ("transformer" in name) == pretrained], "lr": lr}
            for pretrained, lr in ((True, settings.encoder_lr), (False, settings.head_lr))
        ]
        # A fused step would unscale fp16 gradients only after they were clipped.
        fused = self.trainer.precision != "16-mixed"
        optimizer = torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=fused)
        steps = int(self.trainer.estimated_stepping_batches)
        schedule = get_linear_schedule_with_warmup(optimizer, int(settings.warmup * steps), steps)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        # Lightning's own clipping refuses a fused optimizer under any mixed precision.
        nn.utils.clip_grad_norm_(self.parameters(), max_norm=1.0)

    def _own_share(self, batch: list[Sentence]) -> list[Sentence]:
        return batch[self.global_rank :: self.trainer.world_size]

    def _metrics(self) -> list[LabelF1]:
        return [metric for metric in self.scores.values() if isinstance(metric, LabelF1)]


class EntityModule(PureModule):
    """The paper's first stage."""

    stage = "entities"
    kinds = ("entity",)

    def trained_parts(self) -> list[nn.Module]:
        return [self.model.encoder, self.model.entities]

    def loss(self, batch: list[Sentence], words: Words) -> Tensor:
        return self.model.entity_loss(batch, words)


class RelationModule(PureModule):
    """The paper's second stage, which leaves the entity model as it is."""

    stage = "relations"
    kinds = ("relation",)

    def trained_parts(self) -> list[nn.Module]:
        return [self.model.relations]

    def loss(self, batch: list[Sentence], words: Words) -> Tensor:
        return self.model.relation_loss(batch, words)


def stages(model: Pure) -> list[type[PureModule]]:
    return [PureModule] if model.settings.relations == "one_pass" else [EntityModule, RelationModule]
