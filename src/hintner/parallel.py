"""Tagging in several processes, in order and in bounded memory.

A worker is a fresh interpreter that reads pickles from a pipe. Unlike with `multiprocessing`, the
caller's script needs no `__main__` guard, and a worker ends with its pipe however its parent dies.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, NamedTuple, cast

from hintner.errors import HintnerError
from hintner.formats import Reading, Source
from hintner.loading import load
from hintner.progress import log
from hintner.tagger import folder
from hintner.tagger.overrides import Overrides, read_overrides
from hintner.tagger.tagger import in_groups
from hintner.text.document import Document, Extent, Span

_GROUP_CHARACTERS = 30_000
# Groups under way for each worker, so that a slow one at the front leaves no worker idle.
_GROUPS_AHEAD = 4
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
_START = "from hintner.parallel import _work; _work()"

# Tuples cross the pipes, since they pickle many times faster than documents and spans.
_Text = tuple[str, list[Extent] | None]
_Found = tuple[int, int, str, str, float | None, str | None, tuple[str, ...]]
_Result = tuple[list[_Found], dict[str, Any]]


class _Setup(NamedTuple):
    model: Path
    device: str
    overrides: Overrides
    explain: bool


def tag_in_parallel(
    model: str | os.PathLike[str],
    texts: Iterable[str | Document],
    jobs: int,
    *,
    device: str = "auto",
    terms: Source | None = None,
    exclude: Source | None = None,
    min_score: float = 0.0,
    explain: bool = False,
    encoding: str | Sequence[str] = Reading.encoding,
) -> Iterator[Document]:
    """What `load(model).tag_many(texts)` gives, from `jobs` processes of one thread each."""
    if isinstance(texts, str | os.PathLike):
        raise HintnerError("tag_in_parallel takes an iterable of texts, such as a list.")
    if not isinstance(jobs, int) or jobs < 1:
        raise HintnerError(f"--jobs is {jobs!r}. Give a whole number, 1 or more.")
    if jobs > (cores := os.cpu_count() or 1):
        log.warning("--jobs is %s, but this machine has cores for only %s.", jobs, cores)
    excluded = folder.read(Path(model)).manifest.excluded
    overrides = read_overrides(excluded, terms, exclude, min_score, encoding)
    setup = _Setup(Path(model).absolute(), device, overrides, explain)
    groups = in_groups(texts, _GROUP_CHARACTERS)
    jobs = min(jobs, cores)
    return _tag_here(groups, setup) if jobs == 1 else _tag_in_workers(groups, setup, jobs)


def _tag_here(groups: Iterable[list[Document]], setup: _Setup) -> Iterator[Document]:
    tagger = load(setup.model, device=setup.device)
    for group in groups:
        with _on_one_thread():
            tagged = list(tagger.tag_many(group, explain=setup.explain))
        yield from (replace(each, spans=setup.overrides.apply(each, each.spans)) for each in tagged)


@contextmanager
def _on_one_thread() -> Iterator[None]:
    before = {name: os.environ[name] for name in _ONE_THREAD if name in os.environ}
    os.environ.update(_ONE_THREAD)
    try:
        yield
    finally:
        for name in _ONE_THREAD:
            os.environ.pop(name, None)
        os.environ.update(before)


def _tag_in_workers(
    groups: Iterable[list[Document]], setup: _Setup, jobs: int
) -> Iterator[Document]:
    idle: SimpleQueue[_Worker] = SimpleQueue()

    def tag(group: list[Document]) -> list[Document]:
        worker = idle.get()
        try:
            results = worker.ask([(document.text, document.tokens) for document in group])
        finally:
            idle.put(worker)
        return list(map(_with_result, group, results))

    # The workers are stopped first, which frees the threads that wait for them.
    with ThreadPoolExecutor(jobs) as threads, ExitStack() as stops:
        workers = []
        for _ in range(jobs):
            workers.append(worker := _Worker())
            stops.callback(worker.stop)
            idle.put(worker)
        list(threads.map(lambda worker: worker.ask(setup), workers))
        pending: deque[Future[list[Document]]] = deque()
        for group in groups:
            pending.append(threads.submit(tag, group))
            while pending and (pending[0].done() or len(pending) >= _GROUPS_AHEAD * jobs):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def _with_result(document: Document, result: _Result) -> Document:
    found, fields = result
    spans = [
        Span(start, end, label, text, score=score, id=its_id, labels=labels)
        for start, end, label, text, score, its_id, labels in found
    ]
    return replace(document, spans=spans, unknown=[], fields=document.fields | fields)


class _Worker:
    """The parent's end of a process that answers one message at a time."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            # Ctrl-C then reaches the parent alone, which stops its workers.
            start_new_session=True,
        )
        self._questions = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)

    def ask(self, message: object) -> Any:
        try:
            _send(message, self._questions)
            answer = pickle.load(self._answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._process.kill()
            raise HintnerError(
                f"A worker ended before its work was done (exit code {self._process.wait()}). "
                "If memory ran out, give fewer --jobs."
            ) from None
        if isinstance(answer, HintnerError):
            raise answer
        return answer

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._answers.close()
        with suppress(OSError):
            self._questions.close()


def _work() -> None:
    """A worker's life: load the model, then tag groups until the pipe closes."""
    # Whatever a library prints must not get among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError), answers:
        try:
            for answer in _answers_to(sys.stdin.buffer):
                _send(answer, answers)
        except HintnerError as error:
            _send(error, answers)


def _answers_to(questions: IO[bytes]) -> Iterator[list[_Result]]:
    setup: _Setup = pickle.load(questions)
    tagger = load(setup.model, device=setup.device)
    yield []
    while True:
        texts: list[_Text] = pickle.load(questions)
        documents = [Document(text, tokens=tokens) for text, tokens in texts]
        yield [
            (list(map(_found, setup.overrides.apply(tagged, tagged.spans))), tagged.fields)
            for tagged in tagger.tag_many(documents, explain=setup.explain)
        ]


def _found(span: Span) -> _Found:
    return span.start, span.end, span.label, span.text, span.score, span.id, span.labels


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()
