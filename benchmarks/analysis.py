"""What the analyses add to evaluate.py on 3,000 reports with four candidates, and how quick the page is on a big graph.

python benchmarks/analysis.py REPORTS... [--graph FOLDER_WITH_kg_nodes.json]
"""

import argparse
import random
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from harness import distinct_sentences, run, write_reports
from playwright.sync_api import sync_playwright

REPORTS, SENTENCES_PER_REPORT, CANDIDATES = 3000, 6, 4
SEARCH = """term => {
    const start = performance.now(), search = document.getElementById("search");
    search.value = term;
    search.dispatchEvent(new Event("input"));
    return document.body.offsetHeight && performance.now() - start;
}"""


def time_analyses(files: list[Path], folder: Path) -> None:
    options = f"reference={files[0]}", f"candidates=[{','.join(map(str, files[1:]))}]", f"cache_dir={folder}/cache"
    runs = [
        run("evaluate", *options, f"analysis.enabled={enabled}", f"output_dir={folder}/out").seconds
        for enabled in ["false", *["false", "true"] * 3]
    ]
    without, whole = median(runs[1::2]), median(runs[2::2])
    print(f"Warm cache: {without:.1f} s without the analyses, {whole:.1f} s with them ({whole / without:.1f} x)")


def time_page(graph: Path, candidate: Path, folder: Path) -> None:
    thresholds = "graph.min_count=1", "graph.min_edge_count=1"
    sides = f"reference={graph}", f"candidates={{same:{graph},other:{candidate}}}"
    run("evaluate", *sides, *thresholds, f"cache_dir={folder}/cache", f"output_dir={folder}/page")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        start = time.perf_counter()
        page.goto((file := folder / "page" / "report.html").as_uri())
        opening = time.perf_counter() - start
        slowest = max(page.evaluate(SEARCH, term) for term in ("e", "lung", "left", "opacity", "effusion", "tube"))
    print(
        f"The page has {file.stat().st_size / 1e6:.1f} MB, opens in {opening:.2f} s, and searches in {slowest:.0f} ms"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--graph", type=Path)
    arguments = parser.parse_args()
    sentences, draw = distinct_sentences(arguments.reports), random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        written = [Path(scratch, f"{side}.csv") for side in range(CANDIDATES + 1)]
        for path in written:
            write_reports((" ".join(draw.sample(sentences, SENTENCES_PER_REPORT)) for _ in range(REPORTS)), path)
        time_analyses(written, Path(scratch))
        if arguments.graph:
            time_page(arguments.graph, written[0], Path(scratch))
