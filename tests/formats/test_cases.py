"""The files in fixtures/cases, against the readings in EXPECTED.md beside them."""

from pathlib import Path

import pytest

from hintner.formats import Reading, read_phrases, read_presence

pytestmark = pytest.mark.usefixtures("in_cases")

# Arguments: the documents, as text and marks ("?" is unknown), and what must be reported.
GOLD = {
    "gold_2003_iob1.conll": (
        [
            ("Mirel Tasko showed Odran Brevane Mills .", "0-11 PER, 19-24 PER, 25-38 ORG"),
            ("Ferries ply the Korvik Saltmere route", "16-22 LOC, 23-31 LOC"),
            ("Korvik won", "0-6 LOC"),
        ],
        [],
    ),
    "gold_iob2_partial.conll": (
        [
            ("#labday KV-9 cells in dish # 4", "8-18 cell-line"),
            ('" Stored \xa0 in Port Averly near Dunlow Cross', "14-25 geo-loc, 31-43 ?"),
            ("null \u200b KV-9", "7-11 cell-line"),
        ],
        [],
    ),
    "gold_2002_iobes_latin1.conll --encoding latin-1": (
        [("Iñara Velmonte dejó Peñalbar por Río del Ámbar .", "0-14 PER, 20-28 LOC, 33-46 LOC")],
        [],
    ),
    "gold_zh.bmes": (
        [
            ("岚秋在青砚3D社工作。", "0-2 NAME, 3-8 ORG"),
            ("\u3000沪杭两地O型血", "1-2 LOC, 2-3 LOC"),
        ],
        [],
    ),
    "gold_tokens_bilou.jsonl": (
        [
            (
                "Senior Glass Blower wanted in Korvik Saltmere",
                "0-19 Job Title, 30-36 LOC, 37-45 LOC",
            ),
            ("\u200d Dunlow or Korvik", "2-8 ?, 12-18 LOC"),
        ],
        [],
    ),
    "gold_tokens_integers.jsonl --tag-names O,B-DRUG,I-DRUG,B-SYMPTOM,I-SYMPTOM": (
        [("Aspirin eased the back pain .", "0-7 DRUG, 18-27 SYMPTOM")],
        [],
    ),
    "gold_docbin.spacy": (
        [
            ("Sodium chloride and brine spilled.", "0-15 CHEMICAL, 20-25 ?"),
            ("Floor mopped", ""),
            ("Toluene arrived", "0-15 ?"),
        ],
        [],
    ),
    "gold_prodigy.jsonl": (
        [
            ("Aspirin eased the back pain.", "0-7 DRUG, 18-27 SYMPTOM"),
            ("The lift is broken.", ""),
            ("Codeine helped the cough.", "0-7 DRUG, 8-25 ?"),
        ],
        ["ignored records left out: 1 (line 3)", "rejected records left out: 1 (line 5)"],
    ),
    "gold_doccano.jsonl": (
        [
            ("Ordered acetone.\r\nAlso ethanol.", "8-15 CHEMICAL, 23-30 CHEMICAL"),
            ("🎉🎉 New fume hood", "7-16 EQUIPMENT"),
            ("Rinse the flask twice.\u2028Then dry it.", "10-15 EQUIPMENT"),
            ("Toluene is on the top shelf.", ""),
        ],
        ["UTF-16 units, converted to characters: 1 (line 2)", "no entities: 1 (line 4)"],
    ),
    "gold_doccano_relations.jsonl": (
        [("Korvik Glass Works ships to Saltmere.", "0-18 ORG, 28-36 LOC")],
        ["line 1, 0-6 LOC 'Korvik'"],
    ),
    "gold_label_studio.json": (
        [
            ("🧪 Fresh acetone\r\nin the fume hood.", "8-15 CHEMICAL, 24-33 EQUIPMENT"),
            ("🧪 Old ethanol was thrown out.", "6-13 CHEMICAL"),
            ("The door was locked.", ""),
        ],
        ["UTF-16", "task 2", "skipped", "task 3", "only predictions", "task 5"],
    ),
    "gold_brat.ann": (
        [
            (
                "Visit note\r\nShe takes ibuprofen for knee and hip pain.\r\n"
                "No fièvre since Monday.\r\n",
                "22-31 Drug, 36-53 ?, 59-65 Symptom",
            )
        ],
        ["discontinuous spans read as unknown: 1 (line 2, T2)"],
    ),
    "gold_pubtator.txt": (
        [
            (
                "Velotrex and night cramps. "
                "We gave velotrex (low|high dose) and saw wrist and ankle swelling.",
                "0-8 Chemical, 13-25 Disease, 35-43 Chemical, 68-92 Disease",
            ),
            ("Morvaline in brief.", "0-9 Chemical"),
        ],
        [],
    ),
    "gold_semeval.xml": (
        [
            ('The "mini" fish & chips beat the crème brûlée.', "11-23 ASPECT, 33-45 ASPECT"),
            (" Service was slow.", "1-8 ASPECT"),
            ("Far too dear.", ""),
        ],
        [],
    ),
}

