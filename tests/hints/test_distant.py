import pytest
import tiny

from hintner.formats import Reading
from hintner.hints.distant import distant_set
from hintner.hints.gathering import Sources, gather
from hintner.hints.settling import settle

GOLD = [{"text": "He took codeine", "spans": [{"start": 8, "end": 15, "label": "DRUG"}]}]
TERMS = {"DRUG": ["aspirin", "St. John's wort"]}


def evidence_of(**sources):
    return settle(gather(Sources(**sources), Reading(), 10_000, 0))


def words_of(evidence, chosen):
    words = [word for layout in evidence.layouts for word in layout.words()]
    return [word for word, is_chosen in zip(words, chosen, strict=True) if is_chosen]


def test_the_distant_set_is_the_sentences_with_a_match():
    text = ["It rained. She took aspirin. We left.", "Nothing here.", "Try St. John's wort"]
    evidence = evidence_of(gold=GOLD, text=text, terms=TERMS)
    distant = distant_set(evidence)
    assert len(distant) == 2
    assert " ".join(words_of(evidence, distant.words_of())) == (
        "She took aspirin . Try St . John ' s wort"
    )


def test_matched_words_take_their_type_and_others_any_tag():
    evidence = evidence_of(gold=GOLD, text=["She took aspirin"], terms=TERMS)
    assert distant_set(evidence).allowed.sum(axis=1).tolist() == [1, 1, 1, 5, 5, 1]


def test_with_phrases_only_they_may_take_any_tag():
    text = ["Folic acid or aspirin by auto"]
    evidence = evidence_of(gold=GOLD, text=text, terms=TERMS, phrases=["folic acid", "auto"])
    allowed = distant_set(evidence).allowed
    assert words_of(evidence, allowed.all(axis=1)) == ["Folic", "acid", "auto"]
    outside = allowed[:, 0] & (allowed.sum(axis=1) == 1)
    assert words_of(evidence, outside) == ["He", "took", "or", "by"]


def test_phrases_that_never_occur_are_noted(caplog):
    evidence_of(text=["She took aspirin"], terms=TERMS, phrases=["folic acid"])
    assert "No phrase of --phrases occurs" in caplog.text


@pytest.mark.parametrize("gold", [None, GOLD])
def test_phrases_are_mined_where_nothing_else_is_known_to_be_outside_a_label(gold, caplog):
    evidence = evidence_of(gold=gold, text=tiny.texts(), terms=tiny.terms(left_out=2))
    distant = distant_set(evidence)
    assert (~distant.allowed[distant.words_of(), 1:].any(axis=1)).mean() > 0.5
    assert "Going on with --phrases auto" in caplog.text


def test_mining_finds_unlisted_mentions_and_leaves_most_words_outside():
    evidence = evidence_of(text=tiny.texts(400), terms=tiny.terms(left_out=2), phrases="auto")
    mined = set(words_of(evidence, evidence.phrases))
    assert mined >= {"aspirin", "ibuprofen", "nausea"}
    assert not mined & {"the", "was", "took", "."}
    assert evidence.phrases.mean() < 0.3


def test_mining_reads_text_without_spaces():
    goods = ["牛奶", "手机", "面膜", "大米", "饼干", "茶叶", "纸巾", "水杯", "毛衣", "电脑"]
    frames = ["我要买{}", "{}多少钱", "有没有{}啊", "给我看看{}吧", "你好", "怎么退货"]
    text = [frame.format(good) for good in goods for frame in frames]
    evidence = evidence_of(text=text, terms={"GOOD": goods[1:]}, phrases="auto")
    mined = set(words_of(evidence, evidence.phrases))
    assert mined >= set("牛奶")
    assert not mined & set("我要多少")


@pytest.mark.parametrize("text", ["aspirin", "aspirin !", "+ and -", "+", "a aspirin"])
def test_mining_copes_with_next_to_no_text(text):
    evidence = evidence_of(text=[text], terms={"DRUG": ["aspirin", "+"]}, phrases="auto")
    assert evidence.phrases.shape == (len(evidence),)


def test_check_takes_a_list_and_mining_together(run_cli, corpus, tmp_path):
    (tmp_path / "phrases.txt").write_text("the bus\n")
    hints = "--text", corpus / "raw.txt", "--terms", corpus / "terms.tsv"
    outcome = run_cli("check", *hints, "--phrases", "auto", "--phrases", tmp_path / "phrases.txt")
    assert outcome.code == 0
    assert "1 phrase" in outcome.err
    assert "Mined" in outcome.err
    assert run_cli("check", *hints, "--phrases", tmp_path / "missing.txt").code == 2
