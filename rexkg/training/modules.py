"""PURE as Lightning modules. Each trains some parts of one `Pure`, and logs `dev/f1` for choosing a checkpoint."""

from statistics import fmean

from torch import Tensor, nn

from rexkg.extraction.encoder import Words
from rexkg.extraction.pure import Pure
from rexkg.schema import Sentence
from rexkg.training.f1 import LabelF1
from rexkg.training.optimization import Optimization, Optimized


class PureModule(Optimized):
    """Trains the entity model and the one-pass relation model together, since they share their encoder."""

    pretrained_part, stage, monitor = "transformer", "joint", "dev/f1"
    kinds: tuple[str, ...] = ("entity", "relation")

    def __init__(self, model: Pure, optimization: Optimization, seed: int = 0) -> None:
        super().__init__(optimization, seed)
        self.model = model
        self.scores = nn.ModuleDict({kind: LabelF1(kind) for kind in self.kinds})
        model.eval().requires_grad_(False)
        for part in self.trained_parts():
            part.train().requires_grad_(True)

    def trained_parts(self) -> list[nn.Module]:
        return [self.model]

    def loss(self, batch: list[Sentence], words: Words) -> Tensor:
        return self.model.entity_loss(batch, words) + self.model.relation_loss(batch, words)

    def training_step(self, batch: list[Sentence]) -> Tensor:
        own = self.own_share(batch)
        sentences = own or batch[:1]  # a process with no share must still take part in the backward pass
        loss = self.loss(sentences, self.model.read([sentence.tokens for sentence in sentences])) * bool(own)
        loss = loss * self.trainer.world_size / sum(len(sentence.tokens) for sentence in batch)
        self.log("train/loss", loss, prog_bar=True, batch_size=len(batch), sync_dist=True)
        return loss

    def validation_step(self, batch: list[Sentence]) -> None:
        """Relations are scored end to end, on the predicted entities."""
        own = self.own_share(batch)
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
