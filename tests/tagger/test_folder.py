import errno
import itertools
import json
import os
import shutil

import pytest

import hintner
from hintner import HintnerError
from hintner.tagger import folder


@pytest.fixture
def model(attention_model, tmp_path):
    return shutil.copytree(attention_model, tmp_path / "place" / "model")


@pytest.fixture(scope="module")
def newcomer(crf_model):
    """A model that shares no graph with `model`, and has a report."""
    return folder.read(crf_model)._replace(report={"index.html": "new"})


def contents(path):
    return {file.relative_to(path): file.read_bytes() for file in path.rglob("*") if file.is_file()}


def part(model, name):
    [path] = model.glob(f"{name}*")
    return path


def edit(model, **changes):
    path = model / "model.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def before_each_step(patch, act):
    """Call `act` before each change to the disk, except those that it makes itself."""
    acting = []

    def watched(step):
        def call(*arguments, **options):
            if not acting:
                acting.append(True)
                try:
                    act()
                finally:
                    acting.clear()
            return step(*arguments, **options)

        return call

    for name in ("mkdir", "fsync", "replace", "rename", "unlink", "rmdir"):
        patch.setattr(os, name, watched(getattr(os, name)))


def fill_the_disk_at(number):
    steps = itertools.count()

    def act():
        if next(steps) == number:
            raise OSError(errno.ENOSPC, "No space left on device")

    return act, steps


def kind_of(model):
    hintner.load(model)
    return folder.read(model).manifest.decoder.kind


def test_a_folder_holds_only_graphs_and_json_and_names_no_path(model, tiny_bert):
    shutil.rmtree(model / "report")
    assert {path.suffix for path in contents(model)} == {".json", ".onnx"}
    manifest = (model / "model.json").read_text("utf-8")
    assert str(tiny_bert.parent) not in manifest
    assert {"hintner", "torch"} <= set(json.loads(manifest)["training"]["libraries"])


def test_a_loaded_model_saves_as_it_was_and_its_report_stays_behind(model, tmp_path):
    before = contents(model)
    hintner.load(model).save(model)
    assert contents(model) == before
    hintner.load(model).save(tmp_path / "new" / "copy")
    shutil.rmtree(model / "report")
    assert contents(tmp_path / "new" / "copy") == contents(model)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "it does not exist"),
        (lambda m: part(m, "model").unlink(), "it has no model.json"),
        (lambda m: halve(part(m, "model")), "damaged .*cut short"),
        (lambda m: part(m, "model").write_text("[]"), "damaged .*not hintner's"),
        (lambda m: part(m, "head").unlink(), "damaged .*head-"),
        (lambda m: halve(part(m, "tokenizer")), "damaged .*tokenizer-.* has changed"),
        (lambda m: flip_a_bit(part(m, "encoder")), "damaged .*encoder-.* has changed"),
        (lambda m: edit(m, files=[]), "damaged"),
        (lambda m: edit(m, files=["../notes.txt"]), "damaged .*files"),
        (lambda m: edit(m, labels=None), "damaged .*labels"),
        (lambda m: edit(m, decoder={"kind": "crf", "transitions": [[0]]}), "do not fit together"),
        (lambda m: edit(m, format_version=2, decoder="new"), "version 2,.* Upgrade hintner"),
        (lambda m: edit(m, splitter_version=2), "newer .* Upgrade hintner"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(model, damage, message):
    damage(model)
    with pytest.raises(HintnerError, match=message):
        hintner.load(model)


@pytest.mark.parametrize("source", ["crf_model", "attention_model"])
def test_labels_that_do_not_fit_the_head_are_found_on_loading(source, request, tmp_path):
    model = shutil.copytree(request.getfixturevalue(source), tmp_path / "model")
    edit(model, labels=["DRUG"])
    with pytest.raises(HintnerError, match="do not fit together"):
        hintner.load(model)


@pytest.mark.parametrize("name", ["notes.txt", "model.json", "report/index.html"])
def test_a_folder_that_holds_something_else_is_left_untouched(newcomer, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    before = contents(tmp_path)
    with pytest.raises(HintnerError, match="Choose a new or empty folder"):
        folder.write(newcomer, tmp_path)
    assert contents(tmp_path) == before


def test_a_model_of_a_newer_format_is_not_replaced(model, newcomer):
    edit(model, format_version=2)
    with pytest.raises(HintnerError, match="no model that this hintner can replace"):
        folder.write(newcomer, model)


def test_replacing_a_model_removes_its_files_and_keeps_the_users(model, newcomer, tmp_path):
    folder.write(newcomer, tmp_path / "fresh")
    for place in (model, tmp_path / "fresh"):
        (place / "notes.txt").write_text("mine")
    (model / "report" / "old.html").write_text("old")
    folder.write(newcomer, model)
    assert contents(model) == contents(tmp_path / "fresh")


def states_while_saving(newcomer, model, copies):
    """The folder as a kill before each step would leave it, and at the end."""
    states = []

    def copy():
        states.append(shutil.copytree(model.parent, copies / str(len(states))) / model.name)

    with pytest.MonkeyPatch.context() as patch:
        before_each_step(patch, copy)
        folder.write(newcomer, model)
    return [*states, model]


def test_a_kill_at_any_step_leaves_the_earlier_model_or_the_new(model, newcomer, tmp_path):
    states = states_while_saving(newcomer, model, tmp_path)
    assert [kind for kind, _ in itertools.groupby(map(kind_of, states))] == ["attention", "crf"]
    for state in states:
        folder.write(newcomer, state)
        assert kind_of(state) == "crf"


def test_a_first_model_appears_whole_or_not_at_all(model, newcomer, tmp_path):
    shutil.rmtree(model)
    states = states_while_saving(newcomer, model, tmp_path)
    assert not states[0].exists()
    assert all(contents(state) == contents(model) for state in states if state.exists())


def test_the_next_save_clears_away_what_a_kill_left(model, newcomer, tmp_path):
    for state in states_while_saving(newcomer, model, tmp_path):
        folder.write(newcomer, state)
        assert set(contents(state)) == set(contents(model))


def test_a_full_disk_at_any_step_leaves_a_model_that_loads(attention_model, newcomer, tmp_path):
    untouched = 0
    for number in itertools.count():
        model = shutil.copytree(attention_model, tmp_path / str(number))
        act, steps = fill_the_disk_at(number)
        with pytest.MonkeyPatch.context() as patch:
            before_each_step(patch, act)
            try:
                folder.write(newcomer, model)
                kinds = ["crf"]
            except HintnerError as error:
                assert "No space left on device. Make room" in str(error)
                kinds = ["crf", "attention"]
        assert kind_of(model) in kinds
        untouched += contents(model) == contents(attention_model)
        if next(steps) <= number:
            break
    assert untouched >= len(newcomer.files) + 1
