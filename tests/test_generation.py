import csv
import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import SAMPLE, write_csv
from PIL import Image
from tokenizers import ByteLevelBPETokenizer
from transformers import (
    AutoImageProcessor,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    BartConfig,
    BartForConditionalGeneration,
    BartTokenizer,
    ResNetConfig,
    ResNetModel,
)

from rexkg.commands import review
from rexkg.errors import InputError
from rexkg.generation.baselines import constant_report, nearest_reports
from rexkg.generation.decoding import Decoding, generate
from rexkg.generation.generator import load_generator
from rexkg.generation.images import Precomputed, read_image
from rexkg.generation.model import Example
from rexkg.generation.studies import Study, parse_tags

WORDS = {"left": "Left mass.", "right": "Right scar."}


@pytest.fixture(scope="module")
def tiny_bart(tmp_path_factory):
    folder, pieces = tmp_path_factory.mktemp("bart"), ByteLevelBPETokenizer()
    text = (SAMPLE / "tagged.csv").read_text().replace(",", " ")
    pieces.train_from_iterator(
        [text, text.lower(), "Impression: Findings:"] * 2, 800, 2, False, ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    )
    learnt = json.loads(pieces.to_str())["model"]
    BartTokenizer(learnt["vocab"], list(map(tuple, learnt["merges"]))).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {
        f"{part}_{name}": size
        for part in ("encoder", "decoder")
        for name, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 64))
    }
    BartForConditionalGeneration(
        BartConfig(vocab_size=len(learnt["vocab"]), d_model=48, init_std=0.1, **sizes)
    ).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tiny_resnet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("resnet")
    torch.manual_seed(0)
    ResNetModel(ResNetConfig(embedding_size=8, hidden_sizes=[16], depths=[1])).save_pretrained(folder)
    about = {"image_processor_type": "ConvNextImageProcessor", "size": {"shortest_edge": 32}}
    (folder / "preprocessor_config.json").write_text(json.dumps(about))
    AutoImageProcessor.from_pretrained(folder).save_pretrained(folder)
    return folder


@pytest.fixture
def train(commands, tiny_bart, tiny_resnet):
    def run(*options, epochs=1, out="out"):
        small = (
            f"model.bart={tiny_bart}",
            f"model.backbone={tiny_resnet}",
            "model.max_report_tokens=40",
            "model.dropout=0",
        )
        rates = "optimizer.encoder_lr=1e-2", "optimizer.head_lr=1e-2", "data.batch_size=8", "trainer.precision=32-true"
        rounds = f"trainer.max_epochs={epochs}", f"+trainer.check_val_every_n_epoch={epochs}"
        return commands.run(
            "train", "experiment=kgvl_iu", *small, *rates, *rounds, "cache_dir=cache", *options, out=out
        )

    return run


def predictions(folder):
    with open(folder / "predictions.csv") as file:
        return {row["study_id"]: row["report"] for row in csv.DictReader(file)}


def scores(folder):
    return json.loads((folder / "scores.json").read_text())


def test_the_bundled_example_trains_scores_and_generates_for_evaluate(commands, train, tiny_encoder):
    AutoModelForSequenceClassification.from_pretrained(tiny_encoder, num_labels=1).save_pretrained("bleurt")
    AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained("bleurt")
    out = train(f"scoring.bertscore={tiny_encoder}", "scoring.bertscore_layer=1", "scoring.bleurt=bleurt", epochs=40)
    found = scores(out)
    assert found["test_abnormal"]["bleu4"] > 0.8 > found["baselines"]["constant"]["test_abnormal"]["bleu4"]
    assert {"bleu1", "rouge_l", "chrf++", "bertscore", "bleurt", "nsc", "ams", "scs"} <= found["test"].keys()
    assert ("meteor" in found["test"]) != ("meteor" in found["not_measured"])
    assert "val/nsc" in next(out.glob("logs/*/metrics.csv")).read_text()

    (out / "generator").rename("moved")
    generating = "infer", "experiment=generate", "generator=moved"
    again = predictions(commands.run(*generating, f"input={SAMPLE / 'tagged.csv'}", out="all"))
    assert {id: again[id] for id in predictions(out)} == predictions(out)
    one = predictions(commands.run(*generating, "tags=Pleural Effusion/left/small", "decoding.samples=0", out="one"))
    assert one["1"].startswith("Impression: Small left effusion.")
    row = commands.evaluate(f"reference={SAMPLE / 'tagged.csv'}", "candidates=all/predictions.csv", out="scored")
    assert row["candidates"]["predictions"]["paired_by"] == "id"
    assert "Give either" in commands.error(*generating)
    assert "has no generator.json" in commands.error(*generating, "generator=.", "tags=normal")


