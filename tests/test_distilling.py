import json
import logging
import shutil
from pathlib import Path

import pytest
import tiny

import hintner
from hintner import HintnerError, distill, distilling
from hintner.methods import distill as method

FIXTURES = Path(__file__).parent / "fixtures"
STUDENT = FIXTURES / "models" / "1" / "student"


@pytest.fixture(scope="module", autouse=True)
def short_lessons():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(method, "_FEWEST_STEPS", 80)
        patch.setattr(method, "_PASSES", 0)
        patch.setattr(method, "_BATCH_WORDS", 256)
        patch.setattr(distilling, "_HELD_OUT", slice(9, None, 4))
        yield


@pytest.fixture
def few_steps(monkeypatch):
    monkeypatch.setattr(method, "_FEWEST_STEPS", 2)


@pytest.fixture(scope="module")
def distilled(short_lessons, run_cli, crf_model, tmp_path_factory):
    """The folder of a student, and the notes of the command that made it."""
    folder = tmp_path_factory.mktemp("distilled")
    (folder / "raw.txt").write_text("\n".join(tiny.texts(200)))
    outcome = run_cli("distill", crf_model, "--text", folder / "raw.txt", "--out", folder / "small")
    assert outcome.code == 0, outcome.err
    return folder / "small", outcome.err


def agreement(teacher, student):
    texts = tiny.texts(60, seed=1)
    return hintner.evaluate(list(student.tag_many(texts)), list(teacher.tag_many(texts))).f1


def test_a_student_finds_what_its_teacher_does_in_new_text(distilled, crf_model, corpus):
    student = hintner.load(distilled[0])
    assert student.labels == tiny.LABELS
    assert agreement(hintner.load(crf_model), student) > 0.95
    assert hintner.evaluate(student, corpus / "test.jsonl").f1 > 0.95


def test_a_students_result_does_not_depend_on_the_other_texts(distilled):
    texts = ["fever", "", *tiny.texts(60, seed=5), " ".join(tiny.texts(50))]
    alone = [hintner.load(distilled[0]).tag(texts[0], explain=True)]
    student = hintner.load(distilled[0])
    together = list(student.tag_many(texts[::-1], explain=True))[::-1]
    assert together == alone + [student.tag(text, explain=True) for text in texts[1:]]


def test_the_agreement_on_held_out_text_is_not_called_accuracy(distilled):
    assert "agrees with its teacher at F1" in distilled[1]
    assert "not its accuracy" in distilled[1]
    assert "Warning" not in distilled[1]


def test_the_folder_says_what_made_it_and_holds_no_text(distilled, tiny_bert):
    files = [path for path in distilled[0].rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".onnx"}
    training = json.loads((distilled[0] / "model.json").read_text())["training"]
    assert training["method"] == "distill"
    assert training["teacher"]["training"]["method"] == "auto"
    for path in files:
        assert b"ibuprofen" not in path.read_bytes()
        assert str(tiny_bert).encode() not in path.read_bytes()


def test_the_student_of_an_lstm_goes_by_spelling_alone():
    teacher = hintner.load(FIXTURES / "lstm_model")
    assert agreement(teacher, distill(teacher, text=tiny.texts(200))) > 0.7


@pytest.mark.usefixtures("few_steps")
def test_the_same_seed_gives_the_same_student(crf_model):
    first, again, other = (
        distill(crf_model, text=tiny.texts(20), seed=seed)._model.files for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.usefixtures("few_steps")
def test_a_student_keeps_the_rules_and_the_terms_of_its_teacher(crf_model, tmp_path):
    teacher = shutil.copytree(crf_model, tmp_path / "teacher")
    rules = {"excluded": ["fever"], "follows_abbreviations": True}
    manifest = json.loads((teacher / "model.json").read_text())
    (teacher / "model.json").write_text(json.dumps(manifest | rules))
    (teacher / "report" / "terms.json").write_text("{}")
    distill(teacher, text=tiny.texts(20)).save(tmp_path / "small")
    assert [path.name for path in (tmp_path / "small" / "report").iterdir()] == ["terms.json"]
    assert json.loads((tmp_path / "small" / "model.json").read_text()).items() >= rules.items()


@pytest.mark.usefixtures("few_steps")
def test_the_text_is_encoded_once_unless_the_cache_is_declined(crf_model, empty_cache):
    teacher = hintner.load(crf_model)
    distill(teacher, text=tiny.texts(20), cache=False)
    assert not empty_cache.exists()
    distill(teacher, text=tiny.texts(20))
    assert empty_cache.exists()
    shutil.rmtree(empty_cache)
    teacher.tag("She took aspirin.")
    assert not empty_cache.exists()


@pytest.mark.usefixtures("few_steps")
@pytest.mark.parametrize(
    ("texts", "warning"),
    [
        (["aspirin"], "too little text"),
        (["She took aspirin for her fever " * 300], "too little text"),
        ([" ".join(tiny.texts(40, seed)) for seed in range(10)], "often differs from its teacher"),
    ],
    ids=["one word", "one long sentence", "barely taught"],
)
def test_a_doubtful_student_comes_with_a_warning(crf_model, caplog, texts, warning):
    with caplog.at_level(logging.WARNING, "hintner"):
        distill(crf_model, text=texts)
    assert warning in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": ["The patient was seen by the doctor this morning."]}, "finds no entity"),
        ({"text": ["\u200b"]}, "has no words"),
        ({"text": []}, "--text"),
        ({"text": None}, "--text"),
        ({"text": Path("missing.txt")}, "no such file"),
        ({"model": "missing"}, "is not a model"),
        ({"model": ["She took aspirin."]}, "a model folder or a Tagger"),
        ({"model": STUDENT}, "a student already"),
        ({"max_words": 0}, "--max-words is 0"),
        ({"seed": -1}, "--seed is -1"),
        ({"device": "abacus"}, "no such device"),
    ],
)
def test_a_mistake_is_refused_with_the_fix(crf_model, arguments, message):
    with pytest.raises(HintnerError, match=message):
        distill(**{"model": crf_model, "text": tiny.texts(5)} | arguments)


@pytest.mark.usefixtures("few_steps")
def test_the_command_replaces_a_student_but_never_a_teacher(run_cli, crf_model, corpus, tmp_path):
    teacher = shutil.copytree(crf_model, tmp_path / "teacher")
    earlier = shutil.copytree(STUDENT, tmp_path / "small")
    command = ["distill", teacher, "--text", corpus / "raw.txt", "--out"]
    refused = run_cli(*command, teacher)
    assert refused.code == 2
    assert "no student, which would be lost" in refused.err
    assert (teacher / "model.json").read_bytes() == (crf_model / "model.json").read_bytes()
    assert run_cli(*command, earlier).code == 0
    assert (earlier / "model.json").read_bytes() != (STUDENT / "model.json").read_bytes()
