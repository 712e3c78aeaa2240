import json
import random
from pathlib import Path

import pytest
import torch
from conftest import labelled, write_csv
from hypothesis import given
from hypothesis import strategies as st
from lightning import Callback
from safetensors.torch import load_file
from transformers import AutoModel, AutoTokenizer, DistilBertConfig, RobertaConfig

from rexkg.errors import InputError
from rexkg.reports.pure_format import to_document
from rexkg.schema import EntitiesOnly
from rexkg.training.augmentation import Augmentation
from rexkg.training.data import PureDataModule
from rexkg.training.f1 import label_scores
from rexkg.training.labelled import read_labelled

CORPUS = read_labelled("bundled")


@pytest.fixture
def train(commands, training_options):
    return lambda *options, out="out": commands.run("train", *training_options, *options, out=out) / "extractor"


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


@pytest.mark.parametrize("relations", ["one_pass", "markers"])
def test_both_forms_learn_save_and_extract(commands, train, relations):
    folder = train(f"model.relations={relations}", "model.positions_per_word=2", "trainer.max_epochs=25")
    scores = json.loads((folder / "dev_scores.json").read_text())["dev.txt"]
    assert scores["entity"]["all"]["f1"] == scores["relation"]["located_at"]["f1"] == 1
    assert any(name.startswith("relations.encoder") for name in load_file(folder / "model.safetensors")) == (
        relations == "markers"
    )

    folder.rename("moved")
    write_csv("in.csv", [(1, "Big mass in lung"), (2, "big " * 200)])
    line, _ = commands.infer("input=in.csv", "extractor.path=moved")
    assert line["predicted_relations"] == [[[0, 0, 1, 1, "modify"], [1, 1, 3, 3, "located_at"]]]


@pytest.mark.parametrize(
    "config",
    [
        DistilBertConfig(vocab_size=90, dim=16, hidden_dim=16, n_heads=2, n_layers=2),
        RobertaConfig(vocab_size=90, hidden_size=16, intermediate_size=16, num_attention_heads=2, num_hidden_layers=2),
    ],
    ids=["distilbert", "roberta"],
)
def test_other_encoders_train_and_lose_their_upper_layers(train, tiny_encoder, config):
    AutoModel.from_config(config).save_pretrained("other")
    AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained("other")
    names = " ".join(load_file(train("model.encoder=other", "model.layers=1") / "model.safetensors"))
    assert "layer.0" in names
    assert "layer.1" not in names


def test_the_papers_experiment_trains_its_two_stages(train):
    description = json.loads((train("experiment=pure_cxr_paper") / "extractor.json").read_text())
    assert description["settings"]["relations"] == "markers"
    assert {stage.name for stage in Path("out/checkpoints").iterdir()} >= {"entities", "relations"}


def test_a_seed_repeats_and_a_reused_folder_holds_the_new_model(train):
    first, second = weights(train("seed=0")), weights(train("seed=1"))
    assert first != second
    assert weights(train("seed=0")) == first


class Crash(Callback):
    def on_train_epoch_start(self, trainer, module):
        if trainer.current_epoch == 2:
            raise OSError("the power is cut")


def test_a_resumed_run_ends_as_an_unbroken_one(train, monkeypatch):
    expected = weights(train("trainer.max_epochs=4", out="unbroken"))
    for targets, message in (("", "whitelist"), ("test_training.*", "the power is cut")):
        monkeypatch.setenv("REXKG_TARGETS", targets)
        with pytest.raises(SystemExit, match=message):
            train("trainer.max_epochs=4", "+trainer.callbacks=[{_target_:test_training.Crash}]")
    assert torch.load("out/checkpoints/joint/last.ckpt")["epoch"] == 1
    for mistake, message in [
        (["trainer.accelerator=abacus"], "refuses"),
        (["resume=true", "seed=1"], "other settings"),
    ]:
        with pytest.raises(SystemExit, match=message):
            train(*mistake)
    assert weights(train("trainer.max_epochs=4", "resume=true")) == expected


