"""What `hintner review` gains, with gold answering through the page's own routes.

A row is CORPUS/MEASURE:

- test: F1 after no questions, after 300 chosen ones, and after 300 random ones of two kinds;
  the seconds of a retraining; and how often the audit's intervals hold the true value.
- dev: the same without the audit, on the dev split and half of the text. Defaults are chosen here.
- first-train: the seconds of `hintner train` with an empty cache, and then with a full one.

The page's routes are internal, and so is much else that this uses.
"""

import hashlib
import json
import random
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import harness
import training_cost

import hintner
from hintner import formats
from hintner.hints import withholding
from hintner.hints.gathering import Example, Sources
from hintner.hints.places import Places, bare
from hintner.review import audit, session
from hintner.review.opening import open_session
from hintner.review.questions import Asked, Questions
from hintner.training import Plan
from hintner.web.review import ReviewServer

QUESTIONS = 300
DRAWS, AUDITED = 200, 50
# The term list, the files with the gold of raw.txt, and the lines of it that are used for dev.
CORPORA = {
    "bc5cdr": ("terms_fifth.tsv", ["train.jsonl", "dev.jsonl"], 500),
    "conll2003": ("terms.tsv", ["train.conll"], 7000),
}


class Oracle:
    """Answers from gold, knowing only what the page shows."""

    def __init__(self, documents: list[hintner.Document]) -> None:
        self._documents, self._places = documents, Places(documents)

    def spans_in(self, text: str) -> set[tuple[int, int, str]]:
        """The gold spans within a quotation, counting only its visible characters."""
        number, characters = next(self._places.find(text))
        return {
            (*characters.searchsorted([span.start, span.end]).tolist(), span.label)
            for span in self._documents[number].spans
            if characters[0] <= span.start <= characters[-1]
        }

    def answer(self, question: dict[str, Any]) -> str:
        before, subject, label = question["before"], question["subject"], question["label"]
        spans = self.spans_in(before + subject + question["after"])
        if question["kind"] == "sentence":
            return "yes" if any(span[2] == label for span in spans) else "no"
        return "yes" if (len(bare(before)), len(bare(before + subject)), label) in spans else "no"

    def marks(self, question: dict[str, Any]) -> list[dict[str, Any]]:
        """A gold span that cuts a word is marked over the whole word, as a person would have to."""
        words, marks = question["words"], []
        word_at = [number for number, word in enumerate(words) for _ in bare(word)]
        for start, end, label in sorted(self.spans_in("".join(words))):
            first, last = word_at[start], word_at[min(end, len(word_at)) - 1]
            if not marks or marks[-1]["end"] <= first:
                marks.append({"first": first, "end": last + 1, "label": label})
        return marks


