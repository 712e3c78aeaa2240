"""Labelled sentences → training and dev batches."""

import random
import zlib
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from lightning import LightningDataModule
from torch.utils.data import DataLoader

from rexkg.errors import InputError, require_at_least
from rexkg.extraction.windows import cut
from rexkg.schema import Sentence
from rexkg.training.augmentation import Augmentation, Rewording
from rexkg.training.labelled import read_labelled

HELD_OUT_ONE_IN = 10


class PureDataModule(LightningDataModule):
    """Batches are lists of sentences. Without `dev` files, a tenth of the sentences is held out.

    No dev sentence is trained on, even if a training file holds it too.
    """

    def __init__(
        self,
        train: Sequence[str],
        dev: Sequence[str] = (),
        *,
        batch_size: int = 32,
        max_words: int = 96,
        max_sentences: int | None = None,
        augmentation: Augmentation | Rewording | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__()
        require_at_least(1, "data.batch_size", batch_size)
        self.batch_size, self.max_words, self.seed = batch_size, max_words, seed
        self.augmentation = augmentation or Augmentation()
        sentences = [sentence for source in train for sentence in read_labelled(source)]
        # Scores are saved under these names, and an extractor is shared without the folders of its author.
        names = [Path(source).name for source in dev]
        names = names if len(set(names)) == len(names) else [f"{at}-{name}" for at, name in enumerate(names, 1)]
        self.dev = dict(zip(names, map(read_labelled, dev), strict=True)) or {"held out": _held_out(sentences)}
        in_dev = {_text(sentence) for sentence in chain(*self.dev.values())}
        self.train = [sentence for sentence in sentences if _text(sentence) not in in_dev]
        if max_sentences is not None:
            require_at_least(1, "data.max_sentences", max_sentences)
            self.train = random.Random(seed).sample(self.train, len(self.train))[:max_sentences]  # nested samples
        if not self.train:
            raise InputError("No sentence of data.train is left outside the dev set. Give data.dev other sentences.")

    def train_dataloader(self) -> DataLoader[list[Sentence]]:
        """A new draw for each epoch, which depends on the seed and the epoch alone, so a resumed run repeats it."""
        draw = random.Random(f"{self.seed} {self.trainer.current_epoch if self.trainer else 0}")
        windows = self._windows(self.augmentation(self.train, draw))
        windows.sort(key=lambda window: len(window.tokens) * draw.uniform(0.9, 1.1))  # like lengths need less padding
        batches = self._batches(windows)
        draw.shuffle(batches)
        return batch_loader(batches)

    def val_dataloader(self) -> DataLoader[list[Sentence]]:
        windows = self._windows(list(chain(*self.dev.values())))
        return batch_loader(self._batches(sorted(windows, key=lambda window: len(window.tokens))))

    def transfer_batch_to_device(self, batch: list[Sentence], device: object, dataloader_idx: int) -> list[Sentence]:
        return batch  # it holds no tensor, and Lightning would visit every word in search of one

    def _windows(self, sentences: list[Sentence]) -> list[Sentence]:
        return [window for sentence in sentences for window in cut(sentence, self.max_words)]

    def _batches(self, sentences: list[Sentence]) -> list[list[Sentence]]:
        return [sentences[start : start + self.batch_size] for start in range(0, len(sentences), self.batch_size)]


def batch_loader(batches: list[list[Any]]) -> DataLoader[list[Any]]:
    return DataLoader(batches, batch_size=None, collate_fn=list)  # type: ignore[arg-type]


def _text(sentence: Sentence) -> str:
    """A full stop or a list's dash makes no other sentence."""
    return " ".join(sentence.tokens).lower().strip(" .-")


def _held_out(sentences: list[Sentence]) -> list[Sentence]:
    """Chosen by their text, so every seed and every order of the files gives the same dev set."""
    ordered = sorted(sentences, key=lambda sentence: zlib.crc32(_text(sentence).encode(errors="replace")))
    return ordered[: len(ordered) // HELD_OUT_ONE_IN + 1]
