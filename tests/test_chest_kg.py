import json
import tarfile
from dataclasses import replace
from pathlib import Path

import networkx as nx
import pytest
from conftest import SAMPLE, write_csv
from hypothesis import given
from hypothesis import strategies as st

from rexkg import Thresholds
from rexkg.errors import InputError
from rexkg.generation.chest_kg import build_chest_kg
from rexkg.generation.grounding import Grounder
from rexkg.generation.knowledge import RELATIONS, ROOT, Triple, nodes_of, read_triples
from rexkg.generation.studies import read_studies, split_studies
from rexkg.generation.transe import link_prediction

TRIPLES = [
    Triple(*row.split(","))
    for row in (
        *("lung,PartOf,chest", "heart,PartOf,chest", "base,PartOf,lung", "hiatal hernia,FoundIn,chest"),
        *("volume,DefaultPropertyOf,lung", "size,DefaultPropertyOf,heart", "clear,DefaultObservationOf,lung"),
        *("opacity,FoundIn,base", "opacity,FoundIn,lung", "cardiomegaly,FoundIn,heart", "left,ModifierOf,opacity"),
        *(f"{finding},FoundIn,base" for finding in ("scar", "mass", "cyst", "nodule")),
        *(f"left,ModifierOf,{finding}" for finding in ("scar", "mass", "cyst", "nodule")),
    )
]


@pytest.fixture(scope="module")
def built(pipeline):
    return build_chest_kg(
        read_studies(SAMPLE / "tagged.csv"), replace(pipeline, thresholds=Thresholds(merge_threshold=2))
    )


def test_the_graph_is_a_hierarchy_with_the_eight_relations(built):
    graph = nx.DiGraph([(head, tail) for head, _, tail in built])
    assert nx.is_directed_acyclic_graph(graph)
    assert nx.ancestors(graph, ROOT) == set(graph) - {ROOT}
    assert {triple.relation for triple in built} == set(RELATIONS)
    assert {
        ("pleural effusion", "FoundIn", "pleura"),
        ("calcified granuloma", "TypeOf", "granuloma"),
        ("tortuous", "ObservationOf", "aorta"),
        ("size", "DefaultPropertyOf", "heart"),
        ("clear", "DefaultObservationOf", "lung"),
    } <= set(built)


def test_grounding_takes_the_five_best_paths_and_their_default_properties():
    grounded = Grounder(TRIPLES)(["opacity", "left", "base", "lungs"])
    assert grounded[:4] == [TRIPLES[at] for at in (10, 7, 2, 0)]
    assert TRIPLES[4] in grounded
    assert not {"heart", "clear", "size", "scar"} & set(nodes_of(grounded))


def test_a_tag_that_the_best_paths_miss_gets_its_own():
    grounded = Grounder(TRIPLES)(["opacity", "left", "base", "lung", "cardiomegaly", "hernia, hiatal"])
    assert {TRIPLES[at] for at in (9, 1, 5, 3)} <= set(grounded)


def test_normal_is_all_that_holds_by_default_and_unknown_tags_are_passed_over():
    ground = Grounder(TRIPLES)
    assert set(nodes_of(ground(["normal"]))) == {"chest", "lung", "heart", "volume", "size", "clear"}
    assert ground(["zebra"]) == ground([]) == []
    assert ground(["zebra", "scar, left"]) == ground(["left", "scar"])


@given(st.lists(st.sampled_from(nodes_of(TRIPLES)[2:])), st.randoms())
def test_every_tag_is_grounded_whatever_the_order(tags, draw):
    grounded = Grounder(TRIPLES)(tags)
    assert set(tags) - {ROOT} <= set(nodes_of(grounded))
    assert set(Grounder(draw.sample(TRIPLES, len(TRIPLES)))(tags[::-1])) == set(grounded)


def test_transe_predicts_the_links_of_a_regular_graph():
    steps = {"right": (1, 0), "up": (0, 1), "across": (1, 1)}
    grid = [
        Triple(f"{x} {y}", name, f"{x + a} {y + b}")
        for x in range(7)
        for y in range(7)
        for name, (a, b) in steps.items()
    ]
    scores = link_prediction(grid)
    assert scores["mrr"] > 3 * scores["mrr_by_chance"]
    assert scores == link_prediction(grid[::-1])


def test_the_command_uses_the_training_split_alone_and_takes_a_corrected_file(commands):
    rows = [(n, "Mass/lung" if n < 6 else "Zebra/lung", "A mass in the lung.") for n in range(10)]
    write_csv("studies.csv", rows, ("uid", "MeSH", "findings"))
    Path("split.json").write_text(json.dumps({"train": list(range(6)), "val": ["6", "7"], "test": [8, 9]}))
    options = "experiment=chest_kg", "data.reports=studies.csv", "data.split=split.json", "cache=false"
    out = commands.run("train", *options)
    assert read_triples(out / "chest_kg.csv") == [("lung", "PartOf", "chest"), ("mass", "FoundIn", "lung")]
    assert ">mass</text>" in (out / "chest_kg.svg").read_text()

    Path("mine.csv").write_text("Head;Relation;Tail;Comment\nLung ;part of;Chest;fine\n\nmass;FoundIn;rib;")
    assert "'mass' is not below 'chest'" in commands.error("train", *options, "graph.path=mine.csv")
    Path("mine.csv").write_text("head,relation,tail\nlung,Inside,chest")
    assert "mine.csv, line 2 needs" in commands.error("train", *options, "graph.path=mine.csv")


def test_kaggles_files_and_open_is_archive_give_the_same_study(tmp_path):
    write_csv(
        tmp_path / "reports.csv", [(7, "Mass/left;Scar", "", "A\nmass.")], ("uid", "MeSH", "findings", "impression")
    )
    write_csv(
        tmp_path / "views.csv",
        [(7, "b", "Lateral"), (7, "a", "Frontal"), (7, "c", "Frontal")],
        ("uid", "filename", "projection"),
    )
    (tmp_path / "7.xml").write_text(
        '<e><uId id="CXR7"/><AbstractText Label="FINDINGS"/><AbstractText Label="IMPRESSION">A mass.</AbstractText>'
        "<MeSH><major>Mass/left</major><major>Scar</major><automatic>other</automatic></MeSH>"
        '<parentImage id="a"/><parentImage id="b"/></e>'
    )
    with tarfile.open(tmp_path / "reports.tgz", "w:gz") as archive:
        archive.add(tmp_path / "7.xml", "7.xml")
    for (study,) in (
        read_studies(tmp_path / "reports.csv", tmp_path / "views.csv"),
        read_studies(tmp_path / "reports.tgz"),
    ):
        assert (study.tags, study.views) == ((("mass", "left"), ("scar",)), ("a", "b"))
        assert study.report == "Impression: A mass. Findings: "


@pytest.mark.parametrize(
    ("split", "message"),
    [
        ({"train": ["made-up-1"], "val": ["made-up-2"], "test": ["made-up-1"]}, "entry 1 of test is listed twice"),
        ({"train": ["made-up-1"], "val": ["x"], "test": []}, "entry 1 of val is no id"),
        ({"train": ["made-up-1"], "val": ["made-up-2"], "test": []}, "split test"),
        ({"train": []}, "under each of train, val, test"),
    ],
)
def test_a_faulty_split_is_refused(tmp_path, split, message):
    (tmp_path / "split.json").write_text(json.dumps(split))
    with pytest.raises(InputError, match=message):
        split_studies(read_studies(SAMPLE / "tagged.csv"), tmp_path / "split.json")
