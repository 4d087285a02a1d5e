"""The DeBERTa-v3 network against `transformers`, and the entailment encoder on it."""

import json
import os
import re
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from sentikappa.core.corpus import Texts
from sentikappa.core.systems import MemoryVectors, no_progress
from sentikappa.errors import InvalidInput, UpstreamFailure
from sentikappa.systems.language_models import deberta
from sentikappa.systems.language_models.catalogue import SMALL_DEBERTA, ModelSource
from sentikappa.systems.language_models.entailment import (
    SENTIMENTS,
    EntailmentEncoder,
    Pooling,
    statements,
)
from sentikappa.systems.language_models.fetching import SAFETENSORS, model_folder
from tests.support.systems import numbered, questions
from tests.support.tiny_encoder import WINDOW, tiny_deberta
from tests.support.tiny_models import needs_real_models, needs_transformers

TEXTS = [
    "@Acme thanks for the quick refund, you made my day!",
    "Three hours on hold with Acme and then they hung up.",
    "Does Acme open on Sundays?",
    "Zenith is awful, I'm so glad that I moved to Acme 😀",
    "The battery is fine, the screen is fine, nothing special.",
    "Acme lost my bag. " * 60,
]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return tiny_deberta(tmp_path_factory.mktemp("deberta"))


@pytest.fixture(params=["tiny", pytest.param("real", marks=needs_real_models)], scope="module")
def folder(request, tiny):
    real = ModelSource(SMALL_DEBERTA, "")
    return tiny if request.param == "tiny" else model_folder(real, SAFETENSORS)


def encoder_of(folder):
    return EntailmentEncoder(ModelSource(str(folder), "THE_SETTING"))


def features(encoder, texts, *aliases):
    return encoder.features(questions(texts, *aliases), Pooling(), None, no_progress)


def oracle_of(folder):
    import torch
    from transformers import AutoModelForSequenceClassification

    torch.set_num_threads(1)  # On a busy machine its threads spend minutes waiting for each other.
    model = AutoModelForSequenceClassification.from_pretrained(folder).float().eval()
    return model.requires_grad_(False)


