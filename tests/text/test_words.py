import itertools
import random
import sys
import unicodedata

import pytest

from hintner.text.words import normalise, split_at_spaces, split_words, word_edges


def words_of(text, split=split_words):
    return [text[start:end] for start, end in split(text)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Take 100mg\r\ndaily.", ["Take", "100mg", "daily", "."]),
        ("1,2-diol's", ["1", ",", "2", "-", "diol", "'", "s"]),
        ("C++ a_b", ["C", "+", "+", "a", "_", "b"]),
        ("维生素B12和𠮷。", ["维", "生", "素", "B12", "和", "𠮷", "。"]),
        ("かなカナ", ["か", "な", "カ", "ナ"]),
        ("น้ำดี", ["น้ำ", "ดี"]),
        ("서울 हिन्दी", ["서울", "हिन्दी"]),
        ("Orle\u0301ans", ["Orle\u0301ans"]),
        ("\u200beth\xadanol\u200b", ["eth\xadanol"]),
        ("ok😅👩\u200d🔬🇫🇷", ["ok", "😅", "👩\u200d🔬", "🇫🇷"]),
        ("a\xa0b\u3000c\u2028d\x00e", ["a", "b", "c", "d", "e"]),
    ],
)
def test_words_part_at_spaces_punctuation_and_unspaced_scripts(text, words):
    assert words_of(text) == words


@pytest.mark.parametrize("text", ["", " \t\r\n", "\u200b", "\ufeff \xad"])
def test_blank_text_has_no_words(text):
    assert split_words(text) == []


def test_ascii_is_split_alike_with_and_without_other_characters_nearby():
    for first, second in itertools.product(map(chr, range(128)), repeat=2):
        text = f"a{first}{second}1"
        assert split_words(text) == split_words(f"{text} é")[:-1]


def test_words_are_in_order_and_cover_all_that_is_visible():
    rng = random.Random(0)
    characters = "aZ1 \n-.éß中カー😅\u0301\u200b\u200d\xad\xa0\ufe0f\x00"
    for _ in range(2000):
        text = "".join(rng.choices(characters, k=rng.randrange(10)))
        extents = split_words(text)
        assert all(start < end for start, end in extents)
        edges = [0, *itertools.chain(*extents), len(text)]
        assert edges == sorted(edges)
        gaps = "".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        assert {unicodedata.category(character) for character in gaps} <= {"Zs", "Cc", "Cf"}
        assert not any(character.isspace() for character in "".join(words_of(text)))


def test_tokenised_text_is_split_only_at_white_space():
    assert words_of(" U.S.  do n't\t维生素\n", split_at_spaces) == ["U.S.", "do", "n't", "维生素"]


@pytest.mark.parametrize(
    ("word", "normal"),
    [
        ("Aspirin", "Aspirin"),
        ("Ｂ１２", "B12"),
        ("ﬁt", "fit"),
        ("Orle\u0301ans", "Orléans"),
        ("e\u200b\u0301", "é"),
        ("eth\xadanol", "ethanol"),
        ("\u200b", ""),
    ],
)
def test_normalising_keeps_case_and_drops_what_is_invisible(word, normal):
    assert normalise(word) == normal


def edges_of(text):
    return list(zip(*(edges.tolist() for edges in word_edges(text)), strict=True))


def test_the_table_cuts_every_kind_of_character_as_the_pattern_does():
    # Beyond these come long blocks of one kind, of which a sample is enough.
    codes = [*range(0x3400), *range(0x3400, sys.maxunicode, 97), *range(0xFB00, 0x10000)]
    codes += [*range(0x1F1E0, 0x1F200), *range(0x1F3F0, 0x1F400)]
    text = "\n".join(f"a{c}a .{c}. {c}{c} 가{c}" for c in map(chr, codes))
    assert edges_of(text) == split_words(text)


def test_the_table_and_the_pattern_take_turns_by_the_line():
    rng = random.Random(0)
    characters = "aZ1  \n\n\r-.éß中カー😅🇫🏽\u0301\u200b\u200d\xad\xa0\ufe0f\x00\u0600\u0e33\ud83d"
    for _ in range(2000):
        text = "".join(rng.choices(characters, k=rng.randrange(12)))
        assert edges_of(text) == split_words(text)
