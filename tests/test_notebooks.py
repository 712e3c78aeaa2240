import nbformat
import pytest
from conftest import ROOT
from nbclient import execute

LAST_OUTPUT = {"evaluate_a_model": "<Figure", "explore_a_graph": "<Figure", "metric_in_training": "scs"}


@pytest.mark.parametrize("file", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda file: file.stem)
def test_the_notebook_runs_and_shows_its_figures(file, tmp_path):
    notebook = nbformat.read(file, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    shown = [
        own.data for cell in execute(notebook, cwd=tmp_path).cells for own in cell.get("outputs", ()) if "data" in own
    ]
    assert any("image/png" in own for own in shown)
    assert LAST_OUTPUT[file.stem] in shown[-1]["text/plain"]
