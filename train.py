"""Train an extractor: python train.py experiment=pure_cxr output_dir=out"""

from pathlib import Path

from rexkg.cli import run

if __name__ == "__main__":
    run("train", config_path=str(Path(__file__).resolve().parent / "conf"))
