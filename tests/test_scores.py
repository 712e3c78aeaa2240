import math
import random
from itertools import combinations
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from conftest import Cosines
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import corpus_bleu

from rexkg.metrics.alignment import Aligner
from rexkg.metrics.arrays import GraphArrays
from rexkg.metrics.overlap import bleu
from rexkg.metrics.scores import compare
from rexkg.metrics.subgraphs import Subgraphs
from rexkg.schema import NODE_TYPES


def approx(value):
    return pytest.approx(value, abs=1e-6)


def graph(nodes, edges=(), types=None, aliases=None):
    built = nx.DiGraph()
    for name, count in nodes.items():
        built.add_node(
            name, count=count, type=(types or {}).get(name, "concept"), aliases=(aliases or {}).get(name, [])
        )
    built.add_weighted_edges_from(edges, weight="count")
    return built


def align(reference, candidate, embed):
    """The alignment, by name."""
    found = Aligner(reference, candidate, embed)()
    names = found.reference.names
    return SimpleNamespace(
        matches=dict(zip(names, found.candidate.names[found.matches], strict=True)),
        similarity=dict(zip(names, found.similarity, strict=True)),
        edges=dict(zip(map(tuple, names[found.ends]), found.weights, strict=True)),
    )


@st.composite
def graphs(draw):
    nodes = draw(st.dictionaries(st.sampled_from("abcdefgh"), st.integers(1, 4), min_size=2))
    pairs = st.permutations(sorted(nodes)).map(lambda names: tuple(names[:2]))
    edges = draw(st.dictionaries(pairs, st.integers(1, 4), min_size=1))
    types = {name: draw(st.sampled_from(NODE_TYPES[:2])) for name in nodes}
    return graph(nodes, [(*pair, count) for pair, count in edges.items()], types)


def test_worked_example():
    reference = graph(
        {"effusion": 40, "pleural": 30, "lung": 25, "small": 20, "edema": 15, "large": 10},
        [
            *[("effusion", "pleural", 30), ("small", "effusion", 20), ("edema", "lung", 15)],
            *[("large", "effusion", 10), ("effusion", "lung", 5), ("small", "edema", 5)],
        ],
    )
    candidate = graph(
        {"effusion": 12, "pleural": 12, "lung": 8, "congestion": 8, "small": 6},
        [("effusion", "pleural", 12), ("congestion", "lung", 8), ("small", "effusion", 6)],
    )
    embed = Cosines({("large", "small"): 0.6, ("edema", "congestion"): 0.7})
    scores = compare(reference, candidate, embed, top=1)
    assert [scores[key] for key in ("nsc", "ams", "scs")] == pytest.approx([0.883333, 0.867286, 0.875893], abs=1e-6)
    assert scores["nsc_exact"] == approx(4 / 6)
    assert compare(reference, candidate, embed, top=0.5)["scs"] == pytest.approx(0.988462, abs=1e-6)


@given(graphs(), st.sampled_from([2, 3]))
def test_a_graph_scores_one_against_itself_and_an_empty_one_zero(reference, k):
    assert set(compare(reference, reference, Cosines(), k).values()) <= {1, None}
    assert set(compare(reference, nx.DiGraph(), Cosines(), k).values()) <= {0, None}


@given(graphs(), graphs())
def test_ams_agrees_with_dense_matrices(reference, candidate):
    edges = align(reference, candidate, Cosines()).edges
    scores = compare(reference, candidate, Cosines())
    for key, rows, columns in [("ams", None, None), ("ams_disorder_anatomy", "disorder", "anatomy")]:
        sources, targets = (
            [n for n, t in reference.nodes(data="type") if kind in (None, t)] for kind in (rows, columns)
        )
        weights, correlations = [], []
        for source in sources:
            expected = np.array([reference.get_edge_data(source, t, {"count": 0})["count"] for t in targets])
            found = np.array([edges.get((source, t), 0) for t in targets])
            if expected.any():
                constant = [np.ptp(row) == 0 for row in (expected, found)]
                weights.append(expected.sum())
                correlations.append(
                    all(constant) and found.any() if any(constant) else np.corrcoef(expected, found)[0, 1]
                )
        assert scores[key] == (approx(np.average(correlations, weights=weights)) if weights else None)


@given(graphs(), graphs(), st.sampled_from([2, 3]), st.sampled_from([10, 50, 100]))
def test_scs_agrees_with_listing_every_subgraph(reference, candidate, k, percent):
    alignment = align(reference, candidate, Cosines())
    rows = []
    for names in combinations(sorted(reference), k):
        if nx.is_weakly_connected(part := reference.subgraph(names)):
            importance = sum(count for _, count in part.nodes(data="count")) * part.size("count")
            shares = (
                np.mean([e in alignment.edges for e in part.edges]),
                np.mean([alignment.similarity[n] for n in part]),
            )
            rows.append((-importance, names, np.mean(shares)))
    top = sorted(rows)[: math.ceil(len(rows) * percent / 100)]
    expected = approx(np.average([row[2] for row in top], weights=[-row[0] for row in top])) if top else None
    assert compare(reference, candidate, Cosines(), k, percent / 100)["scs"] == expected


def test_ten_percent_of_thirty_subgraphs_is_three():
    star = graph({str(number): 1 for number in range(31)}, [("0", str(number), 1) for number in range(1, 31)])
    assert len(Subgraphs(GraphArrays.of(star), 2, 0.1).members) == 3


def test_a_shared_alias_is_a_perfect_match_whatever_its_hyphens():
    reference = graph({"lung": 2, "ill-defined": 2}, aliases={"lung": ["pulmonary"]})
    alignment = align(reference, graph({"pulmonary": 1, "illdefined": 1}), Cosines())
    assert alignment.similarity == {"lung": 1, "ill-defined": 1}


def test_edges_count_for_the_owner_alone_and_the_same_name_owns():
    reference = graph({"big": 9, "large": 1, "mass": 5}, aliases={"big": ["large"]})
    alignment = align(reference, graph({"large": 3, "mass": 3}, [("large", "mass", 3)]), Cosines())
    assert alignment.matches["big"] == "large"
    assert alignment.edges == {("large", "mass"): 3}


def test_a_negative_cosine_counts_as_zero():
    assert compare(graph({"a": 1}), graph({"b": 1}), Cosines({("a", "b"): -0.5}))["nsc"] == 0


def test_what_the_reference_lacks_is_none():
    scores = compare(graph({"a": 1}), graph({"a": 1}), Cosines())
    assert {key for key, value in scores.items() if value is not None} == {"nsc", "nsc_concept", "nsc_exact"}


def test_bleu_of_many_reports_is_sacrebleus():
    draw = random.Random(0)
    references, candidates = (
        [" ".join(draw.choices("abc", k=draw.randint(0, most))) for _ in range(2100)] for most in (12, 9)
    )
    assert bleu(references, candidates)["bleu4"] == pytest.approx(corpus_bleu(candidates, [references]).score / 100)
