"""Conditions on a column: the same value, and ranges of numbers and dates."""

import pandas as pd
import pytest

from sentikappa.core.conditions import Condition
from sentikappa.errors import InvalidInput

MOMENTS = pd.date_range("2023-12-28", "2024-02-03", freq="7h")


def chosen(text, cells, order=None):
    matches = Condition.parse(text, "where").matches(cells, order)
    return [cell for cell, is_in in zip(cells, matches, strict=True) if is_in]


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d %H:%M:%S -0800", "%d/%m/%Y %H:%M", "%b %d, %Y, %I:%M %p", "%Y%m%d%H%M"]
)
@pytest.mark.parametrize(
    ("condition", "wanted"),
    [
        ("=2024-01-05", MOMENTS.normalize() == "2024-01-05"),
        ("= 5 January 2024", MOMENTS.normalize() == "2024-01-05"),
        (">=2024-01-05", MOMENTS >= "2024-01-05"),
        (">2024-01-05", MOMENTS >= "2024-01-06"),
        ("<=2024-01-05", MOMENTS < "2024-01-06"),
        ("<2024-01-05", MOMENTS < "2024-01-05"),
        ("<=2024-01-04 00:00", MOMENTS <= "2024-01-04"),
        (">2024-01-04T07:00:00", MOMENTS > "2024-01-04 07:00"),
        ("=2024-01", MOMENTS.month == 1),
        (">2024-01", MOMENTS >= "2024-02-01"),
    ],
)
def test_a_date_without_a_time_stands_for_its_whole_period(form, condition, wanted):
    cells = [*MOMENTS.strftime(form), "", "1970-01-01"]
    assert chosen(f"sent at{condition}", cells) == list(MOMENTS[wanted].strftime(form))


def test_a_value_is_read_in_the_order_of_its_column():
    assert chosen("d>=03/04/2024", ["13/03/2024", "05/04/2024"]) == ["05/04/2024"]
    assert chosen("d>=03/04/2024", ["03/13/2024", "02/04/2024"]) == ["03/13/2024"]
    assert chosen("d>=2024-04", ["03/04/2024", "04/03/2024"], "mdy") == ["04/03/2024"]
    assert chosen("d<2024", ["2023-12-31", "2024-01-01"]) == ["2023-12-31"]


@pytest.mark.parametrize(
    ("condition", "cells", "wanted"),
    [
        ("n>=9", ["10", "9.0", "8.99", "", "NA", "-12"], ["10", "9.0"]),
        ("n < -1", ["-1", "−2", "0"], ["−2"]),
        ("n>1,000", ["$1,200", "999.5", "1 001"], ["$1,200", "1 001"]),
        ("n>1.3", ["1,5", "1,250", "1.200,00 €"], ["1,5", "1.200,00 €"]),
        ("n<=2", ["1 star", "3 stars"], ["1 star"]),
        ("n>570306133677760512", ["570306133677760513", "570306133677760512"], None),
        ("year>=2020", ["2019", "2020.0"], ["2020.0"]),
        ("shop=old mill", ["Old  Mill.", "Old Mills"], ["Old  Mill."]),
        ("code=2024", ["2024", "2024.0", "20245"], ["2024", "2024.0"]),
        ("age=>65", [">65", "70"], [">65"]),
        ("shop=", ["", " ", "Mill"], ["", " "]),
    ],
)
def test_numbers_and_values(condition, cells, wanted):
    assert chosen(condition, cells) == (wanted or cells[:1])


def test_a_columns_name_may_hold_an_operator():
    condition = Condition.parse("Age > 18=yes", "where", ["age > 18"])
    assert (condition.column, condition.operator, condition.value) == ("Age > 18", "=", "yes")


@pytest.mark.parametrize(
    ("condition", "cells", "cause", "field"),
    [
        ("shop", [], "no equals sign", "where"),
        ("shop>mill", ["1"], "neither a number nor a date", "where"),
        ("shop>3", ["Mill", "4"], "not numbers, such as 'Mill'", "where"),
        ("shop>2024-01-01", ["Mill"], "cannot be read as dates", "where"),
        ("d>03/04/2024", ["2024-01-01"], "3 April 2024 or 4 March 2024", "where"),
        ("d>2024-01-01", ["03/04/2024"], "3 April 2024 or 4 March 2024", "date_order"),
        ("d>=2024-05-15", ["May 2024"], "name only the month", "where"),
    ],
)
def test_what_cannot_be_compared_is_refused(condition, cells, cause, field):
    with pytest.raises(InvalidInput, match=cause) as raised:
        chosen(condition, cells)
    assert raised.value.field == field


@pytest.mark.parametrize(
    ("condition", "cells", "has"),
    [
        ("d>=2025-01-01", ["2024-03-02", "2024-01-05"], "from 2024-01-05 to 2024-03-02"),
        ("n>10", ["3", "10", ""], "from 3 to 10"),
        ("shop=mil", ["Quay", "Mill", "MILL", "Mill"], "has: Mill, Quay."),
    ],
)
def test_when_nothing_matches_the_error_says_what_the_column_has(condition, cells, has):
    assert has in Condition.parse(condition, "where").nothing_matches(cells).cause
