import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

import sentikappa

TRUE, SAID = [1, 2, 5, 5, 3], [2, 1, 5, 2, 3]


@pytest.mark.parametrize("kind", [list, tuple, iter, np.array, pd.Series, pl.Series])
def test_any_sequence_will_do(kind):
    found = sentikappa.agreement(kind(TRUE), kind(SAID)).weighted_kappa.value
    expected = cohen_kappa_score(TRUE, SAID, labels=[1, 2, 3, 4, 5], weights="linear")
    assert found == pytest.approx(expected)


def test_a_matrix_gives_the_thesis_example():
    found = sentikappa.agreement(confusion_matrix=np.array([[1, 2, 0], [0, 1, 0], [1, 0, 1]]))
    assert found.penalized_kappa.value == pytest.approx(0.176471, abs=1e-6)


@pytest.mark.parametrize("said", [SAID[:-1], [*SAID[:-1], np.nan], [*SAID[:-1], None]])
def test_a_missing_prediction_is_refused(said):
    with pytest.raises(sentikappa.InvalidInput) as refusal:
        sentikappa.agreement(TRUE, said)
    assert refusal.value.field == "y_pred"


HUMAN = ["bad", "ok", "good", "good", "bad", "ok", "good"]
MODEL = ["ok", "ok", "great", "good", "ok", "good", "good"]
SCALE = ["bad", "ok", "good", "great"]
PAIRS = pd.DataFrame({"human": HUMAN, "model": MODEL})


@pytest.mark.parametrize(
    "table",
    [
        pd.crosstab(PAIRS.human, PAIRS.model),
        pd.crosstab(PAIRS.human, PAIRS.model, margins=True),
        pd.crosstab(PAIRS.human, PAIRS.model).reset_index(),
        pd.crosstab(PAIRS.human.map(SCALE.index), PAIRS.model.map(SCALE.index)),
        pd.crosstab(PAIRS.human, PAIRS.model).add_prefix("Pred ").add_prefix("True ", axis=0),
        PAIRS.value_counts().unstack(),
        pl.DataFrame({"human": HUMAN, "model": MODEL, "n": 1}).pivot(
            "model", index="human", values="n", aggregate_function="sum"
        ),
    ],
)
def test_a_frame_is_read_by_its_names(table):
    found = sentikappa.agreement(confusion_matrix=table).weighted_kappa.value
    assert found == pytest.approx(cohen_kappa_score(HUMAN, MODEL, labels=SCALE, weights="linear"))


def test_a_frame_of_bare_numbers_is_read_by_position():
    found = sentikappa.agreement(confusion_matrix=pd.DataFrame([[3, 1], [0, 2]]), labels=["x", "y"])
    assert (found.labels, found.accuracy.value) == (["x", "y"], pytest.approx(5 / 6))


def test_an_ordered_type_gives_the_order():
    order = ["never", "seldom", "often"]
    true, said = (pd.Categorical(x, order, True) for x in (order, ["never", "often", "often"]))
    assert sentikappa.agreement(true, said).labels == order
    assert sentikappa.agreement(pl.Series(order, dtype=pl.Enum(order)), order).labels == order
    assert sentikappa.agreement(confusion_matrix=pd.crosstab(true, said)).labels == order


def test_numbered_rows_or_columns_in_another_order_keep_their_meaning():
    table = pd.DataFrame([[5, 1, 0], [2, 4, 1], [0, 1, 6]])
    for reordered in (table.iloc[::-1], table[[2, 0, 1]]):
        assert sentikappa.agreement(confusion_matrix=reordered).accuracy.value == 0.75


def test_series_with_one_index_in_two_orders_are_not_paired_by_guess():
    shuffled = PAIRS.human.iloc[::-1]
    with pytest.raises(sentikappa.InvalidInput, match="different orders"):
        sentikappa.agreement(PAIRS.human, shuffled)
    assert sentikappa.agreement(PAIRS.human, shuffled.loc[PAIRS.index]).accuracy.value == 1
    assert sentikappa.agreement(PAIRS.human[2:], pd.Series(HUMAN[2:])).accuracy.value == 1


@pytest.mark.parametrize(
    ("normalize", "warns"), [("index", True), ("columns", True), ("all", False)]
)
def test_shares_of_each_row_or_column_are_said_to_change_the_score(normalize, warns):
    table = pd.crosstab(PAIRS.human, PAIRS.model, normalize=normalize)
    assert ("equally common" in sentikappa.agreement(confusion_matrix=table).kappa.reason) == warns


def test_series_that_lost_different_rows_are_not_paired_by_position():
    true, said = (PAIRS.human.drop(index=at) for at in (1, 2))
    with pytest.raises(sentikappa.InvalidInput, match="only part of their index"):
        sentikappa.agreement(true, said)
    assert sentikappa.agreement(*true.align(said, join="inner")).accuracy.value == 1


@pytest.mark.parametrize("index", [None, [0, 1, 0, 1], list("abcd"), [5, 0, 3, 2]])
def test_a_split_is_paired_by_position_with_a_series_of_its_predictions(index):
    split = PAIRS.human.iloc[[5, 0, 3, 2]]
    said = pd.Series(split.to_numpy(), index)
    assert sentikappa.agreement(split, said).accuracy.value == 1
    assert sentikappa.agreement(said, split).accuracy.value == 1
