import pickle
import random

import pytest

from hintner.hints.matching import TermMatcher, count_by_term, key_of
from hintner.text.document import Document, Span
from hintner.text.terms import Term, TermList
from hintner.text.words import split_at_spaces, split_words


def term_list(**texts_by_label):
    terms = [Term(text, label) for label, texts in texts_by_label.items() for text in texts]
    return TermList("terms.csv", terms)


def mentions(terms, text, **options):
    spans = TermMatcher([term_list(X=terms)], **options).find(Document(text))
    return [span.text for span in spans]


def matches(terms, text):
    spans = TermMatcher([terms]).find(Document(text))
    assert all(span.text == text[span.start : span.end] for span in spans)
    return [(span.start, span.end, " or ".join(span.labels) or span.label) for span in spans]


LABORATORY = term_list(
    CHEMICAL=["acetone", "ethanol", "1,2-dichloroethane", "sodium chloride", "NA"],
    KEYWORD=["null", "None"],
    TECH=["C", "C++", "C#", ".NET", "Java"],
    PLACE=["Java", "İzmir", "Orléans", "Gießen"],
    PRODUCT=["007"],
)


def test_matches_are_whole_words_with_punctuation_and_line_breaks():
    text = (
        "Acetone, methanol and 1,2-dichloroethane arrived.\r\n\r\n"
        "The logger uses C++, C# and .NET; the driver is in C.\r\n   \r\n"
        "NA rose but DNA did not, so the nullable field is null.\r\n"
        "Kit 007 needs more sodium\r\nchloride and Java, not JavaScript."
    )
    assert matches(LABORATORY, text) == [
        (0, 7, "CHEMICAL"),
        (22, 40, "CHEMICAL"),
        (69, 72, "TECH"),
        (74, 76, "TECH"),
        (81, 85, "TECH"),
        (104, 105, "TECH"),
        (113, 115, "CHEMICAL"),
        (163, 167, "KEYWORD"),
        (174, 177, "PRODUCT"),
        (189, 205, "CHEMICAL"),
        (210, 214, "TECH or PLACE"),
    ]


def test_offsets_refer_to_the_text_before_folding():
    text = (
        "🧪👩\u200d🔬 We ran out of acetone😅 again.\n"
        "The depot in Orle\u0301ans stores ethanol.\n"
        "Add eth\xadanol, then \u200b acetone.\n"
        "İlk koli İzmir limanından Gießen deposuna acetone taşıdı.\n"
        "Dissolve sodium\xa0chloride first.\u2028Then add ethanol.\n"
        "\u200b\n"
    )
    assert matches(LABORATORY, text) == [
        (19, 26, "CHEMICAL"),
        (48, 56, "PLACE"),
        (64, 71, "CHEMICAL"),
        (77, 85, "CHEMICAL"),
        (94, 101, "CHEMICAL"),
        (112, 117, "PLACE"),
        (129, 135, "PLACE"),
        (145, 152, "CHEMICAL"),
        (170, 185, "CHEMICAL"),
        (202, 209, "CHEMICAL"),
    ]


def test_chinese_needs_no_spaces():
    terms = term_list(
        药物=["阿司匹林", "维生素B", "维生素B12"],
        疾病=["糖尿病", "2型糖尿病", "COVID-19"],
        症状=["头痛"],
    )
    text = (
        "患者有2型糖尿病，每日服用阿司匹林100mg和维生素B12。\n"
        "停用维生素B6，改用维生素Ｂ１２，COVID-19检测阴性。\n"
        "𠮷村卫生站记录：\u3000偶有头痛。\n"
    )
    assert matches(terms, text) == [
        (3, 8, "疾病"),
        (13, 17, "药物"),
        (23, 29, "药物"),
        (41, 47, "药物"),
        (48, 56, "疾病"),
        (73, 75, "症状"),
    ]


def test_a_very_long_line_gives_each_match_once():
    filler = " and the shelf was checked" * 2000
    terms = ["acetone", "sodium chloride", "1,2-dichloroethane"]
    assert mentions(terms, f"{filler} ".join(terms)) == terms


