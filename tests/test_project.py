import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from conftest import ROOT

import rexkg
from rexkg import ASSETS

PAGES = [ROOT / "README.md", ASSETS / "extractor" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text()], ids=lambda page: page.name
)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    Path("reports.csv").write_text(
        "patient_id,study_id,report\n" + "".join(f"{n // 2},{n},Clear.\n" for n in range(40))
    )
    exec("\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)), names := {})
    assert "metric" in names or len(Path("dev.csv").read_text().splitlines()) == 5


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_subpackage_goes_into_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(file.parent.relative_to(ROOT).parts) for file in (ROOT / "rexkg").rglob("__init__.py")}
    assert set(listed) == found | {"rexkg.conf"}


def test_the_bundled_extractor_is_small():
    assert sum(file.stat().st_size for file in (ASSETS / "extractor").iterdir()) < 40e6


def test_public_names_load_and_only_when_used():
    assert all(getattr(rexkg, name).__name__ == name for name in rexkg.__all__)
    subprocess.run([sys.executable, "-c", "import sys, rexkg.cli; sys.exit('torch' in sys.modules)"], check=True)


def test_a_command_leaves_only_after_exit_handlers_and_with_its_output(tmp_path):
    code = "import atexit; atexit.register(print, 'handled'); from rexkg import cli; cli.evaluate()"
    output = subprocess.check_output([sys.executable, "-c", code, "--help"], text=True, cwd=tmp_path)
    assert "radiologists.csv" in output
    assert output.count("handled") == 1
