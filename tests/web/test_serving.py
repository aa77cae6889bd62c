import json
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
import tiny
import uvicorn

import hintner
from hintner.web import serving, serving_app

MODEL = Path(__file__).parents[1] / "fixtures" / "models" / "1" / "crf"


class GatedTagger:
    """The real tagger, which notes each text and waits while its gate is shut."""

    def __init__(self):
        self._tagger = hintner.load(MODEL)
        self.labels = self._tagger.labels
        self.seen = []
        self.gate = threading.Event()
        self.gate.set()

    def tag_many(self, texts):
        self.seen += (texts := list(texts))
        assert self.gate.wait(60)
        return self._tagger.tag_many(texts)


@pytest.fixture
def tagger():
    return GatedTagger()


@pytest.fixture
def client(tagger):
    """Talks to a real server on loopback."""
    with serving._listen(serving.HOST, 0) as listener:
        server = uvicorn.Server(uvicorn.Config(serving_app.make_app(tagger), log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        with client_of("http://{}:{}".format(*listener.getsockname())) as client:
            yield client
        tagger.gate.set()
        server.should_exit = True
        thread.join()


def client_of(url):
    return httpx.Client(base_url=url, timeout=60, trust_env=False)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def begin_request(client, length):
    """A connection whose request has been admitted, and whose body is still to be sent."""
    connection = socket.create_connection((client.base_url.host, client.base_url.port), 60)
    head = f"POST /tag HTTP/1.1\r\nHost: test\r\nContent-Length: {length}\r\n"
    connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
    return connection, int(connection.recv(1000).split()[1])


def test_the_documents_are_the_records_of_tag(client, run_cli, tmp_path):
    texts = [*tiny.texts(300), "", "Ünï 中文 😀 fever\u2028<b>\x00", "half \ud83d an emoji"]
    (tmp_path / "texts.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))

    answer = client.post("/tag", content=json.dumps({"texts": texts})).json()

    assert answer == {"documents": run_cli("tag", MODEL, tmp_path / "texts.jsonl").records}
    assert any(document["spans"] for document in answer["documents"])
    assert serving_app.Documents.model_validate(answer).model_dump() == answer
    assert client.post("/tag", json={"texts": []}).json() == {"documents": []}


def test_many_clients_each_get_their_own_answer(client):
    asked = [tiny.texts(3, seed) for seed in range(50)]
    with ThreadPoolExecutor(50) as clients:
        answers = clients.map(lambda texts: client.post("/tag", json={"texts": texts}), asked)
    assert [[each["text"] for each in a.json()["documents"]] for a in answers] == asked


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"", "not valid JSON"),
        (b'{"texts": ["a"', "line 1 column 15"),
        (b'{"texts": ["caf\xe9"]}', "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b'["a"]', "not the JSON that is asked for"),
        (b'{"text": "a"}', "texts: Field required"),
        (b'{"texts": "a"}', "texts: Input should be a valid list"),
        (b'{"texts": ["a", NaN]}', "texts.1: Input should be a valid string"),
        (b'{"texts": [], "min_score": 1}', "min_score: Extra inputs"),
        (b'{"texts": [], "\\ud83d": 1}', "Send"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_bad_body_gets_422_with_the_fault(client, body, message):
    answer = client.post("/tag", content=body)
    assert answer.status_code == 422
    assert message in answer.json()["detail"]


def test_a_body_past_the_limit_gets_413_whether_or_not_it_says_its_length(client):
    largest = b'{"texts": []}'.ljust(serving_app.BODY_BYTES)
    assert client.post("/tag", content=largest).status_code == 200
    assert client.post("/tag", content=largest + b" ").status_code == 413
    assert client.post("/tag", content=iter([largest, b" "])).status_code == 413
    connection, status = begin_request(client, 10**12)
    connection.close()
    assert status == 413


def test_a_body_that_never_comes_gets_408(client, monkeypatch):
    monkeypatch.setattr(serving_app, "BODY_SECONDS", 0.2)
    connection, _ = begin_request(client, 10)
    with connection:
        assert b" 408 " in connection.recv(1000)


def test_a_full_queue_gives_503_while_health_still_answers(client, tagger, monkeypatch):
    monkeypatch.setattr(serving_app, "OPEN_REQUESTS", 1)
    tagger.gate.clear()
    with ThreadPoolExecutor() as background:
        slow = background.submit(client.post, "/tag", json={"texts": ["slow"]})
        wait_until(lambda: tagger.seen)
        refused = client.post("/tag", json={"texts": ["refused"]})
        health = client.get("/health").json()
        tagger.gate.set()

    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert health == {"status": "ok", "labels": list(tiny.LABELS)}
    assert slow.result().status_code == 200
    assert client.post("/tag", json={"texts": ["later"]}).status_code == 200
    assert tagger.seen == ["slow", "later"]


def test_a_short_request_overtakes_a_long_one_and_a_client_that_left_costs_no_more(
    client, tagger, monkeypatch
):
    monkeypatch.setattr(serving_app, "_TURN_CHARACTERS", 1)
    tagger.gate.clear()
    connections = []
    for texts in (["long"] * 20, ["left"] * 20, ["short"]):
        body = json.dumps({"texts": texts}).encode()
        connections.append(connection := begin_request(client, len(body))[0])
        connection.sendall(body)
    long, left, short = connections
    left.close()
    client.get("/health")
    tagger.gate.set()

    with long, short:
        assert b" 200 " in long.recv(1000)
        assert b" 200 " in short.recv(1000)
    assert sorted(tagger.seen[:5]) == ["long"] * 4 + ["short"]
    assert "left" not in tagger.seen


def test_openapi_describes_every_answer_and_no_page_is_served(client):
    route = client.get("/openapi.json").json()["paths"]["/tag"]["post"]
    assert set(route["responses"]) == {"200", "408", "413", "422", "503"}
    assert route["requestBody"]["content"]["application/json"]["schema"]["required"] == ["texts"]
    assert {client.get(page).status_code for page in ("/docs", "/redoc")} == {404}


def test_the_command_listens_on_loopback_and_sigterm_lets_a_request_finish():
    command = [sys.executable, "-m", "hintner", "serve", MODEL, "--port", "0"]
    body = json.dumps({"texts": tiny.texts(500)}).encode()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.fullmatch(r"Listening on (http://127.0.0.1:\d+)\n", server.stderr.readline())
            with client_of(url[1]) as client:
                connection, _ = begin_request(client, len(body))
                server.send_signal(signal.SIGTERM)
                with pytest.raises(httpx.TransportError):
                    wait_until(lambda: not client.get("/health"))
            with connection:
                connection.sendall(body)
                answer = connection.makefile("rb").read().partition(b"\r\n\r\n")[2]
            assert (server.wait(60), server.stderr.read()) == (0, "")
        finally:
            server.kill()
    assert len(json.loads(answer)["documents"]) == 500


def test_mistakes_end_the_command_with_one_message(run_cli, monkeypatch):
    def error_of(*arguments):
        outcome = run_cli("serve", *arguments)
        assert outcome.code == 2
        return outcome.err

    with socket.create_server((serving.HOST, 0)) as taken:
        assert "already in use" in error_of(MODEL, "--port", taken.getsockname()[1])
    assert "--port is 70000" in error_of(MODEL, "--port", 70_000)
    assert "nowhere is not a model" in error_of("nowhere", "--port", 0)
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert "pip install '.[serve]'" in error_of(MODEL, "--port", 0)