TERMS = {
    "terms_header.csv": (
        {
            "CHEMICAL": ["acetone", "ethanol", "1,2-dichloroethane", "sodium chloride", "NA"],
            "KEYWORD": ["null", "None"],
            "TECH": ["C", "C++", "C#", ".NET"],
            "TECH or PLACE": ["Java"],
            "PLACE": ["İzmir", "Orléans", "Gießen"],
            "PRODUCT": ["007"],
            None: ["term", "label"],
        },
        ["17 terms", "'Java' is TECH or PLACE"],
    ),
    "terms_semicolon.csv": (
        {
            "Chemical": ["1,2-dichloroethane", "2,2,4-trimethylpentane"],
            "Hazard": ["flammable; toxic"],
            "Equipment": ["Büchner funnel"],
            None: ["Term", "Stockroom word list, spring edition", "keep cool"],
        },
        ["4 terms", "title rows not used: 1 (line 1", "columns not used: 1 ('Comment')"],
    ),
    "terms_label_first.tsv": (
        {
            "Part": ['27" monitor', "usb-c hub", "#2 screwdriver", "battery"],
            "Fault": ['"no signal" warning', "dead pixel"],
            "Part or Fault": ["loose hinge"],
        },
        ["8 terms", "labels in 'column 1'"],
    ),
    "solvent.txt": (
        {"solvent": ["1,2-dichloroethane", "1,4-dioxane", "N,N-dimethylformamide"]},
        ["4 terms", "named 'solvent'"],
    ),
    "terms_zh_gbk.csv --encoding terms_zh_gbk.csv=gb18030": (
        {
            "药物": ["阿司匹林", "维生素B", "维生素B12"],
            "疾病": ["糖尿病", "2型糖尿病", "COVID-19"],
            "症状": ["头痛"],
        },
        ["7 terms"],
    ),
    "terms_patterns.jsonl": (
        {"TECH": [".NET", "Message Queue", "Wi-Fi"], None: [".net", "build", "freeze"]},
        ["3 terms", "line 4, with IS_DIGIT, OP", "line 5, with LEMMA"],
    ),
    "AILMENT=terms_ontology.obo": (
        {
            "AILMENT": [
                *("plant ailment", "silver leaf curl", "SLC"),
                *('"tin leaf" curl', "stem rot, type 2"),
            ],
            None: ["leaf trouble", "soggy stem", "obsolete grey droop", "spreads to"],
        },
        ["5 terms"],
    ),
}

MATCHES = {
    "raw_crlf.txt --terms terms_header.csv": [
        *((1, 0, "Acetone"), (1, 22, "1,2-dichloroethane"), (3, 16, "C++"), (3, 21, "C#")),
        *((3, 28, ".NET"), (3, 51, "C"), (5, 0, "NA"), (5, 50, "null"), (6, 4, "007")),
        (7, 13, "Java"),
    ],
    "raw_unicode.txt --terms terms_header.csv": [
        *((1, 19, "acetone"), (2, 13, "Orle\u0301ans"), (2, 29, "ethanol")),
        *((3, 4, "eth\xadanol"), (3, 21, "acetone"), (4, 9, "İzmir"), (4, 26, "Gießen")),
        *((4, 42, "acetone"), (5, 9, "sodium\xa0chloride"), (5, 41, "ethanol")),
    ],
    "raw_zh.txt --terms terms_zh_gbk.csv --encoding terms_zh_gbk.csv=gb18030": [
        *((1, 3, "2型糖尿病"), (1, 13, "阿司匹林"), (1, 23, "维生素B12")),
        *((2, 10, "维生素Ｂ１２"), (2, 17, "COVID-19"), (3, 11, "头痛")),
    ],
    "raw_long_line.txt --terms terms_header.csv": [
        *((1, 0, "acetone"), (1, 2605, "sodium chloride"), (1, 5377, "1,2-dichloroethane")),
    ],
}

ERRORS = {
    "convert gold_2002_iobes_latin1.conll": ["not UTF-8", "--encoding"],
    "convert gold_missing_tag.conll": ["line 3", "'closed' has no tag"],
    "convert gold_tokens_integers.jsonl": ["line 1", "ner_tags", "--tag-names"],
    "convert gold_wrong_offsets.jsonl": ["line 2", "13-19", "'toluene'", "'toluen'"],
    "match raw_zh.txt --terms terms_zh_gbk.csv": ["not UTF-8", "--encoding"],
    "match raw_zh.txt --terms terms_unquoted_comma.csv": [
        "line 3",
        "3 cells",
        "has 2",
        "quotation",
    ],
    "train --out unused --presence sentences_ticks_utf16.txt": ["--encoding", "utf-16"],
    "train --out unused --presence sentences_bad_value.csv": [
        *("line 3", "'DRUG'", "'maybe'", "yes, y, true", "blank means unknown"),
    ],
}

