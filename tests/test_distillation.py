import json
import random
from pathlib import Path

import pytest
import torch
from conftest import write_csv
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from rexkg import ASSETS
from rexkg.extraction.saving import load_pure
from rexkg.schema import Sentence
from rexkg.training.augmentation import Augmentation, Rewording
from rexkg.training.f1 import label_scores
from rexkg.training.labelled import read_labelled
from rexkg.training.narrowing import narrowed

TINY = "model.width=16", "model.feed_forward=24"


@pytest.fixture
def distil(commands, training_options):
    shared = [option for option in training_options if not option.startswith("model.")]
    return lambda *options: ("train", "experiment=distil", *shared, *options)


def test_a_student_answers_as_its_teacher_does_whatever_the_labels_say(commands, training_options, distil):
    commands.run("train", *training_options, "trainer.max_epochs=25", out="my teacher (1)")
    Path("train.txt").write_text(Path("train.txt").read_text().replace("/D", "/V"))
    options = "model.teacher=my teacher (1)/extractor", "trainer.max_epochs=15", "data.batch_size=3"
    folder = commands.run(*distil(*TINY, *options)) / "extractor"

    scores = json.loads((folder / "dev_scores.json").read_text())["dev.txt"]
    assert scores["entity"]["all"]["f1"] == scores["relation"]["all"]["f1"] == 1
    own, taught = load_file(folder / "model.safetensors"), load_file("my teacher (1)/extractor/model.safetensors")
    assert own["encoder.transformer.encoder.layer.0.intermediate.dense.weight"].shape == (24, 16)
    table = "encoder.transformer.embeddings.word_embeddings.weight"
    assert torch.equal(own[table], taught[table])
    write_csv("in.csv", [(1, "Big mass in lung")])
    (line,) = commands.infer("input=in.csv", f"extractor.path={folder}")
    assert line["predicted_relations"] == [[[0, 0, 1, 1, "modify"], [1, 1, 3, 3, "located_at"]]]


def test_a_student_knows_most_of_its_teachers_answers_before_it_is_trained():
    teacher, texts = load_pure(ASSETS / "extractor"), [sentence.tokens for sentence in read_labelled("bundled_dev")]
    torch.manual_seed(0)
    config = teacher.encoder.transformer.config
    student, _ = narrowed(teacher, texts[:150], config.hidden_size - 32, config.intermediate_size - 32)
    found, taught = ([sentence for sentence, _ in own.eval().predict(texts[150:])] for own in (student, teacher))
    assert all(scores["all"]["f1"] > 0.8 for scores in label_scores(found, taught).values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "Give model.teacher="),
        (("model.teacher=nowhere",), "nowhere has no extractor.json"),
        (("model.teacher=bundled", "model.width=100"), "one of [32, 64, 96, 128, 160], not 100"),
        (("model.teacher=bundled", "model.width=192"), "not 192"),
        (("model.teacher=out/extractor",), "would replace its teacher"),
        (("model.teacher=bundled", "model.feed_forward=0"), "model.feed_forward must be from 1"),
        (("model.teacher=bundled", "model.noise=2"), "model.noise"),
        (("model.teacher=bundled", "init=bundled"), "Leave out init"),
    ],
)
def test_bad_settings(commands, distil, options, message):
    assert message in commands.error(*distil(*options))


def test_a_student_can_teach_in_turn_in_mixed_precision(commands, distil):
    folder = commands.run(*distil("model.teacher=bundled", "trainer.precision=bf16-mixed", "trainer.max_epochs=1"))
    assert json.loads((folder / "extractor" / "config.json").read_text())["hidden_size"] == 96


def test_a_teacher_with_markers_is_refused(commands, training_options, distil):
    commands.run("train", *training_options, "model.relations=markers", "trainer.max_epochs=1", out="teacher")
    assert "must be a one_pass extractor" in commands.error(*distil(*TINY, "model.teacher=teacher/extractor"))


@given(st.lists(st.lists(st.sampled_from("abc,."), min_size=1).map(tuple), min_size=1), st.integers(), st.booleans())
def test_rewording_gives_sentences_of_known_words_and_repeats(texts, seed, is_noisy):
    reword = Rewording(Augmentation(strip=0.5), cross=0.5, noise=0.5 * is_noisy, vocabulary=["z"])
    first, second = (reword(list(map(Sentence, texts)), random.Random(seed)) for _ in range(2))
    assert first == second
    known = {word for tokens in texts for word in tokens} | set("z" * is_noisy)
    assert all(sentence.tokens and known.issuperset(sentence.tokens) for sentence in first)
