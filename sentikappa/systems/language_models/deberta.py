"""A DeBERTa-v3 sequence classifier on ONNX Runtime, built from its safetensors file.

The network is that of He, Gao and Chen (2021), and the tests hold it to `transformers`. Unlike the
hub's ONNX files, it also gives hidden states. It reads one sequence at a time, so that no text can
affect another's numbers.
"""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sentikappa.core.arrays import Rows
from sentikappa.systems.language_models.onnx_session import open_session
from sentikappa.systems.language_models.quantising import EXTENSIONS, round_weights

Singles: TypeAlias = NDArray[np.float32]

_ARCHITECTURE = {
    "model_type": "deberta-v2",
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
    "max_relative_positions": -1,
    "type_vocab_size": 0,
}
_GELU_DEPTH = np.float32(0.17)
_EXTENDED = {"DynamicQuantizeMatMul", "FusedMatMul", "Gelu"}


def is_deberta_v3(config: Mapping[str, Any]) -> bool:
    """Whether a model's `config.json` describes the network that this module builds."""
    return (
        all(config.get(key) == value for key, value in _ARCHITECTURE.items())
        and set(config.get("pos_att_type") or ()) == {"c2p", "p2c"}
        and config.get("position_buckets", 0) > 0
        and not config.get("conv_kernel_size")
    )


class Pass(NamedTuple):
    """What the network made of one sequence."""

    logits: Singles
    states: Singles
    """By layer, counted from 1 at index 0, a mean state for each row of the pooling."""
    memory: list[Singles]
    """Each layer's attention keys, then its values, by head and token."""


