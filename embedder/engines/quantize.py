"""Rewrites a float32 graph's linear layers to int8 without losing its accuracy.

Plain dynamic quantisation is ruined by a few outlier channels and tokens. So outlier channels
move from the activations into the weights (SmoothQuant), and every token has a scale of its
own, which also makes a vector independent of its batch.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from embedder.engines.packing import Feed
from embedder.vectors import Floats

_SMOOTHING = 0.5
# Seven bits: without VNNI, x86 adds pairs of products in 16 bits, which eight would overflow.
_WEIGHT_LIMIT = 63
_ZERO = np.uint8(128)


def quantized(model: onnx.ModelProto, calibration: Iterable[Feed]) -> onnx.ModelProto:
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    layers: dict[str, dict[str, Floats]] = defaultdict(dict)
    for node in model.graph.node:
        if node.op_type == "MatMul" and node.input[1] in constants and len(constants[node.input[1]].dims) == 2:
            layers[node.input[0]][node.output[0]] = numpy_helper.to_array(constants[node.input[1]])
    peaks = _activation_peaks(model, list(layers), calibration)

    rewriter = _Rewriter(constants)
    for node in model.graph.node:
        if node.op_type != "MatMul" or node.output[0] not in layers.get(node.input[0], ()):
            rewriter.nodes.append(node)
        elif node.input[0] in peaks:
            rewriter.add_layers(node.input[0], peaks.pop(node.input[0]), layers[node.input[0]])

    used = {name for node in rewriter.nodes for name in node.input}
    kept = [tensor for name, tensor in constants.items() if name in used]
    graph = helper.make_graph(rewriter.nodes, model.graph.name, model.graph.input, model.graph.output, kept)
    opsets = {"com.microsoft": 1} | {opset.domain: opset.version for opset in model.opset_import}
    imports = [helper.make_opsetid(domain, version) for domain, version in opsets.items()]
    return helper.make_model(graph, opset_imports=imports, ir_version=model.ir_version)


def _activation_peaks(model: onnx.ModelProto, names: list[str], feeds: Iterable[Feed]) -> dict[str, Floats]:
    model.graph.output.extend(helper.make_empty_tensor_value_info(name) for name in names)
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    del model.graph.output[len(model.graph.output) - len(names) :]
    peaks: dict[str, Floats] = {}
    for feed in feeds:
        for name, rows in zip(names, session.run(names, feed), strict=True):
            peak = np.abs(rows).reshape(-1, rows.shape[-1]).max(axis=0)
            peaks[name] = np.maximum(peaks.get(name, peak), peak)
    return peaks


class _Rewriter:
    def __init__(self, constants: dict[str, onnx.TensorProto]) -> None:
        self.constants = constants
        self.nodes: list[onnx.NodeProto] = []

    def constant(self, value: Any) -> str:
        name = f"int8_constant_{len(self.constants)}"
        self.constants[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def op(self, kind: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"int8_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def add_layers(self, source: str, peaks: Floats, layers: dict[str, Floats]) -> None:
        """Quantises `source` once for all the layers that read it."""
        weight_peaks = np.max([np.abs(weight).max(axis=1) for weight in layers.values()], axis=0)
        shift = np.maximum(peaks, 1e-5) ** _SMOOTHING / np.maximum(weight_peaks, 1e-5) ** (1 - _SMOOTHING)
        smooth = self.op("Mul", source, self.constant(1 / shift))
        last_axis = self.constant([-1])
        lowest = self.op("Neg", self.op("ReduceMin", smooth, last_axis))
        token_peak = self.op("Max", self.op("ReduceMax", smooth, last_axis), lowest, self.constant(np.float32(1e-12)))
        token_step = self.op("Mul", token_peak, self.constant(np.float32(1 / 127)))
        # QuantizeLinear takes scales along one axis only, so every token becomes a row.
        steps_by_row = self.op("Reshape", token_step, last_axis)
        zeros = self.op("Expand", self.constant(_ZERO), self.op("Shape", steps_by_row))
        table = self.op("Reshape", smooth, self.constant([-1, len(shift)]))
        rows = self.op(
            "Reshape", self.op("QuantizeLinear", table, steps_by_row, zeros, axis=0), self.op("Shape", smooth)
        )
        one, zero = self.constant(np.float32(1)), self.constant(_ZERO)
        for output, weight in layers.items():
            shifted = weight * shift[:, None]
            steps = np.maximum(np.abs(shifted).max(axis=0), 1e-12) / _WEIGHT_LIMIT
            compact = self.constant(np.rint(shifted / steps).astype(np.int8))
            product = self.op(
                "MatMulIntegerToFloat", rows, compact, one, self.constant(steps), zero, domain="com.microsoft"
            )
            self.op("Mul", product, token_step, output=output)
