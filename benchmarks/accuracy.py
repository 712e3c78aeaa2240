"""Precision, recall, F1 and speed of extractors on labelled files.

python benchmarks/accuracy.py LABELLED... [--extractor FOLDER...]
"""

import argparse
import time
from pathlib import Path

import rich

from rexkg.commands.tables import render_f1
from rexkg.extraction.extractor import Extractor
from rexkg.training.f1 import score_extractor
from rexkg.training.labelled import read_labelled

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", nargs="+", type=Path)
    parser.add_argument("--extractor", nargs="+", type=Path, default=[None])
    arguments = parser.parse_args()
    files = {path.name: read_labelled(path) for path in arguments.labelled}
    for extractor in map(Extractor, arguments.extractor):
        extractor.label([("loads", "the", "model")])
        start = time.perf_counter()
        scores = score_extractor(extractor, files)
        speed = sum(map(len, files.values())) / (time.perf_counter() - start)
        rich.print(render_f1(scores), f"{extractor.name}: {speed:,.0f} sentences/s")