class Deberta:
    """Safe to call from several threads.

    Args:
        config: The model's `config.json`.
        weights: Its `model.safetensors`.
        quantised: Whether to multiply in 8-bit integers, which is twice as fast.
    """

    def __init__(self, config: Mapping[str, Any], weights: Path, *, quantised: bool = True) -> None:
        import ml_dtypes  # noqa: F401  It teaches NumPy the type bfloat16.
        from safetensors.numpy import load_file

        tensors = {name.removeprefix("deberta."): x for name, x in load_file(weights).items()}
        # Most of the file. Outside the graph, it can stay in half precision.
        self.word_embeddings = tensors.pop("embeddings.word_embeddings.weight")
        self._heads, self._depth = config["num_attention_heads"], config["num_hidden_layers"]
        self._buckets = _buckets(config["max_position_embeddings"], config["position_buckets"])
        self._session = open_session(_Graph(config, tensors, quantised).build())
        nothing = np.empty((self._heads, 0, config["hidden_size"] // self._heads), np.float32)
        self._no_memory = [nothing] * (2 * self._depth)

    def run(self, tokens: Sequence[int], pooling: Singles) -> Pass:
        """Read a sequence. `pooling` has a row of weights over its tokens for each mean state."""
        places = np.arange(len(tokens))
        return self._run(tokens, pooling, places, places, self._no_memory)

    def branch(self, earlier: Pass, shared: int, tokens: Sequence[int]) -> Singles:
        """The logits of another ending to the first `shared` tokens of an earlier sequence.

        Those tokens are not read again, so they know nothing of this ending. `tokens` are a [CLS]
        of its own, which takes the place of the earlier one, and then the ending.
        """
        places = np.array([0, *range(shared, shared + len(tokens) - 1)])
        seen = np.concatenate([np.arange(1, shared), places])
        memory = [part[:, 1:shared] for part in earlier.memory]
        return self._run(
            tokens, np.zeros((1, len(tokens)), np.float32), places, seen, memory
        ).logits

    def _run(
        self,
        tokens: Sequence[int],
        pooling: Singles,
        places: Rows,
        seen: Rows,
        memory: Sequence[Singles],
    ) -> Pass:
        """`places` are the tokens' positions, and `seen` those of the memory and the tokens."""
        buckets = self._buckets[places[:, None] - seen + len(self._buckets) // 2]
        first, last = buckets.min(), buckets.max()
        inputs = {
            "embeddings": self.word_embeddings[tokens].astype(np.float32),
            "pooling": pooling,
            "first_bucket": np.array([first]),
            "end_bucket": np.array([last + 1]),
            "query_buckets": np.tile(buckets - first, (self._heads, 1, 1)),
            "key_buckets": np.tile(buckets.T - first, (self._heads, 1, 1)),
            **{f"memory{index}": part for index, part in enumerate(memory)},
        }
        logits, states, *memory = self._session.run(None, inputs)
        return Pass(logits[0], states.reshape(self._depth, len(pooling), -1), memory)


def _buckets(window: int, count: int) -> Rows:
    """For each distance from 1 − `window` up, its position embedding. Far ones share them."""
    distances, near = np.arange(1 - window, window), count // 2
    growth = np.log(np.abs(distances).clip(near) / near) / np.log((window - 1) / near)
    far = np.sign(distances) * (near + np.ceil(growth.astype(np.float32) * (near - 1)))
    buckets = np.where(np.abs(distances) <= near, distances, far).astype(np.int64)
    return (buckets + count).clip(0, 2 * count - 1)


class _Graph:
    """Each method adds nodes, and gives the name of their result: a row for each token."""

    def __init__(
        self, config: Mapping[str, Any], tensors: Mapping[str, NDArray[Any]], quantised: bool
    ) -> None:
        from onnx import GraphProto

        self.config, self.tensors, self.quantised = config, tensors, quantised
        self.graph, self.names = GraphProto(name="deberta"), map("v{}".format, count())
        self.memory: list[str] = []

    def build(self) -> bytes:
        from onnx import TensorProto, helper

        positions = self.tensors["encoder.rel_embeddings.weight"].astype(np.float32)
        positions -= positions.mean(axis=1, keepdims=True)
        positions /= np.sqrt(positions.var(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        gain, offset = self.parameters("encoder.LayerNorm")
        positions = positions * gain + offset

        states, pooled = self.normalise("embeddings", "embeddings"), []
        for layer in range(self.config["num_hidden_layers"]):
            states = self.attend(states, f"encoder.layer.{layer}", positions)
            states = self.feed_forward(states, f"encoder.layer.{layer}")
            pooled.append(self.add("MatMul", "pooling", states))
        first = self.add("Slice", states, [0], [1])
        first = self.add(
            "Gelu", self.add("Gemm", first, *self.parameters("pooler.dense"), transB=1)
        )
        logits = self.add("Gemm", first, *self.parameters("classifier"), transB=1)

        def ports(kind: int, *names: str) -> list[Any]:
            return [helper.make_tensor_value_info(name, kind, None) for name in names]

        earlier = [f"memory{index}" for index in range(len(self.memory))]
        self.graph.input.extend(
            ports(TensorProto.FLOAT, "embeddings", "pooling", *earlier)
            + ports(TensorProto.INT64, "first_bucket", "end_bucket", "query_buckets", "key_buckets")
        )
        self.graph.output.extend(
            ports(TensorProto.FLOAT, logits, self.add("Concat", *pooled, axis=0), *self.memory)
        )
        return self.serialise()

    def serialise(self) -> bytes:
        from onnx import helper

        versions = [helper.make_opsetid("", 17), helper.make_opsetid(EXTENSIONS, 1)]
        model = helper.make_model(self.graph, ir_version=8, opset_imports=versions)
        return bytes(model.SerializeToString())

    def attend(self, states: str, layer: str, positions: Singles) -> str:
        """Disentangled attention: content to content, content to position, and the reverse."""
        heads = self.config["num_attention_heads"]
        width = self.config["hidden_size"] // heads
        query, key, value = (
            self.parameters(f"{layer}.attention.self.{part}_proj")
            for part in ("query", "key", "value")
        )
        query = query[0] * (3 * width) ** -0.5, query[1] * (3 * width) ** -0.5
        projected = self.dense(states, *map(np.concatenate, zip(query, key, value, strict=True)))
        by_head = self.add("Reshape", projected, [0, 3 * heads, width])
        queries, keys, values = self.add_several(
            3, "Split", self.add("Transpose", by_head, perm=[1, 0, 2])
        )
        keys, values = self.remember(keys), self.remember(values)

        def to_positions(content: str, weight: Singles, bias: Singles, buckets: str) -> str:
            # These depend on the weights alone, and a short text needs few of them.
            table = (positions @ weight.T + bias).reshape(-1, heads, width).transpose(1, 2, 0)
            needed = self.add("Slice", table, "first_bucket", "end_bucket", [2])
            return self.add("GatherElements", self.add("MatMul", content, needed), buckets, axis=2)

        scores = self.add("FusedMatMul", queries, keys, transB=1)
        scores = self.add("Add", scores, to_positions(queries, *key, "query_buckets"))
        reverse = self.add("Transpose", to_positions(keys, *query, "key_buckets"), perm=[0, 2, 1])
        mixed = self.add("MatMul", self.add("Softmax", self.add("Add", scores, reverse)), values)
        mixed = self.add("Reshape", self.add("Transpose", mixed, perm=[1, 0, 2]), [0, -1])
        output = self.dense(mixed, *self.parameters(f"{layer}.attention.output.dense"))
        return self.normalise(self.add("Add", output, states), f"{layer}.attention.output")

    def remember(self, own: str) -> str:
        """Puts the keys or values of earlier tokens first, and makes the whole an output."""
        self.memory.append(self.add("Concat", f"memory{len(self.memory)}", own, axis=1))
        return self.memory[-1]

    def feed_forward(self, states: str, layer: str) -> str:
        """A few channels, then a few tokens, are far larger than the rest. Both are scaled down
        for the product, or the rest would be rounded away: this cuts the error by three fifths."""
        gains = np.abs(self.parameters(f"{layer}.attention.output.LayerNorm")[0])
        excess = np.maximum(gains / np.median(gains), 1)
        weight, bias = self.parameters(f"{layer}.intermediate.dense")
        wide = self.add(
            "Gelu", self.dense(self.add("Mul", states, 1 / excess), weight * excess, bias)
        )

        peaks = self.add("Max", self.add("ReduceMax", wide, axes=[1]), _GELU_DEPTH)
        weight, bias = self.parameters(f"{layer}.output.dense")
        level = self.add("Mul", wide, self.add("Reciprocal", peaks))
        output = self.add("Mul", self.dense(level, weight, np.zeros_like(bias)), peaks)
        output = self.add("Add", self.add("Add", output, bias), states)
        return self.normalise(output, f"{layer}.output")

    def dense(self, states: str, weight: Singles, bias: Singles) -> str:
        if not self.quantised:
            return self.add("Gemm", states, weight, bias, transB=1)
        return self.add("DynamicQuantizeMatMul", states, *round_weights(weight.T), "", bias)

    def normalise(self, states: str, owner: str) -> str:
        parameters, epsilon = self.parameters(f"{owner}.LayerNorm"), self.config["layer_norm_eps"]
        return self.add("LayerNormalization", states, *parameters, epsilon=epsilon)

    def parameters(self, owner: str) -> tuple[Singles, Singles]:
        weight, bias = self.tensors[f"{owner}.weight"], self.tensors[f"{owner}.bias"]
        return weight.astype(np.float32), bias.astype(np.float32)

    def add(self, operator: str, *inputs: object, **attributes: object) -> str:
        return self.add_several(1, operator, *inputs, **attributes)[0]

    def add_several(
        self, output_count: int, operator: str, *inputs: object, **attributes: Any
    ) -> list[str]:
        """An input is the name of an earlier result, or else a constant."""
        from onnx import helper, numpy_helper

        names = [given if isinstance(given, str) else next(self.names) for given in inputs]
        for name, given in zip(names, inputs, strict=True):
            if not isinstance(given, str):
                self.graph.initializer.append(numpy_helper.from_array(np.asarray(given), name))
        outputs = [next(self.names) for _ in range(output_count)]
        domain = EXTENSIONS if operator in _EXTENDED else ""
        self.graph.node.append(
            helper.make_node(operator, names, outputs, domain=domain, **attributes)
        )
        return outputs
