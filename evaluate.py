"""Score report generators: python evaluate.py reference=radiologists.csv candidates=model.csv output_dir=out"""

from pathlib import Path

from rexkg.cli import main

if __name__ == "__main__":
    main("evaluate", config_path=str(Path(__file__).resolve().parent / "conf"))
