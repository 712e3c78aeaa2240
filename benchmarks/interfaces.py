"""Every feature through every interface, at several sizes.

python benchmarks/interfaces.py REPORTS... [--sizes 10 1000 100000] [--generator FOLDER --studies FILE]
"""

import argparse
import csv
import random
import tempfile
from pathlib import Path

from harness import Cost, distinct_sentences, python, run, spliced_reports, write_reports

from rexkg.generation.studies import read_studies

SET_UP = """
import sys, rexkg
reference, model, cache = sys.argv[1:]
pipeline = rexkg.Pipeline(rexkg.Extractor(cache_dir=cache))
"""
API = (
    SET_UP
    + """
graph = pipeline.build_graph(rexkg.read(reference))
pipeline.compare(graph, pipeline.build_graph(rexkg.read(model), graph))
"""
)
METRIC = (
    SET_UP
    + """
import csv, itertools
metric = rexkg.ReXKGScore(pipeline=pipeline)
preds, target = ([row["report"] for row in csv.DictReader(open(file))] for file in (model, reference))
for batch in itertools.batched(zip(preds, target), 32):
    metric.update(*zip(*batch))
metric.compute()
"""
)


def time_scoring(real: list[str], size: int, folder: Path) -> dict[str, Cost]:
    """The first run fills the cache. The model's reports are the reference's, each less one sentence in three."""
    reports, draw = spliced_reports(real, size), random.Random(0)
    reference = write_reports(map(" ".join, reports), folder / "reference.csv")
    model = write_reports((" ".join(draw.sample(own, 2 * len(own) // 3)) for own in reports), folder / "model.csv")
    cache, out = folder / "cache", f"output_dir={folder}/out"
    sides = f"reference={reference}", f"candidates={model}", f"cache_dir={cache}", out
    costs = {
        "infer.py, empty cache": run("infer", f"input={reference}", f"cache_dir={cache}", out),
        "evaluate.py, scores alone": run("evaluate", *sides, "analysis.enabled=false"),
        "evaluate.py, with the analyses and report.html": run("evaluate", *sides),
        "A sweep of 4 points": run("evaluate", "-m", *sides, "graph.merge_threshold=0.95,0.9", "scs.top=0.1,0.2"),
        "`Pipeline.compare`": python("-c", API, reference, model, cache),
        "`ReXKGScore`, in batches of 32": python("-c", METRIC, reference, model, cache),
    }
    data = f"data.train={folder}/out/extractions.jsonl", "data.dev=bundled_dev", f"output_dir={folder}/trained"
    steps = "trainer.max_epochs=1", "+trainer.limit_train_batches=100"
    return costs | {"train.py, up to 100 steps": run("train", *data, *steps)}


def time_generation(generator: Path, studies: Path, size: int, folder: Path) -> dict[str, Cost]:
    drawn = random.Random(0).choices(read_studies(studies), k=size)
    with (file := folder / "studies.csv").open("w", newline="", encoding="utf-8") as opened:
        csv.writer(opened).writerows([("uid", "tags"), *enumerate(";".join(map("/".join, own.tags)) for own in drawn)])
    options = "experiment=generate", f"generator={generator}", f"input={file}", f"output_dir={folder}/generated"
    return {"Generation, greedy": run("infer", *options, "decoding.beams=1", "decoding.samples=0")}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--sizes", nargs="+", type=int, default=[10, 1000, 100_000])
    parser.add_argument("--generator", type=Path)
    parser.add_argument("--studies", type=Path)
    arguments = parser.parse_args()
    sentences = distinct_sentences(arguments.reports)
    for count in arguments.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            found = time_scoring(sentences, count, Path(scratch))
            if arguments.generator:
                found |= time_generation(arguments.generator, arguments.studies, count, Path(scratch))
        for name, cost in found.items():
            print(f"{count:,} reports | {name} | {cost.seconds:.1f} s, {cost.gigabytes:.1f} GB", flush=True)
