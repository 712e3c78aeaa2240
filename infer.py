"""Extract entities, relations and a graph: python infer.py input=reports.csv output_dir=out"""

from pathlib import Path

from rexkg.cli import main

if __name__ == "__main__":
    main("infer", config_path=str(Path(__file__).resolve().parent / "conf"))
