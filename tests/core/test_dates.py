from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentikappa.core.dates import (
    UNITS,
    date_columns,
    named_period_start,
    period_name,
    period_starts,
    read_dates,
)
from sentikappa.errors import InvalidInput

MOMENTS = st.datetimes(datetime(1975, 1, 1), datetime(2060, 1, 1)).map(
    lambda moment: moment.replace(microsecond=0)
)


def read(*cells, order=None):
    return read_dates(cells, "when", order).moments.tolist()


@pytest.mark.parametrize(
    ("form", "order"),
    [
        ("%Y-%m-%d %H:%M:%S -0800", None),
        ("%Y-%m-%dT%H:%M:%S.123Z", None),
        ("%Y-%m-%dT%H:%M:%S+05:30", None),
        ("%Y/%m/%d %H:%M:%S", "dmy"),
        ("%a %b %d %H:%M:%S +0000 %Y", None),
        ("%a %b %d %H:%M:%S PDT %Y", None),
        ("%A, %d %B %Y at %I:%M:%S %p", None),
        ("%d/%m/%Y %H:%M:%S", "dmy"),
        ("%m/%d/%y %I:%M:%S %p", "mdy"),
        ("%d.%m.%Y, %H:%M:%S", "dmy"),
    ],
)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(moment=MOMENTS)
def test_a_moment_comes_back_as_it_was_written(form, order, moment):
    assert read(moment.strftime(form), order=order) == [moment]


@pytest.mark.parametrize(
    ("cell", "moment", "precision"),
    [
        ("1472688000", datetime(2016, 9, 1), "day"),
        ("1472688000123", datetime(2016, 9, 1), "day"),
        ("20240531", datetime(2024, 5, 31), "day"),
        ("31st May 2024", datetime(2024, 5, 31), "day"),
        ("11 14, 2013", datetime(2013, 11, 14), "day"),
        ("04/04/2024", datetime(2024, 4, 4), "day"),
        ("May 2024", datetime(2024, 5, 1), "month"),
        ("2024-05", datetime(2024, 5, 1), "month"),
        ("Q2 2024", datetime(2024, 4, 1), "quarter"),
        ("2024", datetime(2024, 1, 1), "year"),
    ],
)
def test_other_forms(cell, moment, precision):
    dates = read_dates([cell], "when")
    assert (dates.moments.tolist(), dates.precision) == ([moment], precision)


def test_what_is_no_date_is_not_guessed():
    cells = ["", "n/a", "May", "Monday", "12:30", "5", "31 May", "31/02/2024", "9" * 500, "1e999"]
    assert read(*cells) == [None] * len(cells)


def test_one_clear_cell_settles_the_order_of_the_others():
    assert read("03/04/2024", "13/04/2024")[0] == datetime(2024, 4, 3)
    assert read("03/04/2024", "04/13/2024")[0] == datetime(2024, 3, 4)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["04/04/2024", "03/04/2024"], "03/04/2024 could be 3 April 2024 or 4 March 2024"),
        (["Wed 03/04/2024 3pm"], "3 April 2024 or 4 March 2024"),
        (["24-02-15"], "24 February 2015 or 15 February 2024"),
        (["13/04/2024", "04/13/2024"], "not all written in one order"),
    ],
)
def test_it_asks_where_day_and_month_could_swap(cells, cause):
    with pytest.raises(InvalidInput, match=cause) as raised:
        read(*cells)
    assert (raised.value.code, raised.value.field) == ("ambiguous_dates", "date_order")


def test_date_columns_are_told_from_ids_and_words():
    fields = {
        "order": ["1472688000", "1472688001"],
        "unixReviewTime": ["1472688000", "1472688001"],
        "sent": ["", "03/04/2024"],
        "name": ["May", "June"],
        "price": ["2019.5", "1999"],
        "date": ["", ""],
    }
    assert date_columns(fields) == ["unixReviewTime", "sent"]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)), st.sampled_from(UNITS))
def test_periods_start_where_pandas_starts_them(moment, unit):
    starts = period_starts(np.array([moment, None], "datetime64[s]"), unit)
    assert starts.tolist() == [pd.Period(moment, unit[0].upper()).start_time.date(), None]


def test_period_names():
    names = [period_name(date(2024, 4, 1), unit) for unit in UNITS]
    assert names == ["2024-04-01", "2024-04-01", "2024-04", "2024-Q2", "2024"]
    assert list(map(named_period_start, names)) == [date(2024, 4, 1)] * 4 + [date(2024, 1, 1)]


@pytest.mark.parametrize("order", ["dmy", "mdy"])
def test_dates_in_two_orders_are_refused_whichever_is_named(order):
    cells = [f"{day}/02/2015" for day in range(1, 29)] + [f"03/{day}/2015" for day in range(1, 29)]
    with pytest.raises(InvalidInput, match="is not in the order"):
        read_dates(cells, "date", order)
