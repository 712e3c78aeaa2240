import textwrap

import pytest
from conftest import sample_rows
from hypothesis import given
from hypothesis import strategies as st

from rexkg.reports.text import parse_report

REPORTS = [text for _, text in sample_rows(count=200)]
MIMIC_STYLE = """                                 FINAL REPORT
 EXAMINATION:  CHEST (PORTABLE AP)

 INDICATION:  ___ year old with fever.  Rule out pneumonia.

 COMPARISON:  ___.

 FINDINGS:

 Mild left
 basilar scarring.

 IMPRESSION:

 Nothing new.
"""


def sentences(text, section="findings"):
    return [" ".join(sentence.tokens) for sentence in parse_report(text, section=section).sentences]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A 1.2 x 3.4 cm mass. Cardiomegaly.", ["a 1.2 x 3.4 cm mass .", "cardiomegaly ."]),
        ("Small left\npleural effusion.", ["small left pleural effusion ."]),
        ("Small left-\nsided effusion.", ["small left-sided effusion ."]),
        ("Lungs clear.No effusion..Old T12.Stable.", ["lungs clear .", "no effusion .", "old t12 .", "stable ."]),
        ("1. Edema. 2. No effusion.", ["edema .", "no effusion ."]),
        ("1) No effusion 2) Edema", ["no effusion", "edema"]),
        ("1.No effusion.2.Edema.", ["no effusion .", "edema ."]),
        ("Fracture of rib 2. No effusion.", ["fracture of rib 2 .", "no effusion ."]),
        ("No effusion\nCardiomegaly\nOld rib fracture", ["no effusion", "cardiomegaly", "old rib fracture"]),
        ("NO EFFUSION\nCARDIOMEGALY", ["no effusion", "cardiomegaly"]),
        ("no effusion\ncardiomegaly", ["no effusion", "cardiomegaly"]),
        (
            "No effusion\nCardiomegaly\nAn old left rib fracture.",
            ["no effusion", "cardiomegaly", "an old left rib fracture ."],
        ),
        ("No mass\nSmall left effusion\nCardiomegaly.", ["no mass", "small left effusion", "cardiomegaly ."]),
        ("- no effusion\n- edema\n• scar", ["no effusion", "edema", "scar"]),
        (
            "Lungs:\nClear\nPneumothorax: none\nHeart: normal",
            ["lungs : clear", "pneumothorax : none", "heart : normal"],
        ),
        ("Scar vs. mass, e.g. at 3 p.m. per Dr. Ode.", ["scar vs . mass , e . g . at 3 p . m . per dr . ode ."]),
        ("Tip approx. 3 cm. above the carina.", ["tip approx . 3 cm . above the carina ."]),
        ("A .5 cm nodule.", ["a . 5 cm nodule ."]),
        ("no effusion . edema .", ["no effusion .", "edema ."]),
        ("Ef\u200bfu\xadsion\xa0and \ufb01brosis.", ["effusion and fibrosis ."]),
        ("Left\\npleural scar.", ["left pleural scar ."]),
        ("<s><b>Edema</b><br>Scar <unk> under < 3 cm</s>[PAD]", ["edema", "scar under < 3 cm"]),
        (" NaN ", []),
        ("...", []),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    ("text", "section", "expected"),
    [
        (MIMIC_STYLE, "findings", ["mild left basilar scarring ."]),
        (MIMIC_STYLE, "impression", ["nothing new ."]),
        (MIMIC_STYLE, "both", ["mild left basilar scarring .", "nothing new ."]),
        (" ".join(MIMIC_STYLE.lower().split()), "findings", ["mild left basilar scarring ."]),
        ("Edema.", "impression", ["edema ."]),
        ("Edema. Impression: CHF.", "findings", ["edema ."]),
        ("Findings: Edema.", "impression", []),
        ("Findings: Lungs clear\nImpression: Normal", "findings", ["lungs clear"]),
        ("CHEST FILM\nHISTORY: rule out pneumonia\nIMPRESSION: Normal.", "findings", []),
        ("Indication: Cough. Rule out pneumonia.", "findings", []),
        ("Indication: Cough. Rule out pneumonia.\n\nEdema.", "findings", ["edema ."]),
        ("Comparison: None. Edema.", "findings", ["edema ."]),
        ("History: cough.\nPneumothorax: none\nImpression: normal", "findings", ["pneumothorax : none"]),
        ("FINDINGS:\nLungs: Clear.\nOther findings: Scar.", "findings", ["lungs : clear .", "other findings : scar ."]),
        ("**Findings:** Edema.\n### Impression\nCHF.", "findings", ["edema ."]),
        ("- **Indication**: rule out TB.\n- **Findings**: Edema.\n**Impression**: CHF.", "findings", ["edema ."]),
        ("Indication - rule out TB\nFindings - Edema.", "findings", ["edema ."]),
        ("EXAM: Chest INDICATION: Cough. Rule out TB. COMPARISON: None. Edema.", "findings", ["edema ."]),
        ("CLINICAL FINDINGS: fever, rule out TB.\nFINDINGS: Edema.", "findings", ["edema ."]),
        ("Reason for exam: TB?\n\nKey Findings:\n- Edema.\n\nImpression:\nCHF.", "findings", ["edema ."]),
        ("FINDINGS:\nCOMPARISON: None.\nEdema.\nIMPRESSION: CHF.", "findings", ["edema ."]),
        ("FINDINGS: Since the last\nstudy: edema.", "findings", ["since the last study : edema ."]),
        ("Findings: Edema. Impression: CHF. Communication of findings: TB told.", "findings", ["edema ."]),
        (
            "<think>Findings: TB?</think><findings>Edema.</findings><impression>CHF.</impression>",
            "findings",
            ["edema ."],
        ),
        ("Findings: nan Impression: CHF.", "findings", []),
        ("FINDINGS/IMPRESSION: Edema.", "impression", ["edema ."]),
        ("Indication: Cough. Findings: Edema.", "all", ["cough .", "edema ."]),
    ],
)
def test_sections(text, section, expected):
    assert sentences(text, section) == expected


@given(
    st.sampled_from(REPORTS),
    st.integers(30, 100),
    st.sampled_from([str, str.upper, str.lower]),
    st.sampled_from(["\n", "\r\n", " \n ", "\r"]),
    st.sampled_from([" ", "\xa0", "\u2009", " \u200b"]),
)
def test_wrapping_case_and_odd_spaces_change_no_token(text, width, case, line_end, space):
    assert sentences(line_end.join(textwrap.wrap(case(text), width)).replace(" ", space)) == sentences(text)


@given(st.text(st.sampled_from("abx12 .,-\n():") | st.characters(), max_size=60))
def test_any_text_splits_into_sentences_that_are_not_empty(text):
    assert all(sentences(text, "all"))
