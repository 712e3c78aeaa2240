import csv
import json
import random
import re
from pathlib import Path

import pytest
import sacrebleu
from conftest import ROOT, Cosines, labelled, sample_rows, write_csv
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

import rexkg
from rexkg.analysis.columns import HEADLINE_COLUMNS
from rexkg.analysis.settings import FIGURES, TABLES
from rexkg.metrics.overlap import rouge_l
from rexkg.metrics.per_report import refers_to_prior_study
from rexkg.schema import Corpus, tokenize

EFFUSION = "small/C left/C effusion/D | small m effusion; left m effusion"
NO_PNEUMOTHORAX, PNEUMOTHORAX = "no pneumothorax/N", "large/C pneumothorax/D | large m pneumothorax"
NODULE = "[8 mm]/S nodule/D in right/C lung/A | 8 mm m nodule; nodule l lung; right m lung"


def corpus(*texts):
    return Corpus(labelled(*texts), extractor="test", precision="fp32")


def rows(analysis, table, *columns):
    return [tuple(row) for row in analysis.tables[table][list(columns)].itertuples(index=False)]


@pytest.fixture(scope="module")
def small(extractor):
    """Small enough to work out by hand."""
    pipeline = rexkg.Pipeline(extractor, embedder=Cosines({("mass", "nodule"): 0.8}))
    reference = corpus(*[EFFUSION] * 4, *[PNEUMOTHORAX] * 3, *[NODULE] * 2, "stable/C cardiomegaly/D")
    model = corpus(
        *["small/C effusion/D | small m effusion"] * 4,
        *[NO_PNEUMOTHORAX] * 3,
        *["mass/D and cardiomegaly/D in left/C lung/A | mass l lung"] * 2,
    )
    training = corpus(NODULE, "severe/C effusion/D | severe m effusion", EFFUSION)
    return pipeline.analyse(reference, {"model": model}, rexkg.AnalysisSettings(training_corpus=training))


def test_missing_terms_come_by_type_and_frequency_with_their_nearest(small):
    assert rows(small, "missing_terms", "type", "term", "mentions", "status") == [
        ("disorder", "nodule", 2, "near"),
        ("concept", "large", 3, "missing"),
        ("concept", "right", 2, "missing"),
    ]
    assert rows(small, "missing_terms", "nearest", "similarity")[0] == ("mass", 0.8)


def test_missing_relations_and_subgraphs_come_by_importance(small):
    assert rows(small, "missing_relations", "source", "target", "importance", "has_terms") == [
        ("left", "effusion", 32, True),
        ("large", "pneumothorax", 18, False),
        ("right", "lung", 8, False),
    ]
    assert rows(small, "missing_subgraphs", "term_1", "term_2", "presence", "scs_lost") == [
        ("effusion", "left", 0.5, 0.5)
    ]
    assert small.scores["candidates"]["model"]["scs"] == 0.5


def test_a_finding_that_is_only_denied_is_not_known(small):
    assert rows(small, "present_and_denied", "term", "status") == [
        ("effusion", "asserted"),
        ("pneumothorax", "only denied"),
        ("nodule", "missing"),
    ]
    assert small.scores["candidates"]["model"]["present_coverage"] == pytest.approx(1 / 3, abs=1e-6)
    assert rows(small, "largest_gaps", "kind", "term", "frequency")[:3] == [
        ("relation", "left", 4),
        ("concept", "large", 3),
        ("only denied", "pneumothorax", 3),
    ]


def test_a_term_that_radiologists_use_once_is_not_invented(small):
    assert rows(small, "invented_terms", "term") == [("mass",)]
    assert small.scores["candidates"]["model"]["nsc_reverse"] == pytest.approx((5 + 0.8) / 7, abs=1e-6)


def test_descriptors_and_measurements_are_counted_in_every_corpus(small):
    assert rows(small, "descriptor_grid", "term", "category", "descriptor", "corpus", "mentions")[:3] == [
        ("effusion", "location", "left", "reference", 4),
        ("effusion", "location", "left", "model", 0),
        ("effusion", "location", "left", "training", 1),
    ]
    used = small.scores["reference"]["descriptors"]
    assert (used["disorder"]["size"], used["disorder"]["location"], used["anatomy"]["location"]) == (2, 1, 1)
    assert rows(small, "measurements", "term", "corpus", "measured") == [
        ("nodule", "reference", 2),
        ("nodule", "model", 0),
        ("nodule", "training", 1),
    ]


