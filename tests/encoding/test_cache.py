import sqlite3
import subprocess
import sys

import pytest

from hintner import HintnerError
from hintner.encoding.cache import Cache

pytestmark = pytest.mark.usefixtures("empty_cache")

SHARER = """
import sys
from hintner.encoding.cache import Cache

print(flush=True)
sys.stdin.read()
for number in range(30):
    own, both = f"{sys.argv[1]}{number}".encode(), f"both{number}".encode()
    Cache().put({own: own * 999, both: both * 999})
    assert Cache().get([own, both]) == {own: own * 999, both: both * 999}
"""
# Enough is written that SQLite has begun to change the file itself.
KILLED = """
import os
from hintner.encoding.cache import Cache

class Values(dict):
    def items(self):
        yield from ((bytes([number]), bytes(500_000)) for number in range(20))
        os._exit(9)

Cache().put(Values(any=b""))
"""


def on_connecting(monkeypatch, change):
    connect = sqlite3.connect

    def changed(*arguments, **options):
        database = connect(*arguments, **options)
        change(database)
        return database

    monkeypatch.setattr(sqlite3, "connect", changed)


def test_values_outlive_the_object_that_stored_them():
    Cache().put({b"a": b"1", b"b": b""})
    assert Cache().get([b"a", b"b", b"c"]) == {b"a": b"1", b"b": b""}


def test_past_the_cap_the_least_recently_used_go_first(monkeypatch):
    monkeypatch.setenv("HINTNER_CACHE_GB", "0.0000035")
    cache = Cache()
    for key in (b"a", b"b", b"c"):
        cache.put({key: bytes(1000)})
    cache.get([b"a"])
    cache.put({b"d": bytes(1000)})
    assert set(cache.get([b"a", b"b", b"c", b"d"])) == {b"a", b"c", b"d"}


def test_the_file_stops_growing_at_the_cap(monkeypatch):
    monkeypatch.setenv("HINTNER_CACHE_GB", "0.001")
    cache = Cache()
    for number in range(50):
        cache.put({bytes([number]): bytes(100_000)})
    assert 0.8e6 < cache.size() < 1.4e6


def test_a_value_larger_than_the_cap_pushes_out_no_other(monkeypatch):
    monkeypatch.setenv("HINTNER_CACHE_GB", "0.000001")
    cache = Cache()
    for values in ({b"huge": bytes(5000)}, {b"small": b"1"}, {b"huge": bytes(5000)}):
        cache.put(values)
    assert cache.get([b"small", b"huge"]) == {b"small": b"1"}


def test_a_value_too_large_for_sqlite_leaves_the_cache_at_work(monkeypatch):
    on_connecting(monkeypatch, lambda database: database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 999))
    cache = Cache()
    cache.put({b"huge": bytes(5000), b"small": b"1"})
    assert cache.get([b"small", b"huge"]) == {b"small": b"1"}


@pytest.mark.parametrize("cap", ["plenty", "inf", "nan"])
def test_a_cap_that_is_no_number_is_refused(monkeypatch, cap):
    monkeypatch.setenv("HINTNER_CACHE_GB", cap)
    with pytest.raises(HintnerError, match=f"HINTNER_CACHE_GB is '{cap}'"):
        Cache()


def test_a_corrupt_file_gives_one_warning_and_clearing_mends_it(caplog):
    cache = Cache()
    cache.put({b"a": b"1"})
    cache.path.write_bytes(b"not a database" * 100)
    cache.put({b"b": b"2"})
    assert cache.get([b"a", b"b"]) == {}
    [warning] = caplog.messages
    assert "hintner cache --clear" in warning
    cache.clear()
    Cache().put({b"b": b"2"})
    assert Cache().get([b"b"]) == {b"b": b"2"}


def test_a_folder_that_cannot_be_made_gives_only_a_warning(empty_cache, caplog):
    empty_cache.write_text("a file")
    assert Cache().get([b"a"]) == {}
    assert "Going on without the cache" in caplog.text


def test_a_full_disk_loses_only_what_was_being_stored(monkeypatch, caplog):
    Cache().put({b"a": b"1"})
    on_connecting(monkeypatch, lambda database: database.execute("PRAGMA max_page_count = 8"))
    Cache().put({b"b": b"2", b"c": bytes(500_000)})
    assert "disk is full" in caplog.text
    assert Cache().get([b"a", b"b", b"c"]) == {b"a": b"1"}


def test_a_kill_loses_only_what_was_being_stored(caplog):
    Cache().put({b"old": b"1"})
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == 9
    assert Cache().size() > 1e6
    assert Cache().get([b"old", b"\0"]) == {b"old": b"1"}
    assert not caplog.messages


def test_two_processes_share_a_new_cache():
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with (
        subprocess.Popen([sys.executable, "-c", SHARER, "left"], **pipes) as left,
        subprocess.Popen([sys.executable, "-c", SHARER, "right"], **pipes) as right,
    ):
        for process in (left, right):
            process.stdout.readline()
        for process in (left, right):
            process.stdin.close()
    assert left.returncode == right.returncode == 0
    keys = [f"{name}{n}".encode() for name in ("left", "right", "both") for n in range(30)]
    assert Cache().get(keys) == {key: key * 999 for key in keys}
