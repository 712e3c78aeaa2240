import json
import random
import re
import shutil
from pathlib import Path

import pytest
from conftest import headline, sample_rows, script, write_csv

BOTH = ("reference=reference.csv", "candidates=model.csv")
STORED = Path(__file__).parent / "stored"
pytestmark = pytest.mark.usefixtures("two_files")


def test_the_demo_ranks_its_generators_and_says_that_they_are_made_up(tmp_path):
    printed = script("evaluate.py", "experiment=demo", "cache=false", "output_dir=.", cwd=tmp_path)
    fluent, repetitive, constant = map(
        headline, json.loads((tmp_path / "scores.json").read_text())["candidates"].values()
    )
    assert all(1 > a > b > c > 0 for a, b, c in zip(fluent, repetitive, constant, strict=True))
    assert "made up" in printed
    assert all(f"{score:.3f}" in printed for score in fluent)


def test_the_reference_scores_one_and_empty_reports_zero(commands):
    write_csv("silent.csv", [(id, "") for id, _ in sample_rows()])
    results = commands.evaluate("reference=reference.csv", "candidates=[reference.csv,silent.csv]")["candidates"]
    assert headline(results["reference"]) == [1, 1, 1]
    assert headline(results["silent"]) == [0, 0, 0]
    assert results["silent"]["reports"] == results["silent"]["empty_reports"] == 60


def test_order_changes_no_score(commands):
    expected = commands.evaluate(*BOTH, "max_reports=40")
    for path, name in (("reference.csv", "reference"), ("model.csv", "fluent")):
        write_csv(path, random.Random(path).sample(sample_rows(name), 60))
    assert commands.evaluate(*BOTH, "max_reports=40", "cache=false") == expected


def test_saved_extractions_and_graphs_score_as_their_reports_do(commands):
    write_csv("reference.csv", [*sample_rows(), ("blank", "")])
    write_csv("model.csv", [*sample_rows("fluent"), ("blank", "")])
    expected = commands.evaluate(*BOTH)
    for name in ("reference", "model"):
        commands.infer(f"input={name}.csv", out=name)
    for saved in ("extractions.jsonl", "graph.json"):
        results = commands.evaluate(f"reference=reference/{saved}", f"candidates={{model:model/{saved}}}")
        assert results["signature"] == expected["signature"]
        assert headline(results["candidates"]["model"]) == headline(expected["candidates"]["model"])
        assert results["candidates"]["model"]["differs_in"] == []


def test_files_in_the_first_format_versions_still_open(commands):
    results = commands.evaluate(f"reference={STORED}/graph-1.json", f"candidates={STORED}/extractions-1.jsonl")
    assert headline(results["candidates"]["extractions-1"]) == [1, 1, 1]
    assert results["reference"]["edges"] == 3


def test_an_extractor_in_the_first_format_version_still_reads(commands):
    write_csv("in.csv", [(1, "Big mass in lung")])
    (line,) = commands.infer("input=in.csv", f"extractor.path={STORED}/extractor-1")
    assert line["predicted_relations"] == [[[0, 0, 1, 1, "modify"], [1, 1, 3, 3, "located_at"]]]


@pytest.mark.parametrize("name", ["graph-1.json", "extractions-1.jsonl"])
def test_a_later_format_is_refused(commands, name):
    Path(name).write_text((STORED / name).read_text().replace('"format_version": 1', '"format_version": 99'))
    assert "format version 99" in commands.error("evaluate", f"reference={name}", "candidates=model.csv")


def test_different_extractors_are_not_compared_silently(commands):
    sides = (f"reference={STORED}/graph-1.json", "candidates=model.csv")
    assert "allow_mixed_extractors=true" in commands.error("evaluate", *sides)
    assert "extractor" in commands.evaluate(*sides, "allow_mixed_extractors=true")["candidates"]["model"]["differs_in"]


