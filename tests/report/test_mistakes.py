from hintner import Span
from hintner.evaluation import Reference
from hintner.formats import Reading
from hintner.report.mistakes import dev_results

TEXT = "aa bb cc dd ee ff gg hh"


def span(first, end, label):
    return Span(3 * first, 3 * end - 1, label, TEXT[3 * first : 3 * end - 1])


def marked(example):
    return [example.excerpt.text[mark.start : mark.end] for mark in example.excerpt.marks]


def test_each_error_has_one_kind_and_unknown_text_and_labels_have_none():
    gold = [span(0, 1, "A"), span(1, 3, "A"), span(3, 4, "A"), span(4, 5, "B")]
    spans = [{"start": s.start, "end": s.end, "label": s.label} for s in gold]
    dev = Reference([{"text": TEXT, "spans": spans, "unknown": [[18, 20]]}], Reading())
    found = [span(0, 1, "A"), span(2, 3, "A"), span(3, 4, "B")]
    found += [span(5, 6, "A"), span(6, 7, "A"), span(7, 8, "C")]
    results = dev_results(dev, [found])
    assert {
        kind.name: (kind.total, marked(each), each.gold and each.gold.text)
        for kind in results.kinds
        for each in kind.examples
    } == {
        "Wrong boundaries": (1, ["cc"], "bb cc"),
        "Wrong label": (1, ["dd"], "dd"),
        "Not an entity": (1, ["ff"], None),
        "Missed": (1, ["ee"], None),
    }
    assert (results.scores.precision, results.scores.recall) == (0.25, 0.25)


def test_against_answers_only_answered_labels_can_be_wrong():
    rows = [{"text": TEXT, "A": "yes", "B": "no"}, {"text": TEXT, "A": "yes", "B": ""}]
    results = dev_results(Reference(rows, Reading()), [[span(0, 1, "B")]] * 2)
    totals = [(kind.name, kind.total) for kind in results.kinds]
    assert totals == [("Nothing found in a yes", 2), ("Found in a no", 1)]
