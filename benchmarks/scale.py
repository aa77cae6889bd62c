"""Time and memory of `hintner tag --jobs` and of the Ray Data recipe, from start to exit.

The text is repeated up to each size. Words are counted at white space. Memory is the peak sum of
the proportional set sizes of all processes. It and their CPU time are sampled once a second. Ray's
time includes starting a local cluster, which has a tagger for each core and one CPU more, for
reading and writing.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import harness
import psutil

TOOLS = ("jobs-1", "jobs-2", "ray")
WORDS_A_FILE = 100_000
CORES = len(psutil.Process().cpu_affinity())
RAY = """
import sys
import ray
from hintner.integrations.ray import BatchTagger

model, texts, out, cores = sys.argv[1:]
# Even with the dashboard and the statistics off, this process would call hosts outside.
assert ray._private.node.Node.start_api_server
ray._private.node.Node.start_api_server = lambda *_, **__: None
ray.init("local", num_cpus=int(cores) + 1, include_dashboard=False)
ray.data.read_json(texts).map_batches(
    BatchTagger,
    fn_constructor_kwargs={"model": model, "device": "cpu"},
    batch_format="pyarrow",
    batch_size=256,
    compute=ray.data.ActorPoolStrategy(size=int(cores)),
    num_cpus=1,
).write_parquet(out, mode="error")
"""
ON_THIS_MACHINE = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def write_texts(text: Path, words: int, folder: Path) -> list[Path]:
    lines = itertools.cycle(text.read_text("utf-8").splitlines())
    files = [folder / f"{number:04}.jsonl" for number in range(words // WORDS_A_FILE)]
    folder.mkdir()
    written = 0
    for number, file in enumerate(files, 1):
        with file.open("w") as stream:
            while written < number * WORDS_A_FILE:
                stream.write(json.dumps({"text": (line := next(lines))}) + "\n")
                written += len(line.split())
    return files


def watch(command: list[Any], scratch: str) -> dict[str, float]:
    started, peak, busy = time.perf_counter(), 0, {}
    environment = os.environ | ON_THIS_MACHINE | {"RAY_TMPDIR": scratch, "HOME": scratch}
    with tempfile.TemporaryFile("w+") as notes:
        process = subprocess.Popen(command, stdout=notes, stderr=notes, env=environment)
        root = psutil.Process(process.pid)
        while process.returncode is None:
            with suppress(psutil.Error):
                family = [root, *root.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
                busy |= {member: sum(member.cpu_times()[:2]) for member in family}
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
        if process.returncode:
            notes.seek(0)
            sys.exit(notes.read())
    seconds = time.perf_counter() - started
    return {"seconds": seconds, "cpu_seconds": sum(busy.values()), "megabytes": peak / 1e6}


def measure(tool: str, model: Path, text: Path, words: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        texts, out = Path(scratch, "texts"), Path(scratch, "out")
        files = write_texts(text, words, texts)
        if tool == "ray":
            import pyarrow.parquet

            command = [sys.executable, "-c", RAY, model.absolute(), texts, out, str(CORES)]
            figures = watch(command, scratch)
            spans = len(pyarrow.parquet.read_table(out)["spans"].combine_chunks().flatten())
        else:
            options = ["-o", out, "--jobs", tool.removeprefix("jobs-"), "--device", "cpu"]
            command = [sys.executable, "-m", "hintner", "tag", model, *files, *options]
            figures = watch(command, scratch)
            with out.open("rb") as lines:
                spans = sum(len(json.loads(line)["spans"]) for line in lines)
    return figures | {"words_a_second": words / figures["seconds"], "spans": spans}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("text", type=Path, help="a document a line")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--millions", nargs="+", type=float, default=[1, 10], help="of words")
    arguments = parser.parse_args()
    results = harness.Results("scale")
    for millions in arguments.millions:
        seconds = {}
        for tool in arguments.tools:
            run = partial(measure, tool, arguments.model, arguments.text, round(millions * 1e6))
            row = f"{arguments.model.name}/{CORES}-core/{millions:g}M/{tool}"
            print(figures := results.get(row, 0, run), flush=True)
            seconds[tool] = figures["seconds"]
        if {"jobs-1", "jobs-2"} <= set(seconds):
            print(f"Two jobs against one: {seconds['jobs-1'] / seconds['jobs-2']:.2f}")


if __name__ == "__main__":
    main()
