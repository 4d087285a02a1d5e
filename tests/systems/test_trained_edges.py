"""What the three learners promise beyond the contract of every system."""

import numpy as np
import pytest

from sentikappa.core.corpus import Texts
from tests.support.corpora import jargon
from tests.support.systems import build
from tests.support.tiny_encoder import tiny_environment

VARIANTS = {
    "forest": ("random_forest", {"trees": 20}),
    "sklearn": ("random_forest", {"trees": 20, "engine": "sklearn"}),
    "thesis": ("random_forest", {"trees": 20, "recipe": "thesis"}),
    "linear": ("linear", {}),
    "hybrid": ("hybrid", {}),
}


@pytest.fixture(scope="module", params=VARIANTS)
def system(request):
    name, options = VARIANTS[request.param]
    return build(name, tiny_environment(), **options)


def train(system, inputs, labels, label_count=3):
    rows = np.arange(len(labels))
    return system.prepare(inputs).fit(rows, np.array(labels, np.int8), label_count, 0)


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["", "", "new"], [0, 2]),
        (["the", "the", "the"], [1, 2]),
        (["😀", "😀 \0", "😡"], [2]),
        (["good day", "fine day", "day"], [1, 1]),
        (["x" * 1_000_000, "so so " * 160_000, "x so"], [0, 1]),
        (["\0", "\0\0 \0", "\0\0", "\ud800"], [0, 1, 1]),
    ],
    ids=["no words", "one text", "one row", "one label", "a million characters", "NUL"],
)
def test_thin_or_odd_training_rows(system, texts, labels):
    fit = train(system, Texts(texts), labels)
    predicted, probabilities = fit.predict(np.arange(len(texts)))
    assert set(predicted) <= set(labels)
    assert probabilities[:, np.unique(labels)].sum(axis=1) == pytest.approx(1)
    model = system.load(fit.export())
    assert np.array_equal(model.predict(Texts(texts)).probabilities, probabilities)
    assert model.predict(Texts([])).probabilities.shape == (0, 3)
    assert len(model.telling_words(3)) == 3


def test_a_text_alone_gets_the_fits_probabilities_to_the_last_bit(system):
    texts, labels = zip(*jargon(120), strict=True)
    fit = train(system, Texts(texts), labels[:100])
    model = system.load(fit.export())
    alone = [model.predict(Texts([text])).probabilities[0] for text in texts]
    assert np.array_equal(alone, fit.predict(np.arange(120)).probabilities)


@pytest.mark.parametrize("system", ["forest", "linear", "hybrid"], indirect=True)
def test_other_rows_do_not_move_a_bit(system):
    texts, labels = zip(*jargon(100), strict=True)
    results = []
    for seed in (1, 2):
        others = [f"{text} aaa{seed}" for text, _ in jargon(50, seed=seed)]
        prepared = system.prepare(Texts([*others, *texts]))
        fit = prepared.fit(np.arange(50, 130), np.array(labels[:80], np.int8), 3, 0)
        results.append(fit.predict(np.arange(130, 150)).probabilities)
    assert np.array_equal(*results)


def test_a_rows_target_is_a_feature_however_it_is_given_later(system):
    inputs = Texts(["acme beats zenith"] * 20, [("Acme",), ("Zenith",)] * 10)
    model = system.load(train(system, inputs, [2, 0] * 10).export())
    assert model.predict(inputs).labels.tolist() == [2, 0] * 10
    for target, label in [("acme", 2), ("zenith", 0)]:
        assert model.predict(Texts(inputs.texts[:1], target=(target,))).labels == [label]


@pytest.mark.parametrize("system", ["forest", "linear"], indirect=True)
def test_it_learns_a_script_without_spaces(system):
    things = "书 车 茶 房间 电影 手机 衣服 服务 天气 音乐".split()  # noqa: SIM905
    texts = [f"这个{thing}真的{verdict}啊" for thing in things for verdict in ("太差", "很棒")]
    fit = train(system, Texts(texts), [0, 1] * 7, label_count=2)
    assert fit.predict(np.arange(14, 20)).labels.tolist() == [0, 1] * 3


def test_the_most_telling_words_are_the_planted_ones(system):
    texts, labels = zip(*jargon(600, signal=1), strict=True)
    telling = system.load(train(system, Texts(texts), labels).export()).telling_words(2)
    assert [words[0][0] for words in telling] == ["zorkaaa", "zorkbbb", "zorkccc"]
