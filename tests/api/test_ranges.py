"""Ranges of numbers and dates in `where` and `test_where`, through the API and the forms."""

from datetime import date, timedelta

import pytest

import sentikappa
from tests.support.calls import experiment, ok, refused
from tests.support.labelling import as_csv, comments, truth

DAYS = [date(2024, 2, 1) + timedelta(n // 10) for n in range(120)]
LINES = [
    [row["text"], truth(n), f"{day} {n % 24}:30", f"{day:%d/%m/%Y}", n]
    for n, (row, day) in enumerate(zip(comments(120), DAYS, strict=True))
]
FILE = {"file": ("rides.csv", as_csv([["text", "label", "sent", "day", "minutes"], *LINES]))}


@pytest.fixture(scope="module")
def dataset(client):
    return ok(client.post("/datasets", files=FILE))


def test_where_keeps_a_range_and_asks_for_an_open_order(client):
    def send(**fields):
        return client.post("/datasets", files=FILE, data=fields | {"dry_run": "true"})

    for where, count in {"sent<=2024-02-04": 40, "Sent=2024-02-04": 10, "minutes>99": 20}.items():
        assert ok(send(where=where))["row_count"] == count
    assert refused(send(where="day>2024-02-09"))["field"] == "date_order"
    assert ok(send(where="day>2024-02-09", date_order="dmy"))["row_count"] == 30
    assert "from 2024-02-01 to 2024-02-12" in refused(send(where="sent>2024-03"))["detail"]


def test_the_latest_days_can_be_the_test_rows(client, dataset):
    found = experiment(client, dataset, systems=["linear"], test_where="sent >= 2024-02-09")
    assert found["protocol"]["test_where"] == "sent>=2024-02-09"
    assert found["test_set"]["test_rows"] == 40
    page = client.get(f"/ui/experiments/{found['experiment_id']}").text
    assert "whose “sent” is at least “2024-02-09”" in page
    assert f'href="/ui/datasets/{dataset["id"]}/labelling#second-opinion"' in page


def test_spellings_of_one_value_are_one_slice_and_stay_on_one_side_of_a_split():
    spellings = ["Quay", "QUAY ", "Quay", "Mill", "mill.", "Mill"]
    rows = [{"text": x[0], "label": x[1], "inn": spellings[n % 6]} for n, x in enumerate(LINES)]
    found = sentikappa.compare(rows, systems=["linear"], repeats=3, slice_by=["inn"])
    slices = {x.slice: x.rows for x in found.studies["slices"].slices if x.column}
    assert slices == {"whose “inn” is “Quay”": 60, "whose “inn” is “Mill”": 60}
    with pytest.raises(sentikappa.InvalidInput, match="needs two or more values"):
        sentikappa.compare(rows, systems=["linear"], where="inn=quay", split_by="inn")


@pytest.mark.parametrize(
    ("fields", "field", "cause"),
    [
        ({"test_where": "sent>=2025-01-01"}, "test_where", "run from 2024-02-01 to 2024-02-12"),
        ({"test_where": "sent>=2024-01-01"}, "test_where", "left to train on"),
        ({"test_where": "minutes=soon"}, "test_where", "No labelled row has that value"),
        ({"test_where": "minutes>2024-02-01"}, "test_where", "cannot be read as dates"),
        ({"test_where": "day>=2024-02-09"}, "date_order", "could be"),
        ({"date_column": "minutes"}, "date_column", "cannot be read as dates"),
    ],
)
def test_a_condition_is_checked_before_the_job_starts(client, dataset, fields, field, cause):
    body = {"dataset_id": dataset["id"], "systems": ["linear"], **fields}
    problem = refused(client.post("/experiments", json=body))
    assert problem["field"] == field and cause in problem["detail"]


def test_the_form_offers_ranges_and_asks_for_an_open_order(client, dataset):
    form = {"systems": "linear", "test_column": "day", "test_where_operator": ">"}
    form["test_where"] = "2024-02-09"
    path = f"/ui/datasets/{dataset['id']}/experiments"
    assert 'name="date_order"' in client.post(path, data=form).text
    started = client.post(path, data=form | {"date_order": "dmy"}).headers["location"]
    found = ok(client.get(f"{started.removeprefix('/ui')}/metrics?wait=300"))
    assert found["test_set"]["test_rows"] == 30


def test_in_python_one_order_serves_both_conditions():
    rows = [{"text": text, "label": label, "day": day} for text, label, _, day, _ in LINES]
    conditions = {"where": "day<2024-02-11", "test_where": "day>=2024-02-08"}
    found = sentikappa.compare(rows, systems=["linear"], date_order="dmy", **conditions)
    assert (found.dataset.row_count, found.test_set.test_rows) == (100, 30)
