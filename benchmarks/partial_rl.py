"""Reproduce Nooralahzadeh et al. (2019), with controls. docs/partial-rl.md has the results.

A row is CORPUS/NETWORK/VARIANT, and may be given as a pattern such as "ec/lstm/*". With no rows,
all are run. Finished rows are skipped, and an interrupted one goes on from the cache.
"""

import json
import logging
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

from harness import CHINESE_ENCODER, Results, arguments, records, score

import hintner

CHINESE = ("ec", "news")
GOLD_PERCENTAGES = (2, 5, 10, 20, 45)
CURVES = {
    "gold": "Gold alone",
    "partial": "Partial CRF",
    "rl": "Partial CRF and RL",
    "partial+auto": "Partial CRF, mined phrases",
    "partial+leaky": "Partial CRF, leaky phrases",
    "rl+leaky": "Partial CRF and RL, leaky phrases",
}
PLANTED_SHARE = 0.3
FEW_EPOCHS = 3
# This agent explores which sentences to remove, where the default explores how many.
SELECTIVE = {"sizing_share": 0, "policy_noise": 2, "policy_rate": 0.01, "tagger_rate_share": 0.3}
AGENTS: dict[str, dict[str, Any]] = {
    "rl": {},
    "random": {"control": "random-removal"},
    "shuffled": {"control": "shuffled-rewards"},
    "unsized": {"sizing_share": 0},
    "selective": SELECTIVE,
    "selective-shuffled": SELECTIVE | {"control": "shuffled-rewards"},
}

Figures = dict[str, Any]


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def split(folder: Path, name: str) -> Path:
    return folder / f"{name}.{'conll' if folder.name in CHINESE else 'jsonl'}"


def hints_of(folder: Path) -> dict[str, Any]:
    terms = "terms_noisy.tsv" if folder.name == "laptop" else "terms.tsv"
    hints = {"gold": split(folder, "train"), "terms": folder / terms}
    if folder.name != "bc5cdr":
        return hints | {"dev": split(folder, "dev"), "text": folder / "raw.txt"}
    dev = read_lines(folder / "dev.jsonl")
    return hints | {"dev": dev[:100], "text": [record["text"] for record in dev[100:]]}


def network_of(folder: Path, network: str) -> dict[str, Any]:
    chinese = folder.name in CHINESE
    if network == "bert":
        return {"encoder": CHINESE_ENCODER} if chinese else {}
    vectors = "zh_chars_100d.txt" if chinese else "glove_50d_subset.txt"
    return {"encoder": "lstm", "vectors": folder.parent / "vectors" / vectors}


def trained(
    folder: Path, network: str, variant: str, hints: dict[str, Any], seed: int
) -> tuple[Figures, list[dict[str, Any]]]:
    """The figures on the test split, and the sentences that were removed."""
    name, _, phrases = variant.partition("+")
    method = "partial-rl" if name in AGENTS else "partial"
    if name == "gold":
        hints = {"gold": hints["gold"], "dev": hints["dev"]}
    if phrases:
        hints = hints | {"phrases": "auto" if phrases == "auto" else folder / "phrases_leaky.txt"}
    config: dict[str, Any] = {"partial-rl": AGENTS.get(name, {})}
    if network == "lstm" and folder.name not in CHINESE:
        config["partial"] = {"epochs": FEW_EPOCHS}
    started = time.process_time()
    tagger = hintner.train(
        **hints, **network_of(folder, network), method=method, config=config, seed=seed
    )
    seconds = round(time.process_time() - started)
    figures = summary(score(tagger, split(folder, "test"))) | {"cpu_seconds": seconds}
    if method == "partial":
        return figures, []
    with tempfile.TemporaryDirectory() as model:
        tagger.save(model)
        report = Path(model) / "report"
        figures |= json.loads((report / "denoising.json").read_text())
        return figures, read_lines(report / "removed.jsonl")


def summary(scores: Figures) -> Figures:
    return {key: scores[key] for key in ("precision", "recall", "f1")}


def with_all_hints(folder: Path, network: str, variant: str, seed: int) -> Figures:
    """Tables 1 and 2."""
    return trained(folder, network, variant, hints_of(folder), seed)[0]


def without_gold(folder: Path, variant: str, seed: int) -> Figures:
    """Table 3. There is no dev set either."""
    terms, test = hints_of(folder)["terms"], split(folder, "test")
    if variant == "list":
        return summary(hintner.evaluate(records("match", test, "--terms", terms), test).to_dict())
    return trained(folder, "bert", variant, {"text": folder / "raw.txt", "terms": terms}, seed)[0]


def with_some_gold(folder: Path, percentage: int, variant: str, seed: int) -> Figures:
    """Figure 2. The other training abstracts join the raw text."""
    hints = hints_of(folder)
    gold = read_lines(hints["gold"])
    random.Random(seed).shuffle(gold)
    count = len(gold) * percentage // 100
    hints |= {"gold": gold[:count], "text": hints["text"] + [r["text"] for r in gold[count:]]}
    return trained(folder, "bert", variant, hints, seed)[0]


