import random
from dataclasses import fields
from itertools import pairwise

import numpy as np
import pytest

from hintner import Document, Span
from hintner.text.layout import PASSAGE_WORDS, Layouts, lay_out
from hintner.text.words import split_at_spaces

SENTENCE = "She took the aspirin for her long fever today. "


def passages(text, tokens=None):
    layout = lay_out(Document(text, tokens=tokens))
    return ["".join(words) for words in layout.spelled_passages()]


@pytest.mark.parametrize("text", ["", " \n\n\t", "\u200b"])
def test_a_text_without_words_has_no_passage(text):
    assert passages(text) == []


def test_a_passage_spells_its_text_with_plain_spaces_and_letters():
    assert passages("  Ｔｏｏｋ\t5-HT,\n ﬁne. ") == ["Took 5-HT, fine."]


def test_a_blank_line_always_ends_a_passage():
    assert passages("\n\nOne. Two\nthree\r\n\r\nfour\n\n") == ["One. Two three", "four"]


def test_sentences_are_read_together_up_to_the_limit():
    layout = lay_out(Document(SENTENCE * 20))
    assert layout.passages.tolist() == [0, 90, 180, 200]


def test_sentences_are_found_after_characters_of_several_bytes():
    assert all(p.startswith("Été") for p in passages("Été 😀 à la côte, très naïve. " * 40))


def test_a_sentence_longer_than_the_limit_stays_whole():
    long = "Then " + "word " * 2 * PASSAGE_WORDS + "end."
    assert passages(f"{SENTENCE}{long} {SENTENCE}") == [SENTENCE.strip(), long, SENTENCE.strip()]


def test_a_stop_before_a_small_letter_ends_a_sentence_only_in_text_without_capitals():
    text = "We grew it. coli was there. " * 40
    assert all(passage.startswith("We") for passage in passages(text))
    lengths = lay_out(Document((SENTENCE * 20).lower())).passages
    assert all(end - first <= PASSAGE_WORDS for first, end in pairwise(lengths))


def test_tokens_limit_where_spans_lie_but_not_the_words():
    text = "anti-TNF drugs"
    layout = lay_out(Document(text, tokens=split_at_spaces(text)))
    assert layout.words() == lay_out(Document(text)).words() == ["anti", "-", "TNF", "drugs"]
    assert layout.words_of(0, 8) == (0, 3)
    assert layout.words_of(5, 8) is None


def test_a_token_edge_inside_a_word_parts_it():
    layout = lay_out(Document("cannot go", tokens=[(0, 3), (3, 6), (7, 9)]))
    assert list(layout.spelled_passages()) == [["can", "not", " go"]]
    assert layout.span(1, 3, "X") == Span(3, 9, "X", "not go")


@pytest.mark.parametrize(
    ("extent", "words"), [((4, 8), (1, 2)), ((3, 9), (1, 2)), ((5, 8), None), ((3, 4), None)]
)
def test_a_span_has_words_only_if_it_holds_them_whole(extent, words):
    assert lay_out(Document("She took it")).words_of(*extent) == words


def parts_of(layout):
    return [np.asarray(getattr(layout, field.name)).tolist() for field in fields(layout)]


def test_texts_are_split_together_as_they_are_alone():
    rng = random.Random(0)
    pieces = ["anti-TNF", " ", " ", "\n", "\n\n", "\r", "e\u0301", "\u0301", "中", SENTENCE * 4]
    for _ in range(200):
        texts = ["".join(rng.choices(pieces, k=rng.randrange(8))) for _ in range(4)]
        documents = [
            Document(text, tokens=rng.choice([None, split_at_spaces(text), [(1, 2), (2, 70)]]))
            for text in texts
        ]
        layouts = Layouts(documents)
        assert set(layouts.documents) <= set(layouts.whole.passages)
        for index, document in enumerate(documents):
            assert parts_of(layouts[index]) == parts_of(lay_out(document))
