"""Extract entities, relations and a graph: python infer.py input=reports.csv output_dir=out"""

from pathlib import Path

from rexkg.cli import run

if __name__ == "__main__":
    run("infer", config_path=str(Path(__file__).resolve().parent / "conf"))
