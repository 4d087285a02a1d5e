"""A later file that writes day and month in another order."""

import pytest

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
