import gzip
import io
import json
import tarfile
import zipfile

import pandas as pd
import pytest
from conftest import write_csv
from hypothesis import given
from hypothesis import strategies as st

from rexkg import files
from rexkg.errors import InputError
from rexkg.reports.reading import Source, read_reports
from rexkg.reports.text import parse_report

A, B = "No effusion, edema or mass.", "Small left pneumothorax."
ROWS = [{"study_id": "007", "report": A}, {"study_id": "8", "report": B}]
OPEN_I = """<?xml version="1.0" encoding="utf-8"?><eCitation><uId id="CXR{}"/><Abstract>
<AbstractText Label="INDICATION">Rule out pneumonia.</AbstractText><AbstractText Label="FINDINGS">{}</AbstractText>
<AbstractText Label="IMPRESSION"/></Abstract></eCitation>"""
SHAPES = {
    "plain.csv": f'study_id,report\n007,"{A}"\n8,{B}\n',
    "excel.csv": f"\ufeffStudy ID;REPORT \r\n007;{A}\r\n;\r\n\r\n8;{B}\r\n;\r\n",
    "title.csv": f'Reports of May,\n,\nstudy_id,report\n007,"{A}"\n8,{B}\n',
    "hint.csv": f"sep=;\nstudy_id;report\n007;{A}\n8;{B}\n",
    "spaced.csv": f'study_id, report\n007, "{A}"\n8, {B}',
    "joined.csv": f'study_id,report\n007,"{A}"\nstudy_id,report\n8,{B}\n',
    "tabs.tsv": f"uid\tFindings\timpression\n007\t{A}\tNormal.\n8\t{B}\t\n",
    "unnamed.csv": f'007,"{A}"\n8,{B}\n',
    "res.csv": f'"{A}"\n{B}\n',
    "trailing.csv": f'"{A}",\n{B},\n',
    "fenced.csv": f'```csv\nstudy_id,report\n007,"{A}"\n8,{B}\n```\n',
    "unquoted.csv": f"{A}\n{B}\n",
    "one_column.csv": f"report\n{A}\n{B}\n",
    "lines.txt": f"{A}\n{B}\n\n",
    "mimic.csv": f'study,impression,findings,last_paragraph,comparison\ns1,Fine.,"{A}",,___\ns2,,{B},,\n',
    "frame.csv": pd.DataFrame([A, B]).to_csv(index=False),
    "series.csv": pd.Series([A, B]).to_csv(),
    "indexed.csv": pd.DataFrame(ROWS).to_csv(),
    "model_name.csv": f"llava_med\n{A}\n{B}\n",
    "labels.csv": f'report,target,finding\n"{A}",0,No Finding\n{B},1,Pneumothorax\n',
    "wrapped.json": json.dumps({"model": "mine", "results": {"a": A, "b": B}}),
    "texts.json": json.dumps([A, B]),
    "records.json": json.dumps(ROWS, indent=2),
    "records.jsonl": "\n".join(map(json.dumps, ROWS)),
    "columns.json": pd.DataFrame(ROWS).to_json(),
    "by_id.json": json.dumps({"1": A, "2": B}),
    "r2gengpt.json": json.dumps({"1": [A], "2": [B]}),
    "coco.json": json.dumps({"annotations": [{"image_id": 1, "caption": A}, {"image_id": 2, "caption": B}]}),
    "r2gen.json": json.dumps({"train": [{"id": "a", "report": A}], "val": [], "test": [{"id": "b", "report": B}]}),
    "radgraph.json": json.dumps({"a": {"text": f"FINDINGS : {A}", "entities": {}}, "b": {"text": B, "entities": {}}}),
    "rexkg.json": json.dumps({"a": {"section_findings": A, "res": {}}, "b": {"section_findings": B, "res": {}}}),
}


def read(source, **options):
    return [report.sentences for report in read_reports(source, **options).reports]


