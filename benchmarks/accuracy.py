"""Precision, recall and F1 of an extractor on labelled files.

python benchmarks/accuracy.py LABELLED... [--extractor FOLDER]
"""

import argparse
from pathlib import Path

import rich

from rexkg.analysis.table import render_f1
from rexkg.extraction.extractor import Extractor
from rexkg.training.f1 import score_extractor
from rexkg.training.labelled import read_labelled

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", nargs="+", type=Path)
    parser.add_argument("--extractor", type=Path)
    arguments = parser.parse_args()
    files = {path.name: read_labelled(path) for path in arguments.labelled}
    rich.print(render_f1(score_extractor(Extractor(arguments.extractor), files)))
