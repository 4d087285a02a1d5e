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
