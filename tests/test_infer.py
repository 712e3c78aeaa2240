import csv
import json
import resource

import networkx as nx
import pytest
from conftest import sample_rows, write_csv


def document(*words, **fields):
    return json.dumps({"doc_key": "a", "sentences": [list(words)], **fields}) + "\n"


def test_every_report_gives_a_line_in_order_with_offsets_across_the_report(commands):
    write_csv("in.csv", [("z", "Cardiomegaly. Small effusion."), ("007", ""), ("a", "Cardiomegaly.")])
    first, empty, last = commands.infer("input=in.csv")
    assert [line["doc_key"] for line in (first, empty, last)] == ["z", "007", "a"]
    assert first["sentences"] == [["cardiomegaly", "."], ["small", "effusion", "."]]
    assert first["predicted_ner"] == [[[0, 0, "disorder_present"]], [[2, 2, "concept"], [3, 3, "disorder_present"]]]
    assert first["predicted_relations"] == [[], [[2, 2, 3, 3, "modify"]]]
    assert empty["sentences"] == empty["predicted_ner"] == []

    graph = nx.node_link_graph(json.loads((commands.folder / "out/graph.json").read_text()))
    assert dict(graph.nodes(data="count")) == {"cardiomegaly": 2}
    assert graph.graph["format_version"] == 1
    assert "min_count:2" in graph.graph["signature"]


def test_only_empty_reports_still_give_both_files(commands):
    write_csv("in.csv", [("1", "")])
    assert len(commands.infer("input=in.csv")) == 1
    assert json.loads((commands.folder / "out/graph.json").read_text())["nodes"] == []


def test_pure_input_keeps_its_tokens_and_its_own_labels_are_not_copied(commands):
    (commands.folder / "in.jsonl").write_text(document("No", "Effusion", "a.b", ner=[[[0, 0, "size"]]]))
    (line,) = commands.infer("input=in.jsonl")
    assert line["sentences"] == [["No", "Effusion", "a.b"]]
    assert line["predicted_ner"][0][0] == [1, 1, "disorder_notpresent"]


@pytest.mark.parametrize(
    ("entities", "relations", "message"),
    [
        ([[0, 0, "organ"]], [], "'organ' at [0, 0] is no label. Use one of anatomy"),
        ([[1, 2, "size"]], [], "[1, 2] does not lie in one sentence"),
        ([[1, 0, "size"]], [], "[1, 0] does not lie in one sentence"),
        ([["0", 0, "size"]], [], "whole-number offsets"),
        ([[0, 0, "size"]], [[0, 0, 1, 1, "modify"]], "must join two entities"),
        ([[0, 0, "size"], [1, 1, "size"]], [[0, 0, 1, 1, "near"]], "Use one of modify"),
    ],
)
def test_bad_labels_and_spans_name_their_line(commands, entities, relations, message):
    good = document("a", predicted_ner=[[]], predicted_relations=[[]])
    (commands.folder / "in.jsonl").write_text(
        good + document("a", "b", predicted_ner=[entities], predicted_relations=[relations])
    )
    error = commands.error("infer", "input=in.jsonl")
    assert "in.jsonl, line 2" in error
    assert message in error


def test_a_full_disk_leaves_earlier_results_whole(commands, capsys):
    write_csv("in.csv", sample_rows(count=2))
    earlier = commands.infer("input=in.csv")
    write_csv("in.csv", sample_rows())
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        error = commands.error("infer", "input=in.csv")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "free disk space" in error
    assert [json.loads(line) for line in (commands.folder / "out/extractions.jsonl").open()] == earlier
    assert commands.infer("input=in.csv") == commands.infer("input=in.csv", "cache=false")


@pytest.mark.parametrize(
    ("arguments", "option"), [(["infer"], "input"), (["train", "experiment=pure_bundled"], "data.folder")]
)
def test_a_missing_option_is_named(commands, arguments, option):
    assert f"Give {option}=" in commands.error(*arguments)


def test_file_names_need_no_quoting(commands):
    write_csv("épreuve (epoch=3), final.csv", sample_rows(count=2))
    assert len(commands.infer("input=épreuve (epoch=3), final.csv", out="it's 100%")) == 2


def test_exports_agree_with_the_graph_and_the_extractions(commands):
    write_csv("in.csv", sample_rows())
    lines = commands.infer("input=in.csv", "export=[graphml,csv,radgraph]")
    out = commands.folder / "out"
    graph = nx.node_link_graph(json.loads((out / "graph.json").read_text()))
    counts = {(a, b): count for a, b, count in graph.edges(data="count")}
    assert {(a, b): count for a, b, count in nx.read_graphml(out / "graph.graphml").edges(data="weight")} == counts
    with open(out / "graph.edges.csv") as edges, open(out / "graph.nodes.csv") as nodes:
        assert {(row["source"], row["target"]): int(row["weight"]) for row in csv.DictReader(edges)} == counts
        assert [row["id"] for row in csv.DictReader(nodes)] == list(graph)

    radgraph = json.loads((out / "radgraph.json").read_text())
    for line in lines:
        words, entities = radgraph[line["doc_key"]]["text"].split(), radgraph[line["doc_key"]]["entities"]
        assert all(e["tokens"].split() == words[e["start_ix"] : e["end_ix"] + 1] for e in entities.values())
        assert sorted(
            [e["start_ix"], e["end_ix"], entities[to]["start_ix"], entities[to]["end_ix"], label]
            for e in entities.values()
            for label, to in e["relations"]
        ) == sorted(row for rows in line["predicted_relations"] for row in rows)


def test_no_exported_cell_is_a_formula(commands):
    terms = ["=cmd()", "+a\x01", "@sum(b);=c", "-d<e>"]
    entities = [[at, at, "concept"] for at in range(4)]
    line = document(*terms, predicted_ner=[entities], predicted_relations=[[[0, 0, 1, 1, "modify"]]])
    (commands.folder / "in.jsonl").write_text(line * 2)
    out = commands.run("infer", "input=in.jsonl", "export=[csv,graphml]", "graph.merge_threshold=2")
    for name in ("nodes", "edges"):
        cells = (out / f"graph.{name}.csv").read_text().replace(";", ",").replace("\n", ",").split(",")
        assert "'=cmd()" in cells
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    assert len(nx.read_graphml(out / "graph.graphml")) == 4
