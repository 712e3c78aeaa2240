"""Which study a row belongs to, which reports of two files belong together, and samples of studies."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rexkg.errors import InputError
from rexkg.schema import Corpus, Report, Sentence, hashed

HALVES = ("first", "second")
CHEXPERT_IMAGE = r"(?:.*/)?((?:train|valid|test)/patient\d+/study\d+)(?:/.*)?|(patient\d+/study\d+)(?:/.*)?"
CT_RATE_VOLUME = r"((?:train|valid)_\d+_[a-z]+)_\d+(?:\.nii(?:\.gz)?)?"
PART_OF_STUDY = re.compile(f"{CHEXPERT_IMAGE}|{CT_RATE_VOLUME}")
# MIMIC-CXR's s50000001 is 50000001 elsewhere, Open-i's CXR7_IM-2263 is 7, and pandas turns 7 into 7.0.
NUMBERED_STUDY = re.compile(r"s(\d{8})|CXR(\d+)(?:_.*)?|(\d+)\.0|(?:\w+/)?(patient\d+[/_]study\d+)")


def study_of_image(id: str) -> str | None:
    """The study, if the id is that of one of its images or reconstructions."""
    match = PART_OF_STUDY.fullmatch(id.replace("\\", "/"))
    return match and match[match.lastindex or 0]


def study_keys(corpus: Corpus) -> list[str]:
    if corpus.has_ids:
        return [study_key(report.id) for report in corpus.reports]
    # Keys from the text, not the row, keep samples the same in any order. The tab keeps them apart from ids.
    copies: Counter[str] = Counter()
    texts = (report.words for report in corpus.reports)
    return [copies.update([text]) or f"{copies[text]}\t{text}" for text in texts]


def pairing(reference: Corpus, candidate: Corpus) -> str | None:
    same_length = len(reference.reports) == len(candidate.reports)
    if reference.has_ids and candidate.has_ids:
        first, second = study_keys(reference), study_keys(candidate)
        row_numbers = list(map(str, range(len(first))))  # which pandas writes, and which name no study
        if not (same_length and row_numbers in (first, second) and set(first) != set(second)):
            return None if set(first).isdisjoint(second) else "id"
    return "position" if same_length else None


def shared_keys(reference: Corpus, candidate: Corpus) -> list[str]:
    """A key for each of the candidate's reports, which is that of the reference's report if the two are a pair."""
    keys = study_keys(reference if candidate.paired_by == "position" else candidate)
    return keys if candidate.paired_by else [f"\t{key}" for key in keys]


def fullness(report: Report) -> tuple[int, tuple[Sentence, ...]]:
    """Decides which of a study's copies counts, whatever their order."""
    return sum(len(sentence.tokens) for sentence in report.sentences), report.sentences


def _by_rows(reference: Corpus, candidate: Corpus) -> Corpus:
    """A candidate with no ids, and a report for each row of a reference that repeats its studies, takes their ids."""
    if candidate.has_ids or not len(reference.reports) < len(reference.row_ids) == len(candidate.reports):
        return candidate
    named = (replace(report, id=id) for id, report in zip(reference.row_ids, candidate.reports, strict=True))
    studies = list({report.id: report for report in sorted(named, key=fullness)}.values())
    left_out = candidate.left_out + Counter(same_study=len(candidate.reports) - len(studies))
    return replace(candidate, reports=studies, has_ids=True, left_out=left_out, row_ids=reference.row_ids)


def like_with_like(
    reference: Corpus | None, candidates: Sequence[Corpus], max_reports: int | None = None, seed: int = 0
) -> list[Corpus]:
    """The reference, if any, and the candidates, cut down to the reports that are compared.

    A study whose reference report is empty leaves every side. Samples are nested, and take shared studies first.
    """
    sides = [reference, *(_by_rows(reference, own) for own in candidates)] if reference else list(candidates)
    pairings = [pairing(reference, side) if reference else None for side in sides]
    keyed = [
        list(zip(study_keys(sides[0] if paired == "position" else side), side.reports, strict=True))
        for side, paired in zip(sides, pairings, strict=True)
    ]
    empty = {key for key, report in keyed[0] if not report.sentences} if reference else set()
    holders = Counter(key for side in keyed for key in {key for key, _ in side})

    def rank(item: tuple[str, Report]) -> tuple[int, bytes]:
        return -holders[item[0]], hashed(f"{seed} {item[0]}")

    selected: list[Corpus] = []
    for corpus, side, paired in zip(sides, keyed, pairings, strict=True):
        kept = [(key, report) for key, report in side if not (paired and key in empty)]
        drawn = {key for key, _ in sorted(kept, key=rank)[:max_reports]} if max_reports else None
        reports = [report for key, report in kept if drawn is None or key in drawn]
        left_out = corpus.left_out + Counter(no_section=len(side) - len(kept), not_sampled=len(kept) - len(reports))
        paired_by = paired if selected else None  # the reference pairs with itself
        rows = corpus.row_ids or [report.id for report in corpus.reports]
        selected.append(replace(corpus, reports=reports, left_out=left_out, paired_by=paired_by, row_ids=rows))
    return selected


def sample(corpus: Corpus, max_reports: int | None, seed: int = 0) -> Corpus:
    return like_with_like(None, [corpus], max_reports, seed)[0]


def half(corpus: Corpus, which: str) -> Corpus:
    """About half of the studies. The id or row number alone decides, so the halves of different files agree."""
    if which not in HALVES:
        raise InputError(f"half must be first or second, not '{which}'.")
    keyed = ((study_key(report.id), report) for report in corpus.reports)
    reports = [report for key, report in keyed if hashed(key)[0] % 2 == HALVES.index(which)]
    left_out = corpus.left_out + Counter(other_half=len(corpus.reports) - len(reports))
    # Row numbers serve as ids, or else two halves of one length would pair by position.
    return replace(corpus, reports=reports, left_out=left_out, has_ids=True)


def sample_name(corpus: Corpus) -> str:
    """Tells samples apart without naming a study."""
    return hashed("\n".join(sorted(study_keys(corpus)))).hex()[:8]


def study_key(id: str) -> str:
    match = NUMBERED_STUDY.fullmatch(id)
    return match[match.lastindex or 0].replace("_", "/") if match else id
