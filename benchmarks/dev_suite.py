"""`auto` on dev splits and about half of each corpus's text: what its defaults are chosen on.

A row is CORPUS/HINTS/VARIANT, and may be given as a pattern. The default is "*/*/default".
Most other variants switch off one step. The lists "thin" and "wrong" are drawn from the training
spans: a fifth of their strings, and half of them with one wrong term for every four right ones.
"""

import random
import time
from collections.abc import Iterator
from contextlib import ExitStack
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import harness
import numpy as np
from accuracy import list_f1

import hintner
from hintner.methods import auto
from hintner.methods.auto import coverage
from hintner.methods.auto.beliefs import Beliefs
from hintner.methods.auto.teacher import Teacher
from hintner.tagger import tagger

# The lines of raw text and the dev documents that are used, and the published lists.
CORPORA = {
    "bc5cdr": (500, 200, ["terms", "terms_fifth"]),
    "conll2003": (7000, 3250, ["terms"]),
    "laptop": (4000, 609, ["terms_frequent"]),
    "ec": (3000, 400, ["terms"]),
    "news": (1500, 1000, ["terms"]),
}
MIXED = ["bc5cdr/terms_fifth+answers", "bc5cdr/terms_fifth+gold", "conll2003/terms+answers"]


def all_but_the_last_round(
    teacher: Teacher, title: str, *given: Any, teach: Any = Teacher.teach, **options: Any
) -> None:
    if title != "Last round":
        teach(teacher, title, *given, **options)


# Switching a step off is the one thing here that the public interface cannot do.
VARIANTS = {
    "default": [],
    "thorough": [],
    "no-coverage": [(coverage.Coverage, "missed", lambda _, p: np.zeros_like(p[:, 1:], bool))],
    "no-abbreviations": [
        (Beliefs, "with_abbreviations", lambda beliefs: beliefs),
        (tagger, "follow_abbreviations", lambda _, spans: spans),
    ],
    "no-strays": [(auto, "without_strays", lambda beliefs, _: beliefs)],
    "no-capitals": [(auto, "with_whole_names", lambda beliefs, _: beliefs)],
    "no-last-round": [(Teacher, "teach", all_but_the_last_round)],
    "no-tail": [(coverage, "_STILL_DENSE", 1e9)],
    "no-counting": [(coverage, "_WORTH_OF_LIKENESS", 1e9)],
}


def own_list(gold: list[dict[str, Any]], kind: str) -> Iterator[tuple[str, str]]:
    draws = random.Random(0)
    terms = sorted({(s["text"], s["label"]) for record in gold for s in record["spans"]})
    chosen = draws.sample(terms, len(terms) // (5 if kind == "thin" else 2))
    yield from chosen
    if kind == "wrong":
        outside = sorted({word for record in gold for word in words_outside_spans(record)})
        for word in draws.sample(outside, len(chosen) // 4):
            yield word, draws.choice(chosen)[1]


def words_outside_spans(record: dict[str, Any]) -> Iterator[str]:
    """In Chinese, two characters stand for a word."""
    edges = [0, *(span[edge] for span in record["spans"] for edge in ("start", "end")), None]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for run in record["text"][start:end].split():
            pairs = (run[at : at + 2] for at in range(len(run) - 1))
            yield from filter(str.isalpha, [run] if run.isascii() else pairs)


def sentences(gold: list[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    """Some of the documents' sentences, as far as ". " tells them apart, with their spans."""
    found = []
    for record in gold:
        start = 0
        for text in record["text"].split(". "):
            spans = [
                span | {"start": span["start"] - start, "end": span["end"] - start}
                for span in record["spans"]
                if start <= span["start"] and span["end"] <= start + len(text)
            ]
            found.append({"text": text, "spans": spans})
            start += len(text) + 2
    return random.Random(0).sample(found, count)


def hints_of(folder: Path, name: str, scratch: Path) -> dict[str, Any]:
    listed, _, more = name.partition("+")
    lines = (folder / "raw.txt").read_text("utf-8").splitlines()[: CORPORA[folder.name][0]]
    hints: dict[str, Any] = {"text": lines, "terms": folder / f"{listed}.tsv"}
    if more or listed in ("thin", "wrong"):
        gold = harness.records("convert", next(folder.glob("train.*")))
    if listed in ("thin", "wrong"):
        hints["terms"] = scratch / "terms.jsonl"
        terms = ({"pattern": text, "label": label} for text, label in own_list(gold, listed))
        harness.write_records(hints["terms"], terms)
    if more == "gold":
        hints["gold"] = sentences(gold, 100)
    if more == "answers":
        labels = sorted({span["label"] for record in gold for span in record["spans"]})
        hints["presence"] = [
            {"text": row["text"]} | {x: x in {s["label"] for s in row["spans"]} for x in labels}
            for row in sentences(gold, 300)
        ]
    if folder.name in ("ec", "news"):
        hints["encoder"] = harness.CHINESE_ENCODER
    return hints | {"pretokenized": folder.name == "conll2003"}


def measure(corpora: Path, row: str, seed: int) -> dict[str, Any]:
    corpus, name, variant = row.split("/")
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        hints, dev = hints_of(corpora / corpus, name, scratch), scratch / "dev.jsonl"
        records = harness.records("convert", next((corpora / corpus).glob("dev.*")))
        harness.write_records(dev, records[: CORPORA[corpus][1]])
        for change in VARIANTS[variant]:
            stack.enter_context(patch.object(*change))
        started = time.perf_counter()
        model = hintner.train(**hints, thorough=variant == "thorough", seed=seed)
        seconds = time.perf_counter() - started
        scores = harness.score(model, dev)
        figures = {key: scores[key] for key in ("precision", "recall", "f1")} | {"seconds": seconds}
        return figures | ({"list_f1": list_f1(hints["terms"], dev)} if variant == "default" else {})


def main() -> None:
    arguments = harness.arguments(__doc__).parse_intermixed_args()
    lists = [f"{c}/{n}" for c, (*_, names) in CORPORA.items() for n in (*names, "thin", "wrong")]
    rows = [f"{name}/{variant}" for name in lists + MIXED for variant in VARIANTS]
    results = harness.Results("dev_suite")
    for pattern in arguments.rows or ["*/*/default"]:
        for row in (row for row in rows if fnmatchcase(row, pattern)):
            for seed in range(arguments.seeds or 1):
                figures = results.get(row, seed, partial(measure, arguments.corpora, row, seed))
                print(f"{row}, seed {seed}: {100 * figures['f1']:.1f}", flush=True)
    print(results.table())


if __name__ == "__main__":
    main()
