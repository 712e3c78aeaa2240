import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import write_csv
from hypothesis import given
from hypothesis import strategies as st

import rexkg
from rexkg.extraction.locating import with_entities
from rexkg.training.labelled import read_labelled

KEY = "sk-very-secret-key"
LABELS = {"small": "concept", "left": "concept", "effusion": "disorder_present", "lung": "anatomy"}


class Server(ThreadingHTTPServer):
    """Speaks OpenAI's protocol. `faults` gives, for a word of the sentence and a step, the replies to send first."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.faults, self.gate = [], {}, None
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def asked(self, word=""):
        return [request["step"] for request in self.requests if word in request["question"]]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        step, question = body["response_format"]["json_schema"]["name"], body["messages"][-1]["content"]
        about = {"step": step, "question": question, "key": self.headers["authorization"], "time": time.monotonic()}
        self.server.requests.append(body | about)
        if self.server.gate:
            self.server.gate.wait(10)
        planned = [own for (word, at), own in self.server.faults.items() if word in question and at == step and own]
        fault = planned[0].pop(0) if planned else {}
        terms = [word for word in question.splitlines()[0].split() if word in LABELS]
        items = {
            "entities": [{"term": term, "label": LABELS[term]} for term in terms],
            "relations": [{"source": "small", "label": "modify", "target": "effusion"}] * ("small" in terms),
        }
        message = {"content": json.dumps({step: fault.get("items", items[step])})} | fault.get("message", {})
        reply = {"choices": [{"finish_reason": fault.get("finish", "stop"), "message": message}]}
        error = {"error": {"message": f"{question} {KEY}", "param": "temperature"}}
        content = fault.get("raw") or json.dumps(
            error if "status" in fault else reply | {"usage": {"total_tokens": 10}}
        )
        self.send_response(fault.get("status", 200))
        for name, value in {"content-type": "application/json", **fault.get("headers", {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def options(commands, server):
    write_csv("in.csv", [(1, "Small effusion. Canary in left lung."), (2, "Small effusion. Thanks.")])
    return "input=in.csv", "extractor=llm", f"extractor.base_url={server.url}", "extractor.model=org/tiny"


def test_annotations_train_an_extractor_and_nothing_is_asked_twice(commands, server, options, capsys):
    first, _ = commands.infer(*options)
    assert first["predicted_ner"][0] == [[0, 0, "concept"], [1, 1, "disorder_present"]]
    assert first["predicted_relations"] == [[[0, 0, 1, 1, "modify"]], []]
    assert sorted(server.asked()) == ["entities"] * 3 + ["relations"] * 2
    assert {(own["key"], own["response_format"]["json_schema"]["strict"]) for own in server.requests} == {
        (f"Bearer {KEY}", True)
    }
    assert "3 sentences take up to 6 requests and about" in capsys.readouterr().err
    assert not [file for file in Path().rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]

    assert commands.infer(*options)[0] == first
    assert len(server.requests) == 5

    assert len(read_labelled("out/extractions.jsonl")) == 3
    Path("dev.txt").write_text("small/C effusion/D\n small m effusion")
    tuning = "experiment=finetune", "data.train=out/extractions.jsonl", "data.dev=dev.txt", "trainer.max_epochs=1"
    scores = json.loads((commands.run("train", *tuning, out="tuned") / "extractor" / "dev_scores.json").read_text())
    assert scores["dev.txt"]["relation"]["all"]["f1"] == 1
    assert "Training on 2 sentences" in capsys.readouterr().out


@pytest.mark.parametrize("step", ["entities", "relations"])
@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ({"finish": "length"}, "cut off"),
        ({"message": {"content": None, "refusal": "no"}}, "refused"),
        ({"message": {"content": '{"entities": [{"te'}}, "not in the form"),
        ({"items": "none"}, "not in the form"),
        ({"items": [{"term": 3}]}, "not in the form"),
        ({"raw": "<html>"}, "not in the form"),
        ({"raw": '{"choices": []}'}, "not in the form"),
        ({"items": [{"term": "x", "source": "x", "target": "y", "label": "anatomy"}]}, "no usable label"),
        ({"status": 400}, "status 400 about temperature"),
        ({"status": 500}, "status 500"),
    ],
)
def test_a_failed_sentence_stops_the_run_and_alone_is_asked_again(server, tmp_path, step, fault, kind):
    server.faults["canary", step] = [fault]
    sentences = [("canary", "left", "lung"), ("small", "effusion")]
    with pytest.raises(rexkg.InputError, match=f"1 of 2 sentences got no labels \\(1 {kind}") as raised:
        rexkg.LLMExtractor(server.url, "tiny", cache_dir=tmp_path, retries=0).label(sentences)
    assert "canary" not in str(raised.value)
    server.requests.clear()
    assert len(rexkg.LLMExtractor(server.url, "tiny", cache_dir=tmp_path).label(sentences)) == 2
    assert server.asked() == server.asked("canary") == ["entities", "relations"][step == "relations" :]


def test_on_request_a_failed_sentence_is_left_out_and_never_saved_as_empty(commands, server, options, capsys):
    server.faults["canary", "entities"] = [{"finish": "length"}]
    first, second = commands.infer(*options, "extractor.skip_failed=true")
    assert (first["sentences"], len(second["sentences"])) == ([["small", "effusion", "."]], 2)
    assert first["failed_sentences"] == 1
    assert "left out: 1 cut off" in capsys.readouterr().err
    assert json.loads(Path("out/run.json").read_text())["rows"]["input"]["failed_sentences"] == 1


def test_faulty_labels_are_counted_and_dropped(server):
    terms = [("Left", "concept"), ("lung", "organ"), ("rib", "anatomy"), ("eff", "concept"), ("effusion", "concept")]
    server.faults["left", "entities"] = [{"items": [{"term": term, "label": label} for term, label in terms]}]
    triplets = [
        ("left#2", "modify"),
        ("left#3", "modify"),
        ("left", "causes"),
        ("lung", "modify"),
        ("effusion", "modify"),
    ]
    server.faults["left", "relations"] = [
        {"items": [{"source": a, "label": b, "target": "effusion"} for a, b in triplets]}
    ]
    extractor = rexkg.LLMExtractor(server.url, "tiny")
    (sentence,) = extractor.label([("left", "effusion", "in", "left", "lung")]).values()
    assert [entity.start for entity in sentence.entities] == [0, 1, 3]
    assert [(a.start, b.start) for a, b, _ in sentence.relations] == [(3, 1)]
    assert extractor.dropped == {"unknown label": 2, "no term of the sentence": 2, "not between two entities": 3}
    assert "left#1 = concept; effusion = concept; left#2 = concept" in server.requests[-1]["question"]


@given(st.lists(st.sampled_from("abc"), max_size=8), st.lists(st.text("abc ", max_size=3), max_size=5))
def test_located_terms_never_overlap_and_read_as_listed(tokens, terms):
    sentence = with_entities(tuple(tokens), [(term, "concept") for term in terms])
    assert {sentence.term(entity) for entity in sentence.entities} <= {term.strip() for term in terms}
    assert all(a.end < b.start for a, b in zip(sentence.entities, sentence.entities[1:], strict=False))


def test_each_occurrence_gets_its_own_label():
    terms = [("mass", "disorder_notpresent"), ("mass", "disorder_present")]
    assert [entity.label for entity in with_entities(("mass", "but", "mass"), terms).entities] == [t[1] for t in terms]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["disorder_absent", "disorder_present"], [(3, 3, "disorder_present")]),
        (["anatomy"], [(1, 1, "anatomy"), (3, 3, "anatomy")]),
        (["disorder_present"], None),
        (["disorder_notpresent", "disorder_notpresent", "disorder_present"], None),
    ],
)
def test_negation_is_never_guessed(server, labels, expected):
    server.faults["mass", "entities"] = [{"items": [{"term": "mass", "label": label} for label in labels]}]
    extractor = rexkg.LLMExtractor(server.url, "tiny", skip_failed=True)
    found = extractor.label([tokens := ("no", "mass", "but", "mass"), ("lung",)]).get(tokens)
    assert (found and list(found.entities)) == expected


def test_terms_are_found_in_tokens_from_elsewhere():
    assert with_entities(("A", "1.5cm", "s/p"), [("1.5 cm", "size"), ("S/P", "concept")]).entities == (
        (1, 1, "size"),
        (2, 2, "concept"),
    )


def test_an_outage_stops_even_a_run_that_skips_failures(server):
    extractor = rexkg.LLMExtractor(server.url, "tiny", skip_failed=True, retries=0)
    extractor.label([("lung",)])
    server.faults["x", "entities"] = [{"status": 503}] * 100
    with pytest.raises(rexkg.InputError, match="in a row"):
        extractor.label(("x", str(number)) for number in range(100))


def test_an_interrupted_run_sends_nothing_more_and_keeps_what_it_has(server, tmp_path):
    def interrupted(steps, count, description):
        yield next(steps)
        raise KeyboardInterrupt

    sentences = [(str(number),) for number in range(30)]
    extractor = rexkg.LLMExtractor(server.url, "tiny", concurrency=1, cache_dir=tmp_path, requests_per_minute=1)
    extractor.progress = SimpleNamespace(steps=interrupted, say=print)
    with pytest.raises(KeyboardInterrupt):
        extractor.label(sentences)
    assert len(server.requests) == 1
    rexkg.LLMExtractor(server.url, "tiny", cache_dir=tmp_path, request={"temperature": 0.0}).label(sentences)
    assert len(server.requests) == 30


def test_requests_run_side_by_side(server):
    server.gate = threading.Barrier(4)  # answers only once four are waiting
    assert len(rexkg.LLMExtractor(server.url, "tiny", concurrency=4, retries=0).label((str(n),) for n in range(8))) == 8


def test_it_waits_as_the_server_and_the_user_ask(server):
    server.faults["lung", "entities"] = [{"status": 429, "headers": {"retry-after": "1"}}]
    rexkg.LLMExtractor(server.url, "tiny").label([("lung",)])
    assert server.requests[1]["time"] - server.requests[0]["time"] >= 1

    start = time.monotonic()
    rexkg.LLMExtractor(server.url, "tiny", requests_per_minute=600).label((str(n),) for n in range(5))
    assert server.requests[-1]["time"] - start >= 0.4


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"status": 401}, "refuses the key"),
        ({"status": 404}, "Check extractor.model"),
        ({"status": 429}, "rate limit"),
        ({"status": 307, "headers": {"location": "/elsewhere"}}, "It redirects"),
        ({"status": 400}, "20 sentences in a row"),
    ],
)
def test_a_fault_of_the_whole_run_stops_it_early_and_quotes_nothing(commands, server, options, capsys, fault, message):
    write_csv("in.csv", [(number, f"Canary {number} lung.") for number in range(200)])
    server.faults["canary", "entities"] = [fault] * 200
    error = commands.error("infer", *options, "extractor.retries=0")
    assert message in error
    assert len(server.requests) < 40
    assert not any(word in error + str(capsys.readouterr()) for word in ("canary", KEY))
    assert not Path("out").exists()


def test_a_server_on_this_machine_is_reached_without_the_proxy(server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.url.removesuffix("/v1"))
    monkeypatch.setenv("NO_PROXY", "")
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setattr(Handler, "do_POST", lambda own: own.send_error(404 if own.path.startswith("/") else 403))
    with pytest.raises(rexkg.InputError, match="status 404"):
        rexkg.LLMExtractor(server.url, "tiny").label([("lung",)])


def test_there_is_no_default_server_and_nothing_is_sent_over_budget(commands, server, options, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert "extractor.base_url" in commands.error("infer", *options[:2], options[3])
    assert "no default" in commands.error("infer", *options, "extractor.base_url=null")
    assert "may hold no key" in commands.error("infer", *options, f"extractor.base_url='{server.url}?key=1'")
    assert KEY not in commands.error("infer", *options, f"extractor.api_key_env={KEY}")
    assert "Nothing was sent" in commands.error("infer", *options, "extractor.budget=0")
    assert "takes no key" in commands.error("infer", *options, f"+extractor.request.api_key={KEY}")
    assert "could not be kept" in commands.error("infer", *options, "cache_dir=in.csv/cache")
    assert server.requests == []
