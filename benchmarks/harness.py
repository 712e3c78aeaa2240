"""What the benchmarks share: making input files, and timing a command."""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from itertools import batched
from pathlib import Path
from typing import NamedTuple

from rexkg.reports.reading import read_reports

ROOT = Path(__file__).parents[1]
SENTENCES_PER_REPORT, DISTINCT_PER_REPORT, STOCK_SENTENCES = 6, 3.75, 2000


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def distinct_sentences(paths: Iterable[Path]) -> list[str]:
    """Each ends in a full stop, so that they stay apart when joined."""
    reports = (report for path in paths for report in read_reports(path, section="both").reports)
    sentences = sorted({" ".join(s.tokens).rstrip(" .") + "." for report in reports for s in report.sentences})
    random.Random(0).shuffle(sentences)
    return sentences


def spliced_reports(real: list[str], count: int) -> list[tuple[str, ...]]:
    """Past the real sentences, each distinct one is the start of a real one and the end of another."""
    draw, words, made = random.Random(0), [sentence.split() for sentence in real], dict.fromkeys(real)
    while len(made) < (distinct := int(count * DISTINCT_PER_REPORT)):
        first, second = draw.sample(words, 2)
        made[" ".join(first[: len(first) // 2] + second[len(second) // 2 :])] = None
    sentences = list(made)[:distinct]
    sentences += draw.choices(sentences[:STOCK_SENTENCES], k=count * SENTENCES_PER_REPORT - distinct)
    return list(batched(draw.sample(sentences, len(sentences)), SENTENCES_PER_REPORT, strict=True))


def write_reports(texts: Iterable[str], path: Path) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("study_id", "report"), *enumerate(texts)])
    return path


def run(command: str, *arguments: str, fails: bool = False) -> Cost:
    return python(ROOT / f"{command}.py", *arguments, fails=fails)


def python(*arguments: str | Path, fails: bool = False) -> Cost:
    """Wall time and peak memory (as Linux counts it) of a process."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, *arguments], stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        if bool(status) != fails:
            output.seek(0)
            sys.exit(output.read())
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9)
