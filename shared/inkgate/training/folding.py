"""The quantised network, laid out so that ONNX Runtime does the same sums in half the time.

Its 8-bit convolution is slow with few channels. With channels last, two pixels of 16 channels are
the same bytes as one of 32, so a narrow layer does several pixels at once.
"""

from typing import Any, NamedTuple

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

LANES = 32  # output channels. Folding to more measured slower
_GROUP = 4  # input channels that are multiplied at once
_OURS = "com.microsoft"  # ONNX Runtime's own operators


class _Bytes(NamedTuple):
    """A tensor of 1 by rows by columns by channels."""

    name: str
    scale: np.ndarray = np.array(1 / 255, np.float32)
    zero: np.ndarray = np.array(0, np.uint8)


def folded(quantised: ModelProto) -> ModelProto:
    """Returns a graph from bytes of darkness to the chances for each block of four pixels."""
    old, new, made = _Original(quantised), _Graph(), {"darkness": _Bytes("darkness")}
    for node in old.layers:
        name, first = node.output[0], made[old.source(node.input[0])]
        if node.op_type == "Conv":
            made[name] = _convolved(new, first, old, node)
        elif node.op_type == "Resize":
            made[name] = first  # its convolution doubles the columns, and its sum the rows
        elif node.op_type == "Add":
            made[name] = _added(new, first, made[old.source(node.input[1])], old.step(name))
        else:  # the last layer only spreads channels over pixels, which NumPy does faster
            new.add("QLinearSigmoid", *first, *_Bytes("")[1:], domain=_OURS)
    return new.model()


def _convolved(new: "_Graph", x: _Bytes, old: "_Original", node: NodeProto) -> _Bytes:
    kernel, scales, bias = old.weights(node, x.scale)
    (outputs, inputs, size, _), stride = (
        kernel.shape,
        helper.get_node_attr_value(node, "strides")[0],
    )
    copies = 2 if old.is_enlarged(node.output[0]) else 1
    pixels = max(1, LANES // (outputs * copies))
    group = _GROUP if inputs % _GROUP else 1  # pixels taken as one, to fill a group of channels
    reach, hop = size // 2, stride * pixels
    before, after = -(-reach // group), -(-max(0, reach - stride + 1) // group)

    wide = np.zeros(
        (pixels, copies, outputs, size, hop + (before + after) * group, inputs), np.int8
    )
    for pixel in range(pixels):
        left = before * group - reach + pixel * stride
        wide[pixel, ..., left : left + size, :] = kernel.transpose(0, 2, 3, 1)
    count, step = pixels * copies * outputs, old.step(node.output[0])
    result = new.add(
        "QLinearConv",
        *x._replace(name=new.reshape(x.name, 1, 0, -1, inputs * group)),
        wide.reshape(count, size, -1, inputs * group).transpose(0, 3, 1, 2),
        np.resize(scales, count),
        np.zeros(count, np.int8),
        *step,
        np.resize(bias, count),
        strides=[stride, hop // group],
        pads=[reach, before, reach, after],
        channels_last=1,
        domain=_OURS,
    )
    return _Bytes(result, *step)


def _added(new: "_Graph", x: _Bytes, y: _Bytes, step: tuple[np.ndarray, ...]) -> _Bytes:
    """Adds each row of y to one row of x, or to two if x has twice as many."""
    row = new.reshape(y.name, 1, 0, 1, -1)
    shape = new.add("Mul", new.add("Shape", row), np.array([1, 1, -1, 1]))
    rows = new.add("Reshape", x.name, shape)
    total = new.add("QLinearAdd", rows, *x[1:], row, *y[1:], *step, domain=_OURS)
    return _Bytes(new.add("Reshape", total, new.add("Shape", x.name)), *step)


class _Original:
    """A network in which a pair of nodes after each layer says how it is quantised."""

    def __init__(self, model: ModelProto) -> None:
        nodes = model.graph.node
        self.layers = [node for node in nodes if not node.op_type.endswith("Linear")]
        self._makers = {node.output[0]: node for node in nodes}
        self._takers = {node.input[0]: node for node in nodes}
        self._values = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}

    def source(self, name: str) -> str:
        while name in self._makers and self._makers[name].op_type.endswith("Linear"):
            name = self._makers[name].input[0]
        return name

    def step(self, name: str) -> tuple[np.ndarray, ...]:
        return tuple(self._values[each] for each in self._takers[name].input[1:])

    def is_enlarged(self, name: str) -> bool:
        resized = (node.input[0] for node in self.layers if node.op_type == "Resize")
        return name in map(self.source, resized)

    def weights(self, node: NodeProto, input_scale: np.ndarray) -> tuple[np.ndarray, ...]:
        (kernel, scales, _), (bias, bias_scales, _) = (
            [self._values[each] for each in self._makers[name].input] for name in node.input[1:]
        )
        return kernel, scales, np.rint(bias * bias_scales / scales / input_scale).astype(np.int32)


class _Graph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{kind} {len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def reshape(self, name: str, *shape: int) -> str:
        """Adds a reshape, in which a 0 keeps that axis as it is."""
        return self.add("Reshape", name, np.array(shape))

    def model(self) -> ModelProto:
        darkness, chances = (
            helper.make_tensor_value_info(name, TensorProto.UINT8, None)
            for name in ("darkness", self._nodes[-1].output[0])
        )
        graph = helper.make_graph(self._nodes, "pen finder", [darkness], [chances], self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(_OURS, 1)]
        return helper.make_model(graph, ir_version=9, opset_imports=versions)

    def _constant(self, value: np.ndarray) -> str:
        self._constants.append(numpy_helper.from_array(value, f"constant {len(self._constants)}"))
        return str(self._constants[-1].name)
