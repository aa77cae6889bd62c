"""The review page and its routes, on one model of a text in several scripts."""

import json
import subprocess
import sys
import threading
from http.client import HTTPConnection

import pytest
import tiny
from playwright.sync_api import expect

import hintner
from hintner.formats import read_answers
from hintner.hints.gathering import Sources
from hintner.review import session as sessions
from hintner.review.opening import open_session
from hintner.training import Plan
from hintner.web.review import ReviewServer

SCRIPT = "<script>window.ran=1</script><img src=x onerror=window.ran=1>"
LABELS = {"DRUG": "<script>药😀</script>", "SYMPTOM": "عَرَض"}
TERMS = {LABELS[label]: terms for label, terms in tiny.terms().items()}
TERMS[LABELS["DRUG"]].append("bus")
TEXTS = [f"😀 他吃了 دواء {SCRIPT} {text}" for text in tiny.texts(150)]


class Client:
    def __init__(self, port):
        self.port = port

    def request(self, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        content = body if body is None or isinstance(body, str) else json.dumps(body)
        headers = {"Content-Type": "application/json"} | {
            name.replace("_", "-"): value for name, value in headers.items()
        }
        connection.request("GET" if body is None else "POST", path, content, headers)
        response = connection.getresponse()
        return response.status, json.load(response)

    def state(self, path="/state", body=None):
        status, reply = self.request(path, body)
        assert status == 200, reply
        return reply["state"]

    def answer(self, reply, task="teach"):
        question = self.state()[task]["question"]
        self.state("/answer", {"id": question["id"], "answer": reply})
        return question


@pytest.fixture(scope="module")
def opened(tiny_bert, tmp_path_factory):
    model = tmp_path_factory.mktemp("review") / "model"
    with open_session(Plan(encoder=tiny_bert), Sources(TEXTS, TERMS), model) as session:
        yield session


@pytest.fixture
def session(opened, tmp_path):
    """A sitting of its own, which spares the first training."""
    session = sessions.Session(opened._learner, opened._audit, {}, tmp_path / "answers.jsonl")
    yield session
    session.wait()


@pytest.fixture
def server(session):
    with ReviewServer() as server:
        threading.Thread(target=server.serve, args=[session], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def client(server):
    return Client(server.server_port)


@pytest.fixture
def page(browser, server):
    """At phone width. No fault, no script from the text and no other address may turn up."""
    page = browser.new_page(viewport={"width": 360, "height": 740})
    faults, addresses = [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(server.url)
    expect(page.locator("#question")).to_contain_text("Is ")
    yield page
    assert not faults
    assert all(address.startswith(server.url) for address in addresses)
    assert page.evaluate("[window.ran, document.scripts.length, document.images.length]") == [
        None,
        1,
        0,
    ]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.close()


def press(page, key):
    """Press a key that the server must hear of, and wait until the page has drawn its reply."""
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.keyboard.press(key)
    while page.evaluate("sending"):
        pass


def test_it_listens_on_loopback_and_answers_only_its_own_page(server, client, session):
    body = {"id": client.state()["teach"]["question"]["id"], "answer": "yes"}
    assert server.server_address[0] == "127.0.0.1"
    assert client.request("/state", Host="review.example")[0] == 403
    assert client.request("/state", Host="localhost.example")[0] == 403
    for origin in ("http://review.example", "null", "http://127.0.0.1:1"):
        assert client.request("/answer", body, Origin=origin)[0] == 403
    assert client.request("/answer", body, Content_Type="text/plain")[0] == 415
    assert not session.file.exists()
    assert client.request("/answer", body, Origin=server.url.rstrip("/"))[0] == 200


def test_a_faulty_request_is_refused_and_saves_nothing(client, session):
    teach, audit = (client.state()[task]["question"]["id"] for task in ("teach", "audit"))
    span = {"first": 0, "end": 1, "label": LABELS["DRUG"]}
    assert [client.request("/answer", body)[0] for body in ("{", "[]")] == [400, 400]
    assert [client.request("/nothing", body)[0] for body in (None, {})] == [404, 404]
    for name, reply in [
        (teach, "maybe"),
        ([], "yes"),
        (audit, "yes"),
        (audit, [span, span]),
        (audit, [span | {"end": 999}]),
        (audit, [span | {"label": "DRUG"}]),
    ]:
        assert client.request("/answer", {"id": name, "answer": reply})[0] == 409
    assert not session.file.exists()


def test_a_busy_port_is_refused_with_the_fix(server):
    with pytest.raises(hintner.HintnerError, match=r"--port .* Choose another"):
        ReviewServer(server.server_port)


def test_the_question_stays_if_its_answer_cannot_be_saved(client, session):
    question = client.state()["teach"]["question"]
    session.file.mkdir()
    status, reply = client.request("/answer", {"id": question["id"], "answer": "no"})
    assert (status, reply["state"]["teach"]["question"]) == (409, question)
    assert "could not be saved" in reply["error"]


def test_answers_go_on_during_retraining_which_shows_what_changed(client, session, monkeypatch):
    learn, go_on = session._learner.learn, threading.Event()
    monkeypatch.setattr(session._learner, "learn", lambda given: go_on.wait(60) and learn(given))
    while (question := client.state()["teach"]["question"])["subject"] != "bus":
        client.answer("skip")
    client.state("/answer", {"id": question["id"], "answer": "no"})
    assert client.state("/retrain", {})["model"]["busy"]
    client.answer("skip")
    go_on.set()
    session.wait()
    model = client.state()["model"]
    assert (model["learned"], model["waiting"], model["busy"]) == (1, 0, False)
    assert model["changes"]["lost"]["commonest"][0]["text"] == "bus"
    tagged = hintner.load(session._learner.folder).tag_many(TEXTS[:40])
    assert "bus" not in {span.text for document in tagged for span in document.spans}


def test_a_failed_retraining_is_shown_and_loses_no_answer(client, session, monkeypatch):
    def fail(_):
        raise hintner.HintnerError("The disk is full.")

    monkeypatch.setattr(session._learner, "learn", fail)
    monkeypatch.setattr(sessions, "RETRAIN_EVERY", 2)
    for reply in ("yes", "no"):
        client.answer(reply)
    session.wait()
    assert "The disk is full." in client.state()["model"]["error"]
    assert client.request("/finish", {})[0] == 409
    assert list(read_answers(session.file).values()) == ["yes", "no"]


def test_the_audit_scores_the_saved_model_on_text_that_it_never_saw(client, session):
    trained_on = [layout.text for layout in session._learner._run.evidence.layouts]
    for _ in range(10):
        assert client.state()["accuracy"]["precision"] is None
        client.answer(client.state()["audit"]["question"]["spans"][1:], "audit")
    audited = read_answers(session.file)
    assert not any(q.subject in text for q in audited for text in trained_on)
    gold = [hintner.Document(question.text, list(spans)) for question, spans in audited.items()]
    tagged = hintner.load(session._learner.folder).tag_many(gold)
    pairs = zip(audited, tagged, strict=True)
    found = sum(q.start <= span.start < q.end for q, each in pairs for span in each.spans)
    accuracy = client.state()["accuracy"]
    precision, right = accuracy["precision"], sum(map(len, audited.values()))
    assert (precision["right"], precision["total"]) == (right, found)
    assert precision["low"] < precision["share"] < precision["high"]
    assert accuracy["recall"]["share"] == 1


def test_keys_answer_skip_and_undo_and_text_stays_text(page, client, session):
    for key in "yns":
        question = client.state()["teach"]["question"]
        shown = question["before"] + question["subject"] + question["after"]
        assert page.locator("#text").text_content() == shown
        assert page.locator("#question bdi").text_content() == question["label"]
        press(page, key)
    assert list(read_answers(session.file).values()) == ["yes", "no", "skip"]
    press(page, "u")
    assert page.locator("#text").text_content() == shown
    assert SCRIPT in shown
    assert list(read_answers(session.file).values()) == ["yes", "no"]
    press(page, "r")
    expect(page.locator("#status")).to_contain_text("learned from 2 answers", timeout=60_000)
    expect(page.locator("#changes h3").first).to_be_visible()
    page.locator("#finish").focus()
    press(page, "Enter")
    expect(page.locator("#question")).to_have_text("The model is saved")


def test_an_audit_by_keys_confirms_rejects_and_marks(page, client, session):
    while len((question := client.state()["audit"]["question"])["spans"]) != 2:
        client.answer("skip", "audit")
    page.reload()
    expect(page.locator("#question")).to_contain_text("Is ")
    for key in [
        "a",
        "n",
        "u",
        "y",
        "n",
        "ArrowRight",
        "ArrowRight",
        *["Shift+ArrowRight"] * 2,
        "1",
    ]:
        page.keyboard.press(key)
    expect(page.locator("#question")).to_have_text("Is any mention missing?")
    press(page, "Enter")
    kept = question["spans"][0]
    marked, confirmed = list(read_answers(session.file).values())[-1]
    assert (marked.text, marked.label) == ("他吃了", LABELS["DRUG"])
    assert confirmed.text == " ".join(question["words"][kept["first"] : kept["end"]])


def test_a_tab_that_has_fallen_behind_changes_nothing(page, client, session):
    page.route("**/state", lambda route: None)
    client.answer("yes")
    press(page, "n")
    expect(page.locator("#problem")).to_contain_text("another tab")
    assert list(read_answers(session.file).values()) == ["yes"]
    press(page, "n")
    assert list(read_answers(session.file).values()) == ["yes", "no"]
    page.unroute_all(behavior="ignoreErrors")


def test_a_kill_loses_no_answer_and_the_same_command_goes_on(corpus, tiny_bert, tmp_path):
    options = "--text", corpus / "raw.txt", "--terms", corpus / "terms.tsv", "--encoder", tiny_bert
    command = [sys.executable, "-m", "hintner", "review", *options, "--no-browser", "-o", "model"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stderr if "The page is at" in line)
            client = Client(int(line.partition("127.0.0.1:")[2].partition("/")[0]))
            asked = [client.answer("yes")["id"] for _ in range(3)]
        finally:
            process.kill()
    sources = Sources(corpus / "raw.txt", corpus / "terms.tsv")
    with open_session(Plan(encoder=tiny_bert), sources, tmp_path / "model") as session:
        state = session.state()
    assert state["model"]["learned"] == 3
    assert state["teach"]["question"]["id"] not in asked