def planted_hints(folder: Path, seed: int) -> tuple[dict[str, Any], set[str]]:
    """The hints with a false mention in some of the distant sentences, and those sentences."""
    hints, draws = hints_of(folder), random.Random(seed)
    gold = {record["text"] for record in records("convert", hints["gold"])}
    matched = records("match", hints["text"], "--terms", hints["terms"])
    # Lines of one sentence each, so that a removed sentence can be told by its text.
    lines = {
        record["text"]: record["spans"]
        for record in matched
        if record["spans"] and not set(record["text"][:-1]) & set("。！？.!?")
    }
    lines = {text: spans for text, spans in lines.items() if text not in gold}
    labels = [span["label"] for spans in lines.values() for span in spans]
    marks = []
    for text in draws.sample(list(lines), len(lines)):
        free = [
            start
            for start in range(len(text) - 1)
            if all("\u4e00" <= character <= "\u9fff" for character in text[start : start + 2])
            and all(start + 2 <= span["start"] or span["end"] <= start for span in lines[text])
        ]
        if free and len(marks) < PLANTED_SHARE * len(lines):
            start = draws.choice(free)
            span = {"start": start, "end": start + 2, "label": draws.choice(labels)}
            marks.append({"text": text, "spans": [span]})
    return hints | {"text": list(lines), "partial": marks}, {m["text"].strip() for m in marks}


def with_planted_errors(folder: Path, variant: str, seed: int) -> Figures:
    """How many times as often the agent removes a spoiled sentence as another."""
    hints, planted = planted_hints(folder, seed)
    figures, removed = trained(folder, "bert", variant, hints, seed)
    if variant == "partial":
        return figures
    caught = sum(record["text"] in planted for record in removed)
    others = (len(removed) - caught) / (figures["distant_sentences"] - len(planted))
    rates = {"planted_removed": caught / len(planted), "others_removed": others}
    return figures | rates | {"ratio": rates["planted_removed"] / others if others else None}


def all_rows(corpora: Path) -> dict[str, Callable[[int], Figures]]:
    rows: dict[str, Callable[[int], Figures]] = {}
    basic = ["gold", "partial", "rl", "random"]
    for variant in basic:
        rows[f"ec/lstm/{variant}"] = partial(with_all_hints, corpora / "ec", "lstm", variant)
    for corpus in (*CHINESE, "laptop", "bc5cdr"):
        folder = corpora / corpus
        lists = ["auto", "leaky"] if corpus == "bc5cdr" else ["auto"]
        with_phrases = [f"{name}+{phrases}" for phrases in lists for name in ("partial", "rl")]
        for variant in basic + with_phrases:
            rows[f"{corpus}/bert/{variant}"] = partial(with_all_hints, folder, "bert", variant)
        if corpus not in CHINESE:
            for variant in ("gold", "partial"):
                rows[f"{corpus}/lstm/{variant}"] = partial(with_all_hints, folder, "lstm", variant)
            for variant in ("list", *with_phrases):
                rows[f"{corpus}/no-gold/{variant}"] = partial(without_gold, folder, variant)
    rows["laptop/bert/unsized"] = partial(with_all_hints, corpora / "laptop", "bert", "unsized")
    for variant in ("partial", "rl", "shuffled", "unsized", "selective", "selective-shuffled"):
        rows[f"ec/planted/{variant}"] = partial(with_planted_errors, corpora / "ec", variant)
    for share in GOLD_PERCENTAGES:
        for variant in CURVES:
            row = partial(with_some_gold, corpora / "bc5cdr", share, variant)
            rows[f"bc5cdr/{share}%/{variant}"] = row
    return rows


def draw_figure(results: Results, path: Path) -> None:
    """Figure 2, from the rows that have been run."""
    from matplotlib.figure import Figure

    curves: dict[str, dict[int, list[float]]] = {variant: {} for variant in CURVES}
    for stored in results.all():
        _, share, variant = stored["row"].replace("bc5cdr/bert/", "bc5cdr/100%/").split("/")
        if share.endswith("%") and variant in CURVES:
            curves[variant].setdefault(int(share[:-1]), []).append(stored["f1"])
    figure = Figure()
    axes = figure.subplots()
    for variant, points in curves.items():
        means = [100 * statistics.mean(points[share]) for share in sorted(points)]
        style = "x" if variant.startswith("rl") else "o-"
        axes.semilogx(sorted(points), means, style, label=CURVES[variant])
    axes.plot([2], [83.18], "k*", label="The paper")
    shares = [*GOLD_PERCENTAGES, 100]
    axes.set_xticks(shares, map(str, shares))
    axes.minorticks_off()
    axes.set(xlabel="Gold, in % of the training abstracts", ylabel="F1 on the bc5cdr test split")
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--figure", type=Path, help="draw Figure 2 into this file")
    options = parser.parse_intermixed_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    results, rows = Results("partial_rl"), all_rows(options.corpora)
    chosen = []
    for pattern in options.rows or ["*"]:
        if not (found := [name for name in rows if fnmatchcase(name, pattern)]):
            parser.error(f"no row is named {pattern}. There are: {', '.join(rows)}")
        chosen += found
    for seed in range(5 if options.seeds is None else options.seeds):
        for name in chosen:
            print(results.get(name, seed, partial(rows[name], seed)), flush=True)
    print(results.table())
    for stored in results.all():
        if "ratio" in stored:
            print(f"{stored['row']}, seed {stored['seed']}: ratio {stored['ratio']}")
    if options.figure:
        draw_figure(results, options.figure)


if __name__ == "__main__":
    main()
