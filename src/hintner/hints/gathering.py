"""Reading every hint of a run, and bringing together what they say about the same text."""

import heapq
import os
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from hintner import formats
from hintner.errors import HintnerError
from hintner.formats import Answers, Reading, Source
from hintner.hints.matching import TermMatcher
from hintner.progress import log
from hintner.text.answers import PresenceTable
from hintner.text.document import Document, Span
from hintner.text.layout import lay_out
from hintner.text.terms import TermList
from hintner.text.words import split_words

MAX_WORDS = 400_000
# A longer document is sampled in parts.
_LONGEST_SAMPLED = 5_000


@dataclass(frozen=True)
class Sources:
    """Where the hints are."""

    text: Source | None = None
    terms: Source | None = None
    exclude: Source | None = None
    presence: Source | None = None
    gold: Source | None = None
    partial: Source | None = None
    phrases: Source | None = None
    answers: Source | None = None


@dataclass
class Example:
    """A text and all that is said about it, apart from term matches.

    The document's own spans are gold, and complete for the `gold_labels`, which are None for a text
    from no gold file. `marks` are spans from partial annotation.
    """

    document: Document
    gold_labels: frozenset[str] | None = None
    marks: list[Span] = field(default_factory=list)
    answers: list[dict[str, bool]] = field(default_factory=list)


@dataclass(frozen=True)
class Hints:
    """Everything that a run was given. `mines_phrases` stands for `--phrases auto`.

    `answers` come from `hintner review`, and `withheld` is the text that it keeps for its audit.
    """

    labels: tuple[str, ...]
    examples: list[Example]
    term_lists: list[TermList]
    excluded: list[str]
    matcher: TermMatcher
    phrases: list[str] = field(default_factory=list)
    mines_phrases: bool = False
    answers: Answers = field(default_factory=dict)
    withheld: list[Document] = field(default_factory=list)


def gather(sources: Sources, reading: Reading, max_words: int, seed: int) -> Hints:
    """Read the hints. Only raw text is sampled."""
    _check_enough(sources)
    term_lists = [] if sources.terms is None else formats.read_terms(sources.terms, reading)
    excluded = [] if sources.exclude is None else formats.read_strings(sources.exclude, reading)
    matcher = TermMatcher(term_lists, excluded)
    phrases, mines_phrases = _phrases(sources.phrases, reading)
    gold = [list(formats.read_annotated(file, reading)) for file in _files(sources.gold)]
    _warn_of_predictions(document for documents in gold for document in documents)
    partial = [d for file in _files(sources.partial) for d in formats.read_annotated(file, reading)]
    tables = [] if sources.presence is None else formats.read_presence(sources.presence, reading)
    answers = {} if sources.answers is None else formats.read_answers(sources.answers)
    texts = [] if sources.text is None else formats.read_texts(sources.text, reading)

    labels = {*matcher.labels, *_labels_in(partial)}
    labels.update(*map(_labels_in, gold), *(table.labels for table in tables))
    if not labels:
        raise HintnerError("The hints mark no entity, so there is nothing to learn. Add --terms.")
    examples: list[Example] = []
    for documents in gold:
        # A file that marks nothing can only be meant as text without any entity.
        complete_for = frozenset(_labels_in(documents) or labels)
        examples += [Example(document, complete_for) for document in documents]
    _add_marks_and_answers(examples, partial, tables)
    hinted = {example.document.text for example in examples}
    raw = (document for document in texts if document.text not in hinted)
    examples += map(Example, sample(raw, max_words, seed))
    names = tuple(sorted(labels))
    return Hints(names, examples, term_lists, excluded, matcher, phrases, mines_phrases, answers)


def _phrases(source: Source | None, reading: Reading) -> tuple[list[str], bool]:
    """The listed phrases, and whether more are to be mined. Among other strings, "auto" is one."""
    items = list(source) if isinstance(source, list | tuple) else [source]
    if [item for item in items if isinstance(item, str)] == ["auto"]:
        others = [item for item in items if not isinstance(item, str)]
        return formats.read_phrases(others, reading), True
    return [] if source is None else formats.read_phrases(source, reading), False


def _check_enough(sources: Sources) -> None:
    annotated = any(hint is not None for hint in (sources.gold, sources.partial, sources.presence))
    if not annotated and sources.terms is None:
        fault = (
            "There are no hints to learn from."
            if sources.answers is None
            else "--answers corrects what is learned from the hints that hintner review was given."
        )
        raise HintnerError(f"{fault} Give --terms, --presence, --gold or --partial.")
    if not annotated and sources.text is None:
        raise HintnerError("A term list needs text to be found in. Give --text as well.")


def _warn_of_predictions(gold: Iterable[Document]) -> None:
    for document in gold:
        if any(span.score is not None for span in document.spans):
            log.warning(
                "%s has spans with a score, as a model's predictions do. Unless someone has "
                "corrected this file, give it as --partial and not as --gold.",
                document.origin,
            )
            return


def _files(source: Source | None) -> list[Source]:
    if isinstance(source, list | tuple) and all(isinstance(x, str | os.PathLike) for x in source):
        return list(source)
    return [] if source is None else [source]


def _labels_in(documents: list[Document]) -> set[str]:
    return {label for d in documents for span in d.spans for label in span.labels or [span.label]}


def _add_marks_and_answers(
    examples: list[Example], partial: list[Document], tables: list[PresenceTable]
) -> None:
    by_text: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        by_text[example.document.text].append(example)

    def example_of(document: Document) -> Example:
        same = by_text[document.text]
        if not same:
            same.append(Example(replace(document, spans=[], unknown=[])))
            examples.append(same[0])
        return same[0]

    for document in partial:
        example_of(document).marks += document.spans
    for table in tables:
        for document, answers in table.rows:
            example_of(document).answers.append(answers)


def sample(documents: Iterable[Document], max_words: int, seed: int) -> list[Document]:
    """A uniform sample in the order of the input, which is never all in memory."""
    if max_words < 1:
        raise HintnerError(f"--max-words is {max_words}. Give a number above 0.")
    if not 0 <= seed < 2**63:
        raise HintnerError(f"--seed is {seed}. Give a small whole number, such as 0 or 1.")
    draws = random.Random(seed)
    kept: list[tuple[float, int, int, Document]] = []
    seen = held = 0
    for position, (document, words) in enumerate(_in_parts(documents, max_words)):
        heapq.heappush(kept, (draws.random(), position, words, document))
        seen += words
        held += words
        while held > max_words and len(kept) > 1:
            held -= heapq.heappop(kept)[2]
    if held < seen:
        log.warning(
            "Using a random %s of the %s words of text. Raise --max-words to use more.",
            f"{held:,}",
            f"{seen:,}",
        )
    return [entry[3] for entry in sorted(kept, key=lambda entry: entry[1])]


def _in_parts(documents: Iterable[Document], max_words: int) -> Iterator[tuple[Document, int]]:
    for document in documents:
        words = len(split_words(document.text))
        if words <= min(max_words, _LONGEST_SAMPLED):
            yield document, words
            continue
        layout = lay_out(document)
        for first, end in pairwise(layout.passages.tolist()):
            start, stop = int(layout.starts[first]), int(layout.ends[end - 1])
            tokens = None
            if document.tokens:
                starts = layout.starts[first:end][layout.may_start[first:end]] - start
                ends = layout.ends[first:end][layout.may_end[first:end]] - start
                tokens = list(zip(starts.tolist(), ends.tolist(), strict=True))
            yield replace(document, text=document.text[start:stop], tokens=tokens), end - first
