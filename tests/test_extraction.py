import pickle
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from types import SimpleNamespace

import pytest
import torch
from conftest import SAMPLE
from hypothesis import given
from hypothesis import strategies as st

from rexkg import read
from rexkg.extraction.extractor import Extractor
from rexkg.extraction.saving import load_pure
from rexkg.extraction.windows import cut, join
from rexkg.reports.reading import read_reports
from rexkg.reports.text import mentions, parse_report
from rexkg.schema import Corpus, Entity, Relation, Sentence, tokenize

SENTENCES = [s.tokens for report in read_reports(SAMPLE / "reference.csv").reports for s in report.sentences]


def label(extractor, text):
    return extractor.label([tokenize(text)])[tokenize(text)]


def test_the_bundled_extractor_reads_a_plain_sentence(extractor):
    sentence = label(extractor, "A small right pleural effusion persists, with a 3 x 4 cm mass.")
    assert {(sentence.term(a), name, sentence.term(b)) for a, b, name in sentence.relations} >= {
        ("small", "modify", "effusion"),
        ("right", "modify", "pleural"),
        ("effusion", "located_at", "pleural"),
        ("3 x 4 cm", "modify", "mass"),
    }


@pytest.mark.parametrize(
    ("text", "term", "expected"),
    [
        ("Cardiomegaly", "cardiomegaly", "disorder_present"),
        ("Pneumothorax: none.", "pneumothorax", "disorder_notpresent"),
        ("The left effusion has resolved.", "effusion", "disorder_notpresent"),
        ("No change in the left effusion.", "effusion", "disorder_present"),
        ("The right chest tube has been removed.", "tube", "device_notpresent"),
        ("Discussed with Dr. Okafor by phone at 14:05.", "okafor", None),
    ],
)
def test_the_bundled_extractor_tells_present_from_denied(extractor, text, term, expected):
    sentence = label(extractor, text)
    assert {sentence.term(entity): entity.label for entity in sentence.entities}.get(term) == expected


def test_a_sentence_of_two_thousand_words_is_read_to_its_end(extractor):
    sentence = label(extractor, "small left pleural effusion, " * 500 + "and a large hernia")
    terms = Counter(sentence.term(entity) for entity in sentence.entities)
    assert (terms["effusion"], terms["hernia"]) == (500, 1)
    assert any(sentence.term(relation.target) == "hernia" for relation in sentence.relations)


def test_batch_size_and_precision_change_no_label():
    expected = Extractor(precision="fp32").label(SENTENCES[:300])
    assert Extractor(precision="fp32", batch_size=1).label(SENTENCES[:300]) == expected
    assert Extractor(precision="bf16", batch_size=37).label(SENTENCES[:300]) == expected


@given(st.lists(st.lists(st.text(max_size=8) | st.sampled_from(["mass", "left"]), max_size=5).map(tuple), max_size=4))
def test_any_tokens_come_back_with_labels_inside_them(extractor, sentences):
    found = extractor.label(sentences)
    for tokens in sentences:
        assert found[tokens].tokens == tokens
        assert all(0 <= start <= end < len(tokens) for start, end, _ in found[tokens].entities)


@given(st.integers(0, 80), st.integers(8, 20))
def test_windows_lose_no_entity_and_no_near_relation(length, size):
    entities = tuple(Entity(start, start + 1, "size") for start in range(0, length - 1, 2))
    relations = tuple(Relation(a, b, "modify") for a, b in pairwise(entities))
    sentence = Sentence(("word",) * length, entities, relations)
    assert join(sentence.tokens, cut(sentence, size), size) == sentence


def test_mentions_index_the_original_text(extractor):
    text = (
        "INDICATION: effusion?\r\nFINDINGS: 1. Pulmonary \ufb01brosis.\r\n2. A 3 × 4\xa0cm left-\nsided ef\u200bfusion."
    )
    found = mentions(extractor.extract([Corpus([parse_report(text)])])[0].reports[0])
    assert [mention.text for mention in found] == [
        "Pulmonary",
        "\ufb01brosis",
        "3 × 4\xa0cm",
        "left-\nsided",
        "ef\u200bfusion",
    ]
    assert all(text[mention.start : mention.end] == mention.text for mention in found)


def test_the_cache_holds_no_text_and_spares_the_model(extractor, tmp_path):
    expected = Extractor(cache_dir=tmp_path).label(SENTENCES[:50])
    again = Extractor(cache_dir=tmp_path)
    assert again.label(SENTENCES[:50]) == expected == extractor.label(SENTENCES[:50])
    assert "model" not in vars(again)
    assert b"effusion" not in again.cache.path.read_bytes()


def test_a_killed_run_resumes_where_it_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr("rexkg.extraction.extractor.SENTENCES_PER_STEP", 10)
    sentences, steps_left = list(dict.fromkeys(SENTENCES))[:30], []

    def killed_after_one(steps, count, description):
        steps_left.append(len(steps))
        yield steps[0]
        raise KeyboardInterrupt

    for _ in range(3):
        extractor = Extractor(cache_dir=tmp_path)
        extractor.progress = SimpleNamespace(steps=killed_after_one)
        with pytest.raises(KeyboardInterrupt):
            extractor.label(sentences)
    assert steps_left == [3, 2, 1]


def test_parallel_runs_extract_once(tmp_path):
    extractors = [Extractor(cache_dir=tmp_path) for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda extractor: extractor.label(SENTENCES[:50]), extractors)
    assert first == second
    assert sum("model" in vars(extractor) for extractor in extractors) == 1


@pytest.mark.parametrize("damage", ["rows", "file"])
def test_a_damaged_cache_gives_no_wrong_label(tmp_path, damage):
    first = Extractor(cache_dir=tmp_path)
    expected = first.label(SENTENCES[:20])
    if damage == "file":
        first.cache.path.write_bytes(b"not a database" * 100)
    else:
        with sqlite3.connect(first.cache.path) as database:
            database.execute("UPDATE sentences SET labels = zeroblob(4)")
    assert Extractor(cache_dir=tmp_path).label(SENTENCES[:20]) == expected


def test_workers_and_packed_weights_change_no_label_and_leave_nothing_behind():
    sentences = [sentence.tokens for report in read(SAMPLE / "reference.csv").reports for sentence in report.sentences]
    threads, used = torch.get_num_threads(), Extractor(precision="fp32", device="cpu")
    found = used.label(sentences)
    assert found == {own.tokens: own for own, _ in load_pure(used.path).predict(list(found))}
    assert pickle.loads(pickle.dumps(used)).label(sentences[:20]).items() <= found.items()
    with ThreadPoolExecutor(1) as pool:
        assert torch.get_num_threads() == pool.submit(torch.get_num_threads).result() == threads