def test_the_saved_weights_are_those_of_the_best_epoch(train):
    folder = train("trainer.max_epochs=30")
    best = torch.load("out/checkpoints/joint/best.ckpt")
    assert best["epoch"] < 29
    saved = load_file(folder / "model.safetensors")
    assert all(torch.equal(weight, best["state_dict"][f"model.{name}"].half()) for name, weight in saved.items())


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("resume=true", "no checkpoint to resume"),
        ("data.train=[missing.jsonl]", "missing.jsonl cannot be read"),
        ("data.dev=[train.txt]", "No sentence of data.train is left"),
        ("model.relations=both", "one_pass or markers"),
        ("model.encoder=/no/such/folder", "Give model.encoder another name"),
        ("optimizer.head_lr=fast", "optimizer.head_lr must be a number"),
        ("data.augmentation.swap=5", "from 0 to 1"),
        ("model.layers=all", "model.layers must be"),
        ("trainer.precision=7", "trainer"),
        ("init=bundled", "Leave out model.encoder"),
    ],
)
def test_bad_settings(train, option, message):
    with pytest.raises(SystemExit, match=message):
        train(option)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ok/A\nmass/Q", "line 2: /Q is no entity code"),
        ("big/C mass/D\n  big m cyst", "line 2: relation 1 names a word that is not marked"),
        ("a/C a/C b/D\n  a m b", "add #1 to #2"),
        ("big/C mass/D\n  big modifies mass", "code m, l or s"),
    ],
)
def test_notation_errors(tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_labelled(tmp_path / "a.txt")


def test_the_bundled_corpus_is_large_and_held_out_sentences_are_not_trained_on():
    assert len({sentence.tokens for sentence in CORPUS}) >= 5000
    assert len(read_labelled("bundled_dev")) == 300
    data = PureDataModule(["bundled", "bundled"])
    assert {s.tokens for s in data.train}.isdisjoint(s.tokens for s in data.dev["held out"])


def test_labels_survive_pures_format(tmp_path):
    (report,) = labelled("cyst/D\nbig/C [3 cm]/S mass/D | big m mass; 3 cm m mass")
    (tmp_path / "a.jsonl").write_text(json.dumps(to_document(report)).replace("predicted_", ""))
    assert tuple(read_labelled(tmp_path / "a.jsonl")) == report.sentences


def test_the_authors_annotations_mark_every_occurrence(tmp_path):
    text = "Left tube, left chest tube."
    row = {
        "res": {
            text: {"Left": "concept", "tube": "devices_present", "chest": "anatomy"},
            "Scar.": {"Scar": "disorder_present"},
        }
    }
    row["res_relation"] = {text: [{"source entity": "tube", "target entity": "chest", "relation": "located_at"}]}
    (tmp_path / "a.json").write_text(json.dumps({"image 1": row, "image 2": row}))
    first, second = read_labelled(tmp_path / "a.json")
    assert (first,) == labelled("left/C tube/V, left/C chest/A tube/V. | tube#2 l chest")[0].sentences
    assert isinstance(second, EntitiesOnly)


def test_f1_is_strict_about_spans_and_direction_and_skips_unlabelled_relations():
    expected, found = (
        report.sentences[0]
        for report in labelled("a/C b/D c/A d/A | a m b; b l c", "a/C b/N [c d]/A | a m b; b l c d; c d m a")
    )
    scores = label_scores([found], [expected])
    assert scores["entity"]["all"] == pytest.approx({"precision": 1 / 3, "recall": 1 / 4, "f1": 2 / 7, "support": 4})
    assert scores["relation"]["modify"] == pytest.approx({"precision": 0.5, "recall": 1, "f1": 2 / 3, "support": 1})
    unlabelled = EntitiesOnly(expected.tokens, expected.entities)
    assert label_scores([found, found], [expected, unlabelled])["relation"] == scores["relation"]


@given(st.sampled_from(CORPUS))
def test_stripping_punctuation_keeps_each_label_on_its_words(sentence):
    (stripped,) = Augmentation(strip=1)([sentence], random.Random(0))
    before, after = (
        [(s.term(a) + s.term(b)).replace("-", "") for a, b, _ in s.relations] for s in (sentence, stripped)
    )
    assert before == after
    assert "," not in stripped.tokens or any("," in sentence.term(entity) for entity in sentence.entities)
