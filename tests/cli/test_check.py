import json
from pathlib import Path

import pytest

FILES = {
    "notes.txt": "She took aspirin for the cold.\nThe Wi-Fi made the cold worse.\nA rash.\n",
    "list.tsv": (
        "aspirin\tDRUG\nthe\tDRUG\nunobtainium\tDRUG\nWi-Fi\tDRUG\nWi-Fi\tSYMPTOM\nrash\tSYMPTOM\n"
    ),
    "marked.jsonl": '{"text": "Codeine helps", "spans": [{"start": 1, "end": 7, "label": "drug"}]}',
    "table.csv": "text,SYMPTOM\nA rash.,no\nA cough.,yes\n",
    "dev.jsonl": '{"text": "A rash .", "spans": [{"start": 2, "end": 6, "label": "SYMPTOM"}]}',
}
HINTS = [
    *("--text", "notes.txt", "--terms", "list.tsv", "--gold", "marked.jsonl"),
    *("--presence", "table.csv", "--dev", "dev.jsonl"),
]


@pytest.fixture(autouse=True)
def untidy_hints(workplace):
    for name, content in FILES.items():
        Path(name).write_text(content)


@pytest.fixture
def findings(run_cli):
    code, out, err = run_cli("check", *HINTS, "--json")
    assert code == 0, err
    return json.loads(out)


def test_it_says_how_each_file_was_read_and_counts_what_they_hold(findings):
    assert all(any(note.startswith(name) for note in findings["files"]) for name in FILES)
    assert (findings["documents"], findings["words"]) == (5, 24)
    counts = {"terms": 2, "matches": 2, "gold": 0, "marked": 0, "yes": 1, "no": 1}
    assert findings["labels"]["SYMPTOM"] == counts


def test_it_shows_the_terms_that_match_most_in_context(findings):
    context = "She took aspirin for [the] cold."
    most = {"term": "the", "label": "DRUG", "count": 3, "context": context}
    assert findings["most_matched"][0] == most


def test_it_lists_doubtful_terms_as_they_were_written_and_doubtful_labels(findings):
    assert findings["never_matched"] == ["unobtainium"]
    assert findings["terms_with_several_labels"] == {"Wi-Fi": ["DRUG", "SYMPTOM"]}
    assert findings["labels_differing_in_case"] == [["DRUG", "drug"]]


def test_it_gives_the_places_of_conflicts_and_of_dev_text_that_is_trained_on(findings):
    assert findings["conflicts"] == {
        "gold spans off word boundaries, taken as unknown": ["'odeine' in marked.jsonl, line 1"],
        "term matches overruled by a no": ["'rash' in table.csv, line 2"],
    }
    assert findings["dev_in_training"] == ["dev.jsonl, line 1"]


def test_the_text_says_what_the_json_does(run_cli, findings):
    out = run_cli("check", *HINTS).out
    places = [place for places in findings["conflicts"].values() for place in places]
    for part in ("Words: 24", "[the] cold", "unobtainium", "Wi-Fi: DRUG or SYMPTOM", *places):
        assert part in out
    assert all(f"Warning: {warning}" in out for warning in findings["warnings"])


def test_tidy_hints_give_no_warning_and_need_no_encoder(run_cli, empty_cache):
    hints = ["--text", "raw.txt", "--terms", "terms.tsv", "--presence", "answers.csv"]
    code, out, err = run_cli("check", *hints)
    assert code == 0
    assert "Warning" not in out + err
    assert not empty_cache.exists()


@pytest.mark.parametrize(
    ("first", "second", "warning"),
    [
        ("no", "no", "'PLACE' is never matched, marked or answered yes"),
        ("yes", "", "'PLACE' is never answered no"),
        ("yes", "no", "'PLACE' has too few answers to learn much from: 1 yes and 1 no"),
    ],
)
def test_a_label_that_is_short_of_answers_is_named(run_cli, first, second, warning):
    Path("few.csv").write_text(f"text,PLACE\nOne text.,{first}\nAnother text.,{second}\n")
    assert warning in run_cli("check", "--presence", "answers.csv", "--presence", "few.csv").out


def test_one_list_of_several_that_matches_nothing_is_only_a_warning(run_cli):
    Path("cities.txt").write_text("Paris\n")
    outcome = run_cli(
        "check", "--text", "raw.txt", "--terms", "terms.tsv", "--terms", "X=cities.txt"
    )
    assert outcome.code == 0
    assert "Warning: No term of cities.txt occurs in the text." in outcome.out
