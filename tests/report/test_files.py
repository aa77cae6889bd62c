"""The page, from the plain data of a run and from each method."""

import re
from html import unescape
from types import SimpleNamespace

import numpy as np
import pytest
import tiny

import hintner
from hintner.checking import check
from hintner.formats import Reading, write_documents
from hintner.hints.gathering import Sources
from hintner.methods.record import Curve, Record
from hintner.methods.run import Trained
from hintner.report.files import report_files
from hintner.report.mentions import Mentions, spans_as_tagged

SCRIPT = "<script>window.ran = 1</script>"
LABELS = [SCRIPT, "دواء", "药物🎉", "\"><img src=x onerror='window.ran = 1'>" + "W" * 60]
TERMS = dict(zip(LABELS, [[SCRIPT], ["الأسبرين"], ["阿司匹林"], ["🎉", "x" * 300]], strict=True))
TEXTS = [
    f"She typed {SCRIPT} and </style><b>left</b>.",
    "تناول المريض الأسبرين 100 mg بعد الغداء.",
    "患者今天服用了阿司匹林和布洛芬，头痛减轻了。",
    f"A party 🎉 with half \ud83d and {'x' * 300} too.",
]


def page_of(text, terms, found, dev=None, warnings=(), exclude=None, **fields):
    """`found` makes the model's spans from the matches, both [spans, 3]."""
    checked = check(Sources(text, terms, exclude), dev, Reading(), 10**6)
    evidence = checked.evidence
    spans = found(np.column_stack([evidence.matches, evidence.match_labels.argmax(axis=1)]))
    encoder = SimpleNamespace(info=SimpleNamespace(name=SCRIPT))
    trained = Trained(encoder, b"", None, spans, **fields)
    tagged = spans_as_tagged(evidence, spans, False, checked.hints.excluded)
    mentions = Mentions(checked.hints, evidence, tagged)
    record = Record([Curve("Round 1", "loss", [2.0, 1.0], "2 steps")], list(warnings))
    recipe = {"method": "auto", "seed": 0}
    return report_files(trained, checked, mentions, recipe, record)["index.html"]


def section(page, name):
    markup = re.search(f'<section id="{name}">(.*?)</section>', page, re.DOTALL)[1]
    return " ".join(unescape(re.sub("<[^>]*>", " ", markup)).split())


def saved_page(folder):
    return (folder / "report" / "index.html").read_text("utf-8")


@pytest.fixture(scope="module")
def small_page():
    texts = ["Took aspirin with water.", "Took Naproxen.", "Took naproxen with aspirin."]
    found = np.array([[1, 2, 0], [6, 7, 0], [9, 10, 0], [11, 12, 0]])
    terms = {"DRUG": ["aspirin", "water", "codeine"]}
    return page_of(texts, terms, lambda _: found, coverage={"DRUG": 0.3})


def test_matches_and_new_finds_are_told_apart(small_page):
    assert "DRUG 2 hinted · 2 new" in section(small_page, "summary")
    assert section(small_page, "finds").endswith("DRUG Naproxen 2")
    assert set(re.findall(r'<mark class="(\w+)"[^>]*>(\w+)', small_page)) == {
        *(("hinted", "aspirin"), ("new", "Naproxen"), ("new", "naproxen"), ("untagged", "water"))
    }


def test_the_page_says_what_each_hint_gave_and_what_to_do_next(small_page):
    assert "Terms Matches Estimated coverage DRUG 3 3 30%" in section(small_page, "hints")
    assert "never match (1): codeine" in section(small_page, "hints")
    assert "water · 1 match · not tagged in 1 of 1" in section(small_page, "doubts")
    for advice in ("such as 'water'", "miss most mentions of 'DRUG'", "hintner review"):
        assert advice in section(small_page, "next")


def test_an_excluded_string_is_no_find_since_the_tagger_never_gives_it():
    found = np.array([[0, 1, 0], [1, 2, 0]])
    page = page_of(["Water aspirin"], {"DRUG": ["aspirin"]}, lambda _: found, exclude=["water"])
    assert "DRUG 1 hinted · 0 new" in section(page, "summary")


def test_without_a_dev_set_no_accuracy_is_shown(small_page):
    assert "Accuracy is not measured" in small_page
    assert not re.search("F1|[Pp]recision|[Rr]ecall", small_page)


def test_many_warnings_are_folded_and_none_is_lost():
    warnings = [f"Fault {number}." for number in range(9)]
    page = page_of(tiny.texts(60), tiny.terms(), lambda matches: matches, warnings=warnings)
    assert page.index("Fault 0.") < page.index("6 more warnings") < page.index("Fault 8.")


