"""Training once on the hints, and from there again for each new set of answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hintner.assembling import assemble
from hintner.checking import Checked
from hintner.encoding.cache import Cache
from hintner.formats import Answers
from hintner.hints.findings import count_answers
from hintner.hints.verdicts import Placer
from hintner.methods import auto
from hintner.methods.auto.adjusting import Adjuster
from hintner.methods.auto.correcting import retaught
from hintner.methods.auto.learned import hand_over
from hintner.methods.loop import repeatable
from hintner.methods.record import Record
from hintner.methods.run import Run
from hintner.report.mentions import spans_as_tagged
from hintner.review.audit import Found
from hintner.review.changes import changes
from hintner.review.questions import Questions, Sentences
from hintner.text.document import Document, Span
from hintner.training import Plan


class Edition(NamedTuple):
    """A saved model: the `answers` that it knows, and its `changes` from the one before."""

    answers: Answers
    questions: Questions
    changes: dict[str, Any] | None
    withheld: Found


class Learner:
    """Every edition starts from the model of the hints, so an undone answer is unlearned."""

    def __init__(
        self,
        plan: Plan,
        checked: Checked,
        run: Run,
        record: Record,
        withheld: list[Document],
        folder: Path,
    ) -> None:
        self.folder = folder
        self._plan, self._checked, self._run, self._record = plan, checked, run, record
        self._withheld, self._withheld_vectors = withheld, _InMemory()
        self._placer = Placer(checked.hints, run.evidence)
        self._sentences = Sentences(run.evidence)
        self._learned = auto.learn(run)
        self._adjuster = Adjuster(run.evidence, self._learned)
        self._found: list[list[Span]] | None = None

    def learn(self, answers: Answers) -> Edition:
        """Train on these yes/no answers, and save the model."""
        run, learned, seed = self._run, self._learned, self._plan.seed
        answered = self._placer.with_verdicts(answers)
        verdicts, random = answered.verdicts, np.random.default_rng(seed)
        with repeatable(seed):
            opinion = self._adjuster.adjusted(verdicts)
            if verdicts:
                learned = retaught(run.evidence, learned, verdicts, opinion, random)
        trained = hand_over(run, learned)
        findings = replace(self._checked.findings, review_answers=count_answers(answers))
        checked = self._checked._replace(evidence=answered, findings=findings)
        tagger = assemble(trained, checked, self._plan.recipe(), self._record)
        tagger._cache = self._withheld_vectors
        withheld = {tagged.text: tagged.spans for tagged in tagger.tag_many(self._withheld)}
        questions = Questions(self._sentences, opinion, answers)
        tagger.save(self.folder)
        abbreviations, excluded = trained.follows_abbreviations, checked.hints.excluded
        found = spans_as_tagged(run.evidence, trained.found, abbreviations, excluded)
        before, self._found = self._found, found
        return Edition(
            answers, questions, None if before is None else changes(before, found), withheld
        )


class _InMemory(Cache):
    """Each edition tags the audit's text, which need only be encoded for the first."""

    def __init__(self) -> None:
        self._values: dict[bytes, bytes] = {}

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return {key: self._values[key] for key in keys if key in self._values}

    def put(self, values: Mapping[bytes, bytes]) -> None:
        self._values.update(values)
