"""How many of the terms that `suggest` ranks first are right, and of those it doubts are wrong.

A model is trained on bc5cdr's raw text and a term list, and searches one split. A new term is right
if that split's gold has the same string, whatever its case and spacing, under the same label. It is
right throughout if most of its matches there are exactly such spans. A listed term is wrong if most
of its matches overlap no gold span of its label.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import harness

import hintner

ROWS = ("terms/dev", "terms/test", "terms_fifth/dev", "terms_fifth/test")
TOPS = (100, 500)
Record = dict[str, Any]
Key = tuple[str, str]


def key(text: str, label: str) -> Key:
    return "".join(text.split()).casefold(), label


def is_exact(match: Record, truth: Record) -> bool:
    return all(match[field] == truth[field] for field in ("start", "end", "label"))


def overlaps(match: Record, truth: Record) -> bool:
    shares_text = match["start"] < truth["end"] and truth["start"] < match["end"]
    return shares_text and match["label"] == truth["label"]


def right_shares(
    gold_file: Path, lists: list[Path], agrees: Callable[[Record, Record], bool]
) -> dict[Key, float]:
    """For each term that matches, the share of its matches that agree with a gold span."""
    matched = harness.records("match", gold_file, *(f"--terms={each}" for each in lists))
    verdicts = defaultdict(list)
    for record, gold in zip(matched, harness.records("convert", gold_file), strict=True):
        for match in record["spans"]:
            right = any(agrees(match, truth) for truth in gold["spans"])
            verdicts[key(match["text"], match["label"])].append(right)
    return {term: fmean(values) for term, values in verdicts.items()}


def judge(suggestions: hintner.Suggestions, gold_file: Path, terms: Path) -> dict[str, Any]:
    gold = harness.records("convert", gold_file)
    entities = {key(span["text"], span["label"]) for record in gold for span in record["spans"]}
    with TemporaryDirectory() as scratch:
        suggestions.save(table := Path(scratch, "new.csv"))
        exact = right_shares(gold_file, [terms, table], is_exact)
    new = [key(term.term, term.label) for term in suggestions.new]
    figures = {"new": len(new)}
    for top in TOPS:
        figures[f"right_of_{top}"] = sum(term in entities for term in new[:top])
        figures[f"throughout_of_{top}"] = sum(exact.get(term, 0) > 0.5 for term in new[:top])
        figures[f"mentions_of_{top}"] = sum(term.count for term in suggestions.new[:top])
    listed = right_shares(gold_file, [terms], overlaps)
    wrong = {term for term, share in listed.items() if share < 0.5}
    doubted = {key(term.term, term.label) for term in suggestions.doubted}
    counts = {"matching": listed, "wrong": wrong, "doubted": doubted, "both": wrong & doubted}
    return figures | {name: len(each) for name, each in counts.items()}


@cache
def model_of(folder: Path, terms: Path, seed: int) -> hintner.Tagger:
    return hintner.train(text=folder / "raw.txt", terms=terms, seed=seed)


def measure(row: str, folder: Path, seed: int) -> dict[str, Any]:
    name, split = row.split("/")
    terms, gold_file = folder / f"{name}.tsv", folder / f"{split}.jsonl"
    return judge(hintner.suggest(model_of(folder, terms, seed), gold_file), gold_file, terms)


def main() -> None:
    arguments = harness.arguments(__doc__).parse_args()
    results = harness.Results("suggestions")
    for seed in range(arguments.seeds or 1):
        for row in arguments.rows or ROWS:
            run = partial(measure, row, arguments.corpora / "bc5cdr", seed)
            print(results.get(row, seed, run), flush=True)


if __name__ == "__main__":
    main()
