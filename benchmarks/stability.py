"""How far batch size, precision, order and spelling move any score.

python benchmarks/stability.py REFERENCE CANDIDATE...
"""

import argparse
import random
import re
import textwrap
from collections.abc import Callable
from dataclasses import replace

import rexkg
from rexkg.reports.reading import read_reports
from rexkg.schema import HEADLINE

SPELLINGS: dict[str, Callable[[str], str]] = {
    "hard wrapping and CRLF": lambda text: "\r\n".join(textwrap.wrap(text, 60)),
    "capitals": str.upper,
    "odd spaces and invisible characters": lambda text: text.replace(" ", "\xa0").replace("e", "e\u200b"),
    "R2Gen's cleaning": lambda text: re.sub(r"\.(?!\d)", " . ", re.sub(r"[,\-:;()]", "", text.lower())),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    files = parser.parse_args().files
    sides = [[report.text for report in read_reports(file, generated=at > 0).reports] for at, file in enumerate(files)]
    default = rexkg.Pipeline(rexkg.Extractor(precision="fp32"))

    def scores(texts: list[list[str]], **extractor: str | int) -> list[dict[str, float | None]]:
        pipeline = replace(default, extractor=rexkg.Extractor(**extractor)) if extractor else default
        reference = pipeline.build_graph(rexkg.read(texts[0]))
        return [pipeline.compare(reference, pipeline.build_graph(rexkg.read(own), reference)) for own in texts[1:]]

    variants = {
        "batch size 1": scores(sides, precision="fp32", batch_size=1),
        "bf16": scores(sides, precision="bf16"),
        "bf16, batch size 7": scores(sides, precision="bf16", batch_size=7),
        "shuffled": scores([random.Random(0).sample(texts, len(texts)) for texts in sides]),
    }
    for name, respell in SPELLINGS.items():
        respelt = [list(map(respell, texts)) for texts in sides]
        variants[f"{name}, candidates"] = scores([sides[0], *respelt[1:]])
        variants[f"{name}, all sides"] = scores(respelt)
    expected = scores(sides)
    for name, found in variants.items():
        moves = [(key, abs((a[key] or 0) - (b[key] or 0))) for a, b in zip(expected, found, strict=True) for key in a]
        largest = max(move for key, move in moves if key in HEADLINE), max(move for _, move in moves)
        print(f"{name:50} headline {largest[0]:.4f}   any {largest[1]:.4f}")
    print_margins(default.extractor, sides)


def print_margins(extractor: rexkg.Extractor, sides: list[list[str]]) -> None:
    """What bf16 alone gets wrong, and how close those calls were."""
    reports = (report for texts in sides for report in rexkg.read(texts).reports)
    sentences = sorted({s.tokens[: extractor.model.encoder.max_words] for r in reports for s in r.sentences}, key=len)
    exact = extractor.label(sentences)
    fast = [
        row for at in range(0, len(sentences), 128) for row in extractor.fast_model.predict(sentences[at : at + 128])
    ]
    wrong = [margin for sentence, margin in fast if sentence != exact[sentence.tokens]]
    print(
        f"bf16 alone differs on {len(wrong)} of {len(fast):,} sentences, at margins up to {max(wrong, default=0):.3f}"
    )


if __name__ == "__main__":
    main()
