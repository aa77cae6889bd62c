"""New terms for a list, and listed terms that look wrong, from what a model finds in a text."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path

from hintner import formats
from hintner.encoding.cache import Cache
from hintner.formats import Reading, Source, suggestion_table
from hintner.formats.notes import counted, listed
from hintner.hints.matching import TermMatcher, key_of
from hintner.loading import load
from hintner.progress import log, progress
from hintner.render.pages import Excerpt
from hintner.report.doubts import doubted_terms
from hintner.report.excerpts import excerpt
from hintner.report.terms import Remembered, recall
from hintner.tagger.tagger import Tagger
from hintner.text.document import Document, Span
from hintner.text.markup import Mark
from hintner.text.terms import Term, TermList


@dataclass(frozen=True)
class NewTerm:
    """A string, and the `count` of places where the model gave it the label.

    `score` is the model's mean probability wherever the term would match, with 0 where untagged.
    """

    term: str
    label: str
    count: int
    score: float
    example: str


@dataclass(frozen=True)
class DoubtedTerm:
    """A listed term, its number of matches, and why it looks wrong."""

    term: str
    label: str
    count: int
    reason: str
    example: str


@dataclass(frozen=True)
class Suggestions:
    """The `new` terms with the best first, and the `doubted` ones with the commonest first."""

    new: list[NewTerm]
    doubted: list[DoubtedTerm]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the new terms as a table that `terms` reads. "-" is standard output."""
        suggestion_table.write(map(astuple, self.new), Path(path))


class _ReadOnlyCache(Cache):
    """Text that was trained on need not be encoded again, but only training may store any."""

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return super().get(keys) if self.size() else {}

    def put(self, values: Mapping[bytes, bytes]) -> None:
        pass


def suggest(
    model: Tagger | str | os.PathLike[str],
    text: Source,
    *,
    terms: Source | None = None,
    exclude: Source | None = None,
    encoding: str | Sequence[str] = Reading.encoding,
    pretokenized: bool = False,
    text_column: str | None = None,
    tag_names: Sequence[str] = (),
) -> Suggestions:
    """Rank what a tagger or a model folder finds in `text` that `terms` lacks, and check `terms`.

    Those are by default the terms that the model was trained on. No string of `exclude` is
    suggested.
    """
    reading = Reading(encoding, pretokenized, text_column, None, tag_names)
    tagger = model if isinstance(model, Tagger) else load(model)
    lists, unlike = _known_terms(tagger, terms, reading)
    excluded = [] if exclude is None else formats.read_strings(exclude, reading)
    excluded += tagger._model.manifest.excluded
    if strangers := {term.label for each in lists for term in each.terms} - set(tagger.labels):
        log.warning(
            "The model lacks %s, so those terms are not checked.", listed(sorted(strangers))
        )
    documents = list(_tagged(tagger, list(formats.read_texts(text, reading))))
    matcher = TermMatcher(lists, excluded)
    judged = ((each.text, matcher.find(each), each.spans) for each in documents)
    doubted = [
        DoubtedTerm(term, label, matches, reason, _in_brackets(example))
        for term, label, matches, reason, example in doubted_terms(judged, unlike)
        if label in tagger.labels
    ]
    return Suggestions(_ranked(documents, lists, excluded), doubted)


def _known_terms(tagger: Tagger, terms: Source | None, reading: Reading) -> Remembered:
    remembered = recall(tagger._model.report, tagger._folder)
    if terms is not None:
        unlike = remembered.unlike if remembered else set()
        return Remembered(formats.read_terms(terms, reading), unlike)
    if remembered is None:
        log.warning(
            "The model has no report/terms.json, so its terms are not known and all that it finds "
            "counts as new. Give your list as --terms."
        )
    elif count := sum(len(each.terms) for each in remembered.lists):
        log.info("Comparing with the %s that the model was trained on.", counted(count, "term"))
    else:
        log.info("The model was trained with no term list, so all that it finds counts as new.")
    return remembered or Remembered([], set())


def _tagged(tagger: Tagger, documents: list[Document]) -> Iterator[Document]:
    tagger = copy(tagger)
    tagger._cache = _ReadOnlyCache()
    with progress("Tagging", sum(len(document.text) for document in documents)) as advance:
        for document in tagger.tag_many(documents):
            advance(len(document.text))
            yield document


def _ranked(documents: list[Document], lists: list[TermList], excluded: list[str]) -> list[NewTerm]:
    """A term is judged by all that it would match, so one that is seldom an entity comes last."""
    key = cache(key_of)
    known = {key_of(term.text) for each in lists for term in each.terms} | {*map(key_of, excluded)}
    found: dict[str, list[tuple[Span, str]]] = defaultdict(list)
    for document in documents:
        for span in document.spans:
            found[key(span.text)].append((span, document.text))
    spellings = {
        term: Counter(" ".join(span.text.split()) for span, _ in mentions).most_common(1)[0][0]
        for term, mentions in found.items()
        if term and term not in known
    }
    candidates = TermList("suggestions", [Term(text, "") for text in spellings.values()])
    matcher = TermMatcher([*lists, candidates], excluded)
    matches = Counter(key(span.text) for document in documents for span in matcher.find(document))
    new = [_new_term(text, found[term], matches[term]) for term, text in spellings.items()]
    return sorted(new, key=lambda term: (-term.score, -term.count, term.term))


def _new_term(term: str, mentions: list[tuple[Span, str]], matches: int) -> NewTerm:
    totals: dict[str, float] = defaultdict(float)
    for span, _ in mentions:
        totals[span.label] += span.score or 0
    label = max(totals, key=totals.__getitem__)
    alike = [(span, text) for span, text in mentions if span.label == label]
    span, text = max(alike, key=lambda mention: mention[0].score or 0)
    example = excerpt(text, (span.start, span.end), [Mark(span.start, span.end, label)])
    # Finer differences mean little, and would put rare terms before common ones.
    score = round(totals[label] / max(matches, len(mentions)), 3)
    return NewTerm(term, label, len(alike), score, _in_brackets(example))


def _in_brackets(example: Excerpt) -> str:
    text, (start, end, *_) = example.text, example.marks[0]
    return " ".join(f"{text[:start]}[{text[start:end]}]{text[end:]}".split())
