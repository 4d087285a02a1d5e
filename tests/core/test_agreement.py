import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle

from sentikappa.core import agreement
from sentikappa.core.agreement import KAPPAS, METRICS

VECTORS = [
    ([[1, 2, 0], [0, 1, 0], [1, 0, 1]], [0.28, 0.25, 0.217391, 0.176471]),
    ([[20, 5, 3], [4, 30, 6], [2, 7, 23]], [0.588916, 0.614272, 0.642614, 0.538905]),
    # Hout et al. (1987)
    (
        [[7, 7, 2, 3], [2, 8, 3, 7], [1, 5, 4, 9], [2, 8, 9, 14]],
        [0.129330, 0.237381, 0.332046, 0.002534],
    ),
    # Westlund and Kurland (1953)
    (
        [[38, 5, 0, 1], [33, 11, 3, 0], [10, 14, 5, 6], [3, 7, 3, 10]],
        [0.207942, 0.379731, 0.524576, 0.146641],
    ),
    ([[1, 1, 1], [1, 1, 1], [1, 1, 1]], [0, 0, 0, -0.1]),
]


@st.composite
def ratings(draw):
    size = draw(st.integers(2, 7))
    label = st.integers(0, size - 1)
    truth, predicted = zip(
        *draw(st.lists(st.tuples(label, label), min_size=1, max_size=40)), strict=True
    )
    return np.array(truth, np.int8), np.array(predicted, np.int8), size


def same(ours, theirs):
    np.testing.assert_allclose(ours, theirs, atol=1e-12, equal_nan=True)


@pytest.mark.parametrize(("table", "values"), VECTORS)
def test_published_tables(table, values):
    found = [metric(np.array(table, float)) for metric in KAPPAS.values()]
    assert found == pytest.approx(values, abs=1e-6)


@pytest.mark.filterwarnings("ignore")
@given(ratings())
def test_kappas_agree_with_scikit_learn(rated):
    truth, predicted, size = rated
    table, labels = agreement.confusion_table(*rated), np.arange(size)
    same(table, oracle.confusion_matrix(truth, predicted, labels=labels))
    for name, weights in zip(KAPPAS, [None, "linear", "quadratic"], strict=False):
        same(
            KAPPAS[name](table),
            oracle.cohen_kappa_score(truth, predicted, labels=labels, weights=weights),
        )


@pytest.mark.filterwarnings("ignore")
@given(ratings())
def test_penalized_kappa_is_kappa_with_far_misses_repeated(rated):
    truth, predicted, size = rated
    times = np.maximum(abs(truth - predicted), 1)
    repeated = oracle.cohen_kappa_score(
        truth.repeat(times), predicted.repeat(times), labels=np.arange(size)
    )
    same(agreement.penalized_kappa(agreement.confusion_table(*rated)), repeated)


@pytest.mark.filterwarnings("ignore")
@given(ratings(), st.sampled_from([0.5, 1, 2]))
def test_label_scores_agree_with_scikit_learn(rated, beta):
    truth, predicted, size = rated
    table = agreement.confusion_table(*rated)
    ours = [agreement.precision, agreement.recall, lambda tables: agreement.f_score(tables, beta)]
    by_label = oracle.precision_recall_fscore_support(
        truth, predicted, beta=beta, labels=np.arange(size), zero_division=np.nan
    )
    averaged = oracle.precision_recall_fscore_support(
        truth, predicted, beta=beta, average="macro", zero_division=0
    )
    for metric, each, mean in zip(ours, by_label, averaged, strict=False):
        same(metric(table), each)
        same(agreement.macro(metric, table), mean)
    same(agreement.accuracy(table), oracle.accuracy_score(truth, predicted))


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_a_stack_gives_what_its_tables_give_at_any_size_or_direction(metric):
    stack = np.random.default_rng(0).integers(0, 4, (5, 6, 4, 4)).astype(float)
    stack[0, 0] = 0
    one_by_one = [[metric(table) for table in row] for row in stack]
    same(metric(stack), one_by_one)
    same(metric(stack * 1000), one_by_one)
    same(metric(stack[..., ::-1, ::-1]), one_by_one)
    assert np.isnan(one_by_one[0][0])
    assert metric(np.diag([3.0, 1, 2])) == 1


@pytest.mark.parametrize("metric", KAPPAS.values(), ids=KAPPAS)
def test_one_label_throughout_is_undefined(metric):
    assert np.isnan(metric(np.diag([0.0, 7, 0])))


def test_penalized_chance_is_the_score_of_independent_guessing():
    guessing = np.outer([5, 3, 2], [1, 1, 2]).astype(float)
    same(agreement.penalized_chance(guessing), agreement.penalized_kappa(guessing))
    same(agreement.penalized_chance(np.eye(3)), -0.1)


@pytest.mark.parametrize(
    ("value", "word"),
    [
        (-0.01, "poor"),
        (0, "slight"),
        (0.2, "slight"),
        (0.205, "fair"),
        (1 - 0.6, "fair"),
        (0.4000000000000001, "fair"),
        (0.6, "moderate"),
        (0.8, "substantial"),
        (0.81, "almost perfect"),
    ],
)
def test_bands(value, word):
    assert agreement.band(value) == word
