"""The student, its teacher and the texts that go to each."""

import numpy as np
import pytest

from sentikappa.core.corpus import Texts
from sentikappa.core.unlabelled import Sides, Unlabelled
from sentikappa.systems.distilled.word_vectors import WordTable, word_vectors
from sentikappa.systems.hybrid.system import HybridModel
from sentikappa.systems.language_models.catalogue import ModelSource
from sentikappa.systems.language_models.entailment import EntailmentEncoder
from sentikappa.systems.linear.ngrams import count_ngrams
from sentikappa.systems.stored import unpack_strings
from tests.support.systems import build, context_for
from tests.support.tiny_encoder import tiny_encoder, tiny_environment

KNOWN = [("bad", "awful"), ("good", "great")]
RARE = [("horrible", "nasty", "ugly"), ("lovely", "superb", "happy")]
"""No labelled text has these. The teacher knows them from its lexicons."""
ROWS = np.arange(60)


def texts_of(words, count, seed):
    random = np.random.default_rng(seed)
    labels = (np.arange(count) % 2).astype(np.int8)
    fillers = random.integers(30, size=(count, 2))
    texts = [
        f"{random.choice(words[x])} w{a} w{b}" for x, (a, b) in zip(labels, fillers, strict=True)
    ]
    return Texts(texts), labels


def system_with(unlabelled, environment=None, **options):
    context = context_for(environment or tiny_environment(), draw_unlabelled=lambda _: unlabelled)
    return build("distilled", context=context, **options)


def fitted(system, rows=ROWS):
    inputs, labels = texts_of(KNOWN, 60, 0)
    return system.prepare(inputs).fit(rows, labels[rows], 2, 0)


@pytest.fixture(scope="module")
def unlabelled():
    return Unlabelled(texts_of(RARE, 300, 1)[0])


def test_the_student_learns_from_the_teacher_what_the_labels_do_not_show(unlabelled):
    new, _ = texts_of(RARE, 200, 2)
    teacher = build("hybrid", tiny_environment())
    expected = teacher.load(fitted(teacher).export()).predict(new).probabilities[:, 1]

    def likeness(pool):
        system = system_with(pool, recheck=0)
        found = system.load(fitted(system).export()).predict(new).probabilities[:, 1]
        return np.corrcoef(found, expected)[0, 1]

    assert likeness(unlabelled) > 0.7 > likeness(Unlabelled(Texts([])))


@pytest.mark.parametrize("recheck", [0.25, 0.6, 1])
def test_the_stated_share_goes_to_the_teacher_and_gets_its_answer(unlabelled, recheck, monkeypatch):
    system, teacher = system_with(unlabelled, recheck=recheck), build("hybrid", tiny_environment())
    model = system.load(fitted(system).export())
    new = texts_of(RARE, 250, 2)[0].followed_by(texts_of(KNOWN, 50, 3)[0])
    expected = teacher.load(fitted(teacher).export()).predict(new).probabilities
    asked, predict, steps = [], HybridModel.predict, []
    monkeypatch.setattr(HybridModel, "predict", lambda *x: asked.extend(x[1].texts) or predict(*x))
    found = model.predict(new, steps.append).probabilities
    assert len(asked) / len(new) == pytest.approx(recheck, abs=0.12)
    assert (found == expected).all(axis=1).sum() == len(asked)
    assert sum(steps) == len(new)
    alone = [model.predict(new.take(np.array([row]))).probabilities[0] for row in range(20)]
    assert np.array_equal(alone, found[:20])


def test_with_no_recheck_it_labels_where_there_is_no_language_model(unlabelled, tmp_path):
    system, new = system_with(unlabelled, recheck=0), texts_of(RARE, 20, 2)[0]
    arrays = fitted(system).export()
    elsewhere = build("distilled", {"SENTIKAPPA_ENTAILMENT_MODEL": str(tmp_path)}, recheck=0)
    assert np.array_equal(
        elsewhere.load(arrays).predict(new).probabilities,
        system.load(arrays).predict(new).probabilities,
    )


def test_it_sees_no_unlabelled_row_on_the_side_of_the_test_rows():
    pool = Texts(["trained side", "tested side", "neither side"])
    sides = Sides(np.repeat([7, 8], 30), np.array([7, 8, 9]))
    arrays = fitted(system_with(Unlabelled(pool, sides)), ROWS[:30]).export()
    assert {*unpack_strings(arrays["words"])} & {"trained", "tested", "neither"} == {
        "trained",
        "neither",
    }


def test_a_teacher_with_only_a_sentence_encoder_will_do(unlabelled, tmp_path):
    system = system_with(unlabelled, {"SENTIKAPPA_EMBEDDING_MODEL": str(tiny_encoder(tmp_path))})
    inputs, labels = texts_of(KNOWN, 40, 5)
    assert (system.load(fitted(system).export()).predict(inputs).labels == labels).mean() > 0.9


def test_a_texts_vector_is_the_mean_embedding_of_the_words_that_the_model_has():
    folder = tiny_environment()["SENTIKAPPA_ENTAILMENT_MODEL"]
    encoder = EntailmentEncoder(ModelSource(folder, ""))
    tokens, embeddings = encoder.word_embeddings()
    ngrams = count_ngrams(Texts(["Good, good table zork", "zork"]))
    table = word_vectors(encoder)
    expected = embeddings[[tokens["good"], tokens["table"]]].astype(float).mean(axis=0)
    assert table.means(ngrams) == pytest.approx(np.array([expected, 0 * expected]), abs=1e-6)
    weights = np.random.default_rng(0).normal(size=(3, embeddings.shape[1]))
    stored = WordTable.load(table.times(weights).export(), 3)
    assert stored.means(ngrams)[0] == pytest.approx(weights @ expected, abs=1e-5)
