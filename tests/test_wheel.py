"""The wheel, in an environment that has its base dependencies and nothing else."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from conftest import ROOT, sample_rows, write_csv
from packaging.requirements import Requirement


def dependencies(name, extra="", seen=None):
    seen = set() if seen is None else seen
    for need in map(Requirement, distribution(name).requires or ()):
        if not need.marker or need.marker.evaluate({"extra": extra}):
            for own in {(need.name, own) for own in ("", *need.extras)} - seen:
                seen.add(own)
                dependencies(*own, seen)
    return {name for name, _ in seen}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    source = shutil.copytree(
        ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "build", "outputs", "*.egg-info")
    )
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, source], check=True)
    shutil.rmtree(source)

    venv.create(env := folder / "env", symlinks=True)
    # Linked, since torch alone takes minutes to install.
    ours, theirs = (Path(sysconfig.get_path("purelib", "venv", {"base": base})) for base in (sys.prefix, env))
    tops = {file.parts[0] for name in dependencies("rexkg") for file in distribution(name).files}
    for top in tops - {"..", "__pycache__"}:
        (theirs / top).symlink_to(ours / top)
    subprocess.run([*pip, "--python", env, "install", "--no-index", *folder.glob("*.whl")], check=True)
    return lambda command, *arguments: subprocess.run(
        [env / "bin" / f"rexkg-{command}", *arguments], capture_output=True, text=True
    )


def test_the_commands_run_from_any_folder(installed, training_options, tiny_encoder):
    write_csv("reports.csv", sample_rows())
    local = f"embedder.model={tiny_encoder}", "cache=false"
    for arguments in (
        ("train", *training_options, "output_dir=trained"),
        ("infer", "input=reports.csv", "extractor.path=trained/extractor", *local, "output_dir=inferred"),
        ("evaluate", "experiment=demo", *local, "analysis.draws=20", "output_dir=scored"),
    ):
        done = installed(*arguments)
        assert done.returncode == 0, done.stderr
        assert "Warning" not in done.stderr
    assert len(Path("inferred/extractions.jsonl").read_text().splitlines()) == 60
    assert len(json.loads(Path("scored/scores.json").read_text())["candidates"]) == 3
    assert "<svg" in Path("scored/figures/scores.svg").read_text()


@pytest.mark.parametrize(
    ("extra", "options"),
    [
        ("wandb", ["logger=wandb"]),
        ("bertscore", ["analysis.bertscore=true"]),
        ("scispacy", ["linker=scispacy"]),
        ("llm", ["extractor=llm", "extractor.base_url=http://127.0.0.1:9/v1", "extractor.model=any"]),
        ("launchers", ["--multirun", "hydra/launcher=joblib"]),
    ],
)
def test_a_missing_extra_is_named(installed, commands, extra, options):
    done = installed("evaluate", *options, "experiment=demo", "cache=false")
    assert done.returncode
    assert f"[{extra}]" in done.stderr
    assert "Traceback" not in done.stderr
