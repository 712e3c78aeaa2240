import networkx as nx
import pytest
from conftest import Cosines, labelled
from hypothesis import given
from hypothesis import strategies as st

from rexkg.errors import InputError
from rexkg.graph.building import Thresholds, build_graph
from rexkg.graph.counting import count_mentions
from rexkg.graph.embedder import Embedder
from rexkg.graph.lexicon import LexiconLinker
from rexkg.schema import Report
from rexkg.terms import millimetres
from rexkg.training.labelled import read_labelled

LINK = LexiconLinker()
CORPUS = read_labelled("bundled_chest_xray")


def build(*texts, cosines=(), least=1, threshold=0.95):
    return build_graph(count_mentions(labelled(*texts)), LINK, Cosines(cosines), Thresholds(least, least, threshold))[0]


def test_the_terms_of_a_concept_become_one_node():
    graph = build("pulmonary/A edema/D | edema l pulmonary", "no edema/N in the lungs/A | edema l lungs")
    assert graph.nodes["lung"]["aliases"] == ["lungs", "pulmonary"]
    assert [graph.nodes["edema"][key] for key in ("type", "count", "present", "denied")] == ["disorder", 2, 1, 1]
    assert dict(graph.edges) == {("edema", "lung"): {"relation": "located_at", "count": 2, "reports": 2}}


def test_the_lexicon_has_the_usual_synonyms():
    assert len(set(LINK.concepts.values())) >= 400
    assert [LINK(term) for term in ("cardiac", "opacities", "ett", "leftsided")] == [
        *("heart", "opacity", "endotracheal", "left")
    ]


def test_a_term_under_two_concepts_is_refused(tmp_path):
    (tmp_path / "mine.txt").write_text("lung: pulmonary\nartery: pulmonary\n")
    with pytest.raises(InputError, match=r"mine.txt, line 2: 'pulmonary' already belongs to 'lung'"):
        LexiconLinker(tmp_path / "mine.txt")


def test_thresholds_count_reports_so_a_looping_output_passes_none():
    loop = "\n".join(["small/C mass/D | small m mass"] * 9)
    assert not build(loop, least=2)
    graph = build(loop, "small/C masses/D", least=2)
    assert dict(graph.nodes(data="count")) == {"mass": 10, "small": 10}
    assert not graph.edges


def test_synonyms_in_one_report_are_one_report():
    assert not build("lungs/A and pulmonary/A", least=2)


@pytest.mark.parametrize(("reports", "expected"), [(0, 2), (590, 2), (4001, 3), (8000, 4), (24_086, 5)])
def test_auto_thresholds(reports, expected):
    assert Thresholds().for_size(reports) == Thresholds(expected, expected)


def test_a_compound_gives_its_count_to_each_word_and_its_edges_to_the_last():
    graph = build("small/C [pleural effusion]/D | small m pleural effusion", "pleural/A", "effusion/D", "[foo bar]/D")
    assert dict(graph.nodes(data="count")) == {"effusion": 2, "pleura": 2, "foo bar": 1, "small": 1}
    assert graph.nodes["pleura"]["type"] == "anatomy"
    assert list(graph.edges) == [("small", "effusion")]


def test_a_linked_compound_stays_with_its_concept():
    graph = build("[enlarged heart]/D [enlarged heart]/D cardiomegaly/D enlarged/C heart/A")
    assert graph.nodes["cardiomegaly"]["count"] == 3


def test_merging_goes_into_the_more_frequent_node_of_one_type_without_chaining():
    cosines = {("bb", "aa"): 0.96, ("cc", "bb"): 0.96, ("dd", "aa"): 0.99}
    graph = build("aa/D aa/D aa/D bb/D bb/D cc/D dd/A | aa#1 s bb#1", cosines=cosines)
    assert dict(graph.nodes(data="aliases")) == {"aa": ["aa", "bb"], "cc": ["cc"], "dd": ["dd"]}
    assert not graph.edges


