import re
from html import unescape

from hypothesis import given, settings
from hypothesis import strategies as st

from hintner import Document, Span
from hintner.text.markup import Palette, marked_document

AWKWARD = st.text("<>&\"'$ a中ع🎉", min_size=1, max_size=5)


def visible(markup):
    return unescape(re.sub("<bdi>.*?</bdi>|<[^>]*>", "", markup))


def word(start, end, **attention):
    return {"start": start, "end": end, "attention": attention}


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(AWKWARD, AWKWARD, AWKWARD, AWKWARD)
def test_text_labels_and_ids_stay_text(before, mention, after, label):
    text = before + mention + after
    span = Span(len(before), len(text) - len(after), label, id=label)
    words = [word(at, min(at + 2, len(text)), **{label: 0.5}) for at in range(0, len(text), 2)]
    markup = marked_document(Document(text, [span], fields={"words": words}), Palette())
    assert visible(markup) == text
    assert unescape(re.search("<bdi>(.*)</bdi>", markup)[1]) == label
    assert set(re.findall(r"</?(\w*)", markup)) == {"p", "mark", "bdi", "span"}


def test_several_labels_scores_and_unknown_stretches_are_shown():
    span = Span(0, 3, "A", score=0.5, id="D1", labels=("A", "B"))
    markup = marked_document(Document("one two three", [span], unknown=[(2, 7)]), Palette())
    assert visible(markup) == "one two three"
    assert 'title="score 0.50, id D1">one<bdi>A or B</bdi>' in markup
    assert "> two<bdi>?</bdi>" in markup


def test_heat_follows_the_strongest_label_and_leaves_out_faint_words():
    words = [word(0, 3, A=0.001, B=0.0), word(4, 7, A=0.1, B=0.9)]
    markup = marked_document(Document("one two", fields={"words": words}), Palette())
    assert re.findall('title="(.*?)">(.*?)<', markup) == [("B 0.90", "two")]


def test_a_users_own_field_named_words_is_no_heat():
    for words in (7, ["one"], [{"start": "0"}], [word(0, 3, A="high")]):
        assert "<span" not in marked_document(Document("one", fields={"words": words}), Palette())


def test_ten_labels_get_ten_hues_and_more_still_get_one():
    palette = Palette()
    assert len({palette.hue(str(number)) for number in range(30)}) == 10
    assert len({palette.hue(str(number)) for number in range(10)}) == 10


def test_two_labels_never_get_hues_that_look_alike():
    for number in range(30):
        palette = Palette()
        assert 90 <= abs(palette.hue("Chemical") - palette.hue(str(number))) <= 270


def test_a_document_shows_itself_in_a_notebook_even_with_half_a_character():
    markup = Document("\ud83d aspirin", [Span(2, 9, "DRUG")])._repr_html_()
    assert b"aspirin<bdi>DRUG</bdi>" in markup.encode()