def parsed(*texts):
    return [parse_report(text).sentences for text in texts]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, content):
    with open(name, "wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return name


@pytest.mark.parametrize("name", SHAPES)
def test_each_shape_reads_by_its_path_gzipped_or_not(name):
    assert read(saved(name, SHAPES[name])) == read(name, generated=True) == parsed(A, B)
    assert read(saved(f"{name}.gz", gzip.compress(SHAPES[name].encode()))) == parsed(A, B)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    text = "A 3 × 4 cm café mass."
    assert read_reports(saved("a.csv", f"id,report\n1,{text}\n".encode(encoding))).reports[0].text == text


def test_parquet_and_workbooks_keep_ids_and_missing_reports():
    frame = pd.DataFrame([*ROWS, {"study_id": "9", "report": None}])
    frame.set_index("study_id").to_parquet("a.parquet")
    frame.set_index("study_id", drop=False).to_parquet("b.parquet")
    with pd.ExcelWriter("a.xlsx") as book:
        pd.DataFrame([["Exported in May"]]).to_excel(book, sheet_name="About", header=False, index=False)
        frame.to_excel(book, sheet_name="Data", startrow=2, index=False)
    for name in ("a.parquet", "b.parquet", "a.xlsx"):
        assert read(name) == parsed(A, B, "")
        assert [report.id for report in read_reports(name).reports] == ["007", "8", "9"]


def test_two_sheets_of_reports_need_a_choice():
    with pd.ExcelWriter("a.xlsx") as book:
        for number, row in enumerate(ROWS):
            pd.DataFrame([row]).to_excel(book, sheet_name=f"S{number}")
    with pytest.raises(InputError, match="sheet:NAME"):
        read("a.xlsx")
    assert read(Source("a.xlsx", sheet="S1")) == parsed(B)


@pytest.mark.parametrize("ending", [".txt", ".xml"])
def test_folders_and_archives(tmp_path, ending):
    (tmp_path / "all" / "p1").mkdir(parents=True)
    for number, text in ((2, A), (10, B)):
        content = OPEN_I.format(number, text) if ending == ".xml" else f" INDICATION: Cough.\n\n FINDINGS:\n {text}\n"
        saved(f"all/p1/s{number}{ending}", content)
    saved(f"all/p1/._s2{ending}", b"\0\5")
    with tarfile.open("all.tgz", "w:gz") as tar, zipfile.ZipFile("all.zip", "w") as zipped:
        for file in (tmp_path / "all" / "p1").iterdir():
            tar.add(file, f"../{file.name}")
            zipped.write(file, file.name)
    assert read("all") == read("all.tgz") == read("all.zip") == parsed(A, B)
    assert read(f"all/p1/s2{ending}") == parsed(A)
    assert not list(tmp_path.parent.glob(f"s2{ending}"))


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_an_interior_blank_line_is_an_empty_report_and_no_first_row_is_lost(name):
    assert read(saved(name, f"Cardiomegaly\n\n{B}\n")) == parsed("Cardiomegaly", "", B)


def test_a_known_name_amid_the_reports_is_no_header():
    assert read(saved("a.txt", f"{A}\nReport\n{B}\n")) == parsed(A, "Report", B)


def test_a_text_file_with_one_report_is_not_cut_into_lines():
    assert read(saved("a.txt", f"FINDINGS:\n{A}\n{B}\n")) == parsed(f"{A} {B}")


@given(st.lists(st.text(st.sampled_from('ab ,;"\n\t.é'), max_size=20), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_any_texts_survive_a_csv(tmp_path_factory, texts, delimiter):
    path = write_csv(tmp_path_factory.getbasetemp() / "any.csv", enumerate(texts), delimiter=delimiter)
    assert [report.text.strip() for report in read_reports(path).reports] == [text.strip() for text in texts]


def test_a_submission_holds_both_sides():
    row = {"report": f"Findings: {A} Impression: Fine.", "section_findings": A, "model_prediction": B}
    saved("a.json", json.dumps({"1": row, "2": row | {"section_findings": float("nan")}}))
    assert read("a.json") == parsed(A, "")
    assert read("a.json", generated=True) == parsed(B, B)
    assert read("a.json", section="impression") == parsed("Fine.", "Fine.")


@pytest.mark.parametrize("truth", ["report", "Ground Truth"])
def test_a_candidate_is_never_silently_its_own_reference(truth):
    write_csv("a.csv", [(A, B)], [truth, "Qwen2.5-VL"])
    assert read("a.csv") == parsed(A)
    with pytest.raises(InputError, match="several columns"):
        read("a.csv", generated=True)


def test_sections_come_from_their_columns():
    write_csv("a.csv", [("Cough.", f"{A} FINDINGS: {B}", "Fine.")], ["Indication", "Findings_EN", "Impressions_EN"])
    assert read("a.csv") == parsed(f"{A} {B}")
    assert read("a.csv", section="impression") == parsed("Fine.")
    assert read("a.csv", section="both") == parsed(f"{A} {B} Fine.")
    assert read("a.csv", section="all") == parsed(f"Cough. {A} {B} Fine.")


@pytest.mark.parametrize(
    ("column", "ids"),
    [
        ("path_to_image", [f"train/patient1/study{s}/view{v}_frontal.jpg" for s, v in ("11", "12", "21")]),
        ("VolumeName", ["valid_1_a_1.nii.gz", "valid_1_a_2.nii.gz", "valid_1_b_1.nii.gz"]),
    ],
)
def test_a_study_counts_once_in_any_order_and_equal_texts_of_two_studies_both_count(column, ids):
    rows = list(zip(ids, ["No effusion.", A, A], strict=True))
    for ordered in (rows, rows[::-1]):
        corpus = read_reports(write_csv("a.csv", ordered, [column, "report"]))
        assert [report.text for report in corpus.reports] == [A, A]
        assert corpus.left_out == {"same_study": 1}


def test_each_file_can_name_its_columns_and_split():
    write_csv("a.csv", [(1, "x1", A, "train"), (1, "x2", B, "test")], ["id", "film", "my notes", "Split"])
    assert read(Source("a.csv", "My Notes", "film")) == read(Source("a.csv", "my notes", "none")) == parsed(A, B)
    assert read(Source("a.csv", "my notes", split="test")) == parsed(B)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", f"study_id,notes\n1,{B}\n", "no columns.*study_id, notes.*text_column=NAME"),
        ("a.csv", f"case,notes\n1,{B}\n", "no columns.*case, notes"),
        ("a.csv", f"id,report,text\n1,{B},{B}\n", "several columns.*id, report, text"),
        ("a.csv", f"llava,prediction\n{B},{B}\n", "several columns"),
        ("a.csv", f"id,pred_impression,gt_impression\n1,{B},{B}\n", "no column for the findings"),
        ("a.txt", f"Findings: {A}\nImpression: {B}\n\n" * 3, "reports of several lines"),
        ("a.csv", f"id,report,report\n1,{B},{B}\n", "several columns"),
        ("a.csv", f"{B},{B}\n", "Its columns are: 1, 2"),
        ("a.csv", f"id,impression\n1,{B}\n", "section=both"),
        ("a.csv", f"id,report\n1,{B}\n2,{A}\n", "line 3 has more cells.*quotes"),
        ("a.csv", f'id,report\n1,"{B}\n2,{B}\n', "line 2: a quoted cell"),
        ("a.csv", f'id,report\n1,{B}\n1,"{A}"\n', "line 3 has the id of a.csv, line 2.*id_column=none"),
        ("a.csv", "id,report\n", "holds no reports"),
        ("a.csv", "", "holds no reports"),
        ("a.csv", b"PK\3\4\0\0", "not text"),
        ("a.csv", f"id,report\n1,{'word ' * 50_000}\n", "line 2.*over the limit of 200,000"),
        ("a.csv.gz", gzip.compress(b"id,report\n")[:-5], "not a whole gzip"),
        ("a.json", '{"1": "a",\n}', "line 1, column 10: not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", json.dumps({"1": [A, B]}), "entry 1.*one text"),
        ("a.jsonl", '{"sentences": ["no effusion"]}', "line 1: 'sentences' must be"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><AbstractText>&b;</AbstractText>', "never expanded"),
        ("a.xml", "<a>", "not valid XML"),
        ("a.xlsx", "text", "workbook"),
        ("a.parquet", "text", "Parquet"),
        ("a.zip", "text", "archive"),
        ("a.pkl", "text", "no known format"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_name_the_file_and_the_cause_but_no_report_text(name, content, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}") as error:
        read(saved(name, content))
    assert "pneumothorax" not in str(error.value)


def test_archives_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("a.txt", "a" * 2000)
    for name, packed in {
        "a.zip": content.getvalue(),
        "a.xlsx": content.getvalue(),
        "a.txt.gz": gzip.compress(b"a" * 2000),
    }.items():
        with pytest.raises(InputError, match="unpacks to over"):
            read(saved(name, packed))
