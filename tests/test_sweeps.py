import csv
import json
from pathlib import Path

import pytest
from conftest import headline, sample_rows, script, write_csv


def table(folder):
    (file,) = folder.glob("sweep-*/sweep.csv")
    assert file.with_name("sweep.png").read_bytes().startswith(b"\x89PNG")
    with file.open() as lines:
        return list(csv.DictReader(lines))


def test_each_point_scores_as_a_run_of_its_own(commands, two_files):
    rows = table(commands.run("evaluate", "-m", *two_files, "max_reports=30,60", "graph.merge_threshold=0.9,0.99"))
    assert len({tuple(headline(row)) for row in rows}) == 4
    for row in rows:
        alone = commands.evaluate(
            *two_files, *(f"{key}={row[key]}" for key in ("max_reports", "graph.merge_threshold"))
        )
        assert list(map(float, headline(row))) == pytest.approx(headline(alone["candidates"]["model"]), abs=2e-6)


def test_a_failed_point_does_not_stop_the_others(commands, two_files, capsys):
    assert "runs [1] of the sweep failed" in commands.error("evaluate", "-m", *two_files, "max_reports=30,1,60")
    assert "too small to score" in capsys.readouterr().err
    assert [row["max_reports"] for row in table(Path("out"))] == ["30", "60"]


def test_sweeps_never_overwrite_each_other(commands, two_files):
    for _ in range(2):
        out = commands.run("evaluate", "-m", *two_files, "scs.k=2,3")
    assert len(list(out.glob("sweep-*/*/scores.json"))) == 4


def test_a_training_sweep_ends_in_one_table(commands, training_options):
    rows = table(commands.run("train", "-m", *training_options, "data.max_sentences=4,8"))
    assert [(row["data.max_sentences"], row["name"]) for row in rows] == [("4", "dev.txt"), ("8", "dev.txt")]
    assert all(0 <= float(row["entity_f1"]) <= 1 for row in rows)


def test_table_1_takes_each_half_as_the_benchmark(commands):
    write_csv("corpus.csv", sample_rows(count=200))
    out = commands.run(
        "evaluate", "experiment=table1", "corpus=corpus.csv", "+candidates.same={path:corpus.csv,half:${benchmark}}"
    )
    first, second = (json.loads(path.read_text()) for path in sorted(out.rglob("scores.json")))
    assert first["reference"]["reports"] + second["reference"]["reports"] == 200
    assert first["reference"]["reports"] == second["candidates"]["other_half"]["reports"]
    assert first["candidates"]["other_half"]["paired_by"] is None
    assert headline(first["candidates"]["same"]) == [1, 1, 1]


def test_table_3_holds_the_reference_and_the_scoring_embedder_fixed(commands, tiny_encoder):
    write_csv("corpus.csv", sample_rows(count=200))
    commands.infer("input=corpus.csv", out="default")
    sides = ("experiment=table3", "reference=default/graph.json", "candidates=corpus.csv")
    rows = {row["ablation"]: row for row in table(commands.run("evaluate", *sides))}
    assert float(rows["studies_100"]["ams"]) < float(rows["studies_1000"]["ams"]) == 1

    other = ("ablation=biolord_95", f"merge_embedder.model={tiny_encoder}", "merge_embedder.pooling=first")
    (file,) = commands.run("evaluate", *sides, *other, out="other").rglob("scores.json")
    assert json.loads(file.read_text())["candidates"]["corpus"]["differs_in"] == ["embedder"]


@pytest.mark.parametrize(
    "launcher", [["joblib", "hydra.launcher.n_jobs=2"], ["submitit_local"]], ids=lambda own: own[0]
)
def test_launchers_share_one_cache_and_give_the_same_table(commands, two_files, tiny_encoder, launcher):
    expected = table(commands.run("evaluate", "-m", *two_files, "scs.k=2,3", "cache=false"))
    options = [f"embedder.model={tiny_encoder}", "cache_dir=shared", "output_dir=launched", *launcher[1:]]
    script("evaluate.py", "-m", *two_files, "scs.k=2,3", f"hydra/launcher={launcher[0]}", *options, cwd=commands.folder)
    for found, row in zip(table(Path("launched")), expected, strict=True):
        assert list(map(float, headline(found))) == pytest.approx(list(map(float, headline(row))), abs=2e-6)
