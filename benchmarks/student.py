"""A student of `hintner distill` against its teacher, and against spaCy's default NER.

F1 is on the test split. For the rest, each side is a fresh process on one core that reads a file of
lines and writes JSON Lines, in turns. The file holds each text of the corpus once. Its words are
counted at white space, and its time is processor time, less that for a file of one line.

spaCy learns from the teacher's spans in a part of the same text, for one pass. That is enough to
time it, but not to judge its F1. It runs without torch, and with the batch size that suits it.
"""

import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any

import accuracy
import harness

import hintner
from hintner import cli

# The row of accuracy.py that is the teacher, and spaCy's batch size.
CORPORA = {"bc5cdr": ("bc5cdr-terms", 16), "conll2003": ("conll-gold", 64)}
TURNS = 3
SPACY_TRAINING_WORDS = 40_000
# A sample of the profile goes to the innermost file that has a stage.
STAGES = {
    "onnxruntime/": "network",
    "hintner/encoding/": "looking up words",
    "hintner/text/layout": "words and passages",
    "hintner/hints/": "abbreviations",
    "hintner/tagger/": "spans",
    "hintner/formats/read": "reading",
    "hintner/formats/write": "writing",
}

SPACY_TAG = """
import json, sys
sys.modules["torch"] = None
import spacy
nlp = spacy.load(sys.argv[1])
lines = (line.rstrip("\\n") for line in open(sys.argv[3], encoding="utf-8"))
for doc in nlp.pipe(lines, batch_size=int(sys.argv[2])):
    spans = [
        {"start": e.start_char, "end": e.end_char, "label": e.label_, "text": e.text}
        for e in doc.ents
    ]
    print(json.dumps({"text": doc.text, "spans": spans}))
"""
# A small process starts each side, since a child's peak memory begins at its parent's.
WATCH = """
import json, os, subprocess, sys, time
os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
started = time.perf_counter()
process = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
process.stdout.readline()
first = time.perf_counter() - started
while process.stdout.read(1 << 16):
    pass
_, status, usage = os.wait4(process.pid, 0)
seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6
print(json.dumps({"first_seconds": first, "seconds": seconds, "megabytes": megabytes}))
sys.exit(bool(status))
"""


def teacher_of(folder: Path, models: Path) -> hintner.Tagger:
    name = CORPORA[folder.name][0]
    if not (models / name).exists():
        hintner.train(**accuracy.hints_of(accuracy.ROWS[name], folder.parent)).save(models / name)
    return harness.cached(hintner.load(models / name))


def student_of(folder: Path, models: Path, seed: int) -> Path:
    path = models / f"{folder.name}-student-{seed}"
    if not path.exists():
        tokens = folder.name == "conll2003"
        teacher = teacher_of(folder, models)
        hintner.distill(teacher, text=folder / "raw.txt", seed=seed, pretokenized=tokens).save(path)
    return path


def quality(folder: Path, models: Path, seed: int) -> dict[str, Any]:
    test = next(folder.glob("test.*"))
    scores = harness.score(hintner.load(student_of(folder, models, seed)), test)
    teacher_f1 = harness.score(teacher_of(folder, models), test)["f1"]
    figures = {key: scores[key] for key in ("precision", "recall", "f1")}
    return figures | {"teacher_f1": teacher_f1, "below_teacher": teacher_f1 - scores["f1"]}