def test_a_seed_gives_one_generator_whose_reports_do_not_depend_on_their_batch(train, monkeypatch):
    monkeypatch.setattr("rexkg.generation.decoding.has_fast_bf16", lambda device: False)  # its rounding breaks ties
    (model, *_), (again, *_) = (load_generator(train(epochs=5, out=out) / "generator") for out in "ab")
    assert all(map(torch.equal, model.parameters(), again.parameters(), strict=True))
    examples = [Example(parse_tags(tags), None, "") for tags in ("Nodule/lung", "normal", "Cardiomegaly/mild")]
    together = generate(model, examples, Decoding(beams=1, samples=3))
    assert together == [generate(model, [own], Decoding(beams=1, samples=3))[0] for own in examples]
    greedy = generate(model, examples, Decoding(beams=1))
    rows = model.bart.generate(
        **model.encode(examples).for_bart(), max_new_tokens=40, decoder_start_token_id=2, eos_token_id=2, pad_token_id=1
    )
    assert together != greedy == [text for (text,) in model.texts(rows, 1)]


def test_jobs_without_scores_can_be_swept(commands):
    commands.run("train", "-m", "experiment=chest_kg", "cache=false", "graph.min_studies=2,3")
    (table,) = Path("out").glob("*/sweep.csv")
    more, fewer = (int(row["triples"]) for row in csv.DictReader(table.read_text().splitlines()))
    assert more > fewer


def test_two_vectors_of_one_name_are_never_confused(tmp_path):
    np.savez(tmp_path / "features.npz", **{"a/1.png": np.zeros(2), "b/1.png": np.ones(2), "2.png": np.ones(2)})
    features = Precomputed(tmp_path / "features.npz")
    assert (features("a/1.png").sum(), features("CXR2.jpg").sum(), features("c/2.png")) == (0, 2, None)
    with pytest.raises(InputError, match=r"both a/1\.png and b/1\.png"):
        features("1.png")


def write_studies(column, value):
    """Twenty studies, in which only this column tells which of two reports is right."""
    sides = [*WORDS] * 10
    write_csv(
        "studies.csv", [(n, value(n, side), WORDS[side]) for n, side in enumerate(sides)], ("uid", column, "report")
    )
    Path("split.json").write_text(json.dumps({"train": list(range(12)), "val": [12, 13], "test": list(range(14, 20))}))
    return "data.reports=studies.csv", "data.split=split.json", "decoding.samples=0"