def test_graph_f1_by_hand_with_unpaired_reports_counted(small):
    row = small.scores["candidates"]["model"]
    assert (row["paired_reports"], row["unpaired_reference"], row["unpaired_candidate"]) == (9, 1, 0)
    assert row["graph_f1"] == pytest.approx((4 * 6 / 8 + 3 * 0 + 2 * 2 / 10) / 9, abs=1e-6)
    assert (row["distinct_reports"], row["prior_share"], small.scores["reference"]["prior_share"]) == (3, 0, 0.1)
    assert "20 reports" in row["not_measured"]["intervals, tests and baseline"]


def test_one_looping_report_does_not_assert_a_finding(extractor):
    pipeline = rexkg.Pipeline(extractor, embedder=Cosines())
    looping = corpus(NO_PNEUMOTHORAX, NO_PNEUMOTHORAX, "pneumothorax/D " * 9)
    assert pipeline.evaluate(corpus(*[PNEUMOTHORAX] * 3), {"a": looping})["candidates"]["a"]["present_coverage"] == 0


def flipped(text):
    sentences = re.findall(r"[^.]+\.", text.lower())
    return " ".join(re.sub(r"\bno ", "", own) if re.search(r"\bno ", own) else f"no {own.strip()}" for own in sentences)


@pytest.fixture(scope="module")
def spoilt(extractor):
    """The scores of the reference itself, spoilt in each of the ways that NSC, AMS and SCS overlook."""
    texts = [text for _, text in sample_rows(count=200)]
    vocabulary = sorted({*rexkg.LexiconLinker().concepts.values()})[::3]
    sides = {"left": "right", "right": "left"}
    candidates = {
        "same": texts,
        "shuffled": random.Random(0).sample(texts, len(texts)),
        "constant": [max(texts, key=len)] * len(texts),
        "dump": [f"{text} {'. '.join(vocabulary[at % 50 :: 50])}." for at, text in enumerate(texts)],
        "flipped": list(map(flipped, texts)),
        "mirrored": [re.sub("left|right", lambda side: sides[side[0]], text.lower()) for text in texts],
    }
    read = {name: rexkg.read(own) for name, own in candidates.items()}
    return rexkg.Pipeline(extractor).analyse(rexkg.read(texts), read, rexkg.AnalysisSettings(draws=20)).scores


@pytest.mark.parametrize(
    ("name", "figure", "most"),
    [
        ("shuffled", "graph_f1", 0.4),
        ("constant", "distinct_share", 0.01),
        ("dump", "nsc_reverse", 0.85),
        ("flipped", "present_coverage", 0.85),
        ("flipped", "graph_f1", 0.8),
        ("mirrored", "graph_f1", 0.97),
        ("mirrored", "laterality", 0.4),
    ],
)
def test_each_way_of_gaming_shows_in_a_headline_figure(spoilt, name, figure, most):
    assert figure in HEADLINE_COLUMNS
    assert spoilt["candidates"][name][figure] < most < spoilt["candidates"]["same"][figure]
    tests = [t for t in spoilt["tests"] if (t["first"], t["second"], t["score"]) == ("same", name, figure)]
    assert [test["p"] < 0.01 for test in tests] == [True] * (figure not in ("distinct_share", "laterality"))


def test_shuffled_reports_keep_the_papers_scores_and_fall_to_chance(spoilt):
    row = spoilt["candidates"]["shuffled"]
    assert row["nsc"] == row["ams"] == row["scs"] == 1
    assert row["graph_f1"] == pytest.approx(row["graph_f1_chance"], abs=0.03)


