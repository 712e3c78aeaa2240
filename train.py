"""Train an extractor: python train.py experiment=pure_cxr output_dir=out"""

from pathlib import Path

from rexkg.cli import main

if __name__ == "__main__":
    main("train", config_path=str(Path(__file__).resolve().parent / "conf"))
