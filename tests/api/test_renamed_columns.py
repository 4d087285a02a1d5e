"""A later export whose headers have changed."""

import json

import pytest

from tests.support.calls import ok, refused
from tests.support.changes import add, counts, send, stored, take_back
from tests.support.labelling import SCALE, rows, truth

MAY = ["Ticket number", "Comment", "Hotel", "Email", "Sentiment"]
JULY = ["Ticket no.", "Guest comment", "Property", "E-mail address", "Vendor sentiment"]
SAME_HOTEL = json.dumps({"Property": "Hotel"})


def export(headers, numbers):
    return [
        headers,
        *(
            [500 + n, f"Room {n} was not ready for us", "Quay", f"g{n}@example.org", truth(n)]
            for n in numbers
        ),
    ]


def may(client, **fields):
    fields = {"keep_columns": "Hotel,Sentiment", "label_column": "none", **fields}
    return stored(client, export(MAY, range(20)), labels=",".join(SCALE), **fields)


@pytest.mark.parametrize("kept", ["Hotel,Sentiment", "Hotel"])
def test_what_was_passed_over_stays_out_under_another_name(client, kept):
    path = may(client, keep_columns=kept)
    change = add(client, path, export(JULY, range(18, 60)))
    assert counts(change, "added_rows", "known_rows", "new_labels") == (40, 2, 0)
    assert counts(change, "new_columns", "missing_columns") == (["Property"], ["Hotel"])
    assert ok(client.get(path))["columns"] == [*kept.split(","), "Property"]


def test_a_column_map_joins_columns_and_holds_until_its_file_is_taken_back(client):
    path = may(client, where="Hotel=quay")
    assert refused(send(client, f"{path}/rows", export(JULY, range(20, 30))))["field"] == "where"
    july = add(client, path, export(JULY, range(20, 30)), column_map=SAME_HOTEL)
    assert july["renamed_columns"] == dict(zip(JULY, MAY, strict=True))
    for headers, numbers in ((JULY, range(25, 40)), (MAY, range(35, 50))):
        change = add(client, path, export(headers, numbers))
        assert counts(change, "added_rows", "new_columns", "missing_columns") == (10, [], [])
        if headers is JULY:
            august = change
    assert [x["fields"] for x in rows(client, path, rows="all")] == [
        {"Hotel": "Quay", "Sentiment": truth(n)} for n in range(50)
    ]
    take_back(client, path, august)
    take_back(client, path, july)
    assert refused(send(client, f"{path}/rows", export(JULY, range(60, 70))))["field"] == "where"


def test_a_header_in_another_case_is_not_missing_from_the_next_file(client):
    path = may(client)
    add(client, path, export([header.upper() for header in MAY], range(20, 30)))
    assert add(client, path, export(MAY, range(30, 40)))["missing_columns"] == []


@pytest.mark.parametrize(
    "fields",
    [
        {"label_column": "Our sentiment"},
        {"column_map": json.dumps({"Our sentiment": "Our sentiment"})},
    ],
)
def test_the_user_can_say_that_a_likely_name_is_another_column(client, fields):
    change = add(client, may(client), export([*MAY[:-1], "Our sentiment"], range(20, 30)), **fields)
    assert counts(change, "new_labels", "renamed_columns") == (10, {})


def test_a_likely_name_never_makes_a_column_the_labels(client):
    path = stored(client, export(MAY, range(20)))
    assert add(client, path, export(JULY, range(20, 30)))["new_labels"] == 0


@pytest.mark.parametrize(
    ("column_map", "cause"),
    [
        ({"Site": "Hotel"}, "file has no column 'Site'"),
        ({"Property": "Site"}, "dataset has no column 'Site'"),
        ({"Property": "Hotel", "Ticket no.": "hotel"}, "Two of the file's columns"),
    ],
)
def test_a_column_map_that_does_not_fit_is_refused(client, column_map, cause):
    sent = send(
        client, f"{may(client)}/rows", export(JULY, [30]), column_map=json.dumps(column_map)
    )
    problem = refused(sent)
    assert problem["field"] == "column_map" and cause in problem["detail"]
