"""Time and peak memory of `hintner train` on bc5cdr's raw text and terms, with its defaults.

The first run starts with an empty cache, though with the encoder downloaded. It is compared with
one fp32 pass of bert-base-cased over the same text. The run with ten times the text repeats each
line ten times, so its vectors come from the cache: that saves time, but no memory.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import harness

PEER = "google-bert/bert-base-cased"


def train(text: Path, terms: Path, work: Path, *options: str) -> dict[str, float]:
    command = [sys.executable, "-m", "hintner", "train", "--text", str(text), "--terms", str(terms)]
    started = time.perf_counter()
    process = subprocess.Popen(
        [*command, "--out", str(work / "model"), *options],
        env=os.environ | {"HINTNER_CACHE": str(work / "cache")},
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("train failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return {"seconds": time.perf_counter() - started, "gigabytes": usage.ru_maxrss * unit / 1e9}


def seconds_of_one_pass(text: Path, every: int) -> float:
    """Only the forward passes are timed, a line at a time, so that there is no padding."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(PEER)
    model = transformers.AutoModel.from_pretrained(PEER).eval()
    lines = tokenizer(text.read_text("utf-8").splitlines())["input_ids"]
    sample = lines[::every]
    with torch.inference_mode():
        model(torch.tensor([sample[0][:512]]))
        started = time.perf_counter()
        for ids in sample:
            for part in torch.tensor([ids]).split(512, dim=1):
                model(part)
    return (time.perf_counter() - started) * sum(map(len, lines)) / sum(map(len, sample))


def first_run(folder: Path, work: Path, every: int) -> dict[str, Any]:
    figures = train(folder / "raw.txt", folder / "terms.tsv", work)
    peer = seconds_of_one_pass(folder / "raw.txt", every)
    return figures | {"peer_seconds": peer, "every": every, "ratio": figures["seconds"] / peer}


def tenfold(folder: Path, work: Path) -> dict[str, Any]:
    text = work / "tenfold.txt"
    text.write_bytes((folder / "raw.txt").read_bytes() * 10)
    return train(text, folder / "terms.tsv", work, "--max-words", "10000000")


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--every", type=int, default=1, help="time the peer on every n-th line")
    arguments = parser.parse_args()
    folder = arguments.corpora / "bc5cdr"
    results = harness.Results("training_cost")
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        rows = {
            "first": partial(first_run, folder, work, arguments.every),
            "tenfold": partial(tenfold, folder, work),
        }
        for name in arguments.rows or rows:
            print(results.get(name, 0, rows[name]))


if __name__ == "__main__":
    main()
