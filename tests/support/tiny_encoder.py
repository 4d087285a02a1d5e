"""Encoders small enough to make on the spot, with no download and no PyTorch."""

import atexit
import json
import shutil
import tempfile
from functools import cache
from pathlib import Path
from string import ascii_lowercase, digits

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

WINDOW = 96
_WORDS = (
    "the sentiment toward of this text is very negative neutral positive expresses good bad great "
    "awful lovely horrible table monday window thing number acme and was not"
)


def tiny_encoder(folder, seed=0):
    """A sentence encoder: a random vector for each letter."""
    letters = ascii_lowercase + digits
    pieces = ["[UNK]", "[CLS]", *letters, *(f"##{letter}" for letter in letters)]
    tokenizer = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(pieces)}))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", None, [("[CLS]", 1)])
    table = np.random.default_rng(seed).normal(size=(len(pieces), 16)).astype(np.float32)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["vectors"])],
        "encoder",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [None, None])],
        [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, [None, None, 16])],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    (folder / "onnx").mkdir(parents=True)
    onnx.save(model, folder / "onnx" / "model.onnx")
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def tiny_deberta(folder, seed=0, labels=("entailment", "not_entailment")):
    """An entailment model as Hugging Face stores one, with random weights."""
    width, inner, buckets, layers = 16, 32, 32, 4
    tokenizer = _letter_tokenizer()
    random, tensors = np.random.default_rng(seed), {}

    def add(name, *shape, mean=0.0):
        spread = shape[-1] ** -0.5 if len(shape) == 2 else 0.1
        tensors[name] = random.normal(mean, spread, shape).astype(np.float16)

    def dense(name, outputs=width, inputs=width):
        add(f"{name}.weight", outputs, inputs)
        add(f"{name}.bias", outputs)

    def norm(name):
        add(f"{name}.LayerNorm.weight", width, mean=1)
        add(f"{name}.LayerNorm.bias", width)

    add("deberta.embeddings.word_embeddings.weight", tokenizer.get_vocab_size(), width)
    add("deberta.encoder.rel_embeddings.weight", 2 * buckets, width)
    norm("deberta.embeddings")
    norm("deberta.encoder")
    for layer in (f"deberta.encoder.layer.{number}" for number in range(layers)):
        for part in ("self.query_proj", "self.key_proj", "self.value_proj", "output.dense"):
            dense(f"{layer}.attention.{part}")
        dense(f"{layer}.intermediate.dense", outputs=inner)
        dense(f"{layer}.output.dense", inputs=inner)
        norm(f"{layer}.attention.output")
        norm(f"{layer}.output")
    dense("pooler.dense")
    dense("classifier", outputs=len(labels))
    config = {
        "model_type": "deberta-v2",
        "id2label": dict(enumerate(labels)),
        "vocab_size": tokenizer.get_vocab_size(),
        "hidden_size": width,
        "pooler_hidden_size": width,
        "intermediate_size": inner,
        "num_hidden_layers": layers,
        "num_attention_heads": 2,
        "max_position_embeddings": WINDOW,
        "position_buckets": buckets,
        "layer_norm_eps": 1e-7,
        "hidden_act": "gelu",
        "pooler_hidden_act": "gelu",
        "relative_attention": True,
        "share_att_key": True,
        "position_biased_input": False,
        "norm_rel_ebd": "layer_norm",
        "pos_att_type": ["p2c", "c2p"],
        "max_relative_positions": -1,
        "type_vocab_size": 0,
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    save_file(tensors, folder / "model.safetensors")
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


@cache
def tiny_environment():
    """Variables under which `hybrid` and `zero_shot` run in any language with no download."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    model = str(tiny_deberta(folder / "tiny-deberta"))
    return {
        "SENTIKAPPA_ENTAILMENT_MODEL": model,
        "SENTIKAPPA_MULTILINGUAL_ENTAILMENT_MODEL": model,
    }


def _letter_tokenizer():
    letters = ascii_lowercase + digits
    special = ["[UNK]", "[CLS]", "[SEP]"]
    pieces = [*special, *_WORDS.split(), *letters, *(f"##{letter}" for letter in letters)]
    tokenizer = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(pieces)}))
    tokenizer.add_special_tokens(special)
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", "[CLS] $A [SEP] $B [SEP]", [("[CLS]", 1), ("[SEP]", 2)]
    )
    return tokenizer
