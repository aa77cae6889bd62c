"""What is worth knowing about a run's hints before any training."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from hintner.errors import HintnerError
from hintner.formats import Answers
from hintner.formats.notes import listed
from hintner.hints.evidence import NO, YES, Evidence
from hintner.hints.gathering import Hints
from hintner.hints.matching import count_by_term, key_of
from hintner.text.document import Document, Span
from hintner.text.terms import Term

_MOST_MATCHED = 15
_CONTEXT_CHARACTERS = 35
_FEW_ANSWERS = 30
_FEW_EXAMPLES = 10


@dataclass(frozen=True)
class LabelCounts:
    """The hints for one label."""

    terms: int
    matches: int
    gold: int
    marked: int
    yes: int
    no: int


@dataclass(frozen=True)
class FrequentTerm:
    """A term, its matches, and the text around one of them."""

    term: str
    label: str
    count: int
    context: str


@dataclass(frozen=True)
class Findings:
    """The content of `hintner check --json`."""

    files: list[str]
    documents: int
    words: int
    labels: dict[str, LabelCounts]
    most_matched: list[FrequentTerm]
    never_matched: list[str]
    terms_with_several_labels: dict[str, list[str]]
    labels_differing_in_case: list[list[str]]
    conflicts: dict[str, list[str]]
    dev_in_training: list[str]
    warnings: list[str]
    review_answers: dict[str, int] = field(default_factory=dict)


def examine(hints: Hints, evidence: Evidence, dev: list[Document], files: list[str]) -> Findings:
    """Look the hints over. `files` says how each file was read."""
    documents = [example.document for example in hints.examples]
    matches = [(span, document) for document in documents for span in hints.matcher.find(document)]
    by_term = count_by_term(hints.term_lists, (span for span, _ in matches))
    labels = _count_by_label(hints, evidence, by_term, [span for span, _ in matches])
    _check_learnable(hints, evidence, labels)
    matched = {term.text for term, count in by_term.items() if count}
    alike = _groups((label.casefold(), label) for label in hints.labels)
    seen = _seen_in(documents, dev)
    warnings = [
        f"The labels {listed(group)} differ only in case, and count as different types."
        for group in alike.values()
    ]
    warnings += [
        f"No term of {term_list.name} occurs in the text."
        for term_list in hints.term_lists
        if not any(by_term[term] for term in term_list.terms)
    ]
    warnings += filter(None, (_shortage(label, counts) for label, counts in labels.items()))
    if seen:
        warnings.append(
            f"{len(seen):,} of the {len(dev):,} dev documents are also in the training text, "
            f"such as {seen[0]}. Scores on them may flatter the model."
        )
    return Findings(
        files=files,
        documents=len(documents),
        words=len(evidence),
        labels=labels,
        most_matched=_most_matched(by_term, matches),
        never_matched=list(dict.fromkeys(t.text for t in by_term if t.text not in matched)),
        terms_with_several_labels=_with_several_labels(by_term),
        labels_differing_in_case=list(alike.values()),
        conflicts=evidence.conflicts,
        dev_in_training=seen,
        warnings=warnings,
        review_answers=count_answers(hints.answers),
    )


def count_answers(answers: Answers) -> dict[str, int]:
    """How many of the review's answers are of each kind."""
    return dict(Counter("audited" if isinstance(a, tuple) else a for a in answers.values()))


def _count_by_label(
    hints: Hints, evidence: Evidence, terms: Iterable[Term], matches: list[Span]
) -> dict[str, LabelCounts]:
    def count(spans: Iterable[Span]) -> Counter[str]:
        return Counter(label for span in spans for label in span.labels or [span.label])

    listed_terms, matched = Counter(term.label for term in terms), count(matches)
    gold = count(span for example in hints.examples for span in example.document.spans)
    marked = count(span for example in hints.examples for span in example.marks)
    yes, no = ((evidence.answers == answer).sum(axis=0).tolist() for answer in (YES, NO))
    return {
        label: LabelCounts(
            listed_terms[label], matched[label], gold[label], marked[label], yes[index], no[index]
        )
        for index, label in enumerate(hints.labels)
    }


