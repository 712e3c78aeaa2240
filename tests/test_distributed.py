import json
from pathlib import Path

import pytest
import torch
from conftest import script

TWO = ("trainer=ddp", "trainer.accelerator=cpu", "output_dir=two")


def test_two_processes_extract_what_one_does(commands, two_files, tiny_encoder):
    one = commands.run("infer", "input=reference.csv")
    script(
        "infer.py", "input=reference.csv", f"embedder.model={tiny_encoder}", "cache=false", *TWO, cwd=commands.folder
    )
    for name in ("extractions.jsonl", "graph.json"):
        assert Path("two", name).read_text() == (one / name).read_text()


@pytest.mark.parametrize("relations", ["one_pass", "markers"])
def test_two_processes_take_the_training_steps_of_one(commands, training_options, relations):
    # 17 sentences in batches of 4 leave one process without a share.
    options = [*training_options, "model.dropout=0", "data.batch_size=4", f"model.relations={relations}"]
    one = commands.run("train", *options)
    script("train.py", *options, *TWO, cwd=commands.folder)
    stage = "joint" if relations == "one_pass" else "relations"
    expected, found = (torch.load(Path(own, "checkpoints", stage, "last.ckpt"))["state_dict"] for own in (one, "two"))
    torch.testing.assert_close(found, expected, atol=2e-3, rtol=0)
    assert json.loads(Path("two/run.json").read_text())["rows"] == json.loads((one / "run.json").read_text())["rows"]


def test_a_local_sweep_of_distributed_runs_is_refused(commands, two_files, capsys):
    commands.error("evaluate", "-m", *two_files, "scs.k=2,3", *TWO[:2])
    assert "hydra/launcher=joblib" in capsys.readouterr().err
