"""From hints to a session: claiming the answers file, and the first training."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from hintner.errors import HintnerError
from hintner.hints.gathering import Sources
from hintner.review import journal
from hintner.review.audit import Audit
from hintner.review.session import Session
from hintner.tagger.folder import check_destination
from hintner.training import Plan

if TYPE_CHECKING:
    from hintner.methods.run import Run


@contextmanager
def open_session(
    plan: Plan, sources: Sources, folder: Path, other_answers: Sequence[Path] = ()
) -> Iterator[Session]:
    """Train a first model into `folder`, going on from the answers that lie beside it."""
    check_destination(folder)
    file = journal.beside(folder)
    with journal.claimed(file):
        files = [other for other in other_answers if other.resolve() != file.resolve()]
        files += [file] if file.exists() else []
        checked = plan.check(replace(sources, answers=files or None), None, for_audit=True)
        if checked.evidence.gold.all():
            raise HintnerError("All the text is gold, so there is nothing to ask. Add --text.")
        audit = Audit(checked.hints, plan.reading)

        # torch takes seconds to import, which a mistake in the files should not cost.
        from hintner.review.learner import Learner

        with plan.start(checked) as (run, record):
            run = cast("Run", run)
            learner = Learner(plan, checked, run, record, audit.documents, folder)
            session = Session(learner, audit, checked.hints.answers, file)
            try:
                yield session
            finally:
                # Retraining reads the vectors, which go with the run.
                session.wait()
