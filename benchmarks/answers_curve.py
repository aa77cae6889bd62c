"""Plot F1 against the number of answered sentences, from the rows that accuracy.py has stored."""

import statistics
from pathlib import Path

import harness
from matplotlib.figure import Figure

ROWS = {count: f"conll-{count}-answers" for count in (100, 300, 1000, 3000)} | {
    14_041: "conll-answers"
}
PAPER = 81.1


def main() -> None:
    stored = harness.Results("accuracy").all()
    scores = [
        100 * statistics.mean(run["f1"] for run in stored if run["row"] == row)
        for row in ROWS.values()
    ]
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.axhline(PAPER, color="grey", linestyle=":", label="Patra and Moniz (2019), all sentences")
    axes.plot(list(ROWS), scores, marker="o", label="auto, the other sentences as raw text")
    for count, score in zip(ROWS, scores, strict=True):
        axes.annotate(
            f"{score:.1f}", (count, score), (0, 6), textcoords="offset points", ha="center"
        )
    axes.set(xscale="log", xlabel="Answered sentences, CoNLL-2003", ylabel="F1 on the test split")
    axes.set_xticks(list(ROWS), [f"{count:,}" for count in ROWS])
    axes.minorticks_off()
    axes.margins(y=0.15)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(Path(__file__).parents[1] / "docs" / "answers.png", dpi=120)


if __name__ == "__main__":
    main()
