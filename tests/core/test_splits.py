import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from sentikappa.core.config import EvaluationConfig
from sentikappa.core.splits import RepeatedHoldout
from sentikappa.errors import InvalidInput
from tests.support.corpora import corpus_of


def make_splits(corpus, config):
    return RepeatedHoldout(config).split(corpus)


def test_duplicates_ignore_case_spacing_links_and_a_retweet_mark():
    texts = [
        "Late again",
        "late   AGAIN ",
        "RT @someone: late again",
        "late again https://t.co/abc",
        "late again!",
        "I said RT @someone: late again",
    ]
    assert corpus_of(texts, [0] * 6).groups.tolist() == [0, 0, 0, 0, 1, 2]


@given(
    st.lists(st.tuples(st.integers(0, 25), st.integers(0, 2)), min_size=4, max_size=60),
    st.floats(0.01, 0.99),
)
def test_no_text_is_on_both_sides_and_neither_side_is_empty(rows, test_size):
    assume(len({text for text, _ in rows}) > 3)
    corpus = corpus_of([f"text {text}" for text, _ in rows], [label for _, label in rows])
    splits = make_splits(corpus, EvaluationConfig(repeats=5, test_size=test_size))
    for train, test in zip(splits.train, splits.test, strict=True):
        assert train.any() and test.any() and (train ^ test).all()
        assert not set(corpus.groups[train]) & set(corpus.groups[test])


def test_each_label_is_tested_in_its_share_and_each_row_equally_often():
    labels = np.repeat([0, 1, 2], [200, 50, 10])
    splits = make_splits(corpus_of(map(str, range(260)), labels), EvaluationConfig(repeats=400))
    assert all(np.bincount(labels[test]).tolist() == [80, 20, 4] for test in splits.test)
    assert splits.test.mean(0) == pytest.approx(0.4, abs=0.09)
    assert splits.test_to_train == pytest.approx(2 / 3)


def test_random_splitting_neither_stratifies_nor_groups():
    labels = np.arange(100) % 2
    splits = make_splits(corpus_of(["same"] * 100, labels), EvaluationConfig(splitting="random"))
    assert set(splits.test.sum(1)) == {40}
    assert len({labels[test].sum() for test in splits.test}) > 3


def test_splits_depend_on_the_seed_but_not_on_how_many_follow():
    corpus = corpus_of(map(str, range(50)), np.arange(50) % 3)
    few, many = (make_splits(corpus, EvaluationConfig(repeats=count)) for count in (3, 9))
    assert (few.test == many.test[:3]).all()
    assert (few.test != make_splits(corpus, EvaluationConfig(repeats=3, seed=1)).test).any()


def test_a_corpus_with_one_text_for_each_label_is_refused():
    with pytest.raises(InvalidInput, match="too small"):
        make_splits(corpus_of(["a", "A", "b"], [0, 0, 1]), EvaluationConfig())
