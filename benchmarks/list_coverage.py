"""The coverage that `train` estimates against the true one, for bc5cdr's list cut to a share.

The text is the first 250 training abstracts. True coverage is the share of their gold mentions that
the list matches exactly.
"""

import csv
import json
import logging
import random
import re
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import harness
from matplotlib.figure import Figure

import hintner

SHARES = (0.1, 0.2, 0.5, 1.0)
ABSTRACTS = 250
ESTIMATE = re.compile(r"The hints mark about (\d+)% of (\w+) mentions")


def measure(folder: Path, share: float) -> dict[str, Any]:
    with (folder / "terms.tsv").open(newline="", encoding="utf-8") as file:
        _, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    terms = random.Random(0).sample(rows, round(share * len(rows)))
    gold = [json.loads(line) for line in (folder / "train.jsonl").read_bytes().splitlines()]
    gold = gold[:ABSTRACTS]
    notes: list[str] = []
    log = logging.getLogger("hintner")
    log.setLevel(logging.INFO)
    log.filters = [lambda record: notes.append(record.getMessage())]
    hintner.train(text=[record["text"] for record in gold], terms=[tuple(row) for row in terms])
    with tempfile.TemporaryDirectory() as scratch:
        texts, listed = Path(scratch) / "texts.jsonl", Path(scratch) / "terms.tsv"
        texts.write_text("\n".join(map(json.dumps, gold)))
        listed.write_text("\n".join(map("\t".join, [("term", "label"), *terms])), "utf-8")
        scores = hintner.evaluate(harness.records("match", texts, "--terms", listed), gold)
    return {
        "estimated": {name: int(n) / 100 for n, name in ESTIMATE.findall("\n".join(notes))},
        "true": {name: measure.recall for name, measure in scores.labels.items()},
    }


def main() -> None:
    folder = harness.arguments(__doc__).parse_args().corpora / "bc5cdr"
    results = harness.Results("list_coverage")
    rows = [results.get(f"{share:.0%}", 0, partial(measure, folder, share)) for share in SHARES]
    figure = Figure(figsize=(4.2, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 100], [0, 100], color="grey", linestyle=":")
    for label in rows[0]["true"]:
        true, estimated = ([100 * row[key][label] for row in rows] for key in ("true", "estimated"))
        axes.plot(true, estimated, marker="o", label=label)
    axes.set(xlabel="True coverage (%)", ylabel="Estimated coverage (%)")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(Path(__file__).parents[1] / "docs" / "coverage.png", dpi=120)


if __name__ == "__main__":
    main()