ANSWERS = {
    "sentences_marks.csv": (
        ("DRUG", "SYMPTOM"),
        {
            "Aspirin eased the headache.": "yy",
            "The clinic opens at nine.": "nn",
            "She felt dizzy, then slept.": "ny",
            'Take ibuprofen\nwith a "light" meal.': "y?",
            "Nothing was written on the card.": "??",
            "Mild nausea after lunch.": "ny",
            "None": "nn",
        },
    ),
    "sentences_ticks_utf16.txt": (
        ("药物", "症状"),
        {"他每天服用阿司匹林。": "y?", "昨晚开始头痛。": "?y", "门诊九点开门。": "??"},
    ),
    "sentences_labels_column.csv": (
        ("DRUG", "SYMPTOM", "SIDE-EFFECT"),
        {
            "Aspirin eased the headache.": "yyn",
            "Ibuprofen upset his stomach.": "yny",
            "Codeine helped the cough.": "yyn",
            "A rash followed the penicillin.": "yny",
            "The car park is full.": "nnn",
            "The second page is missing.": "???",
        },
    ),
}


def marks(record):
    spans = [(span["start"], span["end"], span["label"]) for span in record["spans"]]
    unknown = [(start, end, "?") for start, end in record.get("unknown", [])]
    return ", ".join(f"{start}-{end} {label}" for start, end, label in sorted(spans + unknown))


@pytest.mark.parametrize("arguments", GOLD)
def test_gold_files_convert(run_cli, arguments):
    documents, reports = GOLD[arguments]
    outcome = run_cli("convert", *arguments.split())
    assert [(record["text"], marks(record)) for record in outcome.records] == documents
    assert all(report in outcome.err for report in reports), outcome.err


@pytest.mark.parametrize("arguments", GOLD)
def test_gold_files_are_texts_too(run_cli, arguments):
    records = run_cli("match", *arguments.split(), "--terms", "solvent.txt").records
    assert {text for text, _ in GOLD[arguments][0]} <= {record["text"] for record in records}
    assert not any(marks(record) or "answer" in record for record in records)


@pytest.mark.parametrize("arguments", TERMS)
def test_term_lists_match_their_terms(run_cli, save, arguments):
    terms, reports = TERMS[arguments]
    text = save("text.txt", "\n".join(term for listed in terms.values() for term in listed))
    outcome = run_cli("match", text, "--terms", *arguments.split())
    found = {}
    for record in outcome.records:
        whole = [span for span in record["spans"] if span["text"] == record["text"]]
        label = " or ".join(whole[0].get("labels", [whole[0]["label"]])) if whole else None
        found.setdefault(label, []).append(record["text"])
    assert found == terms
    assert all(report in outcome.err for report in reports), outcome.err


@pytest.mark.parametrize("arguments", MATCHES)
def test_raw_text_matches_by_line(run_cli, arguments):
    records = run_cli("match", *arguments.split()).records
    found = [(row["line"], span["start"], span["text"]) for row in records for span in row["spans"]]
    assert found == MATCHES[arguments]


def test_a_file_in_a_folder_is_one_document(run_cli, save):
    folder = save("notes/raw.txt", Path("raw_crlf.txt").read_bytes()).parent
    [record] = run_cli("match", folder, "--terms", "terms_header.csv").records
    assert len(record["text"]) == 231
    assert "174-177 PRODUCT, 189-205 CHEMICAL, 210-214 TECH" in marks(record)


@pytest.mark.parametrize("arguments", ERRORS)
def test_errors_name_the_file_and_the_fault(run_cli, arguments):
    outcome = run_cli(*arguments.split())
    message = outcome.err.splitlines()[-1]
    assert outcome.code == 2
    assert all(part in message for part in [arguments.split()[-1], *ERRORS[arguments]]), message


@pytest.mark.parametrize("name", ANSWERS)
def test_yes_no_tables(name):
    [table] = read_presence(name, Reading("sentences_ticks_utf16.txt=utf-16"))
    letters = {True: "y", False: "n", None: "?"}
    rows = {
        document.text: "".join(letters[answers.get(label)] for label in table.labels)
        for document, answers in table.rows
    }
    assert (table.labels, rows) == ANSWERS[name]


def test_a_table_of_ticks_says_how_to_read_blanks_as_no(notes):
    read_presence("sentences_ticks_utf16.txt", Reading("utf-16"))
    assert "without a single no: 2 ('药物'; '症状')" in notes.text
    assert "--blank-means no" in notes.text
    [table] = read_presence("sentences_ticks_utf16.txt", Reading("utf-16", blank_means="no"))
    assert table.rows[2].answers == {"药物": False, "症状": False}


def test_autophrase_gives_phrases_above_the_cut_off_and_never_terms(run_cli):
    assert read_phrases("AutoPhrase.txt") == [
        "fume hood",
        "rotary evaporator",
        "离心 机",
        "pipette",
    ]
    outcome = run_cli("match", "raw_zh.txt", "--terms", "AutoPhrase.txt")
    assert "(AutoPhrase) cannot be read as terms" in outcome.err


def test_ids_reach_the_matched_spans(run_cli, save):
    [record] = run_cli(
        "match", save("a.txt", "Use .NET"), "--terms", "terms_patterns.jsonl"
    ).records
    assert record["spans"][0]["id"] == "dotnet"