@pytest.mark.parametrize("text", ["", "  \r\n", "\u200b", "\u3164", "sodium"])
def test_text_with_no_whole_term_has_no_matches(text):
    assert matches(LABORATORY, text) == []


@pytest.mark.parametrize(
    ("term", "mention"),
    [
        ("usb - c hub", "USB-C hub"),
        ("离心 机", "离心机"),
        ("Gießen", "GIESSEN"),
        ("İzmir", "IZMIR"),
        ("ısparta", "ISPARTA"),
        ("fibrosis", "ﬁbrosis"),
        ("Crohn's", "Crohn’s"),
        ("Crohn's", "Crohnʼs"),
        ("Crohn's", "Crohn´s"),
        ("5'-nucleotidase", "5′\u2011nucleotidase"),
        ("(-)-menthol", "(−)-menthol"),
        ("37 °C", "37℃"),
        ("37℃", "37 °C"),
        ("株式会社", "㍿"),
    ],
)
def test_other_ways_to_type_a_term_match(term, mention):
    assert mentions([term], f"Then {mention} again") == [mention]
    assert key_of(term) == key_of(mention)


def test_no_match_takes_part_of_a_word_that_folds_to_several():
    assert mentions(["°", "c", "37 °"], "37℃") == []


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\r\r", "\n \t\n", "\n\u200b\n", "\u2029"])
def test_no_match_crosses_a_blank_line(gap):
    assert mentions(["sodium chloride", "sodium"], f"sodium{gap}chloride") == ["sodium"]


def test_a_short_term_in_capitals_matches_only_as_written_in_a_mixed_case_list():
    text = "who told WHO and Who of ＷＨＯ, unesco"
    assert mentions(["WHO", "UNESCO", "Red Cross"], text) == ["WHO", "ＷＨＯ", "unesco"]


def test_a_catalogue_in_capitals_matches_in_any_case_whatever_the_other_lists():
    matcher = TermMatcher([term_list(PART=["BOLT", "NUT"]), term_list(ORG=["WHO", "Unicef"])])
    assert [span.text for span in matcher.find(Document("who lost a bolt"))] == ["bolt"]


def test_an_acronym_adds_its_label_only_where_it_is_written_so():
    terms = term_list(DISEASE=["AIDS"], DEVICE=["aids"])
    assert matches(terms, "AIDS aids") == [(0, 4, "DISEASE or DEVICE"), (5, 9, "DEVICE")]


def test_the_longest_match_wins_across_lists_and_then_the_earlier():
    matcher = TermMatcher([term_list(A=["a b", "a", "x y"]), term_list(B=["b c d", "y z"])])
    assert [span.text for span in matcher.find(Document("a b c d x y z"))] == ["a", "b c d", "x y"]
    assert matcher.labels == ("A", "B")


def test_an_excluded_string_beats_its_term_and_shorter_ones_but_not_longer_ones():
    matcher = TermMatcher([term_list(X=["cold", "cold sore", "pain"])], ["COLD", "pain clinic", ""])
    spans, excluded = matcher.scan(Document("cold pain clinic, cold sore pain"))
    assert [span.text for span in spans] == ["cold sore", "pain"]
    assert excluded == [(0, 4), (5, 16)]


def test_a_match_has_the_first_id_listed_for_its_label():
    rows = [("DRUG", None), ("BRAND", "B1"), ("DRUG", "D1"), ("DRUG", "D2")]
    matcher = TermMatcher([TermList("terms.csv", [Term("aspirin", *row) for row in rows])])
    assert matcher.find(Document("Aspirin")) == [
        Span(0, 7, "DRUG", "Aspirin", id="D1", labels=("DRUG", "BRAND"))
    ]


def test_matches_keep_to_the_edges_of_given_tokens():
    text = "aspirin-induced asthma attack/s after anti-TNF"
    matcher = TermMatcher([term_list(X=["aspirin", "asthma attack", "asthma", "anti - tnf"])])
    spans = matcher.find(Document(text, tokens=split_at_spaces(text)))
    assert [span.text for span in spans] == ["asthma", "anti-TNF"]