def _check_learnable(hints: Hints, evidence: Evidence, labels: dict[str, LabelCounts]) -> None:
    if hints.term_lists and not any(counts.matches for counts in labels.values()):
        terms = hints.term_lists[0].terms
        raise HintnerError(
            f"No term of {', '.join(term_list.name for term_list in hints.term_lists)} occurs in "
            f"the text. The first were read as {listed((term.text for term in terms), 3)}. Check "
            "the columns and the language, or give more text."
        )
    if evidence.counts["gold spans"] or len(evidence.matches):
        return
    if any(counts.yes and counts.no for counts in labels.values()):
        return
    if any(counts.yes for counts in labels.values()):
        raise HintnerError(
            f"No label of {listed(labels)} has both a yes and a no, so nothing tells its mentions "
            "from other words. Add rows without them, or give --blank-means no."
        )
    if denied := [label for label, counts in labels.items() if counts.no]:
        raise HintnerError(
            f"No row is answered yes for {listed(denied)}, so there is no mention to learn from. "
            "Add rows that have one."
        )
    causes = "".join(f" There are {cause}." for cause in evidence.conflicts)
    raise HintnerError(f"No hint marks an entity that can be used.{causes} Add --terms.")


def _shortage(label: str, counts: LabelCounts) -> str | None:
    spans = counts.matches + counts.gold + counts.marked
    if not spans and not (counts.yes and counts.no):
        lack = "never answered no" if counts.yes else "never matched, marked or answered yes"
        return f"{label!r} is {lack}, so the model will not find it."
    if (counts.yes or counts.no) and min(counts.yes, counts.no) < _FEW_ANSWERS:
        return (
            f"{label!r} has too few answers to learn much from: {counts.yes:,} yes and "
            f"{counts.no:,} no. Collect at least {_FEW_ANSWERS} of each, and hundreds if you can."
        )
    if not counts.yes and spans < _FEW_EXAMPLES:
        return f"{label!r} has too few mentions to learn much from: {spans}. Add terms or text."
    return None


def _most_matched(
    by_term: dict[Term, int], matches: list[tuple[Span, Document]]
) -> list[FrequentTerm]:
    first_matches = {key_of(span.text): (span, document) for span, document in reversed(matches)}
    frequent: dict[str, FrequentTerm] = {}
    for term, count in Counter(by_term).most_common():
        if not count or len(frequent) == _MOST_MATCHED:
            break
        key = key_of(term.text)
        span, document = first_matches[key]
        before = document.text[max(0, span.start - _CONTEXT_CHARACTERS) : span.start]
        after = document.text[span.end : span.end + _CONTEXT_CHARACTERS]
        context = " ".join(f"{before}[{span.text}]{after}".split())
        frequent.setdefault(key, FrequentTerm(term.text, term.label, count, context))
    return list(frequent.values())


def _with_several_labels(terms: Iterable[Term]) -> dict[str, list[str]]:
    """Each as it was first written, so that the user can search the list for it."""
    written: dict[str, str] = {}
    return _groups((written.setdefault(key_of(t.text), t.text), t.label) for t in terms)


def _groups(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The keys that have several distinct values, with those."""
    firsts: dict[str, str] = {}
    groups: dict[str, dict[str, None]] = defaultdict(dict)
    for key, value in pairs:
        if firsts.setdefault(key, value) != value:
            groups[key] |= {firsts[key]: None, value: None}
    return {key: list(values) for key, values in groups.items()}


def _seen_in(training: list[Document], dev: list[Document]) -> list[str]:
    """The places of the dev documents that are training documents too, whatever the spacing."""

    def bare(document: Document) -> str:
        return "".join(document.text.split())

    texts = set(map(bare, training)) if dev else set()
    return [document.origin for document in dev if bare(document) in texts]
