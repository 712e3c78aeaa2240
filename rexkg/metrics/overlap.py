"""The usual text scores of paired reports, from 0 to 1."""

import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel
from sacrebleu import BLEU

from rexkg.errors import InputError
from rexkg.metrics.arrays import Floats

ROUGE_WORD = re.compile(r"[a-z0-9]+")
REPORTS_AT_ONCE = 1000


def bleu(references: Sequence[str], candidates: Sequence[str], orders: Sequence[int] = (2, 4)) -> dict[str, float]:
    """sacreBLEU's corpus BLEU, in lower case, up to each order of n-grams."""
    metric = BLEU(lowercase=True, force=True, max_ngram_order=max(orders))
    # In parts, whose counts add up, since sacreBLEU holds every n-gram of the references at once.
    starts = range(0, len(references), REPORTS_AT_ONCE)
    parts = [
        metric.corpus_score(candidates[at : at + REPORTS_AT_ONCE], [references[at : at + REPORTS_AT_ONCE]])
        for at in starts
    ]
    names = "counts", "totals", "sys_len", "ref_len"
    found, totals, length, expected = (
        np.sum([getattr(part, name) for part in parts], axis=0).tolist() for name in names
    )
    scores = (BLEU.compute_bleu(found, totals, length, expected, "exp", max_ngram_order=n) for n in orders)
    return {f"bleu{n}": own.score / 100 for n, own in zip(orders, scores, strict=True)}


def rouge_l(references: Sequence[str], candidates: Sequence[str]) -> Floats:
    """rouge-score's F without stemming. That library's own table of subsequences is quadratic, in pure Python."""
    words = ([ROUGE_WORD.findall(text.lower()) for text in texts] for texts in (references, candidates))
    return np.array([Indel.normalized_similarity(a, b) if a and b else 0.0 for a, b in zip(*words, strict=True)])


class BertScore:
    """bert-score's F1 from one layer of a model, by default the layer that its authors chose. It is not rescaled."""

    def __init__(self, model: str, layer: int | None = None) -> None:
        from bert_score import BERTScorer

        try:
            self.scorer = BERTScorer(model, layer, use_fast_tokenizer=True)
        except KeyError, AssertionError:
            raise InputError(f"BERTScore needs one of the layers of '{model}': set bertscore_layer=N.") from None
        except OSError, ValueError:
            raise InputError(
                f"BERTScore cannot load '{model}'. Give the bertscore option a name or a folder."
            ) from None
        tokenizer, positions = self.scorer._tokenizer, self.scorer._model.config.max_position_embeddings
        tokenizer.model_max_length = min(tokenizer.model_max_length, positions)  # where bert-score cuts long reports
        self.signature = f"{model.rstrip('/').rpartition('/')[2]}-layer{self.scorer.num_layers}"

    def __call__(self, references: Sequence[str], candidates: Sequence[str]) -> Floats:
        scores = np.zeros(len(references))
        # An empty text scores 0, as in bert-score, whose own way to that fails under transformers 5.
        if filled := [at for at, pair in enumerate(zip(references, candidates, strict=True)) if all(pair)]:
            scores[filled] = self.scorer.score(*([texts[at] for at in filled] for texts in (candidates, references)))[2]
        return scores