def test_bfloat16_weights_load_in_a_process_that_has_imported_nothing_else(tmp_path):
    weights = tiny_deberta(tmp_path) / "model.safetensors"
    save_file({x: y.astype(ml_dtypes.bfloat16) for x, y in load_file(weights).items()}, weights)
    script = (
        "import json, sys; from sentikappa.systems.language_models.deberta import Deberta;"
        "Deberta(json.load(open('config.json')), 'model.safetensors')"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@needs_transformers
def test_in_single_precision_it_is_the_librarys_network(folder):
    import torch

    config, oracle = json.loads((folder / "config.json").read_text()), oracle_of(folder)
    network = deberta.Deberta(config, folder / "model.safetensors", quantised=False)
    for length in (1, 30, config["max_position_embeddings"]):
        tokens = np.random.default_rng(length).integers(3, 90, length).tolist()
        logits, states, _ = network.run(tokens, np.eye(length, dtype=np.float32))
        expected = oracle(torch.tensor([tokens]), output_hidden_states=True)
        np.testing.assert_allclose(logits, expected.logits[0], atol=2e-4)
        hidden = np.concatenate(expected.hidden_states[1:])
        np.testing.assert_allclose(states, hidden, atol=1e-3)


@needs_transformers
def test_its_features_are_the_librarys_but_for_rounding(folder):
    import torch
    from tokenizers import Tokenizer

    oracle, tokenizer = oracle_of(folder), Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(oracle.config.max_position_embeddings, strategy="only_first")
    groups = {4: [[2], [3, 4]], 12: [[6, 7, 8], [9, 10, 11, 12]]}[oracle.config.num_hidden_layers]
    odds, states = [], []
    for premise, hypothesis, _ in (statements(x, SENTIMENTS) for x in questions(TEXTS, "acme")):
        encoded = tokenizer.encode(premise, hypothesis)
        found = oracle(torch.tensor([encoded.ids]), output_hidden_states=True)
        hidden = np.stack([np.concatenate(found.hidden_states)[x].mean(0) for x in groups])
        border = encoded.ids.index(2) + 1
        letters = [x.start() + at for x in re.finditer("Acme", premise) for at in range(4)]
        target = sorted({encoded.char_to_token(letter) for letter in letters} - {None})
        pools = [hidden[:, :border], hidden[:, border:], hidden[:, target or slice(border)]]
        odds.append(float(found.logits[0, 0] - found.logits[0, 1]))
        states.append(np.concatenate([pool.mean(1) for pool in pools], None))
    ours = features(encoder_of(folder), TEXTS, "acme").astype(float)
    assert np.abs(ours[:, 0] - odds).mean() < 0.1 * np.std(odds)
    assert np.linalg.norm(ours[:, 1:] - states) < 0.15 * np.linalg.norm(states - np.mean(states, 0))


@needs_transformers
def test_a_branch_is_the_librarys_network_with_a_mask(folder):
    import torch

    config, oracle = json.loads((folder / "config.json").read_text()), oracle_of(folder)
    network = deberta.Deberta(config, folder / "model.safetensors", quantised=False)
    tokens = np.random.default_rng(0).integers(3, 90, 27).tolist()
    earlier = network.run(tokens[:20], np.ones((1, 20), np.float32))
    visible = torch.zeros(1, 27, 27, dtype=torch.long)
    visible[0, :20, :20] = visible[0, 20:, 20:] = visible[0, 20:, 1:14] = 1
    places = torch.tensor([*range(20), 0, *range(14, 20)])
    embedded = oracle.deberta.embeddings(torch.tensor([tokens]))
    distances = (places[:, None] - places)[None]
    if config["position_buckets"] < 40:
        from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

        distances = make_log_bucket_position(distances, config["position_buckets"], WINDOW).long()
    states = oracle.deberta.encoder(embedded, visible, relative_pos=distances).last_hidden_state
    expected = oracle.classifier(oracle.pooler(states[:, 20:]))[0]
    np.testing.assert_allclose(network.branch(earlier, 14, tokens[20:]), expected, atol=2e-4)


def test_the_targets_pool_is_its_mentions_or_else_the_whole_text(tiny):
    encoder = encoder_of(tiny)
    vectors = features(encoder, ["good acme bad", "good bad", "table " * WINDOW + "acme"], "acme")
    text, _, target = np.hsplit(vectors[:, 1:], 3)
    assert (text == target).all(axis=1).tolist() == [False, True, True]


def test_aliases_that_mark_other_tokens_have_their_own_cached_vector(tiny):
    encoder, cache = encoder_of(tiny), MemoryVectors()
    for aliases in [("acme",), ("acme", "tab*")]:
        asked = questions(["acme is a good table"], *aliases)
        cached = encoder.features(asked, Pooling(), cache, no_progress)
        assert np.array_equal(cached, encoder.features(asked, Pooling(), None, no_progress))
    assert len(np.unique(list(cache.stored.values()))) == 2


def test_a_texts_features_do_not_depend_on_its_batch(folder):
    encoder, texts = encoder_of(folder), [*TEXTS, "", *numbered(5)]
    alone = np.concatenate([features(encoder, [text], "acme") for text in texts])
    assert np.array_equal(features(encoder, texts, "acme"), alone)
    assert len(np.unique(alone, axis=0)) == len(texts)


def test_no_sum_of_products_saturates():
    """The worst case for a processor without VNNI: the largest weights on the largest inputs."""
    from onnx import TensorProto, helper

    graph = deberta._Graph({}, {}, quantised=True)
    weights = np.float32([[1] * 64, [-1] * 64])
    output = graph.dense("x", weights, np.zeros(2, np.float32))
    graph.graph.input.append(helper.make_tensor_value_info("x", TensorProto.FLOAT, None))
    graph.graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, None))
    [sums] = deberta.open_session(graph.serialise()).run(None, {"x": np.ones((8, 64), np.float32)})
    np.testing.assert_allclose(sums, [[64, -64]] * 8, rtol=1e-5)


def test_the_target_is_read(tiny):
    encoder = encoder_of(tiny)
    about = [features(encoder, ["good"], *aliases) for aliases in [(), ("acme",), ("table",)]]
    assert len(np.unique(about, axis=0)) == 3


def test_a_control_token_in_a_text_stays_text(tiny):
    marked, spaced = features(encoder_of(tiny), ["good [SEP]", "good [ SEP ]"])
    assert np.array_equal(marked, spaced)


def test_a_text_counts_as_cut_exactly_when_its_end_is_not_read(tiny):
    encoder, cut = encoder_of(tiny), []
    for length in range(WINDOW - 16, WINDOW - 8):
        texts = ["table " * length + end for end in ("good", "bad")]
        cut.append(encoder.count_cut(Texts(texts)))
        assert cut[-1] == 2 * np.array_equal(*features(encoder, texts))
    assert set(cut) == {0, 2}
    assert encoder.count_cut(Texts([" " * 10_000 + "good", "good"])) == 1


def test_it_leaves_the_environment_as_it_was(tiny, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    before = dict(os.environ)
    features(encoder_of(tiny), ["good"])
    assert os.environ == before


@pytest.mark.parametrize(
    ("file", "content", "code"),
    [
        ("config.json", '{"model_type": "bert"}', "model_unsuitable"),
        ("config.json", "{", "model_unreadable"),
        ("tokenizer.json", "{}", "model_unreadable"),
        ("model.safetensors", "cut short", "model_unreadable"),
    ],
)
def test_a_damaged_model_names_the_setting(tmp_path, file, content, code):
    (tiny_deberta(tmp_path) / file).write_text(content)
    with pytest.raises(UpstreamFailure, match="THE_SETTING") as failure:
        features(encoder_of(tmp_path), ["good"])
    assert failure.value.code == code


def test_another_kind_of_classifier_is_refused(tmp_path):
    with pytest.raises(InvalidInput, match="no label 'entailment', only bad, good"):
        encoder_of(tiny_deberta(tmp_path, labels=("bad", "good")))
