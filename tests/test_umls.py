import json
import random
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path

import pytest
from conftest import Cosines, labelled, write_csv

import rexkg
from rexkg.graph.building import Thresholds, build_graph
from rexkg.graph.counting import count_mentions

needs_scispacy = pytest.mark.skipif(not find_spec("nmslib"), reason="nmslib has no build for Python 3.15")
CONCEPTS = [
    ("C01", "Lung", ["Pulmonary", "lungs"], ["T023"], "The organ that breathes."),
    ("C02", "Pulmonary (qualifier)", ["pulmonary"], ["T082"], None),
    ("C03", "TIPRL gene", ["TIP"], ["T028"], "A gene."),
    ("C04", "Linear", ["line"], ["T082"], None),
    ("C05", "Intravascular line", ["Line", "lines"], ["T074"], None),
    ("C06", "Effusion", ["effusions"], ["T046"], "Fluid where none should be."),
    ("C07", "Hyperdense", [], ["T080"], None),
    ("C08", "Opacity A", ["opacity"], ["T033"], None),
    ("C09", "Opacity B", ["opacity"], ["T033"], None),
    ("C10", "Ill-defined", [], [], None),
    ("C11", "T12", [], ["T023"], None),
    ("C12", "Pneumothorax", [], ["T047"], None),
]
FIELDS = ("concept_id", "canonical_name", "aliases", "types", "definition")


def write_kb(path, concepts=CONCEPTS):
    Path(path).write_text("".join(json.dumps(dict(zip(FIELDS, row, strict=True))) + "\n" for row in concepts))
    return path


def names(*arguments):
    linker = rexkg.UmlsLinker(*arguments)
    return lambda term, node_type: (link := linker.link(term, node_type)) and link.name


@pytest.fixture
def kb(tmp_path):
    return write_kb(tmp_path / "kb.jsonl")


@pytest.mark.parametrize("seed", range(3))
def test_semantic_types_choose_the_sense_whatever_the_order(tmp_path, seed):
    link = names(write_kb(tmp_path / "kb.jsonl", random.Random(seed).sample(CONCEPTS, len(CONCEPTS))))
    assert (link("pulmonary", "anatomy"), link("tip", "anatomy")) == ("lung", None)
    assert (link("line", "device"), link("line", "concept")) == ("intravascular line", "linear")
    assert (link("opacity", "disorder"), link("illdefined", "concept")) == ("opacity a", "ill-defined")
    assert (link("t12", "anatomy"), link("t1-2", "anatomy")) == ("t12", None)


def test_terms_merge_by_cui_and_nodes_carry_the_concept(kb):
    reports = labelled("pulmonary/A effusions/D | effusions l pulmonary", "lungs/A tip/A line/V intravascular/C")
    graph, _ = build_graph(count_mentions(reports), rexkg.UmlsLinker(kb), Cosines(), Thresholds(1, 1))
    assert set(graph) == {"lung", "effusion", "tip", "intravascular line", "intravascular"}
    lung = graph.nodes["lung"]
    assert (lung["cui"], lung["tui"], lung["definition"]) == ("C01", ["T023"], "The organ that breathes.")
    assert (lung["count"], lung["aliases"], lung["kb_aliases"]) == (2, ["lungs", "pulmonary"], ["lungs", "pulmonary"])
    assert "cui" not in graph.nodes["tip"]
    assert list(graph.edges) == [("effusion", "lung")]


def test_concepts_of_one_name_stay_apart_and_the_written_term_decides_on_compounds(tmp_path):
    concepts = [
        ("C1", "Ventricle", ["cordis"], ["T023"], None),
        ("C2", "Ventricle", ["cerebri"], ["T030"], None),
        ("C3", "Shunt", ["shunts"], ["T074"], None),
        ("C4", "Enlarged heart", ["cardiomegaly"], ["T033"], None),
        ("C5", "Big heart disease", ["big heart"], ["T047"], None),
    ]
    text = "cordis/A cordis/A cerebri/A shunt/D shunts/V cardiomegaly/D cardiomegaly/D [enlarged heart]/D"
    counts = count_mentions(labelled(text, "enlarged/C heart/A big/C [big heart]/D"))
    linker = deepcopy(rexkg.UmlsLinker(write_kb(tmp_path / "kb.jsonl", concepts)))
    graph, _ = build_graph(counts, linker, Cosines(), Thresholds(1, 1))
    linked = {name: cui for name, cui in graph.nodes(data="cui") if cui}
    assert linked == {"ventricle": "C1", "cerebri": "C2", "shunts": "C3", "enlarged heart": "C4"}
    assert graph.nodes["big"]["count"] == 2


def test_the_papers_settings_run_on_a_local_file(commands, kb):
    write_csv("in.csv", [(number, "Small effusions in the lungs.") for number in range(5)])
    options = "experiment=paper", f"linker.kb={kb}"
    commands.run("infer", "input=in.csv", *options, "export=csv")
    assert "C06,T046,Fluid where" in Path("out/graph.nodes.csv").read_text()
    scores = commands.analyse("reference=in.csv", "candidates=[in.csv,out/graph.json]", *options, out="scored")
    assert all(part in scores["signature"] for part in ("linker:kb-", "-first-", "min_edge_count:5"))
    assert [row["nsc"] for row in scores["candidates"].values()] == [1, 1]


