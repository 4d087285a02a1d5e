import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from sentikappa.core.corpus import Texts
from sentikappa.errors import Conflict, UpstreamFailure
from sentikappa.systems import trained
from sentikappa.systems.hybrid.encoder import FILES, Encoder, open_encoder
from tests.support.systems import build, numbered, settings_from

hub = pytest.importorskip("huggingface_hub")
pytest.importorskip("onnxruntime")

from tests.support.tiny_encoder import tiny_encoder  # noqa: E402

SETTING = "SENTIKAPPA_EMBEDDING_MODEL"
DEFAULT = settings_from({}).embedding_model
needs_encoder = pytest.mark.skipif(
    not all(isinstance(hub.try_to_load_from_cache(DEFAULT, file), str) for file in FILES),
    reason="the default encoder has not been fetched",
)


class MemoryVectors(dict):
    def get(self, keys):
        return {key: self[key] for key in keys if key in self}

    put = dict.update


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return str(tiny_encoder(tmp_path_factory.mktemp("encoder")))


def served(system, texts, labels):
    labels = np.array(labels, np.int8)
    fit = system.prepare(Texts(texts)).fit(np.arange(len(texts)), labels, 2, 0)
    return system.load(fit.export())


def test_each_text_is_embedded_once_and_then_cached(tiny, monkeypatch):
    system = replace(build("hybrid", {SETTING: tiny}), cache=MemoryVectors())
    open_encoder(tiny, SETTING)
    batches, run = [], Encoder._run
    monkeypatch.setattr(Encoder, "_run", lambda self, b: batches.extend(b) or run(self, b))
    first = system.prepare(Texts(numbered(2500) * 2))
    assert len(batches) == len(system.cache) == 2500
    second = system.prepare(Texts(numbered(2501)))
    assert len(batches) == 2501
    assert np.array_equal(first.features[:2500], second.features[:2500])


def test_another_encoder_shares_no_vectors_and_no_models(tiny, tmp_path):
    cache, texts = MemoryVectors(), Texts(["good", "bad"])
    first, second = (
        replace(build("hybrid", {SETTING: folder}), cache=cache)
        for folder in (tiny, str(tiny_encoder(tmp_path, seed=1)))
    )
    fit = first.prepare(texts).fit(np.arange(2), np.array([1, 0], np.int8), 2, 0)
    second.prepare(texts)
    assert len(cache) == 4
    with pytest.raises(Conflict, match=SETTING):
        second.load(fit.export())


def test_the_lexicons_speak_in_english_only(tiny):
    settings = {SETTING: tiny, "SENTIKAPPA_MULTILINGUAL_EMBEDDING_MODEL": tiny}
    english, spanish = (
        build("hybrid", settings, language=language).prepare(Texts(["good", "bad"])).features
        for language in ("en", "es")
    )
    assert (english[:, -4:] > 0).tolist() == [[1, 1, 0, 0], [0, 0, 1, 1]]
    assert not spanish[:, -4:].any()


def test_a_folder_without_the_files_names_the_setting(tmp_path):
    setting = "SENTIKAPPA_MULTILINGUAL_EMBEDDING_MODEL"
    with pytest.raises(UpstreamFailure, match=f"could not be read.*{setting}.*tokenizer.json"):
        build("hybrid", {setting: str(tmp_path)}, language="es").prepare(Texts(["hola"]))


def test_a_failed_fetch_names_the_setting(tmp_path):
    code = f"from {open_encoder.__module__} import *; open_encoder({DEFAULT!r}, {SETTING!r})"
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    ran = subprocess.run([sys.executable, "-c", code], env=offline, capture_output=True, text=True)
    message = ran.stderr.splitlines()[-1]
    assert "UpstreamFailure" in message
    assert f"Set {SETTING} to a local folder" in message


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    assert trained.HYBRID.unavailable_reason(settings_from({})) is None
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert ".[embeddings]" in trained.HYBRID.unavailable_reason(settings_from({}))


@needs_encoder
def test_a_vector_is_the_same_in_any_batch():
    encoder = open_encoder(DEFAULT, SETTING)
    texts = [*numbered(20), "", "a much longer text " * 100]
    alone = np.concatenate([encoder.embed([text]) for text in texts])
    assert np.array_equal(encoder.embed(texts), alone)


@needs_encoder
def test_the_embedding_carries_words_that_training_never_saw():
    animals, vehicles = ["dog", "cat", "horse", "sheep"], ["car", "bus", "train", "truck"]
    model = served(build("hybrid"), animals + vehicles, [0] * 4 + [1] * 4)
    unseen = Texts(["puppy", "goat", "kitten", "taxi", "van", "subway"])
    assert model.predict(unseen).labels.tolist() == [0, 0, 0, 1, 1, 1]
