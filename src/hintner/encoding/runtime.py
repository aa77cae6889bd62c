"""Running ONNX graphs so that a result depends on neither its batch nor the number of cores."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def open_session(graph: bytes) -> "InferenceSession":
    """A session that computes on the calling thread alone. Several threads may share it."""
    # Without this before its import, ONNX Runtime stores a device id and reports its use.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Shapes change with every call, so a plan for each would only pile up.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def thread_count() -> int:
    """The cores to use: `OMP_NUM_THREADS` where it is set, else all that the process may."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
