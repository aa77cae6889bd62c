import errno
import io
import tempfile

import numpy as np
import pytest

from hintner import HintnerError
from hintner.methods.vectors import WordVectors
from hintner.networks.head import Standardiser

ROWS = np.random.default_rng(0).normal(3, 2, (200, 6)).astype(np.float16)


def test_any_ranges_read_back_as_they_were_written():
    with WordVectors(np.split(ROWS, [7, 8, 90]), 6) as vectors:
        read = vectors.read(np.array([150, 5, 5]), np.array([200, 9, 6]))
    assert (read.numpy() == np.concatenate([ROWS[150:], ROWS[5:9], ROWS[5:6]])).all()


def test_the_mean_and_spread_are_those_of_all_rows():
    with WordVectors(np.split(ROWS, [7, 90]), 6) as vectors:
        np.testing.assert_allclose(vectors.mean, ROWS.astype(float).mean(0), rtol=1e-4)
        np.testing.assert_allclose(vectors.spread, ROWS.astype(float).std(0), rtol=1e-4)


def test_a_dimension_that_never_varied_is_silenced_and_a_rare_one_is_not_blown_up():
    rows = ROWS.copy()
    rows[:, :2] = 0
    rows[0, 1] = 1
    with WordVectors([rows], 6) as vectors:
        standardised = Standardiser(vectors.mean, vectors.spread)(vectors.mean + 1)
    assert standardised[0] == 0
    assert 0 < standardised[1] < 3


def test_a_full_scratch_disk_is_a_message(monkeypatch):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Full())
    with pytest.raises(HintnerError, match=r"No space left on device. Set TMPDIR"):
        WordVectors([ROWS], 6)
