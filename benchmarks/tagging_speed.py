"""Words a second of `Tagger.tag_many` against transformers' token-classification pipeline.

Both use bert-base-cased, all cores and the same texts, in turns. The pipeline runs as it does by
default, a text at a time, with a stride so that it reads long ones to the end. Its classifier is
untrained, which costs the same as a trained one. With `--device cuda`, both run on the GPU.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import harness
import transformers

import hintner

ENCODER = "google-bert/bert-base-cased"
# The corpus, and how many of its lines make one turn.
TEXTS = {"sentences": ("conll2003", 300), "abstracts": ("bc5cdr", 20)}
TURNS = 3


def words_a_second(tag: Callable[[list[str]], Any], texts: list[str]) -> float:
    started = time.perf_counter()
    tag(texts)
    return sum(len(text.split()) for text in texts) / (time.perf_counter() - started)


def measure(lines: list[str], count: int, device: str) -> dict[str, Any]:
    terms = {"WORD": lines[-1].split()[:1]}
    tagger = hintner.train(text=lines[-3:], terms=terms, encoder=ENCODER, device=device)
    pipeline = transformers.pipeline(
        "token-classification", ENCODER, aggregation_strategy="simple", stride=64, device=device
    )
    sides = {"hintner": lambda texts: list(tagger.tag_many(texts)), "pipeline": pipeline}
    for tag in sides.values():
        tag(lines[-2:])
    turns = [
        {name: words_a_second(tag, lines[start : start + count]) for name, tag in sides.items()}
        for start in range(0, TURNS * count, count)
    ]
    speeds = {name: statistics.median(turn[name] for turn in turns) for name in sides}
    return speeds | {"ratio": statistics.median(t["hintner"] / t["pipeline"] for t in turns)}


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    arguments = parser.parse_intermixed_args()
    device = arguments.device
    results = harness.Results("tagging_speed")
    for name in arguments.rows or TEXTS:
        corpus, count = TEXTS[name]
        lines = (arguments.corpora / corpus / "raw.txt").read_text("utf-8").splitlines()
        on, count = (harness.processor(), count) if device == "cpu" else ("GPU", 10 * count)
        print(results.get(f"{name}, {on}", 0, partial(measure, lines, count, device)))


if __name__ == "__main__":
    main()
