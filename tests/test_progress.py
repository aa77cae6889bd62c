import itertools
from types import SimpleNamespace

import pytest

from hintner import progress


@pytest.fixture
def ten_seconds_a_look(monkeypatch, caplog):
    caplog.set_level("INFO", "hintner")
    monkeypatch.setattr(
        progress, "time", SimpleNamespace(monotonic=itertools.count(0, 10).__next__)
    )
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)


def test_control_codes_are_spelled_out_and_other_text_is_kept():
    assert progress.printable("é\x1b[2J\r\x9b\t中\n") == "é\\x1b[2J\\r\\x9b\t中\n"


def test_without_a_terminal_the_time_left_is_logged_now_and_then(
    ten_seconds_a_look, caplog, capsys
):
    with progress.progress("Encoding", 4) as advance:
        for _ in range(4):
            advance(1)
    assert caplog.messages == ["Encoding: 75%, about 10 s left"]
    assert capsys.readouterr() == ("", "")


def test_a_terminal_gets_a_bar_on_standard_error(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress("[Encoding]", 4) as advance:
        advance(1)
        print("a record")  # noqa: T201
    out, err = capsys.readouterr()
    assert out == "a record\n"
    assert all(part in err for part in ("[Encoding]", "25%", "left"))


def test_a_stream_is_counted_as_it_passes(ten_seconds_a_look, caplog):
    assert list(progress.counting("Tagging", "abc")) == ["a", "b", "c"]
    assert caplog.messages == ["Tagging: 2 documents so far"]