def picture(number, side):
    stripes = np.tile([0, 0, 200, 200], (32, 8)) + np.random.default_rng(number).integers(0, 50, (32, 32))
    Image.fromarray((stripes if side == "left" else stripes // 8).astype(np.uint8)).save(f"{number}.png")
    return f"{number}.png"


@pytest.mark.parametrize("view", ["frontal", "lateral"])
def test_either_view_alone_can_carry_the_answer(commands, train, view):
    options = *write_studies(view, picture), "data.images=.", "model.graph=false"
    assert list(predictions(train(*options, epochs=40)).values()) == [*WORDS.values()] * 3
    one = commands.run("infer", "experiment=generate", "generator=out/generator", f"{view}=15.png", out="one")
    assert predictions(one) == {"1": WORDS["right"]}
    assert len(list(Path("cache").glob("features-*/*.npy"))) == 20
    assert len(set(predictions(train(*options, "model.images=false", out="blind")).values())) == 1


def test_precomputed_features_can_carry_the_answer(commands, train):
    options = write_studies("frontal", lambda number, side: f"{number}.dcm.png")
    np.savez("features.npz", **{f"CXR{number}.png": np.eye(5)[number % 2] for number in range(20)})
    assert (
        list(predictions(train(*options, "data.features=features.npz", "model.graph=false", epochs=40)).values())
        == [*WORDS.values()] * 3
    )
    assert "features=FILE" in commands.error(
        "infer", "experiment=generate", "generator=out/generator", "input=studies.csv"
    )


def test_the_tags_alone_can_carry_the_answer(train):
    options = write_studies("tags", lambda number, side: "Mass" if side == "left" else "Scar")
    assert list(predictions(train(*options, "model.graph=false", epochs=40)).values()) == [*WORDS.values()] * 3


def test_the_graph_alone_can_carry_the_answer_and_its_relation_types_count(train):
    options = write_studies("tags", lambda number, side: "Mass/lung" if side == "left" else "Scar/pleura")
    out = train(*options, "model.tags=false", epochs=40)
    assert list(predictions(out).values()) == [*WORDS.values()] * 3

    model, *_ = load_generator(out / "generator")
    example = [Example(parse_tags("Mass/lung"), None, WORDS["left"])]
    before = model.loss(example)
    model.ground.graph.edges["mass", "lung"]["relation"] = "PartOf"
    assert model.loss(example) != before
    assert len(set(predictions(train(*options, "model.tags=false", "model.graph=false", out="blind")).values())) == 1


def test_pretraining_on_commongen_gives_a_start(commands, train, tiny_bart):
    Path("train.jsonl").write_text(json.dumps({"concept_set": "dog_N#run_V", "scene": ["A dog runs.", "Dogs run."]}))
    Path("dev.jsonl").write_text(json.dumps({"concepts": ["dog", "ball"], "target": "A dog has a ball."}))
    lines = ["/a/1\t/r/CapableOf\t/c/en/dog/n\t/c/en/run\t{}", "/a/2\t/r/Synonym\t/c/fr/dog\t/c/en/ball\t{}"]
    Path("net.csv.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    files = "data.train=train.jsonl", "data.dev=dev.jsonl", "data.conceptnet=net.csv.gz"
    commands.run(
        "train",
        "experiment=kgvl_commongen",
        *files,
        f"model.bart={tiny_bart}",
        "trainer.max_epochs=2",
        "optimizer.encoder_lr=0.1",
        out="pre",
    )
    first, *_ = load_generator(Path("pre/generator"))
    assert first.triples == [("dog", "CapableOf", "run")]
    second, *_ = load_generator(train("init=pre/generator", "optimizer.encoder_lr=0") / "generator")
    assert torch.equal(*(model.bart.get_encoder().layers[0].fc1.weight for model in (first, second)))


def test_a_backbone_learns_nihs_labels_and_serves_the_generator(commands, train, tiny_resnet):
    rows = [
        (picture(n, side), "Mass|Edema" if side == "left" else "No Finding", n // 2)
        for n, side in enumerate([*WORDS] * 10)
    ]
    write_csv("Data_Entry.csv", [*rows, ("absent.png", "Mass", 99)], ("Image Index", "Finding Labels", "Patient ID"))
    files = "data.labels=Data_Entry.csv", "data.images=.", "data.workers=0", "data.batch_size=6"
    out = commands.run(
        "train", "experiment=nih_resnet", *files, f"model.backbone={tiny_resnet}", "optimizer.head_lr=0.1", out="nih"
    )
    assert json.loads((out / "run.json").read_text())["rows"]["val"]["auroc"] == 1
    assert scores(train(*write_studies("frontal", picture), "data.images=.", "model.backbone=nih/backbone"))["inputs"][
        "images"
    ]


@pytest.mark.parametrize("kind", ["png", "png16", "MONOCHROME1", "MONOCHROME2"])
def test_deep_and_inverted_pixels_give_the_same_picture(tmp_path, kind):
    from pydicom import Dataset
    from pydicom.uid import SecondaryCaptureImageStorage

    ramp = np.arange(256, dtype=np.uint16).reshape(16, 16)
    if kind.startswith("png"):
        Image.fromarray(ramp * 100 if kind == "png16" else ramp.astype(np.uint8)).save(tmp_path / "image", "PNG")
    else:
        dataset = Dataset()
        dataset.SOPClassUID = SecondaryCaptureImageStorage
        dataset.set_pixel_data(30000 - ramp * 100 if kind == "MONOCHROME1" else ramp * 100, kind, 16)
        dataset.save_as(tmp_path / "image", enforce_file_format=True)
    assert np.array_equal(np.asarray(read_image(tmp_path / "image"))[..., 0], ramp)
    (tmp_path / "image").write_bytes((tmp_path / "image").read_bytes()[:40])
    with pytest.raises(InputError, match="cannot be read as one PNG"):
        read_image(tmp_path / "image")


def test_the_baselines():
    texts = ["a b c d", "a b c e", "a b x e", *["p q r s"] * 10]
    train = [Study(str(n), parse_tags("mass" if n < 3 else "normal"), text) for n, text in enumerate(texts)]
    assert constant_report(train, train[:2]) == ["p q r s"] * 2
    assert nearest_reports(train[:3], [Study("", parse_tags("mass/left"))]) == ["a b c e"]


def test_the_review_sheet_is_blind_and_its_tally_unblinds_it(commands, monkeypatch, capsys):
    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["rexkg-review", *map(str, arguments)])
        review.main()

    for name in ("good", "bad"):
        write_csv(f"{name}.csv", [(f"made-up-{n}", f"=Text {len(name)}.") for n in range(6, 16)])
    writing = "write", SAMPLE / "tagged.csv", "good.csv", "bad.csv", "--out", "review"
    command(*writing)
    header, *rows = csv.reader(Path("review/sheet.csv").read_text().splitlines())
    assert "good" not in str(rows)
    assert sorted(row[3] for row in rows) != [row[3] for row in rows] != sorted((row[3] for row in rows), reverse=True)
    write_csv(
        "filled.csv",
        [[f"{row[0]}.0", *row[1:4], " Accurate" if row[3] == "'=Text 4." else "f"] for row in rows[::-1]],
        header,
        delimiter=";",
    )
    command("tally", "filled.csv", "review/key.csv")
    assert "good.csv, abnormal 5 1.000 0.000 0.000 0" in " ".join(capsys.readouterr().out.split())
    write_csv("filled.csv", [[*rows[0][:4], "fine"]], header)
    for arguments, message in ((("tally", "filled.csv", "review/key.csv"), "line 2: the grade"), (writing, "already")):
        with pytest.raises(SystemExit, match=message):
            command(*arguments)


def test_scoring_never_imports_the_generator():
    code = "import sys, rexkg.commands.evaluate, rexkg.commands.infer, rexkg.metric; print(*sys.modules)"
    assert "rexkg.generation" not in subprocess.check_output([sys.executable, "-c", code], text=True)
