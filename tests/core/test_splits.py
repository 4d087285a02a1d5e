from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from sentikappa.core.config import EvaluationConfig
from sentikappa.core.splits import RepeatedHoldout, refuse_tiny_test_size
from sentikappa.errors import InvalidInput
from tests.support.corpora import corpus_of


def make_splits(corpus, config):
    return RepeatedHoldout(config).split(corpus)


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


def by_author(authors, texts=None):
    corpus = corpus_of(texts or map(str, range(len(authors))), np.arange(len(authors)) % 3)
    return replace(corpus, columns={"author": authors})


def test_no_author_and_no_copy_is_on_both_sides():
    """Everyone says thanks, which must not tie all the authors into one group."""
    authors = [f"author {row // 10}" for row in range(300)]
    corpus = by_author(authors, ["thanks" if row % 10 == 0 else str(row) for row in range(300)])
    splitter = RepeatedHoldout(EvaluationConfig(split_by="author"))
    splits = splitter.split(corpus)
    for train, test in zip(splits.train, splits.test, strict=True):
        assert (train.sum(), test.sum()) == (162, 120)
        assert not set(np.array(authors)[train]) & set(np.array(authors)[test])
        assert not set(corpus.groups[train]) & set(corpus.groups[test])
    assert (splitter.with_tests(corpus, splits.test).train == splits.train).all()


def test_rows_with_no_author_are_not_one_author():
    splits = make_splits(by_author(["ann"] * 10 + [" "] * 90), EvaluationConfig(split_by="author"))
    assert splits.test.sum(1) == pytest.approx(40, abs=5)


def test_a_column_with_one_value_cannot_split():
    with pytest.raises(InvalidInput) as refusal:
        make_splits(by_author(["Ann", "ann "] * 20), EvaluationConfig(split_by="author"))
    assert (refusal.value.code, refusal.value.field) == ("cannot_split", "split_by")


@pytest.mark.parametrize(("rows", "test_size", "least"), [(1_000, 0.002, 0.03), (60, 0.1, 0.4)])
def test_a_tiny_test_size_is_refused_with_the_least_that_works(rows, test_size, least):
    with pytest.raises(InvalidInput, match=f"`test_size` to {least} or more"):
        refuse_tiny_test_size(test_size, rows)
    refuse_tiny_test_size(least, rows)


def test_random_splitting_keeps_together_the_rows_that_each_target_made_of_a_text():
    corpus = corpus_of([f"text {row // 2}" for row in range(100)], np.arange(100) % 2)
    inputs = replace(corpus.inputs, row_targets=[("a",), ("b",)] * 50, each_target={"a": ["a"]})
    splits = make_splits(replace(corpus, inputs=inputs), EvaluationConfig(splitting="random"))
    assert (splits.test[:, ::2] == splits.test[:, 1::2]).all()
    assert set(splits.test.sum(1)) == {40}
