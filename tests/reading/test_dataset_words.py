"""A dataset's `label_map` and `drop_labels` hold for the words of another tool too."""

import pytest

import sentikappa
from sentikappa.core.scale import Scale
from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput
from sentikappa.reading import encode_answers

TWO, THREE, STARS = "negative,positive", "negative,neutral,positive", "1,2,3,4,5"
UP = {"neutral": "positive"}
TO_STARS = {"very negative": "1", "negative": "2", "neutral": "3", "positive": "4"}


def encoded(cells, scale, own=None, cuts=None, **dataset):
    read_as, scale = ReadAs(format="csv", **dataset), Scale(tuple(scale.split(",")))
    labels, as_polarity = encode_answers(cells.split(","), scale, own, cuts, read_as=read_as)
    return labels.tolist(), as_polarity


@pytest.mark.parametrize(
    ("cells", "scale", "label_map", "own", "wanted"),
    [
        (THREE, TWO, UP, None, ([0, 1, 1], False)),
        (THREE, TWO, UP, {"neutral": "negative"}, ([0, 0, 1], False)),
        (THREE, TWO, UP, {"neutral": "neutral"}, ([0, 1, 2], True)),
        ("negative,LABEL_1", TWO, UP, {"label_1": "neutral"}, ([0, 1], False)),
        ("NEG,NEU,POS", TWO, UP, None, ([0, 2, 2], True)),
        ("-1,0,1", TWO, UP, None, ([0, 2, 2], True)),
        (THREE, "0,1", {"neutral": "1"}, None, ([0, 2, 2], True)),
        (
            "meh,positive,,NA",
            THREE,
            {"meh": "neutral", "na": "neutral"},
            None,
            ([1, 2, -1, -1], False),
        ),
        (TWO, TWO, {"negative": "positive", "positive": "negative"}, None, ([0, 1], False)),
        ("-1,0,1", THREE, {"0": "negative", "1": "neutral"}, None, ([0, 1, 2], True)),
        (THREE, "bad,ok,good", {"fair": "good"}, None, ([0, 1, 2], True)),
        (THREE, STARS, TO_STARS, None, ([0, 1, 2], True)),
        ("very negative,negative,positive", STARS, TO_STARS, None, ([0, 1, 3], False)),
    ],
)
def test_a_word_is_renamed_as_the_dataset_renames_it(cells, scale, label_map, own, wanted):
    assert encoded(cells, scale, own, label_map=label_map) == wanted


def test_the_band_between_two_cuts_goes_where_neutral_went():
    assert encoded("-.5,0,.5", TWO, cuts=[-0.1, 0.1], label_map=UP) == ([0, 2, 2], True)


@pytest.mark.parametrize("code", ["2", "label_2"])
def test_the_dataset_s_codes_are_not_the_tool_s(code):
    for rule in ({"label_map": {code: "positive"}}, {"drop_labels": [code]}):
        with pytest.raises(InvalidInput, match=f"the answer '{code}'"):
            encoded(f"negative,{code}", TWO, **rule)


def test_a_dropped_word_is_no_answer_unless_it_has_a_polarity():
    assert encoded("negative,Mixed,positive", TWO, drop_labels=["mixed"]) == ([0, -1, 1], False)
    assert encoded(THREE, TWO, drop_labels=["neutral"]) == ([0, 1, 2], True)


def test_a_column_that_repeats_the_file_s_labels_is_always_right():
    labels = THREE.split(",") * 8
    rows = [{"text": f"ride {'x' * n}", "label": x, "vendor": x} for n, x in enumerate(labels)]
    found = sentikappa.compare(rows, label_column="label", label_map=UP, systems=["column:vendor"])
    assert found.systems[0].kappa.value == 1
