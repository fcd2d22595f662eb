"""ONNX Runtime, on one thread and with its telemetry off."""

import os
from importlib import import_module
from typing import Any


def import_runtime(module: str = "onnxruntime") -> Any:
    """Imports ONNX Runtime, which reports to Microsoft unless it is told not to beforehand."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    return import_module(module)


def session(model: bytes) -> Any:
    onnxruntime = import_runtime()  # it takes a tenth of a second, and the gate does not need it
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # plans are kept for each size, and sizes seldom repeat
    return onnxruntime.InferenceSession(model, options)
