"""What every registered system must do. A new system is covered once it is in the registry."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sentikappa.core.corpus import Question, Texts
from sentikappa.core.systems import PretrainedSystem, TrainedSystem
from sentikappa.systems.registry import SYSTEMS
from tests.support.stand_ins import ChatStandIn, WatsonStandIn
from tests.support.systems import ask, build, numbered, questions, settings_from
from tests.support.tiny_encoder import tiny_environment
from tests.support.tiny_models import REAL_MODELS, tiny_model

ODD_TEXTS = [
    "",
    " \t\r\n",
    "\x00",
    "\ud83d half an emoji",
    "😀👍🏽🇪🇸",
    "مرحبا 你好 İstanbul ß \u202e",
    "!!!???...",
    "{0} {text} %s \\ \" ' <script> </s> [SEP]",
    "x" * 60_000,
    "not very good but bad " * 3_000,
]
MOODS = [("bad", "awful", "horrible"), ("table", "monday", "window"), ("good", "great", "lovely")]
TRAIN, TEST = np.arange(90), np.arange(90, 120)


def names(kind):
    return [name for name, definition in SYSTEMS.items() if definition.kind == kind]


@pytest.fixture(scope="module")
def environment(name, tmp_path_factory):
    """Settings under which the system runs with no network."""
    with WatsonStandIn() as watson, ChatStandIn() as chat:
        found = watson.environment | chat.environment | tiny_environment()
        if lacks := SYSTEMS[name].unavailable_reason(settings_from(found)):
            pytest.skip(lacks)
        if name == "transformer":
            if not REAL_MODELS:
                pytest.skip("set TEST_REAL_MODELS=1 to run PyTorch")
            folder = tiny_model(tmp_path_factory.mktemp(name), ["neg", "neu", "pos"])
            found["SENTIKAPPA_TRANSFORMER_MODELS"] = str(folder)
        yield found


@pytest.fixture
def system(name, environment):
    return build(name, environment)


def corpus(count=120, seed=0):
    """Texts whose label shows both to a learner and to a lexicon."""
    random = np.random.default_rng(seed)
    labels = (np.arange(count) % 3).astype(np.int8)
    texts = [
        f"the {random.choice(MOODS[label])} thing w{random.integers(20)} w{random.integers(60)}"
        for label in labels
    ]
    return texts, labels


def fit(system, inputs, labels, seed=0, rows=TRAIN, label_count=3):
    return system.prepare(inputs).fit(rows, labels[rows], label_count, seed)


def assert_same(first, second):
    np.testing.assert_array_equal(first.labels, second.labels)
    np.testing.assert_array_equal(first.probabilities, second.probabilities)


def assert_well_formed(prediction, rows, label_count=3):
    assert prediction.labels.shape == (rows,)
    assert set(prediction.labels.tolist()) <= set(range(label_count))
    assert prediction.probabilities.shape == (rows, label_count)
    assert (prediction.probabilities >= 0).all()
    np.testing.assert_allclose(prediction.probabilities.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("name", SYSTEMS)
def test_it_builds_with_no_settings_and_describes_itself(name):
    definition = SYSTEMS[name]
    protocol = {"trained": TrainedSystem, "pretrained": PretrainedSystem}[definition.kind]
    assert isinstance(build(name), protocol)
    assert definition.description
    assert all(option.description for option in definition.options.model_fields.values())


@pytest.mark.parametrize("name", names("pretrained"), scope="module")
class TestPretrained:
    def test_order_is_kept_and_neighbours_do_not_matter(self, name, environment):
        texts = ["acme is very good indeed", "bad acme", "acme", "fine , acme 1 2", "acme is bad ."]
        together = ask(build(name, environment), texts, "acme")
        alone = [ask(build(name, environment), [text], "acme")[0] for text in texts]
        assert len(set(together)) > 1
        assert together == [pytest.approx(answer, abs=2e-4) for answer in alone]

    def test_the_same_questions_get_the_same_answers(self, name, environment):
        texts, _ = corpus(12)
        assert ask(build(name, environment), texts) == ask(build(name, environment), texts)

    @pytest.mark.parametrize("aliases", [(), ("@", "(", "{0}", "good"), ("x" * 60_000,)])
    def test_odd_texts_get_an_answer_or_a_reason(self, system, aliases):
        answers = ask(system, ODD_TEXTS, *aliases)
        assert len(answers) == len(ODD_TEXTS)
        for polarity, score, reason, _ in answers:
            assert polarity in (-1, 0, 1, None)
            assert score is None or -1 <= score <= 1
            assert (polarity is None) == bool(reason)

    def test_no_questions_get_no_answers(self, system):
        assert ask(system, []) == []

    def test_progress_counts_each_question_once(self, system):
        asked = [*questions(["good", "", "@acme"]), *questions(["@acme", "acme", "x"], "@acme")]
        steps = []
        system.answer([*asked, Question("bad", ())], steps.append)
        assert sum(steps) == 7

    def test_it_stops_when_told(self, system):
        def advance(count):
            if count:
                assert count < 500
                raise InterruptedError

        with pytest.raises(InterruptedError):
            system.answer(questions([x.ljust(50) for x in numbered(500)]), advance)


@pytest.mark.parametrize("name", names("trained"), scope="module")
class TestTrained:
    def test_it_learns_the_labels_that_it_is_given(self, system):
        texts, labels = corpus()
        prediction = fit(system, Texts(texts), labels).predict(TEST)
        assert_well_formed(prediction, len(TEST))
        assert (prediction.labels == labels[TEST]).mean() >= 0.9

    def test_progress_counts_each_row_at_most_once(self, system):
        steps = []
        system.prepare(Texts(["good", "bad", "good", ""]), steps.append)
        assert sum(steps) == 4 or not steps

    def test_order_is_kept(self, system):
        texts, labels = corpus()
        fitted = fit(system, Texts(texts), labels)
        order = np.random.default_rng(0).permutation(len(TEST))
        straight, shuffled = fitted.predict(TEST), fitted.predict(TEST[order])
        np.testing.assert_array_equal(shuffled.labels, straight.labels[order])
        np.testing.assert_allclose(shuffled.probabilities, straight.probabilities[order], atol=1e-5)

    def test_the_same_seed_gives_the_same_answers_on_any_thread(self, name, environment, system):
        texts, labels = corpus()
        expected = fit(build(name, environment), Texts(texts), labels, seed=7).predict(TEST)
        prepared = system.prepare(Texts(texts))

        def run(seed):
            return prepared.fit(TRAIN, labels[TRAIN], 3, seed).predict(TEST)

        with ThreadPoolExecutor(4) as pool:
            for prediction in list(pool.map(run, [1, 7, 2, 7]))[1::2]:
                assert_same(prediction, expected)

    def test_no_label_carries_over_from_an_earlier_split(self, system):
        texts, labels = corpus()
        prepared = system.prepare(Texts(texts))
        prepared.fit(TEST, 2 - labels[TEST], 3, 0).predict(TRAIN)
        after = prepared.fit(TRAIN, labels[TRAIN], 3, 0).predict(TEST)
        assert_same(after, fit(system, Texts(texts), labels).predict(TEST))

    def test_nothing_is_learnt_from_test_texts(self, system):
        texts, labels = corpus()
        # These would move any vocabulary cut, IDF or scaling that looked at them.
        others = [f"{text} awful awful unseen{row % 5}" for row, text in enumerate(texts * 2)]
        among_few = fit(system, Texts(texts), labels).predict(TEST)
        among_many = fit(system, Texts(texts + others), labels).predict(TEST)
        np.testing.assert_array_equal(among_many.labels, among_few.labels)
        np.testing.assert_allclose(among_many.probabilities, among_few.probabilities, atol=1e-4)

    @pytest.mark.parametrize("targeted", [False, True])
    def test_a_stored_model_predicts_exactly_as_the_fit_did(
        self, name, environment, system, targeted
    ):
        texts, labels = corpus()
        texts += ODD_TEXTS
        targets = [(("thing",), ("@acme", "Acme"), ())[row // 4 % 3] for row in range(len(texts))]
        inputs = Texts(texts, targets if targeted else None)
        unseen = np.arange(len(TRAIN), len(texts))
        fitted = fit(system, inputs, labels)
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **fitted.export())
        file.seek(0)
        model = build(name, environment).load(dict(np.load(file)))
        assert_same(model.predict(inputs.take(unseen)), fitted.predict(unseen))
        assert [len(words) <= 2 for words in model.telling_words(2)] == [True] * 3

    @pytest.mark.parametrize("texts", [ODD_TEXTS, [""] * 10], ids=["odd", "empty"])
    def test_odd_texts_can_be_learnt_from(self, system, texts):
        rows = np.arange(len(texts))
        fitted = fit(system, Texts(texts), (rows % 3).astype(np.int8), rows=rows)
        assert_well_formed(fitted.predict(rows), len(texts))

    @pytest.mark.parametrize("present", [[1], [0, 2]])
    def test_a_label_that_training_lacks_is_never_predicted(self, system, present):
        texts, labels = corpus()
        rows = TRAIN[np.isin(labels[TRAIN], present)]
        prediction = fit(system, Texts(texts), labels, rows=rows, label_count=5).predict(TEST)
        assert_well_formed(prediction, len(TEST), 5)
        assert set(prediction.labels.tolist()) == set(present)
