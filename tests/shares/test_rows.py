"""Stars as polarities, the net share, and the rows for a regression."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from sentikappa.core.arrays import UNANSWERED
from sentikappa.errors import InvalidInput
from sentikappa.interface.shares import shares
from sentikappa.pipelines.shares.report.methods import methods
from sentikappa.pipelines.shares.rows import RowEvidence
from sentikappa_service.examples import SHARES_EXAMPLE

STARS = [{"text": f"review {place}", "stars": 1 + place % 7 % 5} for place in range(70)]


def test_stars_are_given_as_polarities():
    rows = [*STARS, {"text": "not rated", "stars": None}]
    results = shares(rows, scale="polarity", system="linear")
    assert results.labels == ["negative", "neutral", "positive"]
    assert results.overall.shares["negative"].low == pytest.approx(40 / 71)
    assert "negative = 1, 2; neutral = 3; positive = 4, 5" in methods(results)
    assert [row["label"] for row in results.rows()[-2:]] == ["negative", None]
    assert str(shares(STARS, scale="polarity")).startswith("57% of the texts are negative")


def test_labels_without_an_order_have_no_polarity_and_no_net_share():
    rows = [{"text": f"t{x}", "label": ["joy", "fear", "anger"][x % 3]} for x in range(30)]
    assert shares(rows, ordered=False).overall.net is None
    with pytest.raises(InvalidInput) as raised:
        shares(rows, ordered=False, scale="polarity")
    assert raised.value.field == "scale"


def test_a_net_promoter_score():
    kinds = ["detractor"] * 7 + ["passive"] * 2 + ["promoter"] * 2
    scores = [10] * 30 + [9] * 20 + [8] * 30 + [3] * 20
    results = shares(
        [{"text": f"answer {place}", "score": score} for place, score in enumerate(scores)],
        label_map=dict(enumerate(kinds)),
        labels=["detractor", "passive", "promoter"],
        population="wider",
    )
    net, error = results.overall.net, np.sqrt((0.5 + 0.2 - 0.3**2) / 100)
    assert net.value == pytest.approx(0.3)
    assert (net.low, net.high) == pytest.approx((0.3 - 1.96 * error, 0.3 + 1.96 * error), abs=0.012)


def test_the_corrected_value_of_each_kind_of_row():
    known = RowEvidence(
        indices=np.arange(6),
        labels=np.array([0, UNANSWERED, 0, 1, 0, UNANSWERED]),
        copies=np.arange(6),
        sampled=np.array([True, False, False, True, False, True]),
        inclusion=np.array([0.25, 0.25, 0.25, 1, 0, 0.25]),
        probabilities=np.tile([0.6, 0.4], (6, 1)),
    )
    assert known.corrected[:, 0] == pytest.approx([2.2, 0.6, 0.6, 0, np.nan, 0.6], nan_ok=True)


def test_a_regression_on_the_rows_agrees_with_the_groups_shares():
    results = shares(SHARES_EXAMPLE, by="depot", system="linear", labelled_at_random=True)
    rows = pd.DataFrame(results.rows())
    assert list(rows)[:10] == [
        *("index", "id", "text", "target", "label", "copy_group", "sampled"),
        *("inclusion_probability", "probability_negative", "corrected_negative"),
    ]
    model = smf.ols("corrected_negative ~ 0 + depot", rows)
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": rows.copy_group})
    for x in results.groups:
        found = fit.params[f"depot[{x.group['depot']}]"]
        assert found == pytest.approx(x.shares["negative"].value, abs=0.015)


def test_rows_that_no_sample_covers_have_no_corrected_value():
    rows = shares(SHARES_EXAMPLE, system="linear").rows()
    for row in rows:
        assert row["corrected_negative"] == (row["label"] and row["label"] == "negative")


def test_the_methods_give_the_labellers_agreement_and_how_disputes_ended():
    rows = [
        {"id": place, "text": f"note {place}", "labeller": name, "label": label}
        for place in range(20)
        for name, label in (
            ("a", ["bad", "good"][place % 2]),
            ("b", ["bad", "good"][place % 4 > 0]),
        )
    ]
    rows.append({**rows[4], "labeller": "final"})
    words = methods(shares(rows, labeller_column="labeller"))
    assert "2 labellers reached Krippendorff's ordinal α 0.4" in words
    assert "disagreed on 5: a final label settled 1 and 4 took the most frequent" in words
