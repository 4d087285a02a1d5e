import pytest
from sklearn.metrics import fbeta_score

from tests.support.calls import ok, refused

KAPPAS = ["kappa", "weighted_kappa", "quadratic_kappa", "penalized_kappa"]


def measure(client, **body):
    return ok(client.post("/agreement", json=body))


def test_a_table(client):
    found = measure(client, confusion_matrix=[[20, 5, 3], [4, 30, 6], [2, 7, 23]])
    assert [found[name]["value"] for name in KAPPAS] == pytest.approx(
        [0.588916, 0.614272, 0.642614, 0.538905], abs=1e-6
    )
    assert found["kappa"]["band"] == "moderate"
    assert found["kappa"]["low"] < 0.588 < found["kappa"]["high"]
    assert found["penalized_kappa"]["chance"] < 0
    assert [label["support"] for label in found["per_class"]] == [28, 40, 32]


@pytest.mark.parametrize(
    ("truth", "predicted", "metric", "value"),
    [
        ([1, 2, 5, 5], [2, 1, 5, 2], "quadratic_kappa", 0.541667),
        (["bad", "ok", "good", "good"], ["ok", "ok", "ok", "good"], "quadratic_kappa", 0.428571),
        ([-1, 0, 1, 1], [-1, 0, 0, 0], "kappa", 0.333333),
        ([-1, 0, 1, 1], ["-1", 0.0, " 0", "0"], "quadratic_kappa", 0.555556),
        ([-1, 0, 1, -1], [-1, 1, 1, 0], "quadratic_kappa", 0.692308),
        ([0, 1, 2], [1, 2, 0], "kappa", -0.5),
    ],
)
def test_two_lists(client, truth, predicted, metric, value):
    found = measure(client, y_true=truth, y_pred=predicted)
    assert found[metric]["value"] == pytest.approx(value, abs=1e-6)


def test_one_label_throughout_is_null_with_a_reason(client):
    found = measure(client, y_true=[1, 1, 1], y_pred=[1, 1, 1])
    for name in KAPPAS:
        assert [found[name][part] for part in ("value", "low", "high")] == [None] * 3
        assert found[name]["reason"]
    assert found["accuracy"]["value"] == 1


def test_beta_and_a_given_order(client):
    truth, predicted = list("aabbcc"), list("abbbca")
    found = measure(client, y_true=truth, y_pred=predicted, labels=list("cba"), beta=2)
    assert found["labels"] == list("cba")
    assert found["confusion_matrix"] == [[1, 0, 1], [0, 2, 0], [0, 1, 1]]
    assert found["macro_fbeta"]["value"] == pytest.approx(
        fbeta_score(truth, predicted, beta=2, average="macro")
    )


def test_shares_give_a_value_but_no_interval(client):
    found = measure(client, confusion_matrix=[[0.4, 0.1], [0.1, 0.4]])["kappa"]
    assert (found["value"], found["low"]) == (pytest.approx(0.6), None)
    assert "whole counts" in found["reason"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("{}", "either `confusion_matrix`"),
        ('{"confusion_matrix": [[1, 2]]}', "square"),
        ('{"confusion_matrix": [[0, 0], [0, 0]]}', "only zeros"),
        ('{"confusion_matrix": [[NaN, 1], [1, 1]]}', "finite"),
        ('{"confusion_matrix": [[-1, 1], [1, 1]]}', "confusion_matrix.0.0"),
        ('{"y_true": [1, 2], "y_pred": [1]}', "1 predicted"),
        ('{"y_true": ["cat", "dog"], "y_pred": ["dog", "dog"]}', "`labels`"),
        ('{"y_true": [1], "y_pred": [1], "betta": 2}', "`betta`: No such field"),
        ('{"y_true": [1', "not valid JSON"),
        ("[]", "JSON object"),
    ],
)
def test_bad_input_names_its_cause(client, body, words):
    response = client.post("/agreement", content=body, headers={"Content-Type": "application/json"})
    assert words in refused(response)["detail"]
