"""A trained network in 8 bits."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch

from inkgate.signature.sessions import import_runtime
from inkgate.training.network import Network
from inkgate.training.pages import HEIGHT, WIDTH, CropSource


class _Samples:
    """What ONNX Runtime calls a calibration data reader."""

    def __init__(self, source: CropSource, count: int) -> None:
        self._crops = (source.crop() for _ in range(count))

    def get_next(self) -> dict[str, np.ndarray] | None:
        if (crop := next(self._crops, None)) is None:
            return None
        return {"darkness": crop.seen.transpose(2, 0, 1)[None] / np.float32(255)}


def quantised(network: Network, source: CropSource, samples: int) -> onnx.ModelProto:
    """Rounds the network to bytes. Weights keep to 7 bits, or processors without VNNI overflow."""
    quantization = import_runtime("onnxruntime.quantization")
    sides = {2: "height", 3: "width"}
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact, rounded = Path(folder) / "exact.onnx", Path(folder) / "rounded.onnx"
        torch.onnx.export(
            network.eval(),
            (torch.zeros(1, 3, HEIGHT, WIDTH),),
            exact,
            input_names=["darkness"],
            output_names=["odds"],
            dynamic_axes={"darkness": sides, "odds": sides},
            dynamo=False,
        )
        quantization.quant_pre_process(exact, exact, skip_symbolic_shape=True)
        quantization.quantize_static(
            exact,
            rounded,
            _Samples(source, samples),
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,
            extra_options={"CalibMovingAverage": True},
        )
        return onnx.load(rounded)
