"""One sitting at the review page: what is asked, what is answered, and when the model retrains.

Requests come on many threads, and retraining has its own. One lock guards all that they share.
"""

import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hintner.errors import HintnerError
from hintner.formats import Answer, Answers, Question
from hintner.formats.notes import counted
from hintner.progress import log
from hintner.review import journal, views
from hintner.review.audit import Audit, accuracy_of

if TYPE_CHECKING:
    from hintner.review.learner import Learner

RETRAIN_EVERY = 25
_TEACH, _AUDIT = "teach", "audit"


class Session:
    """A question stays until it is answered, so that no retraining swaps it under the user's hand.

    An answer or an undo names the question that it is meant for. One from a tab that has fallen
    behind is refused.
    """

    def __init__(self, learner: "Learner", audit: Audit, answers: Answers, file: Path) -> None:
        self.file = file
        self._learner, self._audit, self._answers = learner, audit, dict(answers)
        self._edition = learner.learn(self._lessons())
        self._lock = threading.Condition()
        self._busy = self._hurried = False
        self._error: str | None = None
        # A tab that is left open then takes the state of a later process for newer.
        self._revision = time.time_ns() // 1_000_000
        self._given: dict[str, list[Question]] = {_TEACH: [], _AUDIT: []}
        self._asked: dict[str, Question | None] = {}
        self._places: dict[Question, int] = {}
        self._proposal: dict[str, Any] | None = None
        for task in self._given:
            self._ask(task)

    def state(self) -> dict[str, Any]:
        """All that the page shows, as plain data."""
        with self._lock:
            edition, asked = self._edition, self._asked[_TEACH]
            question = asked and views.teaching(asked, self._places.get(asked, 1))
            return {
                "revision": self._revision,
                "labels": self._audit.labels,
                _TEACH: {"question": question, "last": self._last(_TEACH)},
                _AUDIT: {"question": self._proposal, "last": self._last(_AUDIT)},
                "model": {
                    "learned": len(edition.answers),
                    "waiting": self._waiting(),
                    "every": RETRAIN_EVERY,
                    "busy": self._busy,
                    "changes": edition.changes,
                    "error": self._error,
                },
                "accuracy": views.accuracy(accuracy_of(self._answers, edition.withheld)),
                "answers_file": str(self.file),
                "model_folder": str(self._learner.folder),
            }

    def answer(self, name: object, reply: object) -> None:
        """Save the reply to the question with this name, and go on to the next."""
        with self._lock:
            task, question = _named(name, self._asked, "That question was answered in another tab")
            answer = self._answer_in(reply, question)
            journal.append(self.file, question, answer)
            self._answers[question] = answer
            self._given[task].append(question)
            self._ask(task)
            self._retrain_if_due()

    def undo(self, name: object) -> None:
        """Take back the last answer, which must have this name, and ask its question again."""
        with self._lock:
            lasts = {task: given[-1] for task, given in self._given.items() if given}
            task, question = _named(name, lasts, "Another tab has gone on since that answer")
            journal.append(self.file, question, None)
            del self._answers[self._given[task].pop()]
            self._ask(task, question)

    def retrain(self) -> None:
        """Begin to learn the answers that are waiting, however few."""
        with self._lock:
            self._hurried = True
            self._retrain_if_due()

    def wait(self) -> None:
        """Return once no retraining is under way."""
        with self._lock:
            self._lock.wait_for(lambda: not self._busy)

    def catch_up(self) -> None:
        """Return once the saved model has learned every answer."""
        with self._lock:
            self.wait()
            self.retrain()
            self.wait()
            if self._error is not None and self._waiting():
                raise HintnerError(self._error)

    def finish(self) -> None:
        """Catch up, and say what is saved and what the audit makes of it."""
        if self._waiting():
            log.info("Learning the last answers. They are saved, so Ctrl+C would lose none.")
        self.catch_up()
        learned = counted(len(self._edition.answers), "answer")
        log.info("Saved the model in %s. It has learned from %s.", self._learner.folder, learned)
        sentences, precision, recall = accuracy_of(self._answers, self._edition.withheld)
        for name, estimate in (("Precision", precision), ("Recall", recall)):
            if estimate is not None:
                log.info("%s on %d audited sentences: %s.", name, sentences, estimate)

    def _lessons(self) -> Answers:
        return {q: answer for q, answer in self._answers.items() if answer in ("yes", "no")}

    def _waiting(self) -> int:
        return len(dict(self._lessons().items() ^ self._edition.answers.items()))

    def _last(self, task: str) -> dict[str, Any] | None:
        given = self._given[task]
        return views.answered(given[-1], self._answers[given[-1]]) if given else None

    def _ask(self, task: str, question: Question | None = None) -> None:
        self._revision += 1
        if task == _TEACH:
            if question is None and (chosen := self._edition.questions.next(self._answers)):
                question = chosen.question
                self._places[question] = chosen.places
            self._asked[task] = question
        else:
            self._asked[task] = question = question or self._audit.next(self._answers)
            self._proposal = None
            if question is not None:
                layout = self._audit.layouts[question.text]
                self._proposal = views.auditing(question, layout, self._edition.withheld)

    def _answer_in(self, reply: object, question: Question) -> Answer:
        if reply == "skip":
            return "skip"
        if question.kind == "audit":
            return views.marked_spans(reply, question, self._audit.layouts[question.text])
        if reply not in ("yes", "no"):
            raise HintnerError('Answer "yes", "no" or "skip".')
        return "yes" if reply == "yes" else "no"

    def _retrain_if_due(self) -> None:
        if self._busy:
            return
        exhausted = self._asked[_TEACH] is None
        if self._waiting() >= (1 if self._hurried or exhausted else RETRAIN_EVERY):
            self._busy, self._error = True, None
            self._revision += 1
            threading.Thread(target=self._retrain, args=[self._lessons()]).start()
        self._hurried = False

    def _retrain(self, lessons: Answers) -> None:
        edition, fault = self._edition, None
        try:
            edition = self._learner.learn(lessons)
        except Exception as error:  # Whatever it is, answers can still be given and saved.
            fault = f"Retraining failed, but your answers are saved. {error}"
            log.warning("%s", fault, exc_info=not isinstance(error, HintnerError))
        with self._lock:
            self._edition, self._error, self._busy = edition, fault, False
            self._revision += 1
            if self._asked[_TEACH] is None:
                self._ask(_TEACH)
            if fault is None:
                self._retrain_if_due()
            self._lock.notify_all()


def _named(
    name: object, questions: Mapping[str, Question | None], fault: str
) -> tuple[str, Question]:
    for task, question in questions.items():
        if question is not None and views.name_of(question) == name:
            return task, question
    raise HintnerError(f"{fault}, so nothing was changed. This tab is now up to date.")
