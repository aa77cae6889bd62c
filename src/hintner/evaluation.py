"""Scoring a model, or a file of predictions, against gold spans or yes/no answers."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from hintner import formats
from hintner.errors import HintnerError
from hintner.formats import Reading, Source
from hintner.progress import log, progress
from hintner.scoring import Scores, score_sentences, score_spans
from hintner.tagger.folder import holds_model
from hintner.tagger.tagger import Tagger, load
from hintner.text.document import Document, Span


class Reference:
    """The right answers: documents with gold spans, or the rows of a yes/no table."""

    def __init__(self, source: Source, reading: Reading) -> None:
        self.answers: list[dict[str, bool]] | None = None
        if formats.holds_presence(source, reading):
            rows = [row for table in formats.read_presence(source, reading) for row in table.rows]
            self.documents = [row.document for row in rows]
            self.answers = [row.answers for row in rows]
            self.labels = {label for row in rows for label in row.answers}
        else:
            self.documents = list(formats.read_annotated(source, reading))
            self.labels = {span.label for document in self.documents for span in document.spans}

    def score(self, found: Iterable[list[Span]]) -> Scores:
        """Judge the spans that were found in each document."""
        if self.answers is not None:
            present = ({span.label for span in spans} for spans in found)
            return score_sentences(zip(self.answers, present, strict=True))
        pairs = zip(self.documents, found, strict=True)
        return score_spans((gold, Document(gold.text, spans)) for gold, spans in pairs)


def evaluate(
    model: Tagger | Source,
    gold: Source,
    *,
    encoding: str | Sequence[str] = Reading.encoding,
    pretokenized: bool = False,
    text_column: str | None = None,
    blank_means: str | None = None,
    tag_names: Sequence[str] = (),
) -> Scores:
    """Score a tagger, a model folder, or predictions for the same texts in the same order.

    A span counts if its start, end and label are all right. With a yes/no table as `gold`, what is
    scored is whether each label occurs in each row.
    """
    reading = Reading(encoding, pretokenized, text_column, blank_means, tag_names)
    if isinstance(model, str | os.PathLike) and holds_model(Path(model)):
        model = load(model)
    reference = Reference(gold, reading)
    if isinstance(model, Tagger):
        found = list(_tagged(model, reference.documents))
    else:
        found = list(_paired(formats.read_annotated(model, reading), reference.documents))
    if strangers := {span.label for spans in found for span in spans} - reference.labels:
        log.warning("Predicted, but never used in the gold: %s.", ", ".join(sorted(strangers)))
    return reference.score(found)


def _tagged(tagger: Tagger, documents: list[Document]) -> Iterator[list[Span]]:
    with progress("Tagging", sum(len(document.text) for document in documents)) as advance:
        for document in tagger.tag_many(documents):
            advance(len(document.text))
            yield document.spans


def _paired(predictions: Iterable[Document], gold: list[Document]) -> Iterator[list[Span]]:
    fix = "Predictions must be for the gold's texts, in its order."
    for number, (predicted, right) in enumerate(zip_longest(predictions, gold), 1):
        if predicted is None or right is None:
            short = "predictions end" if predicted is None else "gold ends"
            raise HintnerError(f"The {short} before document {number}. {fix}")
        if predicted.text != right.text:
            same = len(os.path.commonprefix([predicted.text, right.text]))  # noqa: RUF071
            place = slice(max(0, same - 10), same + 30)
            raise HintnerError(
                f"{predicted.origin} has {predicted.text[place]!r} where {right.origin} has "
                f"{right.text[place]!r}. {fix}"
            )
        yield predicted.spans
