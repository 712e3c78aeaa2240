"""Unlabelled text for a teacher to label: the files' distinct sentences, and new ones that are crossed from them.

python benchmarks/transfer_text.py OUT.csv --real REPORTS... --cross LABELLED COUNT [--cross …]

A crossed sentence follows one sentence up to a word, and another from that word on, so it mostly stays grammatical.
"""

import argparse
import random
from pathlib import Path

from harness import distinct_sentences, write_reports

from rexkg.schema import Tokens
from rexkg.training.augmentation import Crossing
from rexkg.training.labelled import read_labelled

LONGEST, TRIES = 45, 20


def crossed(sentences: list[Tokens], count: int) -> list[str]:
    crossing, draw, known, made = Crossing(sentences), random.Random(0), set(sentences), {}
    for tokens in draw.choices(sentences, k=count * TRIES):
        new = crossing(tokens, draw)
        if new not in known and len(new) <= LONGEST:
            made[" ".join(new)] = None
    return list(made)[:count]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--real", nargs="*", type=Path, default=[])
    parser.add_argument("--cross", nargs=2, action="append", default=[])
    arguments = parser.parse_args()
    texts = distinct_sentences(arguments.real)
    for source, count in arguments.cross:
        texts += crossed([sentence.tokens for sentence in read_labelled(source)], int(count))
    write_reports(texts, arguments.out)
    print(f"Wrote {len(texts):,} sentences to {arguments.out}")
