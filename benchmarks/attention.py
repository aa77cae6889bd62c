"""Tables 1 and 2 of Patra and Moniz (2019): `--method attention` on CoNLL-2003.

The paper's rows use the last layer of multilingual BERT, and "defaults" hintner's own encoder.
Only yes/no answers are read in training. A tenth of them is held out for early stopping.
"""

import csv
from functools import partial
from pathlib import Path
from typing import Any

import harness

import hintner

ENCODER = "google-bert/bert-base-multilingual-cased"
TUNED = {"fine_tuned_layers": 1}
DEFAULTS = "defaults"
# The settings of each row, and the paper's F1 and sentence-level accuracy.
ROWS = {
    DEFAULTS: ({}, 79.2, 95.5),
    "BERT + PS": ({"gru": False}, 65.8, 95.5),
    "BERT(FT) + PS": (TUNED | {"gru": False}, 68.4, 95.5),
    "BERT + GRU + PS": ({}, 79.2, 95.5),
    "BERT(FT) + GRU": (TUNED | {"probability_scaling": False}, 80.7, 95.6),
    "BERT(FT) + GRU + PS": (TUNED, 81.1, 95.6),
}


def measure(
    folder: Path, name: str, settings: dict[str, Any], rows: int | None, seed: int
) -> dict[str, Any]:
    options: dict[str, Any] = {"config": {"attention": settings}}
    if name != DEFAULTS:
        options["encoder"] = ENCODER
        if "fine_tuned_layers" not in settings:
            options["config"]["encoder"] = {"layers": [12]}
    with (folder / "presence_train.csv").open(newline="", encoding="utf-8") as file:
        answers = list(csv.DictReader(file))[:rows]
    tagger = hintner.train(
        presence=answers,
        method="attention",
        pretokenized=True,
        **options,
        seed=seed,
    )
    scores = harness.score(tagger, folder / "test.conll")
    figures = {name: scores[name] for name in ("precision", "recall", "f1", "sentence_accuracy")}
    muc = {name: measure["f1"] for name, measure in scores["muc"].items()}
    return figures | {"muc": muc, "answered_rows": len(answers), "settings": settings}


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--first", type=int, help="train on only this many rows")
    parser.add_argument("--epochs", type=int, help="stop after this many epochs at the latest")
    arguments = parser.parse_args()
    results = harness.Results("attention")
    for name in arguments.rows or ROWS:
        settings, paper_f1, paper_accuracy = ROWS[name]
        settings = settings | ({"epochs": arguments.epochs} if arguments.epochs else {})
        row = f"{name}, first {arguments.first} rows" if arguments.first else name
        for seed in range(arguments.seeds or 1):
            run = partial(
                measure, arguments.corpora / "conll2003", name, settings, arguments.first, seed
            )
            ours = results.get(row, seed, run)
            muc = ", ".join(f"{kind} {100 * f1:.1f}" for kind, f1 in ours["muc"].items())
            print(
                f"{row}: F1 {100 * ours['f1']:.1f} (paper {paper_f1}), accuracy "
                f"{100 * ours['sentence_accuracy']:.1f} (paper {paper_accuracy}), MUC {muc}",
                flush=True,
            )
    print("The paper's MUC scores for its last row: text 84.0, type 89.0, micro 86.5")


if __name__ == "__main__":
    main()
