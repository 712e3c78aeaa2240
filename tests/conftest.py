import csv
import json
import os
import string
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import absl.logging
import numpy as np
import pytest
import torch
from hypothesis import settings
from transformers import BertConfig, BertModel, BertTokenizer

from rexkg import ASSETS, Embedder, Pipeline, cli
from rexkg.extraction.extractor import Extractor
from rexkg.schema import Report
from rexkg.training.notation import parse_notation

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

os.environ["WANDB_ERROR_REPORTING"] = "false"
# rouge-score brings absl, whose handler would close pytest's capture when Hydra sets logging up.
absl.logging.get_absl_handler().python_handler.setStream(sys.__stderr__)

ROOT = Path(__file__).parents[1]
SAMPLE = ASSETS / "sample"


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A real BERT with random weights, whose vocabulary is the alphabet and has no unused tokens."""
    folder = tmp_path_factory.mktemp("tiny_encoder")
    characters = string.ascii_lowercase + string.digits + ".,-"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{c}" for c in characters)]
    BertTokenizer({piece: number for number, piece in enumerate(pieces)}, model_max_length=72).save_pretrained(folder)
    torch.manual_seed(0)
    size = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_hidden_layers": 1}
    no_dropout = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    BertModel(BertConfig(vocab_size=len(pieces), max_position_embeddings=72, **size, **no_dropout)).save_pretrained(
        folder
    )
    return folder


@pytest.fixture(scope="session")
def extractor():
    return Extractor()


@dataclass
class Commands:
    """Runs the commands as the terminal does, but in this process."""

    folder: Path
    embedder: Path
    monkeypatch: pytest.MonkeyPatch

    def run(self, command, *arguments, out="out"):
        if command == "evaluate" and "-m" not in arguments:
            arguments = ("analysis.enabled=false", *arguments)  # seconds that few tests need
        if command != "train":
            arguments = (f"embedder.model={self.embedder}", f"cache_dir={self.folder / 'cache'}", *arguments)
        flags = [argument for argument in arguments if argument.startswith("-")]
        options = [argument for argument in arguments if argument not in flags]
        self.monkeypatch.setattr(sys, "argv", [command, *flags, *options, f"output_dir={self.folder / out}"])
        cli.run(command, str(ROOT / "conf"))
        return self.folder / out

    def analyse(self, *arguments, out="out"):
        return self.evaluate("analysis.enabled=auto", "analysis.draws=20", *arguments, out=out)

    def evaluate(self, *arguments, out="out"):
        return json.loads((self.run("evaluate", *arguments, out=out) / "scores.json").read_text())

    def infer(self, *arguments, out="out"):
        lines = (self.run("infer", *arguments, out=out) / "extractions.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    def error(self, command, *arguments):
        with pytest.raises(SystemExit) as stopped:
            self.run(command, *arguments)
        assert str(stopped.value).startswith("Error: ")
        return str(stopped.value)


@pytest.fixture
def commands(tmp_path, tiny_encoder, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Commands(tmp_path, tiny_encoder, monkeypatch)


@pytest.fixture
def two_files(commands):
    """The options that compare a model's file with a reference's."""
    write_csv("reference.csv", sample_rows())
    write_csv("model.csv", sample_rows("fluent"))
    return "reference=reference.csv", "candidates=model.csv"


@pytest.fixture
def training_options(commands, tiny_encoder):
    findings, places = ("mass", "scar", "fluid", "cyst"), ("lung", "rib", "hip", "neck")
    lines = [f"big/C {what}/D in {where}/A\n big m {what}; {what} l {where}" for what in findings for where in places]
    Path("train.txt").write_text("\n".join([*lines[1:], "fine", "hip/A"]))
    Path("dev.txt").write_text(lines[0])
    return [
        *(f"model.encoder={tiny_encoder}", "data.train=[train.txt]", "data.dev=[dev.txt]", "data.batch_size=6"),
        *("trainer.max_epochs=2", "trainer.precision=32-true", "optimizer.encoder_lr=5e-3", "optimizer.head_lr=1e-2"),
    ]


class Cosines:
    """An embedder with chosen cosines between some names, and 0 between all others."""

    signature = "chosen"

    def __init__(self, pairs=()):
        self.pairs = dict(pairs)
        self.axes = {}

    def __call__(self, names):
        return np.stack([self.vector(name) for name in names])

    def vector(self, name):
        own = np.eye(1, 256, self.axes.setdefault(name, len(self.axes)))[0]
        for (first, second), cosine in self.pairs.items():
            if first == name:
                return cosine * self.vector(second) + (1 - cosine**2) ** 0.5 * own
        return own


@pytest.fixture(scope="session")
def pipeline(extractor, tiny_encoder):
    return Pipeline(extractor, embedder=Embedder(str(tiny_encoder)))


def script(name, *arguments, cwd):
    """Runs a Python script in a process of its own, and returns what it printed."""
    done = subprocess.run(
        [sys.executable, ROOT / name, *arguments], cwd=cwd, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def labelled(*texts):
    """A report for each text in the corpus notation, with ` | ` before its relations."""
    return [
        Report(str(number), tuple(parse_notation(text.replace(" | ", "\n "), "test")))
        for number, text in enumerate(texts)
    ]


def write_csv(path, rows, header=("study_id", "report"), **dialect):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows([header, *rows] if header else rows)
    return path


def sample_rows(name="reference", count=60):
    with open(SAMPLE / f"{name}.csv", newline="", encoding="utf-8") as file:
        return list(csv.reader(file))[1 : count + 1]


def headline(row):
    return [row["nsc"], row["ams"], row["scs"]]
