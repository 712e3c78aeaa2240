"""Time and memory of exact matching on a generated knowledge base of UMLS's size.

python benchmarks/linking.py [--concepts 3000000]
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import run

from rexkg import ASSETS

ALIASES = (0, 0, 1, 1, 2, 3, 5, 12)  # 3 on average, besides the name
ALONE = """import resource, sys, time, rexkg
start = time.perf_counter()
rexkg.UmlsLinker(sys.argv[1])
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
print(f"{time.perf_counter() - start:.0f} s, {peak:.2f} GB")"""


def write_knowledge_base(count: int, path: Path) -> None:
    draw = random.Random(0)
    words = ["".join(draw.choices("abcdefghilmnoprstu", k=draw.randint(4, 11))) for _ in range(200_000)]
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            name, *aliases = (
                " ".join(draw.choices(words, k=draw.randint(1, 6))) for _ in range(draw.choice(ALIASES) + 1)
            )
            about = {"types": [f"T{draw.randint(1, 203):03}"], "definition": name * 8 if number % 10 == 0 else None}
            file.write(json.dumps({"concept_id": f"C{number:07}", "canonical_name": name, "aliases": aliases} | about))
            file.write("\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--concepts", type=int, default=3_000_000)
    with tempfile.TemporaryDirectory() as scratch:
        write_knowledge_base(parser.parse_args().concepts, kb := Path(scratch, "kb.jsonl"))
        alone = subprocess.check_output([sys.executable, "-c", ALONE, kb], text=True).strip()
        print(f"The file has {kb.stat().st_size / 1e9:.2f} GB. The linker alone: {alone}")
        options = f"input={ASSETS / 'sample' / 'reference.csv'}", "cache=false", f"output_dir={scratch}"
        for linker in (["linker=lexicon"], ["linker=scispacy", f"linker.kb={kb}"]):
            cost = run("infer", *options, *linker)
            print(f"infer.py with {linker[0]}: {cost.seconds:.0f} s, {cost.gigabytes:.2f} GB")
