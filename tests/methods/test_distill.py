import numpy as np
import pytest
import tiny

import hintner
from hintner.methods import distill
from hintner.methods.distill_lessons import lessons_of
from hintner.methods.loop import in_order
from hintner.text.layout import PASSAGE_WORDS, Layouts


@pytest.mark.parametrize("model", ["crf_model", "attention_model"])
def test_the_likeliest_tags_of_the_lessons_are_the_teachers_spans(model, request):
    teacher = hintner.load(request.getfixturevalue(model))
    layout = Layouts(tiny.documents(20)).whole
    lessons = lessons_of("Reading", teacher, layout)
    np.testing.assert_allclose(lessons.probabilities.sum(axis=1), 1, atol=0.01)
    assert np.array_equal(teacher._scheme.spans(lessons.probabilities.argmax(1)), lessons.spans)
    found = [span.text for each in teacher.tag_many(tiny.texts(20)) for span in each.spans]
    assert [layout.span(first, end, "").text for first, end, _ in lessons.spans] == found


def test_lessons_in_two_parts_are_those_of_the_whole(crf_model):
    teacher, documents = hintner.load(crf_model), tiny.documents(10)
    first, second, whole = (
        lessons_of("Reading", teacher, Layouts(part).whole)
        for part in (documents[:4], documents[4:], documents)
    )
    joined = first.followed_by(second)
    words = [np.array(each.spellings)[each.kinds] for each in (joined, whole)]
    assert np.array_equal(*words)
    for name in ("spaced", "passages", "probabilities", "spans"):
        assert np.array_equal(getattr(joined, name), getattr(whole, name))


def test_a_mention_gives_way_only_to_a_whole_one_with_its_label(monkeypatch):
    monkeypatch.setattr(distill, "_SWAPPED", 1)
    words = np.array(["took", "folic", "acid", "for", "fever", "aspirin", "helps"])
    spans = np.array([[1, 3, 0], [4, 5, 2], [5, 6, 0]])
    swaps = distill._Swaps(spans, len(words), np.random.default_rng(0))
    batch = next(in_order(np.array([0, 5, 7])))
    seen = set()
    for _ in range(30):
        sources, places, passages = swaps.applied_to(batch)
        assert [place for place in places if place != 2] == [0, 1, 3, 4, 5, 6]
        seen.update(" ".join(words[sources[passages == number]]) for number in range(2))
    drugs = ("folic acid", "aspirin")
    assert seen == {
        text.format(drug) for text in ("took {} for fever", "{} helps") for drug in drugs
    }


def test_a_very_long_passage_is_cut_but_not_inside_a_span():
    size = PASSAGE_WORDS
    passages = np.array([0, 2, 4 * size + 7])
    spans = np.array([[2 * size + 1, 2 * size + 4, 0]])
    assert distill._sequences(passages, spans).tolist() == [
        0,
        2,
        size + 2,
        3 * size + 2,
        4 * size + 7,
    ]
