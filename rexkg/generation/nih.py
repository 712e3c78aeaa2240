"""The paper's NIH-ResNet: a vision model, fine-tuned to name the findings of NIH ChestX-ray14."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils.data import DataLoader
from torchmetrics.classification import MultilabelAUROC

from rexkg.errors import InputError
from rexkg.generation.images import ImageFiles, read_image
from rexkg.reports.tables import read_columns
from rexkg.schema import hashed
from rexkg.training.optimization import Optimization, Optimized

COLUMNS, HEALTHY = ("Image Index", "Finding Labels", "Patient ID"), "No Finding"


class Labelled(NamedTuple):
    path: Path
    findings: frozenset[str]
    patient: str


def read_labels(path: Path, files: ImageFiles) -> tuple[list[Labelled], list[Labelled], int]:
    """Images for training, those of a tenth of the patients for validation, and how many were not found."""
    records, images = read_columns(path, COLUMNS), []
    for place, (name, labels, patient) in records:
        if not (name and labels and patient):
            raise InputError(f"{place} needs {', '.join(COLUMNS)}, as NIH's Data_Entry_2017.csv has them.")
        if file := files(name):
            images.append(Labelled(file, frozenset(map(str.strip, labels.split("|"))) - {HEALTHY}, patient))
    if len(patients := sorted({image.patient for image in images}, key=hashed)) < 2:
        raise InputError(f"{files.folder} has the images of fewer than two patients of {path}. Check both paths.")
    held_out = set(patients[: -(-len(patients) // 10)])
    train, val = ([image for image in images if (image.patient in held_out) == side] for side in (False, True))
    return train, val, len(records) - len(images)


class Pictures:
    """Collates images into pixels and targets."""

    def __init__(self, processor: Any, findings: Sequence[str]) -> None:
        self.processor, self.findings = processor, findings

    def __call__(self, images: list[Labelled]) -> tuple[Tensor, Tensor]:
        pixels = self.processor([read_image(image.path) for image in images], return_tensors="pt").pixel_values
        return pixels, torch.tensor([[int(name in image.findings) for name in self.findings] for image in images])

    def loader(self, images: Any, batch_size: int, workers: int, shuffle: bool) -> DataLoader[Any]:
        return DataLoader(
            images, batch_size, shuffle, num_workers=workers, collate_fn=self, persistent_workers=workers > 0
        )


class FindingsModule(Optimized):
    stage, monitor = "backbone", "val/auroc"

    def __init__(self, model: Any, optimization: Optimization, seed: int) -> None:
        super().__init__(optimization, seed)
        self.model, self.pretrained_part = model.train(), f"model.{model.base_model_prefix}."
        self.auroc = MultilabelAUROC(model.config.num_labels, average="weighted")

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        loss = torch.nn.functional.binary_cross_entropy_with_logits(self.model(batch[0]).logits, batch[1].float())
        self.log("train/loss", loss, prog_bar=True, sync_dist=True)
        return loss

    def validation_step(self, batch: tuple[Tensor, Tensor]) -> None:
        self.auroc.update(self.model(batch[0]).logits.float().sigmoid(), batch[1])
        self.log("val/auroc", self.auroc)