def test_exchanging_the_files_exchanges_forward_and_reverse(commands, two_files):
    forward = commands.analyse(*two_files)["candidates"]["model"]
    backward = commands.analyse("reference=model.csv", "candidates=reference.csv")["candidates"]["reference"]
    assert [forward[f"{key}_reverse"] for key in ("nsc", "ams", "scs")] == [backward[k] for k in ("nsc", "ams", "scs")]
    assert forward["nsc"] != forward["nsc_reverse"]


@pytest.mark.parametrize(
    ("sentence", "refers"),
    [
        *[("Compared to the prior study, the effusion is smaller.", True), ("No significant change.", True)],
        *[("Interval removal of the tube.", True), ("As on prior.", True), ("Opacity is again seen.", True)],
        *[("Larger since 3/4/2020.", True), ("Similar to the previous chest radiograph.", True)],
        *[("No prior studies are available for comparison.", False), ("Changes of prior sternotomy.", False)],
        *[("The left lung is lucent compared to the right.", False), ("Degenerative changes.", False)],
        *[("Comparison with prior studies is recommended.", False), ("No acute change.", False)],
        *[("The tube has been removed.", True), ("Stable nodule, recommend follow-up.", True)],
        *[("Similar to prior in extent.", True), ("Periosteal new bone.", False), ("Rotator interval edema.", False)],
    ],
)
def test_references_to_a_prior_study(sentence, refers):
    assert refers_to_prior_study(" ".join(tokenize(sentence))) == refers


@given(st.text("ab c-.É1", max_size=30), st.text("ab c-.É1", max_size=30))
def test_rouge_is_that_of_rouge_score(reference, candidate):
    expected = RougeScorer(["rougeL"]).score(reference, candidate)["rougeL"].fmeasure
    assert rouge_l([reference], [candidate]).tolist() == [pytest.approx(expected)]


def test_the_command_writes_every_file_and_bleu_is_sacrebleus(commands, two_files):
    row = commands.analyse(*two_files, "report.figures=[svg,pdf]")["candidates"]["model"]
    texts = [[text for _, text in sample_rows(name)] for name in ("fluent", "reference")]
    assert row["bleu4"] == pytest.approx(
        sacrebleu.corpus_bleu(texts[0], texts[1:], lowercase=True).score / 100, abs=1e-3
    )
    assert {file.stem for file in Path("out/tables").iterdir()} == set(TABLES)
    assert {file.name for file in Path("out/figures").iterdir()} == {
        f"{n}.{e}" for n in FIGURES for e in ("svg", "pdf")
    }
    assert b"/Type3" not in Path("out/figures/scores.pdf").read_bytes()
    assert "effusion" not in Path("out/scores.json").read_text()

    commands.evaluate(*two_files)
    assert not [*Path("out").glob("report.html"), *Path("out").glob("[tf]*/*")]


def test_bertscore_is_that_of_bert_score_and_takes_an_empty_report(commands, two_files, tiny_encoder):
    from bert_score import score

    write_csv("model.csv", [(id, "" if at else "small effusion .") for at, (id, _) in enumerate(sample_rows())])
    write_csv("reference.csv", [(id, text if at else "no effusion .") for at, (id, text) in enumerate(sample_rows())])
    options = *two_files, f"analysis.bertscore={tiny_encoder}"
    found = commands.analyse(*options, "analysis.bertscore_layer=1")["candidates"]["model"]["bertscore"]
    expected = score(["small effusion ."], ["no effusion ."], str(tiny_encoder), num_layers=1)[2]
    assert found == pytest.approx(float(expected) / 60, abs=1e-5)
    assert "bertscore_layer=N" in commands.error("evaluate", *options, "analysis.enabled=true")


def write_report_scores(ids, texts):
    header = ("", "index", "study_id", "report", "semb_score", "radgraph_combined", "RadCliQ-v1")
    write_csv(
        "cxr.csv",
        [(at, at, id, text, 0.5, at, 2) for at, (id, text) in enumerate(zip(ids, texts, strict=True))],
        header,
    )


