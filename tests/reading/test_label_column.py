"""Which columns are taken for the labels unasked."""

import pytest

from tests.support.reading import labels_of, read, refusal


def tickets(header, values, others=",opened"):
    rows = (
        f"{n + 500},the printer {n} is broken,{values[n % len(values)]}"
        + (f",2024-05-{n % 28 + 1:02}" if others else "")
        for n in range(30)
    )
    return f"ticket_id,description,{header}{others}\n" + "\n".join(rows)


@pytest.mark.parametrize(
    "header", ["priority", "category", "risk_score", "cabin class", "floor", "target_days"]
)
def test_a_category_among_other_columns_is_not_the_labels(header):
    content = tickets(header, "123")
    error = refusal(content)
    assert (error.code, "seems to have no labels" in error.cause) == ("no_labels", True)
    for scale in ("1,2,3", "1,2,3,4,5", "bad,good"):
        reading = read(content, labels=scale)
        assert (labels_of(reading), header in reading.snapshot.columns) == ([None] * 30, True)
    assert labels_of(read(content, label_column=header))[:3] == ["1", "2", "3"]


@pytest.mark.parametrize("values", ["123", ["open", "closed"], ["low", "medium", "high"]])
def test_the_refusal_names_the_column_that_it_passed_over(values):
    assert refusal(tickets("priority", values)).facts["candidates"] == ["priority"]


@pytest.mark.parametrize(
    "header", ["rating", "Score", "review_score", "CSAT", "How satisfied are you?", "class"]
)
def test_a_usual_header_is_enough(header):
    assert read(tickets(header, "123")).read_as.label_column == header


def test_words_of_sentiment_or_of_the_given_scale_are_enough():
    assert read(tickets("ann", ["negative", "positive"])).read_as.label_column == "ann"
    content = tickets("ann", ["angry", "calm"])
    assert read(content, labels="angry,calm").read_as.label_column == "ann"


def test_the_only_other_column_is_enough():
    assert read(tickets("ann", "123", others="")).read_as.label_column == "ann"


def test_a_file_with_no_header_has_only_its_values_to_go_by():
    content = "".join(f"2024-05-01,the printer {n} is broken,{n % 3}\n" for n in range(30))
    assert labels_of(read(content))[:3] == ["0", "1", "2"]


def test_stars_come_before_a_recommendation():
    rows = "".join(f"a ride of {n} stops,{n % 5 + 1},{n % 2}\n" for n in range(30))
    assert read("text,Rating,Recommended IND\n" + rows).read_as.label_column == "Rating"
