"""Which column says when each text was written."""

import pandas
import pytest

import sentikappa
from sentikappa.core.dates import date_columns
from tests.support.reading import read, to_score

DATES = ["1990-01-13", "1991-03-14"]
DAYS = pandas.date_range("2024-01-01", periods=60)
FRAME = pandas.DataFrame({"text": [f"ride {'x' * n}" for n in range(60)], "label": [0, 1] * 30})


@pytest.mark.parametrize("header", ["D.O.B.", "user_d.o.b", "bday", "B-Day", "dateofbirth", "YOB"])
def test_a_date_of_birth_is_known_by_its_short_names(header):
    assert date_columns({header: DATES}) == []


@pytest.mark.parametrize(
    ("header", "cells", "is_rival"),
    [
        ("Month", ["January", "March"], True),
        ("review_month", ["Jan", "Feb"], True),
        ("Mes", ["enero", "marzo"], True),
        ("Month", ["1", "12"], True),
        ("Quarter", ["Q1", "Q2"], True),
        ("When", ["3 weeks ago", "a month ago"], True),
        ("Day", ["Monday", "Friday"], False),
        ("Trips a week", ["1", "12"], False),
        ("Billing period", ["monthly", "annual"], False),
        ("Up to date?", ["yes", "no"], False),
        ("Month", ["", ""], False),
    ],
)
def test_a_column_that_lacks_the_year_is_not_passed_over(header, cells, is_rival):
    assert date_columns({header: cells, "signup_date": DATES})[1:] == [header] * is_rival
    assert date_columns({header: cells}) == []


@pytest.mark.parametrize("index", [DAYS, DAYS.to_period("M"), pandas.Index(DAYS.date)])
def test_an_index_of_dates_needs_no_name(index):
    frame = FRAME.set_index(index)
    groups = sentikappa.shares(frame, period="month", text_column=1).groups
    assert sorted(group.row_count for group in groups) == [29, 31]
    with pytest.raises(sentikappa.InvalidInput) as caught:
        sentikappa.shares(frame.assign(signup_date=DATES * 30), period="month")
    assert caught.value.facts["candidates"] == ["signup_date", "index"]
    assert read(frame.rename(columns={"label": "mine"})).read_as.label_column == "mine"
    assert len(to_score(frame)[0].cells) == 2
