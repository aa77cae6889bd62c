"""Runs a script on a local Ray cluster, whose worker is killed once, amid its third batch.

Each worker that loads the model adds a line to loads.txt.
"""

import os
import signal
import sys
from pathlib import Path

os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

import ray

from hintner.integrations import ray as integration

HERE = Path.cwd()


class Doomed(integration.BatchTagger):
    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.batches = 0
        with (HERE / "loads.txt").open("a") as loads:
            loads.write(f"{os.getpid()}\n")

    def __call__(self, batch):
        tagged = super().__call__(batch)
        self.batches += 1
        if self.batches == 3 and not (HERE / "killed").exists():
            (HERE / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return tagged


integration.BatchTagger = Doomed
# Even with the dashboard and the statistics off, this process would call hosts outside.
assert ray._private.node.Node.start_api_server
ray._private.node.Node.start_api_server = lambda *_, **__: None
ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=200_000_000)
exec(sys.argv[1], {})
