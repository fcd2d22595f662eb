"""ONNX Runtime, on one thread."""

from typing import Any


def session(model: bytes) -> Any:
    import onnxruntime  # it takes a tenth of a second to load, and the gate does not need it

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # or one large page's memory would be kept for good
    options.enable_mem_pattern = False  # plans are kept for each size, and sizes seldom repeat
    return onnxruntime.InferenceSession(model, options)
