"""How soon the commands answer, and a small evaluation as a multiple of importing torch and transformers' BERT.

python benchmarks/start_up.py REFERENCE CANDIDATE
"""

import argparse
import tempfile
from collections import defaultdict
from statistics import median

from harness import python, run

REPEATS, FLOOR = 3, "importing torch and BERT"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference")
    parser.add_argument("candidate")
    arguments, seconds = parser.parse_args(), defaultdict(list)
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as folder:
            sides = f"reference={arguments.reference}", f"candidates={arguments.candidate}", f"output_dir={folder}/out"
            costs = {
                "import rexkg": python("-c", "import rexkg"),
                **{f"{command}.py --help": run(command, "--help") for command in ("train", "infer", "evaluate")},
                "a mistyped option": run("evaluate", "referense=a.csv", fails=True),
                FLOOR: python("-c", "import torch; from transformers import BertModel"),
                "scores alone": run("evaluate", *sides, f"cache_dir={folder}/a", "analysis.enabled=false"),
                "with the analyses": run("evaluate", *sides, f"cache_dir={folder}/b"),
            }
        for name, cost in costs.items():
            seconds[name].append(cost.seconds)
    for name, own in seconds.items():
        print(f"{name}: {median(own):.2f} s, {median(own) / median(seconds[FLOOR]):.2f} times the import")
