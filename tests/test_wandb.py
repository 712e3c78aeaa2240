import json
import struct
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
import wandb
from conftest import sample_rows
from wandb.proto.wandb_internal_pb2 import Record

from rexkg.commands.wandb_report import save_report
from rexkg.errors import InputError

OFFLINE = ("logger=wandb", "logger.mode=offline")
BLOCK, HEADER = 32768, 7


@pytest.fixture(autouse=True)
def wandb_stays_in_the_test(tmp_path, monkeypatch):
    for name in ("WANDB_DATA_DIR", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "staged"))
    monkeypatch.setenv("WANDB_MODE", "offline")
    yield
    wandb.teardown()


def logged(folder):
    """The records of an offline run, which W&B keeps in LevelDB's log format."""
    (file,) = folder.glob("wandb/offline-run-*/*.wandb")
    content, at, pending, records = file.read_bytes(), HEADER, b"", []
    while at + HEADER <= len(content):
        _, length, kind = struct.unpack_from("<IHB", content, at)
        pending += content[at + HEADER : (at := at + HEADER + length)]
        if kind in (1, 4):
            records.append(Record.FromString(pending))
            pending = b""
        at += -at % BLOCK if -at % BLOCK < HEADER else 0
    return records


def history(records):
    return {
        ".".join(item.nested_key) or item.key: json.loads(item.value_json) for r in records for item in r.history.item
    }


def artifacts(records):
    return {
        r.artifact.name: {entry.path for entry in r.artifact.manifest.contents}
        for r in records
        if r.HasField("artifact")
    }


def test_a_sweep_is_grouped_and_logs_scores_but_no_text_terms_or_folders(commands, two_files):
    out = commands.run(
        "evaluate", "-m", f"reference={commands.folder}/reference.csv", two_files[1], "max_reports=30,60", *OFFLINE
    )
    (sweep,) = out.iterdir()
    for run in (sweep / "0", sweep / "1"):
        records, results = logged(run), json.loads((run / "scores.json").read_text())
        assert {record.run.run_group for record in records if record.HasField("run")} == {sweep.name}
        assert history(records)["nsc/model"] == results["candidates"]["model"]["nsc"]
        assert not any(record.HasField("output_raw") or record.HasField("stats") for record in records)
        (table,) = run.rglob("comparison*.table.json")
        assert json.loads(table.read_text())["data"][0][0] == "model"
        sent = "".join(map(str, records)) + table.read_text()
        assert results["signature"] in sent
        assert "effusion" not in sent
        assert sample_rows()[0][0] not in sent
        assert str(commands.folder) not in "".join(str(record.run) + str(record.config) for record in records)
        assert "graphs" not in artifacts(records)


@pytest.fixture
def saved_views(monkeypatch):
    """What a stand-in for W&B's GraphQL server on the loopback address is asked to save."""
    views = []

    class Server(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            request = json.loads(body) if self.path == "/graphql" else {}
            page = {"edges": [], "pageInfo": {"__typename": "PageInfo", "endCursor": None, "hasNextPage": False}}
            viewer = {"id": "1", "entity": "team", "username": "me", "name": "me", "teams": {"edges": []}}
            data = {"viewer": viewer, "models": page, "upsertModel": {"project": None, "model": None}}
            if "upsertView" in request.get("query", ""):
                views.append(view := request["variables"])
                project = {"name": view["projectName"], "entityName": view["entityName"]}
                data = {"upsertView": {"view": {"id": "saved", "project": project, "spec": view["spec"]}}}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"data": data}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Server) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("WANDB_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
        yield views
        wandb.teardown()
        server.shutdown()


def test_one_command_saves_a_report_for_a_group(commands, two_files, saved_views, monkeypatch):
    (sweep,) = commands.run("evaluate", "-m", *two_files, "max_reports=30,60", *OFFLINE).iterdir()
    with pytest.raises(InputError, match="wandb sync"):
        save_report(sweep, None, None)
    wandb.teardown()
    monkeypatch.delenv("WANDB_MODE")
    assert save_report(sweep.parent, None, "team").endswith("--saved")

    (view,) = saved_views
    signature = json.loads((sweep / "0/scores.json").read_text())["signature"]
    assert (view["entityName"], view["projectName"]) == ("team", "rexkg")
    assert all(part in view["spec"] for part in (sweep.name, "Bar Chart", "nsc/model", "config:max_reports", signature))


def test_graphs_are_sent_only_when_asked_for(commands, two_files):
    records = logged(commands.run("infer", "input=model.csv", *OFFLINE, "logger.share_graphs=true"))
    assert artifacts(records)["graphs"] == {"graph.json"}
    assert history(records)["reports/input"] == 60


def test_training_logs_curves_and_the_extractor(commands, training_options):
    records = logged(commands.run("train", *training_options, "trainer.log_every_n_steps=1", *OFFLINE))
    assert {"train/loss", "dev/f1", "entity_f1/dev_txt"} <= history(records).keys()
    assert {"model.safetensors", "extractor.json"} <= artifacts(records)["extractor"]


def test_the_default_logger_leaves_no_trace_of_wandb(commands, two_files):
    commands.evaluate(*two_files)
    assert not list(Path().rglob("wandb"))