def test_terms_without_words_are_counted_in_one_warning(caplog):
    assert mentions(["\u200b", " ", "salt"], "salt \u200b") == ["salt"]
    assert caplog.messages == [
        r"Terms left out because they have no words: 2. The first is '\u200b' in terms.csv."
    ]


def test_a_matcher_can_be_sent_to_another_process():
    matcher = pickle.loads(pickle.dumps(TermMatcher([LABORATORY])))
    assert matcher.find(Document("acetone")) == [Span(0, 7, "CHEMICAL", "acetone")]


def test_counts_by_term_show_what_never_matched():
    lists = [term_list(A=["AIDS", "WHO", "pain", "back pain"]), term_list(B=["aids"])]
    spans = TermMatcher(lists).find(Document("AIDS, hearing aids, who has Back  pain, back pain"))
    assert list(count_by_term(lists, spans).items()) == [
        (Term("AIDS", "A"), 1),
        (Term("WHO", "A"), 0),
        (Term("pain", "A"), 0),
        (Term("back pain", "A"), 2),
        (Term("aids", "B"), 2),
    ]


def words_of(text):
    return [text[start:end] for start, end in split_words(text)]


def brute_force(terms, exclude, document):
    """Try every term on every run of words, the longest runs first."""
    extents = split_words(document.text)
    edges = extents if document.tokens is None else document.tokens
    mixed_case = any(term.text != term.text.upper() for term in terms)

    def is_match(term, mention):
        if mixed_case and term.isupper() and len(term.replace(" ", "")) <= 5:
            return words_of(term) == words_of(mention)
        return words_of(term.lower()) == words_of(mention.lower())

    won = {}
    for length in range(len(extents), 0, -1):
        for (start, _), (_, end) in zip(extents, extents[length - 1 :], strict=False):
            mention = document.text[start:end]
            on_edges = start in dict(edges) and end in dict(edges).values()
            if not on_edges or "\n\n" in mention or any(a < end and start < b for a, b in won):
                continue
            if any(words_of(text.lower()) == words_of(mention.lower()) for text in exclude):
                won[start, end] = None
            elif labels := [term.label for term in terms if is_match(term.text, mention)]:
                won[start, end] = tuple(dict.fromkeys(labels))
    return won


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("alphabet", ["a A b B -", "a A é É +"])
def test_the_matcher_agrees_with_brute_force(alphabet, seed):
    rng = random.Random(seed)

    def phrase(most_words, gaps=(" ",)):
        words = rng.choices(alphabet.split(), k=rng.randint(1, most_words))
        return "".join(word + rng.choice(gaps) for word in words).strip()

    for _ in range(60):
        terms = [Term(phrase(4), rng.choice("XY")) for _ in range(rng.randint(1, 12))]
        exclude = [phrase(3) for _ in range(rng.randrange(3))]
        text = phrase(16, gaps=[" "] * 8 + ["", "\n", "\n\n"])
        document = Document(text, tokens=rng.choice([None, split_at_spaces(text)]))
        spans, excluded = TermMatcher([TermList("terms", terms)], exclude).scan(document)
        expected = sorted(brute_force(terms, exclude, document).items())
        assert [((span.start, span.end), span.labels or (span.label,)) for span in spans] == [
            (extent, labels) for extent, labels in expected if labels
        ]
        assert excluded == [extent for extent, labels in expected if not labels]


def test_any_visible_string_matches_itself():
    rng = random.Random(0)
    characters = "aZ1 -.İıßǰς½℃…´ʼﬁ㍿ｶﾞ中ー😅\u0301\u200b\u200d\xad\xa0\ufe0f\u3164\u0e33"
    for _ in range(2000):
        text = "".join(rng.choices(characters, k=rng.randint(1, 6)))
        if key := key_of(text):
            assert [key_of(mention) for mention in mentions([text, "x"], text)] == [key]
