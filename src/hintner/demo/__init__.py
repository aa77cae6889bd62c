"""`hintner demo`: the main job on a small, model-written corpus."""

from pathlib import Path

from rich.console import Console
from rich.text import Text

from hintner.hints.matching import key_of
from hintner.progress import log
from hintner.training import DEFAULT_ENCODER, train

_DATA = Path(__file__).parent / "data"
_COLOURS = {"DRUG": "bold cyan", "SYMPTOM": "bold magenta"}


def run_demo(encoder: str = DEFAULT_ENCODER) -> None:
    """Train, tag new lines, and print their spans with a star on each that the list lacks."""
    log.info("Training on model-written clinic notes and a short list of drugs and symptoms.")
    rows = [line.split("\t") for line in _lines("terms.tsv")[1:]]
    terms = {label: [term for term, its_label in rows if its_label == label] for label in _COLOURS}
    tagger = train(text=_lines("notes.txt"), terms=terms, encoder=encoder)
    listed = {key_of(term) for term, _ in rows}
    documents = list(tagger.tag_many(_lines("new.txt")))
    console = Console(soft_wrap=True, highlight=False)
    console.print()
    for document in documents:
        line, done = Text(), 0
        for span in document.spans:
            star = "" if key_of(span.text) in listed else "*"
            line.append(document.text[done : span.start])
            line.append(f"[{span.text} {span.label}{star}]", _COLOURS[span.label])
            done = span.end
        console.print(line.append(document.text[done:]))
    console.print("\n* not in the term list")


def _lines(name: str) -> list[str]:
    """Read here, since the notes on a file would show its long path inside the package."""
    return (_DATA / name).read_text("utf-8").splitlines()