def ask(server: ReviewServer, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
    connection = HTTPConnection("127.0.0.1", server.server_port)
    content = None if body is None else json.dumps(body)
    connection.request(
        "POST" if content else "GET", path, content, {"Content-Type": "application/json"}
    )
    reply = json.load(connection.getresponse())
    connection.close()
    if "error" in reply:
        raise RuntimeError(reply["error"])
    return reply["state"]


@contextmanager
def serving(sitting: session.Session) -> Iterator[ReviewServer]:
    with ReviewServer() as server:
        server.session = sitting
        threading.Thread(target=server.serve, args=[sitting], daemon=True).start()
        yield server
        server.shutdown()


def teach(sitting: session.Session, oracle: Oracle) -> list[float]:
    """Answer the questions, and return the seconds of each retraining, which is waited for."""
    seconds = []
    with serving(sitting) as server:
        state = ask(server, "/state")
        for _ in range(QUESTIONS):
            question = state["teach"]["question"]
            started = time.perf_counter()
            state = ask(
                server, "/answer", {"id": question["id"], "answer": oracle.answer(question)}
            )
            if state["model"]["busy"]:
                sitting.wait()
                seconds.append(time.perf_counter() - started)
        ask(server, "/finish", {})
    return seconds


def random_sentence(draws: random.Random, questions: Questions, _: Any) -> Asked:
    """Any sentence, and any label."""
    sentences = questions._sentences
    number = draws.randrange(len(sentences.offsets) - 1)
    label = draws.randrange(len(sentences.evidence.scheme.labels))
    return Asked(sentences.question("sentence", *sentences.offsets[number : number + 2], label), 1)


def random_span(draws: random.Random, questions: Questions, _: Any) -> Asked:
    """Any string and label that the model gives a chance: the page's own questions, unranked."""
    return Asked(questions._sentences.question("span", *draws.choice(questions._strings.ranges)), 1)


def intervals(
    sitting: session.Session, model: Path, gold: list[hintner.Document], scratch: Path
) -> dict[str, float]:
    """Audit a model again and again, each time on a new sample of a text that it has not seen."""
    tagged = list(harness.cached(hintner.load(model)).tag_many(gold))
    truth, oracle = hintner.evaluate(tagged, gold), Oracle(gold)
    edition = sitting._edition._replace(answers={}, withheld={d.text: d.spans for d in tagged})
    learner = SimpleNamespace(learn=lambda _: edition, folder=model)
    hints = sitting._learner._checked.hints
    estimates = []
    for draw in range(DRAWS):
        sample = random.Random(draw).sample(gold, round(len(gold) * withholding._SAMPLE_SHARE))
        unseen = replace(hints, examples=[Example(hintner.Document(""))], withheld=sample)
        with patch.object(audit, "lot", partial(salted_lot, draw)):
            sentences = audit.Audit(unseen, formats.Reading())
        with serving(session.Session(learner, sentences, {}, scratch / f"{draw}.jsonl")) as server:
            state = ask(server, "/state")
            for _ in range(AUDITED):
                question = state["audit"]["question"]
                state = ask(
                    server, "/answer", {"id": question["id"], "answer": oracle.marks(question)}
                )
        estimates.append(state["accuracy"])
    figures = {}
    for name in ("precision", "recall"):
        ranges = [(each[name]["low"], each[name]["high"]) for each in estimates]
        true = getattr(truth, name)
        figures[f"{name}_held"] = statistics.mean(low <= true <= high for low, high in ranges)
        figures[f"{name}_width"] = statistics.mean(high - low for low, high in ranges)
    return figures


def salted_lot(draw: int, text: str) -> bytes:
    return hashlib.sha256(f"{draw} {text}".encode()).digest()


def simulate(folder: Path, split: str, seed: int, scratch: Path) -> dict[str, Any]:
    terms, answered_from, dev_lines = CORPORA[folder.name]
    reading = formats.Reading(pretokenized=folder.name == "conll2003")
    oracle = Oracle(list(formats.read_annotated([folder / n for n in answered_from], reading)))
    gold = list(formats.read_annotated(next(folder.glob(f"{split}.*")), reading))
    lines = (folder / "raw.txt").read_text("utf-8").splitlines()
    sources = Sources(lines[:dev_lines] if split == "dev" else lines, folder / terms)
    model = scratch / "model"

    def f1() -> float:
        return harness.score(hintner.load(model), gold)["f1"]

    with open_session(Plan(seed=seed, reading=reading), sources, model) as sitting:
        figures = {"none": f1()}
        for choose in (random_sentence, random_span):
            file = scratch / f"{choose.__name__}.jsonl"
            draws = random.Random(seed)
            # Random questions do not depend on retraining, so once at the end gives the same model.
            with (
                patch.object(Questions, "next", lambda *given: choose(draws, *given)),  # noqa: B023
                patch.object(session, "RETRAIN_EVERY", QUESTIONS + 1),
            ):
                teach(session.Session(sitting._learner, sitting._audit, {}, file), oracle)
            figures[choose.__name__] = f1()
        figures["retrain_seconds"] = statistics.mean(teach(sitting, oracle))
        figures["chosen"] = f1()
        if split == "test" and seed == 0:
            figures |= intervals(sitting, model, gold, scratch)
    return figures


def first_train(folder: Path, scratch: Path) -> dict[str, Any]:
    options = ["--pretokenized"] if folder.name == "conll2003" else []
    given = folder / "raw.txt", folder / CORPORA[folder.name][0], scratch, *options
    return {
        f"{cache}_seconds": training_cost.train(*given)["seconds"] for cache in ("cold", "warm")
    }


def measure(corpora: Path, row: str, seed: int) -> dict[str, Any]:
    corpus, kind = row.split("/")
    with TemporaryDirectory() as scratch:
        if kind == "first-train":
            return first_train(corpora / corpus, Path(scratch))
        return simulate(corpora / corpus, kind, seed, Path(scratch))


def main() -> None:
    arguments = harness.arguments(__doc__).parse_intermixed_args()
    results = harness.Results("review")
    for row in arguments.rows or [
        f"{c}/{kind}" for c in CORPORA for kind in ("test", "first-train")
    ]:
        for seed in range(1 if row.endswith("first-train") else arguments.seeds or 2):
            print(
                results.get(row, seed, partial(measure, arguments.corpora, row, seed)), flush=True
            )


if __name__ == "__main__":
    main()
