"""The disk cache: bytes by key in one SQLite file, with the least recently used dropped first.

SQLite's transactions are what lets runs share it, and keeps it whole after a kill or a full disk.
"""

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

from hintner.errors import HintnerError
from hintner.progress import log

_DEFAULT_GIGABYTES = 10
_SECONDS_TO_WAIT = 120
# Values have a table of their own, so that noting a use does not rewrite them.
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, key BLOB UNIQUE, size, used);
CREATE TABLE IF NOT EXISTS contents (id INTEGER PRIMARY KEY, value BLOB);
"""
_BEYOND_THE_CAP = """
SELECT id FROM (SELECT id, sum(size) OVER (ORDER BY used DESC, id DESC) AS total FROM entries)
WHERE total > ?
"""


class Cache:
    """A cache that fails only warns, once, and holds nothing from then on."""

    def __init__(self, *, enabled: bool = True) -> None:
        folder = os.environ.get("HINTNER_CACHE") or platformdirs.user_cache_dir("hintner")
        self.path = Path(folder).expanduser() / "cache-1.sqlite"
        self.cap = _cap_in_bytes()
        self._enabled = enabled

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """The values of those keys that are held."""
        found: dict[bytes, bytes] = {}
        if self._enabled:
            with self._warn_of_failure(), self._connect() as database:
                query = "SELECT value FROM entries JOIN contents USING (id) WHERE key = ?"
                for key in keys:
                    for (value,) in database.execute(query, (key,)):
                        found[key] = value
                uses = [(time.time(), key) for key in found]
                database.executemany("UPDATE entries SET used = ? WHERE key = ?", uses)
        return found

    def put(self, values: Mapping[bytes, bytes]) -> None:
        """Store values, and drop the oldest if that passes the cap."""
        if not (self._enabled and values):
            return
        with self._warn_of_failure(), self._connect() as database:
            # Making extra room when it is full spares the next writes a search.
            room = 0.9 * self.cap
            # A larger value would push out all others, or fail and so turn the cache off.
            largest = min(room, 0.9 * database.getlimit(sqlite3.SQLITE_LIMIT_LENGTH))
            for key, value in values.items():
                if len(value) > largest:
                    continue
                entry = (key, len(value), time.time())
                added = database.execute("INSERT OR IGNORE INTO entries VALUES (NULL,?,?,?)", entry)
                if added.rowcount:
                    database.execute("INSERT INTO contents VALUES (?,?)", (added.lastrowid, value))
            if database.execute("SELECT total(size) FROM entries").fetchone()[0] > self.cap:
                dropped = database.execute(_BEYOND_THE_CAP, (room,)).fetchall()
                database.executemany("DELETE FROM entries WHERE id = ?", dropped)
                database.executemany("DELETE FROM contents WHERE id = ?", dropped)

    def size(self) -> int:
        """The bytes on disk."""
        return self.path.stat().st_size if self.path.exists() else 0

    def clear(self) -> None:
        """Delete the cache's own files, and nothing else in their folder."""
        self.path.unlink(missing_ok=True)
        self.path.with_name(f"{self.path.name}-journal").unlink(missing_ok=True)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with closing(sqlite3.connect(self.path, timeout=_SECONDS_TO_WAIT)) as database, database:
            database.executescript(_SCHEMA)
            yield database

    @contextmanager
    def _warn_of_failure(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self._enabled = False
            log.warning(
                "Going on without the cache in %s: %s. Run `hintner cache --clear`, "
                "or set HINTNER_CACHE to a folder with room.",
                self.path.parent,
                error,
            )


def _cap_in_bytes() -> int:
    setting = os.environ.get("HINTNER_CACHE_GB") or _DEFAULT_GIGABYTES
    try:
        return max(0, int(float(setting) * 1e9))
    except (ValueError, OverflowError):
        raise HintnerError(f"HINTNER_CACHE_GB is {setting!r}. Give a number, such as 20.") from None