@pytest.mark.parametrize(
    "pair",
    [
        *(
            "left right",
            "left side",
            "2-lead 3-lead",
            "t11 t12",
            "t4 l4",
            "ii iii",
            "svc ivc",
            "single dual",
            "hypodense hyperattenuating",
        ),
        *("small large", "increased decreased", "normal abnormal", "displaced non-displaced", "upper lower"),
        *("symmetric asymmetric", "preoperative postoperative", "acute chronic", "improved worse", "typical atypical"),
        *("intubated extubated", "fifth sixth", "likely unlikely", "anterolisthesis retrolisthesis", "mild severe"),
    ],
)
def test_contrasts_never_merge(pair):
    first, second = (LINK(term) or term for term in pair.split())
    assert len(build(f"{first}/C {second}/C", cosines={(first, second): 1.0}, threshold=0.1)) == 2


def test_opposites_do_not_meet_in_a_third_node():
    graph = build("size/C size/C small/C large/C", cosines={("small", "size"): 0.99, ("large", "size"): 0.99})
    assert dict(graph.nodes(data="aliases")) == {"size": ["large", "size"], "small": ["small"]}


def test_sizes_are_kept_on_their_node_in_mm_and_never_embedded():
    embed = Cosines()
    reports = labelled("[2.5 cm]/S mass/D | 2.5 cm m mass", "[3 x 4 mm]/C mass/D | 3 x 4 mm m mass")
    graph, _ = build_graph(count_mentions(reports), LINK, embed, Thresholds())
    assert list(graph) == list(embed.axes) == ["mass"]
    assert graph.nodes["mass"]["sizes"] == [{"mm": [3, 4], "count": 1}, {"mm": [25], "count": 1}]


@pytest.mark.parametrize(
    ("size", "expected"),
    {
        "8-mm": (8,),
        "8mm": (8,),
        "5 to 6 millimeters": (6,),
        "2 cm x 30 mm": (20, 30),
        "1.2x3 cm": (12, 30),
        "2 by 3 cm": (20, 30),
        ". 5 cm": (5,),
        "1 , 5 cm": (15,),
        "t12 inferior": (),
        "1 / 2 cm": (),
        "3 , 4 and 5 mm": (),
        "several centimeters": (),
    }.items(),
)
def test_millimetres(size, expected):
    assert millimetres(size) == expected


def test_marks_and_dates_are_no_nodes():
    assert list(build("xxxx/D ___/A x-xxxx/P nan/C 3-20-2009/C march/C 2012/C 12-mar-09/C ,/C marked/C")) == ["marked"]


def test_an_edge_keeps_its_most_frequent_relation_and_the_sum():
    graph = build(*["aa/D bb/A | aa l bb"] * 2, "aa/D bb/A | aa m bb")
    assert graph.edges["aa", "bb"] == {"relation": "located_at", "count": 3, "reports": 3}


@pytest.fixture(scope="module")
def embed(tiny_encoder):
    return Embedder(str(tiny_encoder))


@given(st.lists(st.lists(st.sampled_from(CORPUS[::40]), max_size=3), max_size=12), st.randoms())
def test_order_changes_nothing_and_each_alias_has_one_node(embed, sentences, random):
    reports = [Report("", tuple(own)) for own in sentences]
    graph, _ = build_graph(count_mentions(reports), LINK, embed, Thresholds(1, 1, 0.9))
    random.shuffle(reports)
    assert nx.node_link_data(
        build_graph(count_mentions(reports), LINK, embed, Thresholds(1, 1, 0.9))[0]
    ) == nx.node_link_data(graph)
    aliases = [alias for _, own in graph.nodes(data="aliases") for alias in own]
    assert len(aliases) == len(set(aliases))
    assert not nx.number_of_selfloops(graph)


@pytest.mark.parametrize("pooling", ["mean", "first"])
def test_pooling_ignores_padding(tiny_encoder, pooling):
    embed = Embedder(str(tiny_encoder), pooling)
    states = embed.model(**embed.tokenizer("rib", return_tensors="pt")).last_hidden_state[0].detach()
    expected = states.mean(0) if pooling == "mean" else states[0]
    assert embed(["rib", "costophrenic"])[0] == pytest.approx((expected / expected.norm()).numpy(), abs=1e-5)
