"""Time and memory at the paper's size and ten times that, the cost of a sweep's points, and scores on a big graph.

python benchmarks/scale.py REPORTS... [--graph FOLDER_WITH_kg_nodes.json] [--times 1 10]
"""

import argparse
import tempfile
import time
from pathlib import Path

from harness import distinct_sentences, run, spliced_reports, write_reports

import rexkg

REPORTS = 24_000


def time_corpus(real: list[str], times: int, folder: Path) -> None:
    """One half of the corpus against the other, with an empty cache."""
    file = write_reports(map(" ".join, spliced_reports(real, REPORTS * times)), folder / f"{times}.csv")
    sides = f"reference={{path:{file},half:first}}", f"candidates={{path:{file},half:second}}"
    cost = run(
        "evaluate",
        *sides,
        f"cache_dir={folder}/cache-{times}",
        f"output_dir={folder}/{times}",
        "analysis.enabled=false",
    )
    start = time.perf_counter()
    rexkg.read(file)
    reading = time.perf_counter() - start
    print(f"{REPORTS * times:,} reports: {cost.seconds:.1f} s, {cost.gigabytes:.2f} GB; reading takes {reading:.1f} s")
    if times == 1:
        start = time.time()
        points = "max_reports=null,1000", "graph.min_count=5,3", "graph.merge_threshold=0.95,0.9"
        run("evaluate", "-m", *sides, *points, f"cache_dir={folder}/cache-sweep", f"output_dir={folder}/sweep")
        first, *further = sorted(file.stat().st_mtime - start for file in folder.glob("sweep/*/*/run.json"))
        shares = ", ".join(f"{(b - a) / first:.1%}" for a, b in zip([first, *further], further, strict=False))
        print(f"A sweep's first point takes {first:.1f} s, and the further ones {shares} of that")


def time_graph(path: Path, real: list[str]) -> None:
    for k in (2, 3):
        pipeline = rexkg.Pipeline(k=k, thresholds=rexkg.Thresholds(1, 1))
        reference, candidate = pipeline.build_graph(rexkg.read(path)), pipeline.build_graph(rexkg.read(real[:2000]))
        start = time.perf_counter()
        pipeline.compare(reference, candidate)
        print(f"Scores on {reference.number_of_edges():,} edges, k = {k}: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--graph", type=Path)
    parser.add_argument("--times", nargs="*", type=int, default=[1, 10])
    arguments = parser.parse_args()
    sentences = distinct_sentences(arguments.reports)
    with tempfile.TemporaryDirectory() as scratch:
        for multiple in arguments.times:
            time_corpus(sentences, multiple, Path(scratch))
    if arguments.graph:
        time_graph(arguments.graph, sentences)
