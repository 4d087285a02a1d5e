import pytest

from sentikappa.core.labels import encode, label_key
from sentikappa.errors import InvalidInput


def test_spellings_of_one_label():
    assert set(map(label_key, [1, 1.0, "+1", " 1 ", "1,0", "1e0", "１", "1 star"])) == {"1"}
    assert [label_key(value) for value in ("−1", "-0.0", 10, "Good ")] == ["-1", "0", "10", "good"]


@pytest.mark.parametrize(
    ("values", "dropped", "scale", "positions"),
    [
        ([5, 1, "2.0"], (), "1,2,3,4,5", [4, 0, 1]),
        ([0, 4, 2], (), "0,2,4", [0, 2, 1]),
        ([1, 2, 4], (3,), "1,2,4", [0, 1, 2]),
        ([0, 1.5, 0.5], (), "0,0.5,1,1.5", [0, 3, 1]),
        (["Good", "bad", "ok"], (), "bad,ok,good", [2, 0, 1]),
        (["favor", "none", "against"], (), "against,none,favor", [2, 1, 0]),
        (["Positive.", "**Negative**", '"positive"'], (), "negative,positive", [1, 0, 1]),
        (
            ["excellent", "poor", "very good", "fair"],
            (),
            "poor,fair,very good,excellent",
            [3, 0, 2, 1],
        ),
        (["Muy satisfecha", "insatisfecha"], (), "insatisfecha,muy satisfecha", [1, 0]),
        (["4 - Lovely", "1 - Very poor", "2"], (), "1 - very poor,2,3,4 - lovely", [3, 0, 1]),
        (["1 - Very good", "2", "3 - Poor"], (), "3 - poor,2,1 - very good", [2, 1, 0]),
        (["Positivo", "Negativa", "positiva"], (), "negativa,positivo", [1, 0, 1]),
        (["LABEL_1", "LABEL_0"], (), "label_0,label_1", [1, 0]),
        ([-1, -1], (), "-1", [0, 0]),
    ],
)
def test_inferred_scales(values, dropped, scale, positions):
    found, labels = encode(values, None, max_labels=11, dropped=dropped)
    assert (",".join(found.labels), labels.tolist()) == (scale, positions)


@pytest.mark.parametrize(
    "values",
    [
        [-1, 0, 1, 2],
        ["joy", "fear"],
        [0, 1, 1e25],
        [0, float("inf")],
        ["pos", "positive"],
        [True, 1],
    ],
)
def test_doubtful_scales_are_refused_with_counts(values):
    with pytest.raises(InvalidInput) as refusal:
        encode(values, None, max_labels=11)
    assert refusal.value.field == "labels"
    assert sum(refusal.value.facts["label_counts"].values()) == len(values)