def spacy_of(folder: Path, models: Path) -> Path:
    import spacy
    from spacy.training import Example

    path = models / f"{folder.name}-spacy"
    if path.exists():
        return path
    lines = (folder / "raw.txt").read_text("utf-8").splitlines()
    share = SPACY_TRAINING_WORDS / sum(len(line.split()) for line in lines)
    chosen = random.Random(0).sample(lines, round(share * len(lines)))
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    examples = []
    for document in teacher_of(folder, models).tag_many(chosen):
        marked = nlp.make_doc(document.text)
        spans = (marked.char_span(span.start, span.end, span.label) for span in document.spans)
        marked.ents = [span for span in spans if span is not None]
        examples.append(Example(nlp.make_doc(document.text), marked))
    optimiser = nlp.initialize(lambda: examples)
    for batch in spacy.util.minibatch(examples, len(examples) // 100):
        nlp.update(batch, sgd=optimiser)
    nlp.to_disk(path)
    return path


def write_texts(folder: Path, path: Path) -> list[str]:
    splits = [next(folder.glob(f"{split}.*")) for split in ("train", "dev", "test")]
    texts = (record["text"] for split in splits for record in harness.records("convert", split))
    lines = list(dict.fromkeys(" ".join(text.split()) for text in texts))
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return lines


def watch(work: Path, *command: object) -> dict[str, float]:
    # Both sides start from compiled modules, as after a usual install.
    settings = {"PYTHONPYCACHEPREFIX": str(work), "PYTHONDONTWRITEBYTECODE": ""}
    settings |= {"OMP_NUM_THREADS": "1", "PYTHONUNBUFFERED": ""}
    watched = [sys.executable, "-c", WATCH, sys.executable, *map(str, command)]
    return json.loads(subprocess.check_output(watched, env=os.environ | settings))


def cost(folder: Path, models: Path, work: Path) -> dict[str, Any]:
    lines = write_texts(folder, work / "all.txt")
    (work / "one.txt").write_text(f"{lines[0]}\n", "utf-8")
    words = sum(len(line.split()) for line in lines[1:])
    student, peer = student_of(folder, models, 0), spacy_of(folder, models)
    sides = {
        "student": (student, ["-m", "hintner", "tag", student]),
        "spacy": (peer, ["-c", SPACY_TAG, peer, CORPORA[folder.name][1]]),
    }
    turns: dict[str, list[dict[str, float]]] = {name: [] for name in sides}
    for _, command in sides.values():
        watch(work, *command, work / "one.txt")
    for _ in range(TURNS):
        for name, (model, command) in sides.items():
            one, every = (watch(work, *command, work / file) for file in ("one.txt", "all.txt"))
            turn = {
                "words_a_second": words / (every["seconds"] - one["seconds"]),
                "folder_megabytes": sum(file.stat().st_size for file in model.rglob("*")) / 1e6,
                "peak_megabytes": every["megabytes"],
                "first_seconds": every["first_seconds"],
            }
            turns[name].append(turn)
    medians = {
        name: {key: statistics.median(turn[key] for turn in own) for key in own[0]}
        for name, own in turns.items()
    }
    ratios = [
        ours["words_a_second"] / theirs["words_a_second"]
        for ours, theirs in zip(*turns.values(), strict=True)
    ]
    return {"words": words, **medians, "ratio": statistics.median(ratios), "ratios": ratios}


def profile(folder: Path, models: Path, work: Path) -> dict[str, Any]:
    """The share of `hintner tag` that each stage takes once the model is open, by sampling."""
    write_texts(folder, work / "all.txt")
    command = ["tag", student_of(folder, models, 0), work / "all.txt", "-o", work / "out.jsonl"]
    samples: Counter[str] = Counter()

    def sample(_: int, frame: FrameType | None) -> None:
        files = []
        while frame:
            files.append(frame.f_code.co_filename)
            frame = frame.f_back
        if any("hintner/formats/write" in file for file in files):
            samples[next(STAGES[part] for file in files for part in STAGES if part in file)] += 1

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.002, 0.002)
    for _ in range(TURNS):
        cli.app(list(map(str, command)), standalone_mode=False)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return {"shares": {stage: count / samples.total() for stage, count in samples.most_common()}}


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--models", type=Path, help="keep the models here, and reuse any there")
    arguments = parser.parse_intermixed_args()
    results = harness.Results("student")
    every_row = [f"{corpus}-{kind}" for corpus in CORPORA for kind in ("f1", "cost", "profile")]
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        for row in arguments.rows or every_row:
            corpus, kind = row.split("-")
            given = arguments.corpora / corpus, arguments.models or work
            if kind == "f1":
                for seed in range(arguments.seeds or 3):
                    print(results.get(row, seed, partial(quality, *given, seed)), flush=True)
            else:
                measure = {"cost": cost, "profile": profile}[kind]
                print(results.get(row, 0, partial(measure, *given, work)), flush=True)
    print(results.table())


if __name__ == "__main__":
    main()
