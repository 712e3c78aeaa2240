import json
import re
import shutil
from pathlib import Path

import pytest
from conftest import Cosines, labelled, sample_rows, write_csv
from playwright.sync_api import sync_playwright

import rexkg
from rexkg.schema import Corpus

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
HOSTILE = ["</script><img src=x onerror=window.ran=1>", "$\\frac{ & {{7*7}}", "=cmd()", "__proto__"]


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("The page's tests need Chromium on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def open_page(browser):
    """Any error of the page, and any request but that for the file, fails the test."""
    page, faults = browser.new_context(offline=True).new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("data:") or faults.append(Path(request.url).name))
    yield lambda: page.goto(Path("out/report.html").resolve().as_uri()) and page
    assert faults == ["report.html"]


def test_the_page_leads_with_scores_and_gaps_and_explores_both_graphs(commands, two_files, open_page):
    write_csv("normal.csv", sample_rows("always_normal"))
    options = two_files[0], "candidates=[model.csv,normal.csv]", "graph.merge_threshold=2"
    row = commands.analyse(*options)["candidates"]["normal"]
    page = open_page()
    assert page.locator("h2").all_inner_texts()[:2] == ["Scores", "The ten largest gaps"]
    assert f"{row['ams']:.3f}" in page.locator("#scores tr", has_text="normal").inner_text()
    assert page.locator("#gaps article").last.locator("li").count() == 10
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 6

    page.fill("#search", " PULMONARY")
    assert page.locator("#reference-side .centre").text_content() == "lung"
    page.fill("#search", "effus")
    page.select_option("#candidate", "normal")
    assert page.locator("#candidate-side h3").inner_text() == "normal"
    assert "small" in " ".join(page.locator("#reference-side .lacking text").all_text_contents())
    assert "small" in page.locator("#descriptors").inner_text()
    page.locator("#reference-side g text", has_text="pleura").click()
    assert page.input_value("#search") == "pleura"
    page.fill("#search", "zzz")
    assert "No graph has" in page.inner_text("#matches")

    (gap := page.locator("#gaps article").last.locator("a").first).click()
    assert page.input_value("#search") == gap.inner_text()


def test_terms_and_names_stay_text(commands, open_page):
    for file, terms in (("reference.json", HOSTILE), ("model.json", [])):
        about = {"count": 9, "present": 9, "denied": 0, "sizes": [{"mm": [1], "count": 1}]}
        nodes = [{"id": term, "type": "disorder", **about} for term in (*terms, "effusion")]
        nodes.append({"id": "small", "type": "concept", **about})
        edges = [
            {"source": "small", "target": term, "count": 2, "relation": HOSTILE[0]} for term in (*terms, "effusion")
        ]
        Path(file).write_text(json.dumps({"nodes": nodes, "edges": edges}))
    Path("model.json").rename(name := "<b onclick=x>$a_$&.json")
    commands.analyse("reference=reference.json", f"candidates={name}", "report.figures=[svg,pdf,png]")
    page = open_page()
    page.fill("#search", "small")
    assert all(term in page.inner_text("#gaps") for term in (*HOSTILE, Path(name).stem))
    assert page.evaluate("[window.ran, document.querySelectorAll('[onerror], [onclick]').length]") == [None, 0]
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert ",'=cmd()," in Path("out/tables/missing_terms.csv").read_text()


PRIVATE = [
    "findings discussed with dr. okonkwo/A and effusion/D | effusion l okonkwo",
    "effusion/D signed by zbigniew/C wrona/C | wrona m effusion",
    "doctor baker/D saw effusion/D | baker s effusion",
    "effusion/D of study case7a/C and acc889911/C | case7a m effusion; acc889911 m effusion",
    "effusion/D as for marlowe/C | marlowe m effusion",
    "keofeed/V tube/V is in the stomach/A | keofeed m tube; tube l stomach",
    "tube/V placed by mwangi/C as in ab12cd/P | mwangi m tube",
    "quuxoid/C effusion/D is seen | quuxoid m effusion",
]


@pytest.mark.parametrize("examples", [False, True])
def test_no_name_or_id_reaches_the_page_or_a_figure_and_sentences_only_on_request(extractor, tmp_path, examples):
    reports = labelled(*PRIVATE * 2)
    reports[0] = type(reports[0])(
        "case7a", reports[0].sentences, "Effusion as for A. MARLOWE. A keofeed tube by mwangi. The quuxoid effusion."
    )
    reference = Corpus(reports, str(tmp_path / "anne" / "reports.csv"), extractor="test", precision="fp32")
    model = Corpus(labelled(*["clear/C lungs/A | clear m lungs"] * 2), extractor="test", precision="fp32")
    pipeline = rexkg.Pipeline(extractor, embedder=Cosines({("lung", "okonkwo"): 0.5}))
    for folder, content in (("reports", reference), ("graph", pipeline.build_graph(reference))):
        pipeline.analyse(content, {"model": model}).save(tmp_path / folder, examples=examples)
        shared = [tmp_path / folder / "report.html", *(tmp_path / folder / "figures").iterdir()]
        text = re.sub(r"base64,[^\"]+", "", "".join(file.read_text() for file in shared)).lower()
        names = [
            "okonkwo",
            "zbigniew",
            "wrona",
            "acc889911",
            "marlowe",
            "mwangi",
            "ab12cd",
            "anne",
            *["case7a", "baker"][: 1 + (folder == "reports")],
        ]
        assert [name for name in names if name in text] == []
        assert "stomach" in text
        assert ("quuxoid" in text) == (folder == "reports")
        assert ("tube is in the stomach" in text) == (examples and folder == "reports")
        assert "okonkwo" in (tmp_path / folder / "tables" / "missing_terms.csv").read_text()