def test_candidates_are_named_by_stem_folder_or_mapping(commands):
    for path in ("a/pred.csv", "b/pred.csv"):
        write_csv(path, sample_rows("fluent"))
    results = commands.evaluate("reference=reference.csv", "candidates=[a/pred.csv,b/pred.csv,model.csv]")
    assert list(results["candidates"]) == ["a_pred", "b_pred", "model"]

    results = commands.evaluate(
        "reference=reference.csv", "candidates={reference:model.csv,../up:model.csv}", out="named"
    )
    graphs = [json.loads(path.read_text()) for path in Path("named/graphs").iterdir()]
    sizes = [side["nodes"] for side in (results["reference"], *results["candidates"].values())]
    assert sorted(len(graph["nodes"]) for graph in graphs) == sorted(sizes)


def test_one_file_with_both_sides_is_enough(commands):
    rows = zip(sample_rows(), sample_rows("fluent"), strict=True)
    submission = {id: {"section_findings": truth, "model_prediction": output} for (id, truth), (_, output) in rows}
    Path("model.json").write_text(json.dumps(submission))
    expected = headline(commands.evaluate(*BOTH)["candidates"]["model"])
    for option in ("reference", "candidates"):
        assert headline(commands.evaluate(f"{option}=model.json")["candidates"]["model"]) == expected


@pytest.mark.parametrize(("header", "paired_by"), [(["study_id", "report"], "id"), (None, "position")])
def test_a_study_whose_reference_lacks_the_section_leaves_both_sides(commands, capsys, header, paired_by):
    expected = commands.evaluate(*BOTH)["candidates"]["model"]
    write_csv("reference.csv", [*sample_rows(), ("x", "Impression: Edema."), ("y", "")])
    rows = [*sample_rows("fluent"), ("x", "Large hernia."), ("y", "Large hernia.")]
    write_csv("model.csv", rows[::-1] if header else [[text] for _, text in rows], header)
    found = commands.evaluate(*BOTH)["candidates"]["model"]
    assert (headline(found), found["reports"], found["paired_by"]) == (headline(expected), 60, paired_by)
    assert found["left_out"][0]["reports"] == 2
    assert "section=both" in capsys.readouterr().out


def test_a_line_for_each_image_pairs_with_a_row_for_each_image(commands):
    images = [(f"train/patient{n}/study1/view{v}.jpg", text) for n, (_, text) in enumerate(sample_rows()) for v in "12"]
    write_csv("reference.csv", images, ["path_to_image", "report"])
    write_csv("model.csv", [[text] for _, text in images], None)
    found = commands.evaluate(*BOTH)["candidates"]["model"]
    assert (headline(found), found["reports"]) == ([1, 1, 1], 60)


def test_row_numbers_are_not_taken_for_study_ids(commands):
    texts = ["", *(text for _, text in sample_rows())]
    write_csv("reference.csv", enumerate(texts, 1))
    write_csv("model.csv", enumerate(texts))
    found = commands.evaluate(*BOTH)["candidates"]["model"]
    assert (headline(found), found["paired_by"]) == ([1, 1, 1], "position")


def test_a_model_without_its_tokenizer_is_refused(commands, tiny_encoder):
    shutil.copytree(tiny_encoder, "half", ignore=shutil.ignore_patterns("tokenizer*", "vocab*"))
    assert "tokenizer files are missing" in commands.error("evaluate", *BOTH, "embedder.model=half")


def test_files_that_do_not_pair_are_scored_whole_and_marked(commands, capsys):
    write_csv("model.csv", [(f"other{id}", text) for id, text in sample_rows("fluent", 30)])
    found = commands.evaluate(*BOTH)["candidates"]["model"]
    assert (found["paired_by"], found["reports"], found["differs_in"]) == (None, 30, ["reports"])
    assert "model *" in capsys.readouterr().out


def test_samples_are_nested_and_take_the_same_studies_from_paired_sides(commands):
    small, large = (
        {line["doc_key"] for line in commands.infer("input=model.csv", f"max_reports={n}")} for n in (9, 30)
    )
    assert (len(small), len(large)) == (9, 30)
    assert small < large
    write_csv("model.csv", sample_rows(count=45))
    assert headline(commands.evaluate(*BOTH, "max_reports=30")["candidates"]["model"]) == [1, 1, 1]


