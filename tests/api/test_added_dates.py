"""A later file that writes day and month in another order."""

import pytest

from sentikappa.core.dates import read_dates
from tests.support.changes import add, stored
from tests.support.labelling import rows, truth


def export(first, dates):
    lines = enumerate(dates, first)
    return [
        ["id", "text", "label", "sent"],
        *([n, f"Stay {n} was fine", truth(n), x] for n, x in lines),
    ]


@pytest.mark.parametrize(
    ("june", "fields", "expected"),
    [
        (["06/02/2024", "06/20/2024", ""], {}, ["2024-06-02", "2024-06-20", ""]),
        (["06/02/2024 9:30 PM"], {"date_order": "mdy"}, ["2024-06-02T21:30:00"]),
        (["02/06/2024"], {}, ["02/06/2024"]),
        (["02/06/2024"], {"date_order": "dmy"}, ["02/06/2024"]),
        (["02/06/2024", "20/06/2024"], {}, ["02/06/2024", "20/06/2024"]),
        (["2 June 2024"], {"date_order": "mdy"}, ["2 June 2024"]),
    ],
)
def test_dates_in_another_order_are_stored_year_first(client, june, fields, expected):
    path = stored(client, export(0, ["03/05/2024", "14/05/2024", "30/05/2024"]))
    change = add(client, path, export(3, june), **fields)
    assert [row["fields"]["sent"] for row in rows(client, path)[3:]] == expected
    [dates] = change["dates"]
    assert (dates["first"], dates["rewritten"]) == ("2024-06-02", june != expected)


def written(month, form):
    """The 1st to the 28th. A spreadsheet that expects the month first converts the first twelve."""
    by_form = {
        "iso": lambda day: f"2024-{month:02}-{day:02}",
        "dmy": lambda day: f"{day:02}/{month:02}/2024",
        "swapped": lambda day: by_form["dmy"](day) if day > 12 else f"2024-{day:02}-{month:02}",
    }
    return [by_form[form](day) for day in range(1, 29)]


@pytest.mark.parametrize("may", ["iso", "dmy", "swapped"])
@pytest.mark.parametrize("june", ["iso", "dmy", "swapped"])
def test_dates_that_a_spreadsheet_swapped_are_put_right_in_any_file(client, may, june):
    path = stored(client, export(0, written(5, may)))
    [dates] = add(client, path, export(28, written(6, june)))["dates"]
    assert (dates["first"], dates["last"]) == ("2024-06-01", "2024-06-28")
    add(client, path, export(56, written(7, "dmy")))
    cells = [row["fields"]["sent"] for row in rows(client, path)]
    expected = [day for month in (5, 6, 7) for day in written(month, "iso")]
    assert [str(x)[:10] for x in read_dates(cells, "sent", "dmy").moments] == expected


@pytest.mark.parametrize(
    "files",
    [
        [(5, "swapped", 28), (6, "swapped", 7)],
        [(5, "swapped", 28), (6, "iso", 7)],
        [(5, "swapped", 12), (6, "swapped", 28)],
        [(5, "iso", 12), (6, "swapped", 28)],
    ],
)
def test_a_file_of_a_months_first_days_is_swapped_back_only_if_that_brings_it_closer(client, files):
    first, *later = [*files, (7, "iso", 28)]
    path = stored(client, export(0, written(*first[:2])[: first[2]]))
    for month, form, days in later:
        [dates] = add(client, path, export(100 * month, written(month, form)[:days]))["dates"]
        assert dates["first"] == f"2024-0{month}-01"
    cells = [row["fields"]["sent"] for row in rows(client, path)]
    expected = [day for month, _, days in [first, *later] for day in written(month, "iso")[:days]]
    assert [str(x)[:10] for x in read_dates(cells, "sent", "dmy").moments] == expected
