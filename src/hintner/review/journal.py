"""The answers file, which one process at a time may add to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from hintner.errors import HintnerError
from hintner.formats import Answer, Question
from hintner.formats.readers.answers import answer_line, is_cut_short


def beside(model: Path) -> Path:
    """A model's answers lie outside its folder, to outlast it and not be shipped with it."""
    named = model.resolve() if model.name in ("", "..") else model
    return named.with_name(f"{named.name}.answers.jsonl")


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Keep other processes from the file. The system lets go of the claim if this one is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path.with_name(f".{path.name}.lock"), timeout=0, thread_local=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise HintnerError(
            f"Another hintner review is saving its answers in {path}. Use its page, stop it, or "
            "choose another --out."
        ) from None
    try:
        if path.exists() and not os.access(path, os.W_OK):
            raise HintnerError(f"{path} is not writable. Allow that, or choose another --out.")
        yield
    finally:
        lock.release()


def append(path: Path, question: Question, answer: Answer | None) -> None:
    """Put an answer on disk, or raise. A line that an earlier failure cut short is written over."""
    try:
        is_new = not path.exists()
        with path.open("a+b") as file:
            file.seek(0)
            content = file.read()
            last = content.rpartition(b"\n")[2]
            if last and is_cut_short(last):
                file.truncate(len(content) - len(last))
            elif last:
                file.write(b"\n")
            file.write(answer_line(question, answer))
            file.flush()
            os.fsync(file.fileno())
        if is_new and os.name == "posix":
            folder = os.open(path.parent, os.O_RDONLY)
            os.fsync(folder)
            os.close(folder)
    except OSError as error:
        raise HintnerError(
            f"The answer could not be saved in {path}: {error.strerror}. Mend that and retry."
        ) from error
