"""F1 of `auto` with its defaults on each corpus's test split, for each mix of hints."""

import csv
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import harness
import numpy as np

import hintner


class Row(NamedTuple):
    """`hints` holds arguments of `hintner.train`: a file's name, or a function of the folder."""

    corpus: str
    hints: dict[str, str | Callable[[Path], Any]]
    options: dict[str, Any] = {}  # noqa: RUF012
    seeds: int = 1


def answers_from_gold(folder: Path) -> list[dict[str, Any]]:
    gold = harness.records("convert", folder / "train.conll")
    labels = sorted({span["label"] for record in gold for span in record["spans"]})
    return [
        {"text": record["text"]}
        | {label: any(span["label"] == label for span in record["spans"]) for label in labels}
        for record in gold
    ]


def some_answers(name: str, count: int, folder: Path) -> list[dict[str, str]]:
    with (folder / name).open(newline="", encoding="utf-8") as file:
        return random.Random(0).sample(list(csv.DictReader(file)), count)


def first_quarter(folder: Path) -> list[dict[str, Any]]:
    gold = harness.records("convert", folder / "train.conll")
    return gold[: len(gold) // 4]


def dev_abstracts(part: slice, folder: Path) -> list[dict[str, Any]]:
    return harness.records("convert", folder / "dev.jsonl")[part]


BAND_EDGES = (0.5, 0.7, 0.9, 0.99)
TOKENS = {"pretokenized": True}
ANSWERS = {"presence": "presence_train.csv"}
TERMS = {"text": "raw.txt", "terms": "terms.tsv"}
FIFTH = {"text": "raw.txt", "terms": "terms_fifth.tsv"}
ROWS = {
    "bc5cdr-terms": Row("bc5cdr", TERMS, seeds=3),
    "conll-gold": Row("conll2003", {"gold": "train.conll"}, seeds=3),
    "conll-answers": Row("conll2003", ANSWERS, TOKENS, seeds=3),
    "conll-answers-untokenised": Row("conll2003", ANSWERS),
    "conll-answers-roberta": Row(
        "conll2003", ANSWERS, TOKENS | {"encoder": "FacebookAI/roberta-base"}
    ),
    "bc5cdr-answers": Row("bc5cdr", {"presence": "presence.csv"}),
    "bc5cdr-answers-terms": Row("bc5cdr", {"presence": "presence.csv", "terms": "terms.tsv"}),
    "ec-answers": Row("ec", {"presence": answers_from_gold}),
    "news-answers": Row("news", {"presence": answers_from_gold}),
    "conll-quarter-int8": Row("conll2003", {"gold": first_quarter}, seeds=3),
    "conll-quarter-fp32": Row(
        "conll2003", {"gold": first_quarter}, {"config": {"encoder": {"precision": "fp32"}}}, 3
    ),
    "bc5cdr-fifth": Row("bc5cdr", FIFTH, seeds=3),
    "bc5cdr-fifth-300-answers": Row(
        "bc5cdr", FIFTH | {"presence": partial(some_answers, "presence.csv", 300)}
    ),
    "bc5cdr-terms-2pct-gold": Row("bc5cdr", TERMS | {"gold": "gold_2pct.jsonl"}),
    "conll-distant": Row("conll2003", {"partial": "train_distant.conll"}),
    "conll-terms": Row("conll2003", TERMS, TOKENS),
    "laptop-frequent": Row("laptop", {"text": "raw.txt", "terms": "terms_frequent.tsv"}),
    "laptop-noisy": Row("laptop", {"text": "raw.txt", "terms": "terms_noisy.tsv"}),
    "ec-terms": Row("ec", TERMS),
    "news-terms": Row("news", TERMS),
    "ec-gold": Row("ec", {"gold": "train.conll"}, seeds=3),
    "ec-gold-terms": Row("ec", TERMS | {"gold": "train.conll"}, seeds=3),
    "news-gold": Row("news", {"gold": "train.conll"}, seeds=3),
    "news-gold-terms": Row("news", TERMS | {"gold": "train.conll"}, seeds=3),
    "laptop-gold": Row("laptop", {"gold": "train.jsonl"}, seeds=3),
    "laptop-gold-noisy": Row(
        "laptop", {"gold": "train.jsonl", "text": "raw.txt", "terms": "terms_noisy.tsv"}, seeds=3
    ),
    "bc5cdr-gold": Row("bc5cdr", {"gold": "train.jsonl"}, seeds=3),
    "bc5cdr-gold-terms": Row(
        "bc5cdr",
        {
            "gold": "train.jsonl",
            "terms": "terms.tsv",
            "dev": partial(dev_abstracts, slice(100)),
            "text": partial(dev_abstracts, slice(100, None)),
        },
        seeds=3,
    ),
} | {
    f"conll-{count}-answers": Row(
        "conll2003",
        {"text": "raw.txt", "presence": partial(some_answers, "presence_train.csv", count)},
        TOKENS,
    )
    for count in (100, 300, 1000, 3000)
}


def hints_of(row: Row, corpora: Path) -> dict[str, Any]:
    folder = corpora / row.corpus
    hints = {
        name: folder / hint if isinstance(hint, str) else hint(folder)
        for name, hint in row.hints.items()
    }
    if row.corpus in ("ec", "news"):
        hints["encoder"] = harness.CHINESE_ENCODER
    return hints | row.options


def calibration(tagged: list[hintner.Document], gold: list[dict[str, Any]]) -> dict[str, Any]:
    """Each band of scores as its spans, mean score and precision, and the mean gap of the two."""
    scores, right = [], []
    for document, record in zip(tagged, gold, strict=True):
        truth = {(span["start"], span["end"], span["label"]) for span in record["spans"]}
        scores += [span.score for span in document.spans]
        right += [(span.start, span.end, span.label) in truth for span in document.spans]
    band = np.searchsorted(BAND_EDGES, scores, "right")
    counts, claimed, hits = (np.bincount(band, weights) for weights in (None, scores, right))
    means = np.array([claimed, hits]) / np.maximum(counts, 1)
    bands = list(zip(counts.tolist(), *means.tolist(), strict=True))
    return {"bands": bands, "calibration_error": np.abs(claimed - hits).sum() / len(scores)}


def list_f1(terms: Path, gold: Path) -> float:
    return hintner.evaluate(harness.records("match", gold, "--terms", terms), gold).f1


def measure(name: str, corpora: Path, seed: int, models: Path | None) -> dict[str, Any]:
    hints = hints_of(ROWS[name], corpora)
    tagger = hintner.train(**hints, seed=seed)
    if models:
        tagger.save(models / name)
    test = next((corpora / ROWS[name].corpus).glob("test.*"))
    gold = harness.records("convert", test)
    tagged = harness.tag(tagger, gold)
    scores = hintner.evaluate(tagged, test)
    figures = {"precision": scores.precision, "recall": scores.recall, "f1": scores.f1}
    if "terms" in hints:
        figures["list_f1"] = list_f1(hints["terms"], test)
    return figures | calibration(tagged, gold)


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--models", type=Path, help="keep each row's last model in this folder")
    arguments = parser.parse_intermixed_args()
    results = harness.Results("accuracy")
    for name in arguments.rows or ROWS:
        for seed in range(arguments.seeds or ROWS[name].seeds):
            run = partial(measure, name, arguments.corpora, seed, arguments.models)
            figures = results.get(name, seed, run)
            print(f"{name}, seed {seed}: {100 * figures['f1']:.1f}", flush=True)
    print(results.table())


if __name__ == "__main__":
    main()
