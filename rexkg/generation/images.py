"""Radiographs → pictures, and the frozen features of a study's two views."""

import hashlib
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import AutoImageProcessor, AutoModel

from rexkg.errors import InputError, require_extra
from rexkg.files import read_bytes, staged
from rexkg.graph.interfaces import Vectors
from rexkg.pretrained import disk_first, weights_digest

ENDINGS = re.compile(r"(?:\.(?:png|jpe?g|dcm|dicom))+$", re.IGNORECASE)


def image_key(name: str) -> str:
    """Open-i's `CXR7_IM-2263-1001.png` is Kaggle's `7_IM-2263-1001.dcm.png`."""
    return ENDINGS.sub("", name.replace("\\", "/").rpartition("/")[2]).removeprefix("CXR")


def read_image(path: Path) -> Image.Image:
    """In 8-bit RGB, with bone bright. Deeper pixels are stretched over that range."""
    content = read_bytes(path)
    try:
        if content[128:132] == b"DICM":
            return _stretched(_dicom_pixels(content))
        picture = ImageOps.exif_transpose(Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]))
        return _stretched(np.asarray(picture)) if picture.mode.startswith("I") else picture.convert("RGB")
    except InputError:
        raise
    except Exception:  # each decoder raises its own, and some quote the header, with its patient
        raise InputError(f"{path} cannot be read as one PNG, JPEG or DICOM image. Export it again as PNG.") from None


class ImageFiles:
    """Finds an image by its path, or anywhere below a folder by its name, whatever its ending."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser()
        if not self.folder.is_dir():
            raise InputError(f"{folder} is no folder. Check the path of the images.")

    @cached_property
    def by_key(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for file in sorted(file for file in self.folder.rglob("*") if ENDINGS.search(file.name)):
            found[image_key(file.name)].append(file)
        return found

    def __call__(self, name: str) -> Path | None:
        if (path := self.folder / name).is_file():
            return path
        files = _named(self.by_key, name)
        if len({file.parent for file in files}) > 1:
            raise InputError(f"{files[0]} and {files[-1]} have one name. Give the image's path, or a narrower folder.")
        return files[0] if files else None


class Backbone:
    """Any transformers vision model, frozen. A picture's vector is the mean of its last states."""

    def __init__(self, model: str, files: ImageFiles, cache_dir: str | Path | None = None) -> None:
        whole, self.processor = load_vision_model(AutoModel, model)
        self.model = getattr(whole, "vision_model", whole)  # CLIP reads text too
        self.signature = weights_digest(self.model)[:12]
        self.files, self.cache = files, cache_dir and Path(cache_dir).expanduser() / f"features-{self.signature}"

    def __call__(self, name: str) -> Vectors | None:
        if not (path := self.files(name)):
            return None
        stored = self.cache and self.cache / f"{hashlib.sha256(read_bytes(path)).hexdigest()}.npy"
        if stored and stored.is_file():
            return np.asarray(np.load(stored), dtype=np.float32)
        with torch.inference_mode():
            states = self.model(**self.processor(read_image(path), return_tensors="pt")).last_hidden_state[0]
        vector: Vectors = states.mean((1, 2) if states.dim() == 3 else 0).numpy()
        if stored:
            with staged(stored.parent) as scratch:
                np.save(scratch / stored.name, vector)
        return vector


class Precomputed:
    """Vectors from elsewhere, such as CheXNet's: a NumPy .npz with an array for each image, by file name."""

    signature = "precomputed"

    def __init__(self, path: str | Path) -> None:
        try:
            with np.load(io.BytesIO(read_bytes(Path(path).expanduser()))) as arrays:
                self.vectors = {name: np.asarray(arrays[name], dtype=np.float32).ravel() for name in arrays}
        except (EOFError, TypeError, ValueError, zipfile.BadZipFile) as error:
            if isinstance(error, InputError):
                raise
            self.vectors = {}
        if len({own.size for own in self.vectors.values()}) != 1 or not all(
            np.isfinite(v).all() for v in self.vectors.values()
        ):
            raise InputError(f"{path} must be an .npz of finite vectors of one length, named by image. Save it again.")
        self.path, self.by_key = path, defaultdict(list)
        for name in self.vectors:
            self.by_key[image_key(name)].append(name)

    def __call__(self, name: str) -> Vectors | None:
        names = [name] if name in self.vectors else _named(self.by_key, name)
        if len(names) > 1:
            raise InputError(f"{self.path} has both {names[0]} and {names[1]}. Give the image's name as it is there.")
        return self.vectors[names[0]] if names else None


def _named[Found](by_key: Mapping[str, list[Found]], name: str) -> list[Found]:
    """Nothing for a name with folders, whose last part is often the same for all studies."""
    return [] if re.search(r"[/\\]", name) else by_key.get(image_key(name), [])


def load_vision_model(kind: Any, name: str, **settings: Any) -> tuple[Any, Any]:
    def load(local: bool) -> tuple[Any, Any]:
        model = kind.from_pretrained(name, local_files_only=local, dtype="float32", **settings)
        return model, AutoImageProcessor.from_pretrained(name, local_files_only=local)

    return disk_first(load, name, "Give a vision model's folder, or a name such as microsoft/resnet-50.")


def _dicom_pixels(content: bytes) -> Any:
    require_extra("DICOM", "generation", "pydicom")
    from pydicom import dcmread
    from pydicom.pixels.processing import apply_modality_lut, apply_voi_lut

    dataset = dcmread(io.BytesIO(content))
    pixels = apply_voi_lut(apply_modality_lut(dataset.pixel_array, dataset), dataset).astype(float)
    return -pixels if dataset.PhotometricInterpretation == "MONOCHROME1" else pixels


def _stretched(pixels: Any) -> Image.Image:
    pixels = pixels.astype(float) - pixels.min()
    return Image.fromarray((pixels * 255 / max(pixels.max(), 1e-9)).round().astype(np.uint8)).convert("RGB")
