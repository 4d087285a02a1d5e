"""Products in 8-bit integers, which ONNX Runtime computes two to three times as fast."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

EXTENSIONS = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""

# Without VNNI, x86 adds two products of bytes in 16 bits. With weights of 7 bits that cannot
# overflow, so every processor computes the same sums.
_LARGEST_WEIGHT = 63


def round_weights(weight: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """A matrix with a column for each output as whole numbers, and each column's unit."""
    steps = np.abs(weight).max(axis=0).clip(min=1e-12) / _LARGEST_WEIGHT
    return np.rint(weight / steps).astype(np.int8), steps


def quantise_model(file: Path) -> bytes:
    """An ONNX model, with each product by a matrix of weights done in 8 bits.

    An input is rounded by its own range, so sequences that share a batch affect each other.
    """
    import onnx
    from onnx import helper, numpy_helper

    model = onnx.load(file)
    graph, rounded = model.graph, set()
    matrices = {
        tensor.name: tensor
        for tensor in graph.initializer
        if len(tensor.dims) == 2 and tensor.data_type == onnx.TensorProto.FLOAT
    }
    for node in graph.node:
        if node.op_type != "MatMul" or (name := node.input[1]) not in matrices:
            continue
        parts = [f"{name}.rounded", f"{name}.steps"]
        if name not in rounded:
            arrays = round_weights(numpy_helper.to_array(matrices[name]))
            graph.initializer.extend(map(numpy_helper.from_array, arrays, parts))
            rounded.add(name)
        node.op_type, node.domain, node.input[1:] = "DynamicQuantizeMatMul", EXTENSIONS, parts
    for name in rounded - {name for node in graph.node for name in node.input}:
        graph.initializer.remove(matrices[name])
    if all(operators.domain != EXTENSIONS for operators in model.opset_import):
        model.opset_import.append(helper.make_opsetid(EXTENSIONS, 1))
    return bytes(model.SerializeToString())