def test_each_file_can_have_its_own_column(commands):
    expected = commands.evaluate(*BOTH)["candidates"]["model"]
    write_csv("model.csv", sample_rows("fluent"), ["study_id", "mine"])
    found = commands.evaluate("reference=reference.csv", "candidates={path:model.csv,text_column:mine}")
    assert headline(found["candidates"]["model"]) == headline(expected)


def test_the_authors_graph_keeps_its_counts_and_gets_our_alias_rule_and_thresholds(commands):
    nodes = {
        "C1": {"Name": "Lung", "Aliases": ["lungs", "chest", "field"], "entity_type": "anatomy", "count": 90},
        "C2": {"Name": "Chest", "Aliases": ["thorax", "field"], "entity_type": "anatomy", "count": 50},
        "tube": {"Name": "tube", "Aliases": ["tube"], "entity_type": "devices", "count": 20},
        "rare": {"Name": "rare", "Aliases": [], "entity_type": "concept", "count": 4},
    }
    Path("kg_nodes.json").write_text(json.dumps(nodes))
    edges = [
        ("tube", "C2", "located_at", 9),
        ("tube", "C2", "modify", 2),
        ("tube", "C1", "modify", 4),
        ("x", "C1", "modify", 9),
    ]
    write_csv("kg_relations.csv", edges, ["source_index", "target_index", "type", "count"])
    results = commands.evaluate("reference=kg_nodes.json", "candidates=[kg_relations.csv,model.csv]")
    assert re.search("extractor:imported.*candidate_extractor:pure-", results["signature"])
    assert headline(results["candidates"]["kg_relations"]) == [1, 1, 1]
    assert results["candidates"]["model"]["min_count"] == 5
    graph = json.loads(Path("out/graphs/reference.json").read_text())
    assert {node["id"]: node["aliases"] for node in graph["nodes"]} == {
        "lung": ["field", "lungs"],
        "chest": ["thorax"],
        "tube": ["tube"],
    }
    assert graph["edges"] == [{"source": "tube", "target": "chest", "relation": "located_at", "count": 11}]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("candidates=missing.csv", "missing.csv does not exist"),
        ("candidates=null", "Give both reference=FILE and candidates=FILE"),
        ("candidates=[model.csv,model.csv]", "Two candidates would be called model"),
        ("reference=[model.csv,model.csv]", "is not a file"),
        ("text_column=body", "reference.csv has no column 'body'. Its columns are: study_id, report"),
        ("max_reports=1", "too small to score.*graph.min_count=2 and graph.min_edge_count=2"),
        ("max_reports=0", "max_reports must be"),
        ("section=history", "section must be one of findings"),
        ("graph.min_count=few", "graph.min_count"),
        ("graph.merge_threshold=high", "graph.merge_threshold"),
        ("scs.k=4", "scs.k must be 2 or 3"),
        ("export=pdf", "Choose from graphml, csv"),
        ("extractor.path=nowhere", "nowhere has no extractor.json"),
        ("extractor.batch_size=0", "extractor.batch_size"),
        ("extractor.device=abacus", "no device 'abacus'"),
        ("embedder.model=/no/such/folder", "embedder=minilm"),
    ],
)
def test_an_error_says_what_to_do_and_leaves_earlier_results_whole(commands, option, message):
    (out := Path("out/graphs")).mkdir(parents=True)
    (out / "reference.json").write_text("earlier")
    assert re.search(message, commands.error("evaluate", *BOTH, option))
    assert {str(path) for path in Path("out").rglob("*")} == {"out/graphs", "out/graphs/reference.json"}
    assert (out / "reference.json").read_text() == "earlier"


@pytest.mark.parametrize("part", ["extractor", "embedder", "linker"])
def test_an_unknown_argument_of_a_part_is_named(commands, two_files, part):
    assert "'colour'" in commands.error("evaluate", *two_files, f"+{part}.colour=red")
