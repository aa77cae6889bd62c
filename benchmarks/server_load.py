"""Fifty clients against `hintner serve` on loopback: errors, mixed-up answers and memory.

Each client sends one to five lines of the text at a time, and checks the answer against
`Tagger.tag_many`. Another asks for /health five times a second.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import harness
import psutil

import hintner
from hintner.formats import to_record

CLIENTS = 50
LINES = 500


def ask(connection: HTTPConnection, path: str, body: Any = None) -> tuple[int, bytes, float]:
    started = time.perf_counter()
    connection.request("POST" if body else "GET", path, body and json.dumps(body).encode())
    response = connection.getresponse()
    return response.status, response.read(), time.perf_counter() - started


def client(port: int, records: list[Any], until: float, seed: int) -> list[tuple[str, float, int]]:
    """The outcome, seconds and words of each request."""
    draws, connection, done = random.Random(seed), HTTPConnection("127.0.0.1", port), []
    while time.monotonic() < until:
        expected = draws.sample(records, draws.randint(1, 5))
        texts = [record["text"] for record in expected]
        status, body, seconds = ask(connection, "/tag", {"texts": texts})
        mixed_up = status == 200 and json.loads(body) != {"documents": expected}
        done.append(("wrong" if mixed_up else str(status), seconds, len(" ".join(texts).split())))
    return done


def measure(model: Path, text: Path, seconds: int) -> dict[str, Any]:
    lines = text.read_text("utf-8").splitlines()[:LINES]
    records = [to_record(document) for document in hintner.load(model).tag_many(lines)]
    command = [sys.executable, "-m", "hintner", "serve", model, "--port", "0"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        port = int(server.stderr.readline().rpartition(":")[2])
        watcher, health, memory = HTTPConnection("127.0.0.1", port), [], []
        try:
            with ThreadPoolExecutor(CLIENTS) as clients:
                until = time.monotonic() + seconds
                runs = clients.map(partial(client, port, records, until), range(CLIENTS))
                while time.monotonic() < until:
                    health.append(ask(watcher, "/health")[2])
                    memory.append(server.memory_info().rss / 1e6)
                    time.sleep(0.2)
                outcomes, waits, words = zip(*(done for run in runs for done in run), strict=True)
            elapsed = time.monotonic() - until + seconds
        finally:
            server.terminate()
    return {
        "seconds": elapsed,
        "answers": Counter(outcomes),
        "requests_a_second": len(outcomes) / elapsed,
        "words_a_second": sum(words) / elapsed,
        "median_wait": statistics.median(waits),
        "longest_wait": max(waits),
        "longest_health_wait": max(health),
        "megabytes_by_quarter": [memory[len(memory) * quarter // 4 - 1] for quarter in range(1, 5)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("text", type=Path, help="a document a line")
    parser.add_argument("--seconds", type=int, default=60)
    arguments = parser.parse_args()
    run = partial(measure, arguments.model, arguments.text, arguments.seconds)
    print(harness.Results("server_load").get(arguments.model.name, 0, run))


if __name__ == "__main__":
    main()