@pytest.mark.parametrize("by", ["row", "id"])
def test_a_scores_file_is_joined_by_row_or_id_even_if_the_ids_look_like_rows(commands, by):
    ids = random.Random(0).sample(range(60), 60)
    for name, source in (("reference", "reference"), ("model", "fluent")):
        write_csv(f"{name}.csv", [(id, text) for id, (_, text) in zip(ids, sample_rows(source), strict=True)])
    write_report_scores(range(60) if by == "row" else ids, [text for _, text in sample_rows("fluent")])
    options = "reference=reference.csv", "candidates=model.csv", "report_scores=cxr.csv", "max_reports=30"
    row = commands.analyse(*options)["candidates"]["model"]
    with open("out/tables/per_report.csv") as file:
        each = {int(own["study_id"]): float(own["radgraph_f1"]) for own in csv.DictReader(file)}
    assert each == {id: ids.index(id) for id in each}
    assert (row["radgraph_f1"], row["radcliq_v1"]) == (pytest.approx(sum(each.values()) / 30), 2)


def test_a_scores_file_is_averaged_over_the_paired_reports(commands, two_files):
    write_csv("reference.csv", sample_rows(count=21))
    write_report_scores(range(60), [text for _, text in sample_rows("fluent")])
    assert commands.analyse(*two_files, "report_scores=cxr.csv")["candidates"]["model"]["radgraph_f1"] == 10


def test_another_models_scores_file_is_refused(commands, two_files):
    write_report_scores(range(60), [text for _, text in sample_rows("repetitive")])
    message = commands.error("evaluate", *two_files, "analysis.enabled=true", "report_scores={model:cxr.csv}")
    assert "cxr.csv, line 2 scores a report that model.csv does not have" in message


def test_groups_get_their_means(commands, two_files):
    write_csv("other.csv", sample_rows("repetitive"))
    scores = commands.analyse(two_files[0], "candidates=[model.csv,other.csv]", "groups={specialist:[model,other]}")
    first, second = scores["candidates"].values()
    assert scores["groups"]["specialist"]["ams"] == pytest.approx((first["ams"] + second["ams"]) / 2, abs=1e-6)
    assert first["group"] == "specialist"


def test_the_training_corpus_is_the_train_split_whatever_is_scored(commands, two_files):
    splits = {
        "train": [{"id": "a", "report": "A 5 mm pneumothorax."}],
        "test": [{"id": "b", "report": "Pneumothorax."}],
    }
    Path("annotation.json").write_text(json.dumps(splits))
    commands.analyse(*two_files, "split=test", "training_corpus=annotation.json")
    assert "disorder,pneumothorax,training,1,1" in Path("out/tables/measurements.csv").read_text()


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("groups={a:[nobody]}", "groups names 'nobody'. The candidates are model"),
        ("groups={a:model,b:model}", "twice"),
        ("groups=[model]", "Give groups as"),
        ("report_scores=[a.csv,b.csv]", "which candidate"),
        ("report_scores=model.csv", "needs the column study_id, and some of"),
        ("report.figures=[eps]", "no format 'eps'"),
        ("report.examples=no", "true or false"),
        ("analysis.draws=3", "at least 20"),
        ("training_corpus=nowhere.csv", "does not exist"),
    ],
)
def test_bad_options_name_the_way_out(commands, two_files, option, message):
    assert message in commands.error("evaluate", *two_files, "analysis.enabled=true", option)


def test_what_a_saved_graph_cannot_give_is_left_out_with_the_reason(commands, two_files):
    whole = commands.analyse(*two_files, out="first")["candidates"]["model"]
    row = commands.analyse("reference=first/graphs/reference.json", "candidates=model.csv")["candidates"]["model"]
    assert (row["intervals"], row["graph_f1"], row["present_coverage"]) == ({}, None, whole["present_coverage"])
    assert "saved graph" in row["not_measured"]["per-report scores"]


def test_a_graph_of_the_first_release_and_an_empty_model_are_analysed(commands):
    write_csv("silent.csv", [(id, "") for id, _ in sample_rows()])
    graph = ROOT / "tests" / "stored" / "graph-1.json"
    options = f"reference={graph}", f"candidates={{same:{graph},silent:silent.csv}}", "allow_mixed_extractors=true"
    same, silent = commands.analyse(*options)["candidates"].values()
    assert (same["present_coverage"], silent["present_coverage"], silent["nsc_reverse"]) == (1, 0, None)
