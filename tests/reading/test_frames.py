"""A frame means what it says."""

import json

import pandas
import polars
import pytest

from tests.support.reading import labels_of, read, refusal, to_score


def typed(kind, order, given):
    texts = [f"ride number {n}" for n in range(len(given))]
    if kind == "polars":
        return polars.DataFrame({"text": texts, "label": given}).cast({"label": polars.Enum(order)})
    frame = pandas.DataFrame({"text": texts, "label": pandas.Categorical(given, order, True)})
    return frame.to_parquet() if kind == "parquet" else frame


@pytest.mark.parametrize("kind", ["pandas", "polars", "parquet"])
def test_an_ordered_type_gives_the_scale(kind):
    source = typed(kind, ["Never", "Seldom", "Often", "Always"], ["Often", None, "Never", "Always"])
    reading = read(source)
    assert reading.snapshot.scale.labels == ("never", "seldom", "often", "always")
    assert labels_of(reading) == ["often", None, "never", "always"]
    changed = read(source, drop_labels="always", label_map={"seldom": "never"})
    assert changed.snapshot.scale.labels == ("never", "often")
    assert read(source, labels="always,often,never").snapshot.scale.labels[0] == "always"


def test_well_known_words_still_say_which_end_is_negative():
    falling = ["positive", "mixed", "negative"]
    assert read(typed("polars", falling, falling)).snapshot.scale.labels == (*falling[::-1],)
    jumbled = ["positive", "negative", "neutral"]
    assert refusal(typed("polars", jumbled, jumbled)).field == "labels"


def test_a_category_with_no_order_gives_none():
    frame = pandas.DataFrame({"text": ["a b", "c d"], "label": pandas.Categorical(["x", "y"])})
    assert refusal(frame).code == "no_order"


@pytest.mark.parametrize("last", ["Average", "Total"])
@pytest.mark.parametrize("form", [list, pandas.DataFrame, polars.DataFrame, json.dumps])
def test_a_last_record_is_never_a_summary(form, last):
    rows = [{"text": "Lovely", "paid": 30}, {"text": "Awful", "paid": 50}]
    rows.append({"text": last, "paid": 40})
    assert [row.text for row in to_score(form(rows))] == ["Lovely", "Awful", last]


def test_a_list_of_frames_is_refused():
    frame = pandas.DataFrame({"text": ["a b", "c d"], "label": [0, 1]})
    assert "list of frames" in refusal([frame, frame]).cause