def test_a_model_that_finds_nothing_has_a_page_that_says_so():
    page = page_of(tiny.texts(20), tiny.terms(), lambda matches: matches[:0])
    assert "finds no 'DRUG', 'SYMPTOM'" in section(page, "next")


def test_the_page_stays_small_whatever_the_text():
    texts = [" ".join(f"drug{n} other{n}" for n in range(at, 5000, 2)) for at in (0, 1)]
    terms = {"DRUG": [f"drug{n}" for n in range(6000)]}
    page = page_of(texts, terms, lambda matches: matches + np.array([1, 1, 0]))
    assert "of 5,000 in all" in page
    assert len(page) < 60_000


def test_auto_and_attention_write_a_page(crf_model, attention_model):
    assert "Gold loss" in section(saved_page(crf_model), "curves")
    page = saved_page(attention_model)
    assert "Held-out answers" in section(page, "curves")
    assert "--heat:" in page.partition("</style>")[2]


def test_tag_writes_a_page_with_its_spans_and_their_heat(run_cli, crf_model, corpus):
    command = ["tag", crf_model, corpus / "test.jsonl"]
    page = run_cli(*command, "--to", "html", "--explain").out
    spans = [span for record in run_cli(*command).records for span in record["spans"]]
    assert re.findall("<bdi>(.*?)</bdi>", page) == [span["label"] for span in spans] != []
    assert "--heat:" in page.partition("</style>")[2]


def test_partial_rl_shows_what_it_removed_and_the_scores_that_evaluate_gives(tiny_bert, tmp_path):
    dev = tiny.records(30, seed=3)
    tagger = hintner.train(
        gold=tiny.records(20),
        text=tiny.texts(30, seed=2),
        terms=tiny.terms(),
        dev=dev,
        method="partial-rl",
        encoder=tiny_bert,
        config={"partial": {"epochs": 1, "rate": 0.02}, "partial-rl": {"epochs": 1}},
    )
    tagger.save(tmp_path)
    page = saved_page(tmp_path)
    removed = (tmp_path / "report" / "removed.jsonl").read_text().splitlines()
    assert f"without {len(removed)} sentence" in section(page, "removed")
    assert f"{100 * hintner.evaluate(tagger, dev).f1:.1f} F1" in section(page, "summary")
    assert "Denoising sentences removed" in section(page, "curves")


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """A report with every section, and a page of `--to html`, full of awkward strings."""
    folder = tmp_path_factory.mktemp("pages")
    documents = []
    for text, (label, (term, *_)) in zip(TEXTS, TERMS.items(), strict=True):
        start = text.index(term)
        documents.append(hintner.Document(text, [hintner.Span(start, start + len(term), label)]))
    write_documents(documents, folder / "tagged.html")
    page = page_of(
        TEXTS,
        TERMS,
        lambda matches: np.vstack([[0, 1, 0], matches[:-1]]),
        dev=list(map(hintner.formats.to_record, documents)),
        warnings=[SCRIPT],
        found_in_dev=np.array([[0, 1, 1], [2, 4, 0]]),
        removed=documents,
    )
    (folder / "report.html").write_text(page, "utf-8")
    return folder


@pytest.mark.parametrize("name", ["report.html", "tagged.html"])
def test_in_a_browser_strings_stay_text_and_fit_a_phone(browser, pages, name):
    # With the page's own policy off, escaping alone has to hold.
    page = browser.new_page(viewport={"width": 320, "height": 640}, bypass_csp=True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((pages / name).as_uri())
    assert requests == [page.url]
    assert page.evaluate("window.ran") is None
    assert page.locator("script, img").count() == 0
    assert set(page.locator("mark bdi").all_text_contents()) == set(LABELS)
    assert "</style><b>left</b>" in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    arabic = page.locator("p.hintner", has_text="المريض").first
    assert arabic.evaluate("p => getComputedStyle(p).direction") == "rtl"


def test_the_keyboard_reaches_every_section_and_opens_what_is_folded(browser, tmp_path):
    (tmp_path / "index.html").write_text(
        page_of(tiny.texts(60), tiny.terms(), lambda matches: matches[:1]), "utf-8"
    )
    page = browser.new_page(viewport={"width": 800, "height": 400})
    page.goto((tmp_path / "index.html").as_uri())
    targets = page.eval_on_selector_all("a", "links => links.map(link => link.hash)")
    assert all(page.locator(target).count() == 1 for target in targets)
    for _ in range(1 + targets.index("#doubts")):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_url("**#doubts")
    page.keyboard.press("Tab")
    assert not page.locator("#doubts details li").first.is_visible()
    page.keyboard.press("Enter")
    assert page.locator("#doubts details li").first.is_visible()
