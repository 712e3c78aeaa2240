"""Sentences per second of infer.py, as a multiple of one bare fp32 BERT-base pass in the same run.

python benchmarks/speed.py REPORTS... [--set extractor.precision=fp32]
"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

import torch
from harness import distinct_sentences, run, write_reports
from transformers import AutoModel, AutoTokenizer

BERT = "google-bert/bert-base-uncased"
BERT_SAMPLE, BERT_BATCH, SENTENCES_PER_REPORT, REPEATS = 640, 32, 5, 3


@torch.inference_mode()
def bert_rate(sentences: list[str]) -> float:
    """Sorted by length, warmed up, and with tokenizing left out of the time."""
    tokenizer, model = AutoTokenizer.from_pretrained(BERT), AutoModel.from_pretrained(BERT, dtype="float32")
    ordered = sorted(sentences, key=lambda sentence: len(tokenizer.tokenize(sentence)))
    starts = range(0, len(ordered), BERT_BATCH)
    batches = [tokenizer(ordered[at : at + BERT_BATCH], padding=True, return_tensors="pt") for at in starts]
    model(**batches[0])
    start = time.perf_counter()
    for batch in batches:
        model(**batch)
    return len(sentences) / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--set", nargs="*", default=[], help="overrides for infer.py")
    arguments = parser.parse_args()
    sentences = distinct_sentences(arguments.reports)
    reports = [
        " ".join(sentences[at : at + SENTENCES_PER_REPORT]) for at in range(0, len(sentences), SENTENCES_PER_REPORT)
    ]

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        files = [write_reports(texts, Path(folder, f"{len(texts)}.csv")) for texts in (reports[:1], reports)]
        for _ in range(REPEATS):
            start_up, whole = (
                run("infer", f"input={file}", "cache=false", f"output_dir={folder}", *arguments.set).seconds
                for file in files
            )
            ours = (len(sentences) - SENTENCES_PER_REPORT) / (whole - start_up)
            bert = bert_rate(random.Random(0).sample(sentences, min(BERT_SAMPLE, len(sentences))))
            rows.append((start_up, ours, bert, ours / bert))
    start_up, ours, bert, ratio = map(statistics.median, zip(*rows, strict=True))
    print(f"{len(sentences):,} distinct sentences; medians of {REPEATS} runs; start-up of {start_up:.1f} s left out")
    ratios = ", ".join(f"{row[3]:.1f}" for row in rows)
    print(f"infer.py {ours:,.0f}/s, BERT-base {bert:.1f}/s: {ratio:.1f} times ({ratios})")


if __name__ == "__main__":
    main()
