"""What the benchmarks share: making input files, and timing a command."""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rexkg.reports.reading import read_reports

ROOT = Path(__file__).parents[1]


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def distinct_sentences(paths: Iterable[Path]) -> list[str]:
    """Each ends in a full stop, so that they stay apart when joined."""
    reports = (report for path in paths for report in read_reports(path, section="both").reports)
    sentences = sorted({" ".join(s.tokens).rstrip(" .") + "." for report in reports for s in report.sentences})
    random.Random(0).shuffle(sentences)
    return sentences


def write_reports(texts: Iterable[str], path: Path) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("study_id", "report"), *enumerate(texts)])
    return path


def run(command: str, *arguments: str) -> Cost:
    """Wall time and peak memory (as Linux counts it) of one of the commands."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, ROOT / f"{command}.py", *arguments], stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            output.seek(0)
            sys.exit(output.read())
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9)
