import itertools
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import tiny

import hintner
from hintner import Document, HintnerError, parallel
from hintner.parallel import tag_in_parallel

MODEL = Path(__file__).parent / "fixtures" / "models" / "1" / "crf"


@pytest.fixture(autouse=True)
def small_groups_on_two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "_GROUP_CHARACTERS", 300)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)


def workers_of(process):
    return [child for child in process.children() if parallel._START in child.cmdline()]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("jobs", [1, 2])
def test_jobs_change_neither_the_records_nor_their_order(jobs, run_cli, tmp_path):
    # The long text at the front is finished after those that follow it.
    texts = [" ".join(tiny.texts(100)), *tiny.texts(100, seed=1), "Ünï 中文 😀 fever"]
    (tmp_path / "texts.txt").write_text("\n".join(texts), "utf-8")
    (tmp_path / "terms.tsv").write_text("term\tlabel\tid\nbus\tRIDE\tR1\nseat\tA\t\nseat\tB\t\n")
    (tmp_path / "never.txt").write_text("fever\n")
    command = ["tag", MODEL, tmp_path / "texts.txt", "--terms", tmp_path / "terms.tsv"]
    command += ["--exclude", tmp_path / "never.txt", "--min-score", "0.4"]
    command += ["--explain", "--pretokenized"]
    environment = dict(os.environ)

    alone, shared = run_cli(*command), run_cli(*command, "--jobs", jobs)

    assert [record["text"] for record in shared.records] == texts
    assert {"DRUG", "RIDE", "A"} <= {s["label"] for r in shared.records for s in r["spans"]}
    assert shared == alone
    assert dict(os.environ) == environment


def test_an_endless_stream_is_read_only_a_little_ahead_and_closing_ends_the_workers(caplog):
    numbers = itertools.count()
    text = "After the fever began, he was given cod liver oil."
    unpicklable = {"callback": lambda: None}
    texts = (Document(text, fields={"number": number} | unpicklable) for number in numbers)

    tagged = tag_in_parallel(MODEL, texts, jobs=1000)
    first = list(itertools.islice(tagged, 200))
    workers = workers_of(psutil.Process())
    tagged.close()

    assert [document.fields["number"] for document in first] == list(range(200))
    assert first[-1].spans == hintner.load(MODEL).tag(text).spans
    assert next(numbers) < 260
    assert len(workers) == 2
    assert "cores for only 2" in caplog.text
    assert all(map(has_ended, workers))


@pytest.mark.parametrize(
    ("victim", "number", "code", "message"),
    [
        ("worker", signal.SIGKILL, 2, "Error: A worker ended before its work was done"),
        ("group", signal.SIGINT, 130, ""),
        ("parent", signal.SIGKILL, -signal.SIGKILL, ""),
    ],
)
def test_a_signal_ends_every_process_and_keeps_the_earlier_output(
    victim, number, code, message, tmp_path
):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("Workers need two cores.")
    (tmp_path / "texts.txt").write_text("\n".join(tiny.texts(500) * 400))
    out = tmp_path / "out.jsonl"
    out.write_text("earlier")
    command = [sys.executable, "-m", "hintner", "tag", MODEL, "texts.txt", "-o", out, "--jobs", "2"]
    with psutil.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A test run that was started in the background would hand down its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        while not any(draft.stat().st_size for draft in tmp_path.glob(".*.part")):
            assert parent.poll() is None, parent.stderr.read()
            time.sleep(0.05)
        workers = workers_of(parent)
        os.kill({"worker": workers[0].pid, "group": -parent.pid}.get(victim, parent.pid), number)
        errors = parent.communicate(timeout=60)[1]

    assert parent.returncode == code
    assert errors.strip().startswith(message)
    assert len(errors.strip().splitlines()) == bool(message)
    assert out.read_text() == "earlier"
    # They held the pipe for errors, so they have at least begun to exit.
    while not all(map(has_ended, workers)):
        time.sleep(0.05)


def test_a_workers_refusal_reaches_the_caller():
    with pytest.raises(HintnerError, match="--device abacus: no such device"):
        list(tag_in_parallel(MODEL, ["A text."], jobs=2, device="abacus"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"jobs": 0}, "--jobs is 0"),
        ({"model": "nowhere"}, "nowhere is not a model"),
        ({"min_score": 2}, "--min-score is 2"),
        ({"texts": "One text."}, "an iterable of texts"),
    ],
)
def test_mistakes_are_found_before_any_text_is_asked_for(arguments, message):
    with pytest.raises(HintnerError, match=message):
        tag_in_parallel(**{"model": MODEL, "texts": [], "jobs": 2} | arguments)