def test_a_file_from_windows_is_the_same_and_another_is_not(kb, tmp_path):
    (windows := tmp_path / "windows.jsonl").write_bytes(b"\xef\xbb\xbf" + kb.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert names(windows)("lungs", "anatomy") == "lung"
    assert rexkg.UmlsLinker(windows).signature == rexkg.UmlsLinker(kb).signature
    assert rexkg.UmlsLinker(write_kb(windows, CONCEPTS[1:])).signature != rexkg.UmlsLinker(kb).signature


@pytest.mark.parametrize(
    "line", ["{", "[]", '{"concept_id": "C"}', '{"concept_id": "C", "canonical_name": "a", "aliases": "b"}']
)
def test_a_bad_line_is_named(kb, line):
    kb.write_text(kb.read_text() + line)
    with pytest.raises(rexkg.InputError, match=r"kb\.jsonl, line 13 is no concept"):
        rexkg.UmlsLinker(kb)


@pytest.mark.skipif(bool(find_spec("scispacy")), reason="the extra is installed")
def test_a_missing_extra_is_named(kb):
    with pytest.raises(rexkg.InputError, match=r"pip install '\.\[scispacy\]'"):
        rexkg.UmlsLinker(kb, threshold=0.8)


@pytest.fixture
def offline(monkeypatch, tmp_path):
    monkeypatch.setattr("scispacy.file_cache.DATASET_CACHE", str(tmp_path))
    monkeypatch.setattr("requests.head", lambda *arguments, **options: pytest.fail("scispaCy sent a request"))


def save_index(kb, folder):
    """The files that scispaCy publishes for a knowledge base."""
    import joblib
    import nmslib
    from scipy.sparse import save_npz
    from scispacy.candidate_generation import LinkerPaths
    from scispacy.linking_utils import KnowledgeBase
    from sklearn.feature_extraction.text import TfidfVectorizer

    folder.mkdir()
    paths, aliases = LinkerPaths.from_directory(str(folder)), sorted(KnowledgeBase(str(kb)).alias_to_cuis)
    vectors = (vectorizer := TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))).fit_transform(aliases)
    index = nmslib.init(method="hnsw", space="cosinesimil_sparse", data_type=nmslib.DataType.SPARSE_VECTOR)
    index.addDataPointBatch(vectors.astype("float32"))
    index.createIndex()
    index.saveIndex(paths.ann_index)
    joblib.dump(vectorizer, paths.tfidf_vectorizer)
    save_npz(paths.tfidf_vectors, vectors)
    Path(paths.concept_aliases_list).write_text(json.dumps(aliases))
    return folder


@needs_scispacy
@pytest.mark.parametrize("indexed", [False, True])
def test_near_spellings_link_offline_but_never_to_an_opposite_or_the_wrong_kind(kb, tmp_path, offline, indexed):
    link = names(kb, 0.5, save_index(kb, tmp_path / "index") if indexed else None)
    assert (link("pneumothoraces", "disorder"), link("opacitys", "disorder")) == ("pneumothorax", "opacity a")
    assert "Hyperdense" in rexkg.UmlsLinker(kb, 0.3).near("hypodense")
    assert names(kb, 0.3)("hypodense", "concept") is None
    assert names(kb, 0.85)("hydropneumothorax", "disorder") is None
    assert [link("tips", "anatomy"), link("zzz", "concept")] == [None] * 2


@needs_scispacy
def test_exact_links_are_among_those_of_scispacys_own_knowledge_base(kb):
    from scispacy.linking_utils import KnowledgeBase

    ours = rexkg.UmlsLinker(kb).kb
    for alias, cuis in KnowledgeBase(str(kb)).alias_to_cuis.items():
        assert cuis <= {concept.concept_id for concept in ours.named(alias)}


@needs_scispacy
def test_umls_in_scispacys_cache_is_used_without_a_request(tmp_path, offline):
    from scispacy.file_cache import url_to_filename
    from scispacy.linking_utils import DEFAULT_UMLS_PATH

    write_kb(cached := tmp_path / url_to_filename(DEFAULT_UMLS_PATH, "etag"))
    Path(f"{cached}.json").write_text("{}")
    assert names()("lungs", "anatomy") == "lung"


@needs_scispacy
def test_a_wrong_index_is_refused(kb, tmp_path, offline):
    index = save_index(kb, tmp_path / "index")
    with pytest.raises(rexkg.InputError, match="aliases that"):
        rexkg.UmlsLinker(write_kb(kb, CONCEPTS[:2]), 0.8, index)
    with pytest.raises(rexkg.InputError, match="not a whole index"):
        rexkg.UmlsLinker(kb, 0.8, tmp_path)
