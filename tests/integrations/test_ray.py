import importlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
import tiny

from hintner import HintnerError
from hintner.integrations.ray import BatchTagger

TEXT = "The patient complained of cough at night in room 378, and was given cod liver oil."


def test_the_recipe_survives_a_killed_worker_with_the_spans_of_tag(recipe, run_cli):
    rows = [{"id": n, "text": text} for n, text in enumerate([None, *tiny.texts(299) * 4])]
    lines = [json.dumps(row) + "\n" for row in rows]
    Path("all.jsonl").write_text("".join(lines))
    Path("texts").mkdir()
    for part in range(3):
        Path(f"texts/{part}.jsonl").write_text("".join(lines[part::4]))
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows[3::4]), "more.parquet")
    # One run reads both formats, since each run starts workers of its own.
    both = 'read_json("texts").union(ray.data.read_parquet("more.parquet"))'
    script = recipe("Ray Data").replace('read_json("texts")', both)
    driver = [sys.executable, Path(__file__).with_name("ray_driver.py"), script]

    # Ray's sockets need a shorter path than pytest's folders have, and it writes in HOME too.
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"RAY_TMPDIR": scratch, "HOME": scratch}
        subprocess.run(driver, env=environment, check=True, timeout=600)

    records = run_cli("tag", "model", "all.jsonl").records
    expected = [{"id": r["id"], "text": r["text"] or None, "spans": r["spans"]} for r in records]
    assert sum(len(record["spans"]) for record in expected) > 500
    assert pyarrow.parquet.read_table("tagged").sort_by("id").to_pylist() == expected
    assert Path("killed").exists()
    loads = Path("loads.txt").read_text().split()
    assert len(loads) == len(set(loads)) >= 2


def test_every_batch_has_the_same_schema_in_any_batch_format():
    tag = BatchTagger("model", text_column="note")
    found = tag(pyarrow.table({"note": [TEXT]}))
    nothing = tag({"note": np.array(["", None], dtype=object)})
    assert found["spans"][0].as_py()
    assert nothing["spans"].to_pylist() == [[], []]
    assert found.schema == nothing.schema


def test_an_earlier_column_of_spans_is_replaced():
    tag = BatchTagger("model")
    assert tag({"spans": ["stale"], "text": [TEXT]}) == tag({"text": [TEXT]})


def test_min_score_leaves_out_unlikely_spans():
    assert BatchTagger("model", min_score=1)({"text": [TEXT]})["spans"].to_pylist() == [[]]


@pytest.mark.parametrize(
    ("batch", "message"),
    [({"note": [TEXT]}, "no column 'text', only 'note'"), ({"text": [7]}, "texts is 7")],
)
def test_a_batch_without_text_is_refused(batch, message):
    with pytest.raises(HintnerError, match=message):
        BatchTagger("model")(batch)


def test_without_the_extra_the_import_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "hintner.integrations.ray")
    with pytest.raises(HintnerError, match=r"pip install '\.\[ray\]'"):
        importlib.import_module("hintner.integrations.ray")
