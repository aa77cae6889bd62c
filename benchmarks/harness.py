"""What the benchmarks share: their arguments, a store of finished rows, and scoring."""

import argparse
import json
import platform
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import hintner
from hintner.encoding.cache import Cache

RESULTS = Path(__file__).parent / "results"
CHINESE_ENCODER = "google-bert/bert-base-chinese"


def arguments(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path, help="the folder that holds bc5cdr, conll2003, …")
    parser.add_argument("rows", nargs="*", help="run only these rows")
    parser.add_argument("--seeds", type=int, help="how many seeds, counting from 0")
    return parser


def processor() -> str:
    """The CPU's name, and whether it has the int8 instructions that speed depends on."""
    info = Path("/proc/cpuinfo")
    if not info.exists():
        return platform.processor()
    text = info.read_text()
    names = [line.partition(": ")[2] for line in text.splitlines() if "model name" in line]
    return f"{names[0] if names else platform.machine()}, {'' if 'vnni' in text else 'no '}VNNI"


def records(*command: str | Path) -> list[dict[str, Any]]:
    """The documents that a hintner command writes."""
    output = subprocess.check_output([sys.executable, "-m", "hintner", *map(str, command)])
    return [json.loads(line) for line in output.splitlines()]


def write_records(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def cached(tagger: hintner.Tagger) -> hintner.Tagger:
    # The one step outside the public interface. Cached vectors are the same to the bit, and they
    # spare encoding the test text for every seed.
    tagger._cache = Cache()
    return tagger


def score(tagger: hintner.Tagger, gold: Any, **reading: Any) -> dict[str, Any]:
    """The scores of `evaluate --json`."""
    return hintner.evaluate(cached(tagger), gold, **reading).to_dict()


def tag(tagger: hintner.Tagger, gold: list[dict[str, Any]]) -> list[hintner.Document]:
    """The model's spans in the texts of these records."""
    texts = (
        hintner.Document(record["text"], tokens=list(map(tuple, record.get("tokens", ()))) or None)
        for record in gold
    )
    return list(cached(tagger).tag_many(texts))


class Results:
    """The finished rows of one benchmark, a JSON line each. Delete a line to run it again."""

    def __init__(self, name: str) -> None:
        self._path = RESULTS / f"{name}.jsonl"

    def all(self) -> list[dict[str, Any]]:
        lines = self._path.read_text().splitlines() if self._path.exists() else []
        return [json.loads(line) for line in lines]

    def get(self, row: str, seed: int, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """The stored figures of a row, which are computed if there are none yet."""
        for stored in self.all():
            if (stored["row"], stored["seed"]) == (row, seed):
                return stored
        figures = {"row": row, "seed": seed, "processor": processor(), **compute()}
        line = json.dumps(figures, ensure_ascii=False)
        rounded = json.loads(line, parse_float=lambda number: round(float(number), 4))
        RESULTS.mkdir(exist_ok=True)
        with self._path.open("a") as file:
            file.write(json.dumps(rounded, ensure_ascii=False) + "\n")
        return rounded

    def table(self) -> str:
        """Markdown: the mean precision, recall and F1 of each row, and the F1 of each seed."""
        rows = defaultdict(list)
        for stored in self.all():
            if "f1" in stored:
                rows[stored["row"]].append(stored)
        lines = ["| Row | Precision | Recall | F1 | F1 by seed |", "|---|---|---|---|---|"]
        for row, runs in rows.items():
            means = [
                f"{100 * statistics.mean(run[key] for run in runs):.1f}"
                for key in ("precision", "recall", "f1")
            ]
            seeds = ", ".join(f"{100 * run['f1']:.1f}" for run in runs)
            lines.append(f"| {' | '.join([row, *means, seeds])} |")
        return "\n".join(lines)
