"""A narrower extractor that learns to answer as a trained one does (Hinton et al. 2015)."""

import random

import torch
from torch import Tensor, nn

from rexkg.extraction.encoder import Words
from rexkg.extraction.entities import found_spans
from rexkg.extraction.pure import Pure
from rexkg.schema import Sentence
from rexkg.training.data import PureDataModule
from rexkg.training.modules import PureModule
from rexkg.training.narrowing import narrowed
from rexkg.training.optimization import Optimization

TEMPERATURE = 2.0
SAMPLED_SENTENCES = 256  # to narrow the teacher by, with all their activations in memory


class StudentModule(PureModule):
    """Learns the teacher's word vectors and odds, and no label. Its `dev/f1` is its agreement with the teacher."""

    stage = "student"

    def __init__(
        self, teacher: Pure, data: PureDataModule, optimization: Optimization, width: int | None, feed_forward: int
    ) -> None:
        texts = [sentence.tokens for batch in data.train_dataloader() for sentence in batch]
        sample = random.Random(data.seed).sample(texts, min(SAMPLED_SENTENCES, len(texts)))
        model, axes = narrowed(teacher, sample, width, feed_forward)
        super().__init__(model, optimization, data.seed)
        self.teacher = teacher.eval().requires_grad_(False)
        self.widen = nn.Linear(model.encoder.width, teacher.encoder.width)
        self.widen.weight.data.copy_(axes)
        # Words that the text lacks must stay where they are among the others.
        model.encoder.transformer.get_submodule("embeddings").requires_grad_(False)
        # No dropout, since the text is new in each epoch. cuDNN's LSTM has gradients in training mode alone.
        for part in model.modules():
            part.train(isinstance(part, nn.LSTM))

    def loss(self, batch: list[Sentence], words: Words) -> Tensor:
        tokens = [sentence.tokens for sentence in batch]
        taught = self.teacher.read(tokens)
        spans, entity_logits = self.teacher.entities(taught)
        spans, keep = found_spans(spans, entity_logits)
        spans = spans.where(keep)
        is_word = torch.arange(words.vectors.shape[1], device=self.device) < words.lengths[:, None]
        distances: Tensor = (self.widen(words.vectors) - taught.vectors).square().mean(2)
        return (
            (distances * is_word).sum()
            + _divergence(self.model.entities(words)[1], entity_logits)
            + _divergence(self.model.relations(tokens, words, spans), self.teacher.relations(tokens, taught, spans))
        )

    def validation_step(self, batch: list[Sentence]) -> None:
        super().validation_step([own for own, _ in self.teacher.predict([sentence.tokens for sentence in batch])])


def _divergence(logits: Tensor, taught: Tensor) -> Tensor:
    own, target = ((scores / TEMPERATURE).log_softmax(1) for scores in (logits, taught))
    return nn.functional.kl_div(own, target, reduction="sum", log_target=True) * TEMPERATURE**2
