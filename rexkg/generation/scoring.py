"""The paper's scores of generated reports, and ReXKG's, from 0 to 1."""

import math
from collections.abc import Sequence
from importlib.util import find_spec
from statistics import fmean
from typing import Any

import torch
from sacrebleu import CHRF
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from rexkg.errors import InputError
from rexkg.generation.studies import Study
from rexkg.metric import ReXKGScore
from rexkg.metrics.overlap import BertScore, bleu, rouge_l
from rexkg.metrics.scores import Scores, rounded
from rexkg.pipeline import Pipeline
from rexkg.schema import HEADLINE, tokenize

VARIANTS = {
    "bleu": "sacreBLEU's corpus score, 13a tokens, lower case",
    "rouge_l": "mean of rouge-score's F, no stemming",
    "chrf++": "sacreBLEU's corpus chrF with word order 2, case kept",
    "meteor": "mean of NLTK's, with WordNet, lower case",
}
NO_METEOR = "it needs the generation extra, and a WordNet that NLTK accepts: python -m nltk.downloader wordnet"


def text_scores(references: Sequence[str], reports: Sequence[str]) -> dict[str, float]:
    chrf = CHRF(word_order=2).corpus_score(reports, [references]).score / 100
    return bleu(references, reports, (1, 2, 3, 4)) | {"rouge_l": fmean(rouge_l(references, reports)), "chrf++": chrf}


class Scorer:
    def __init__(self, pipeline: Pipeline, bertscore: BertScore | None = None, bleurt: str | None = None) -> None:
        self.pipeline, self.variants, self.not_measured = pipeline, dict(VARIANTS), {}
        self.per_report: dict[str, Any] = {}
        if _has_wordnet():
            self.per_report["meteor"] = _meteor
        else:
            self.not_measured["meteor"] = NO_METEOR
        if bertscore:
            self.per_report["bertscore"], self.variants["bertscore"] = (
                bertscore,
                f"bert-score's F1, {bertscore.signature}",
            )
        else:
            self.not_measured["bertscore"] = "set scoring.bertscore=true"
        if bleurt:
            self.per_report["bleurt"], self.variants["bleurt"] = Bleurt(bleurt), "mean, from the checkpoint given"

    def __call__(self, studies: Sequence[Study], reports: Sequence[str]) -> dict[str, Scores | None]:
        """For the whole test set, and for its studies with tags other than `normal`."""
        references = [study.report for study in studies]
        each = {name: score(references, reports) for name, score in self.per_report.items()}
        parts = {
            "test": range(len(studies)),
            "test_abnormal": [n for n, study in enumerate(studies) if study.is_abnormal],
        }
        return {name: self._of_part(own, references, reports, each) if own else None for name, own in parts.items()}

    def _of_part(
        self, part: Sequence[int], references: Sequence[str], reports: Sequence[str], each: dict[str, Any]
    ) -> Scores:
        references, reports = ([texts[at] for at in part] for texts in (references, reports))
        graph = ReXKGScore(pipeline=self.pipeline, section="both")(reports, references)
        return rounded(
            {
                **text_scores(references, reports),
                **{name: fmean(scores[at] for at in part) for name, scores in each.items()},
                **{name: None if math.isnan(graph[name]) else float(graph[name]) for name in HEADLINE},
                "reports": len(part),
                "distinct_reports": len(set(reports)),
            }
        )


class Bleurt:
    """A BLEURT checkpoint that was converted for transformers: a regression on the reference and the report."""

    def __init__(self, model: str) -> None:
        try:
            self.model = AutoModelForSequenceClassification.from_pretrained(model)
            self.tokenizer = AutoTokenizer.from_pretrained(model)
        except OSError, ValueError:
            raise InputError(
                f"scoring.bleurt={model} cannot be loaded. Give a checkpoint in transformers' form."
            ) from None

    @torch.inference_mode()
    def __call__(self, references: Sequence[str], reports: Sequence[str]) -> list[float]:
        longest = self.model.config.max_position_embeddings
        pairs = zip(references, reports, strict=True)
        inputs = (self.tokenizer(*pair, truncation=True, max_length=longest, return_tensors="pt") for pair in pairs)
        return [float(self.model(**own).logits[0, 0]) for own in inputs]


def _meteor(references: Sequence[str], reports: Sequence[str]) -> list[float]:
    from nltk.translate.meteor_score import single_meteor_score

    return list(map(single_meteor_score, map(tokenize, references), map(tokenize, reports), strict=True))


def _has_wordnet() -> bool:
    try:
        return bool(find_spec("nltk") and _meteor(["a"], ["b"]))
    except LookupError, OSError:  # NLTK also refuses a copy that is hard-linked, as conda's is
        return False
