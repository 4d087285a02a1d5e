"""Batches through the API, and the sample that the service makes of them."""

import csv
import io
from collections import Counter
from datetime import datetime, timedelta
from uuid import uuid4

import numpy as np
import openpyxl
import pytest

from sentikappa_service.services.context import AppContext
from sentikappa_service.services.labels import batches
from sentikappa_service.settings import Settings
from tests.support.calls import by_name, experiment, ok, refused, upload
from tests.support.labelling import (
    SCALE,
    as_csv,
    comments,
    draw,
    give,
    indices,
    new_dataset,
    rows,
    truth,
    tweets_without_labels,
)
from tests.support.shared import needs_corpora


@pytest.fixture(scope="module")
def sample(service):
    url = service.environment["SENTIKAPPA_DATABASE_URL"]
    context = AppContext(Settings(_env_file=None, database_url=url))
    yield lambda path, version=None: batches.sample(context, path.rpartition("/")[2], version)
    context.database.engine.dispose()


def sampled(sample):
    return set(np.flatnonzero(sample.included).tolist())


def answer(client, path, labeller, some):
    return give(client, path, labeller, {index: truth(index) for index in some})


def skip(client, path, labeller, index):
    body = {"labeller": labeller, "labels": [{"index": index, "skip": True}]}
    return ok(client.post(f"{path}/labels", json=body))


def test_half_done_and_later_batches_add_up_to_one_sample(client, sample):
    path = new_dataset(client, 200)
    first = draw(client, path, size=30)
    order = indices(client, first)
    assert order != sorted(order) and set(rows(client, first)[0]) == {
        "index",
        "id",
        "text",
        "target",
    }
    assert not sample(path).probabilities.any()

    halfway = answer(client, path, "a", order[:10] + order[12:15])["version"]
    skip(client, path, "a", order[10])
    assert indices(client, first) == [order[11], *order[15:], order[10]]
    assert indices(client, first, rows="all") == order
    assert sampled(sample(path)) == set(order[:11])
    progress = ok(client.get(first))
    assert [progress[f"{x}_count"] for x in ("labelled", "skipped", "waiting")] == [13, 1, 16]

    second = draw(client, path, size=20)
    assert (ok(client.get(first))["status"], indices(client, first)) == ("closed", [order[10]])
    again = indices(client, second)
    assert again[:16] == [order[11], *order[15:]]
    answer(client, path, "b", again)
    assert ok(client.get(second))["status"] == "finished"
    assert sampled(sample(path)) == {*order, *again}
    assert sampled(sample(path, halfway)) == set(order[:10])
    assert [x["id"] for x in ok(client.get(f"{path}/batches"))["items"]] == [second[9:], first[9:]]


def test_rows_that_came_with_a_label_stand_for_themselves_unless_drawn_at_random(client, sample):
    path = new_dataset(client, 100, lambda n: n < 20)
    added = {"rows": comments(50, 100, lambda n: n % 10 == 0), "labelled_at_random": True}
    ok(client.post(f"{path}/rows", json=added))
    give(client, path, "a", {50: "neutral", 101: "neutral"})
    assert sample(path).probabilities.tolist() == [1] * 20 + [0] * 80 + [0.1] * 50
    assert sampled(sample(path)) == {*range(20), *range(100, 150, 10)}

    rest = indices(client, draw(client, path, size=500))
    assert len(rest) == 150 - 27
    answer(client, path, "a", rest)
    assert (sample(path).probabilities == 1).all()
    refused(client.post(f"{path}/batches", json={"size": 5}), 409)


def test_a_file_added_later_is_outside_the_open_batch_and_first_in_the_next(client, sample):
    path = new_dataset(client, 100)
    first = draw(client, path, size=60)
    ok(client.post(f"{path}/rows", json={"rows": comments(100, 100)}))
    answer(client, path, "a", indices(client, first))
    assert not sample(path).probabilities[100:].any()
    assert min(indices(client, draw(client, path, size=10))) >= 100


def test_a_batch_by_group_fills_the_small_group(client, sample):
    path = new_dataset(client, 300)
    order = indices(client, draw(client, path, size=40, by="route"))
    answer(client, path, "a", order[:20])
    assert sorted(index % 10 == 0 for index in sampled(sample(path))) == [False] * 10 + [True] * 10
    assert refused(client.post(f"{path}/batches", json={"size": 5, "by": ["x"]}))["field"] == "by"


def test_labellers_share_the_rows_out_and_each_answers_the_overlap(client):
    path = new_dataset(client, 200)
    batch = draw(client, path, size=40, labellers=["a", "b"], overlap=0.25)
    a, b = (indices(client, batch, labeller=name) for name in "ab")
    assert (len(a), len(b), len({*a} & {*b})) == (25, 25, 10)
    answer(client, path, "a", a)
    assert (indices(client, batch, labeller="A"), indices(client, batch, labeller="b")) == ([], b)
    progress = ok(client.get(batch))["progress"]
    assert [(x["labeller"], x["waiting_count"]) for x in progress] == [("a", 0), ("b", 25)]
    assert refused(client.get(f"{batch}/rows?labeller=c"))["field"] == "labeller"


@pytest.mark.parametrize(
    "fields",
    [
        {"size": 0},
        {"overlap": 0.5},
        {"labellers": ["a", "A"]},
        {"labellers": ["a", "b"], "overlap": 11},
        {"labellers": ["a", "b"], "overlap": 1.5},
        {"kind": "review"},
        {"kind": "second_opinion", "period": "month"},
        {"period": "month"},
    ],
)
def test_a_refused_batch_leaves_the_open_one_open(client, fields):
    path = new_dataset(client, 20)
    batch = draw(client, path, size=5)
    refused(client.post(f"{path}/batches", json={"size": 10} | fields))
    assert ok(client.get(batch))["status"] == "open"


def test_a_retry_draws_nothing_new_and_a_batch_goes_with_its_dataset(client):
    path, headers = new_dataset(client, 20), {"Idempotency-Key": uuid4().hex}
    first, again = (
        ok(client.post(f"{path}/batches", json={"size": 5}, headers=headers)) for _ in "12"
    )
    assert first == again
    client.delete(path)
    refused(client.get(f"/batches/{first['id']}"), 404)


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_in_a_returned_sheet_a_blank_before_the_last_label_is_a_skip(client, sample, format):
    path = new_dataset(client, 100)
    batch = draw(client, path, size=10)
    order, content = indices(client, batch), client.get(f"{batch}/rows?format={format}").content
    if format == "csv":
        lines = list(csv.reader(io.StringIO(content.decode())))
        for place in (0, 1, 3):
            lines[place + 1][-1] = truth(order[place])
        content = as_csv(lines)
    else:
        book, file = openpyxl.load_workbook(io.BytesIO(content)), io.BytesIO()
        for place in (0, 1, 3):
            book.active.cell(place + 2, 5, truth(order[place]))
        book.save(file)
        content = file.getvalue()
    fields = {"labeller": "a", "blanks": "skip"}
    sent = {"files": {"file": (f"done.{format}", content)}, "data": fields}
    saved, again = (ok(client.post(f"{path}/labels", **sent)) for _ in range(2))
    assert (saved["saved_count"], saved["skipped_count"]) == (3, 1)
    assert again["version"] == saved["version"]
    assert indices(client, batch) == [*order[4:], order[2]]
    assert sampled(sample(path)) == set(order[:4])


def test_a_skip_takes_no_label_away(client):
    path = new_dataset(client, 5)
    answer(client, path, "a", [2])
    assert skip(client, path, "a", 2)["row_count"] == 1


def test_a_review_finds_planted_mistakes_among_random_rows_and_counts_what_it_changed(client):
    path, planted = new_dataset(client, 200, lambda n: n % 7), {3, 30, 61, 95, 152}
    give(client, path, "file", {n: truth(n + 1) for n in planted})
    dataset = ok(client.get(path))
    id = experiment(client, dataset, systems=["linear"], repeats=30)["experiment_id"]
    review = draw(client, path, size=10, kind="review", experiment_id=id)
    order = indices(client, review)
    assert len(order) == 10 and planted < set(order)
    answer(client, path, "final", order)
    assert ok(client.get(review))["status"] == "finished"
    assert ok(client.get(path))["reviewed"] == {"row_count": 10, "changed": 5}
    body = {"size": 10, "kind": "review", "experiment_id": id}
    refused(client.post(f"{path}/batches", json=body), 409)
    refused(client.post(f"{new_dataset(client)}/batches", json=body))


@needs_corpora
def test_the_whole_round_on_tweets_whose_labels_are_hidden(client):
    file, hidden = tweets_without_labels()
    hidden = [label for _, label in hidden]
    sent = {"files": {"file": ("Tweets.csv", file)}, "data": {"labels": ",".join(SCALE)}}
    dataset = ok(client.post("/datasets", **sent))
    path = f"/datasets/{dataset['id']}"
    assert (dataset["row_count"], dataset["unlabelled_count"]) == (0, 14_640)

    batch = draw(client, path, size=300, labellers=["careful", "hasty"], overlap=0.4)
    give(
        client, path, "careful", {n: hidden[n] for n in indices(client, batch, labeller="careful")}
    )
    hasty = indices(client, batch, labeller="hasty")
    give(client, path, "hasty", {n: hidden[n] if n % 5 else "neutral" for n in hasty})
    assert 0.5 < ok(client.get(f"{path}/agreement"))["alpha"]["value"] < 1
    disputed = indices(client, draw(client, path, size=300, kind="disputes"))
    assert disputed == indices(client, path, rows="disputed") != []
    give(client, path, "final", {n: hidden[n] for n in disputed})
    assert indices(client, path, rows="disputed") == []
    first = experiment(client, dataset, systems=["linear", "vader"], repeats=5)

    more = indices(client, draw(client, path, size=1500, by=["airline"]))
    give(client, path, "careful", {n: hidden[n] for n in more})
    second = experiment(client, dataset, systems=["linear", "vader"], repeats=5)
    assert (first["row_count"], second["row_count"]) == (300, 1800)
    before, after = (by_name(x)["linear"]["kappa"]["value"] for x in (first, second))
    assert before < after
    assert first["labellers"]["pairs"][0]["row_count"] == 120


def test_a_sheet_sent_under_another_labellers_name_is_refused(client):
    path = new_dataset(client)
    batch = draw(client, path, size=30, labellers=["a", "b"])
    lines = [["index", "label"], *([x, truth(x)] for x in indices(client, batch, labeller="b"))]
    files = {"file": ("b.csv", as_csv(lines))}
    problem = refused(client.post(f"{path}/labels", files=files, data={"labeller": "a"}))
    assert problem["code"] == "other_labellers_sheet" and not rows(client, path)
    assert (
        ok(client.post(f"{path}/labels", files=files, data={"labeller": "b"}))["saved_count"] == 18
    )


def test_downloaded_labels_do_not_come_back_as_a_new_labellers_own(client):
    path = new_dataset(client, labelled=lambda index: index < 40)
    files = {"file": ("rows.csv", client.get(f"{path}/rows?rows=all&format=csv").content)}
    problem = refused(client.post(f"{path}/labels", files=files, data={"labeller": "new"}))
    assert problem["code"] == "copied_labels"
    assert ok(client.get(f"{path}/agreement"))["row_count"] == 0


def test_a_settled_dispute_still_counts_as_a_disagreement(client):
    path = new_dataset(client)
    answer(client, path, "a", range(10))
    give(client, path, "b", dict.fromkeys(range(10), "negative"))
    answer(client, path, "final", range(10))
    found = ok(client.get(f"{path}/agreement"))
    assert (found["disagreed_count"], found["disputed_count"]) == (6, 0)


def test_one_labellers_lag_holds_up_nobody_else_and_a_gap_only_their_own_labels(client, sample):
    path = new_dataset(client, count=300)
    batch = draw(client, path, size=100, labellers=["a", "b"])
    a, b = (indices(client, batch, labeller=name) for name in "ab")
    answer(client, path, "a", a)
    assert sampled(sample(path)) == set(a) and (sample(path).probabilities == 0.2).all()

    gap, *later = [index for index in b if index not in a][:6]
    answer(client, path, "b", later)
    found = ok(client.get(batch))
    assert (found["counted_count"], found["held_up_count"]) == (60, 5)
    assert [x["held_up_count"] for x in found["progress"]] == [0, 5]
    body = {"dataset_id": found["dataset_id"], "system": "linear"}
    started = ok(client.post("/shares", json=body))
    labelling = ok(client.get(f"/shares/{started['id']}/estimates?wait=300"))["labelling"]
    assert (labelling["random_count"], labelling["outside_count"]) == (60, 5)

    newer = draw(client, path, size=1)
    assert (indices(client, newer), ok(client.get(batch))["held_up_count"]) == ([gap], 5)
    answer(client, path, "a", [gap])
    assert ok(client.get(batch))["counted_count"] == len(sampled(sample(path))) == 66


def dated_dataset(client):
    """Two depots in three spellings, with one row an hour from January to the start of March."""
    dated = comments(1500)
    for n, row in enumerate(dated):
        sent = datetime(2024, 1, 1) + timedelta(hours=n)
        row["fields"] = {"depot": ["North", "north ", "South"][n % 3], "sent": f"{sent}"}
    return f"/datasets/{upload(client, dated, labels=SCALE)['id']}", [x["fields"] for x in dated]


def test_every_labeller_gets_their_part_of_every_group(client):
    path, fields = dated_dataset(client)
    batch = draw(client, path, size=40, by="Depot", labellers=["a", "b"], overlap=0)
    for name in "ab":
        depots = Counter(
            fields[n]["depot"][0].upper() for n in indices(client, batch, labeller=name)
        )
        assert depots == {"N": 10, "S": 10}


def test_a_batch_by_period_samples_each_alike_and_too_many_groups_are_refused(client):
    path, fields = dated_dataset(client)
    batch = draw(client, path, size=60, by="depot", period="month")
    cells = Counter((fields[n]["sent"][:7], n % 3 == 2) for n in indices(client, batch))
    assert list(cells.values()) == [10] * 6
    assert ok(client.get(batch))["period"] == {"column": "sent", "unit": "month"}

    problem = refused(client.post(f"{path}/batches", json={"size": 200, "by": "sent"}))
    assert (problem["code"], problem["field"]) == ("too_many_groups", "by")
    assert "`period`" in problem["detail"]
    problem = refused(client.post(f"{path}/batches", json={"size": 100, "period": "day"}))
    assert "63 groups" in problem["detail"] and "126 or more" in problem["detail"]
    assert ok(client.get(batch))["status"] == "open"


def test_a_second_opinion_gives_labelled_rows_to_someone_else_and_replaces_no_label(client, sample):
    path = new_dataset(client, 100, lambda n: n < 60)
    answer(client, path, "a", range(50, 70))
    before = sample(path).probabilities
    batch = draw(client, path, size=100, kind="second_opinion", labellers=["A"])
    order = indices(client, batch, labeller="a")
    assert sorted(order) == list(range(50)) != order

    give(client, path, "file", {order[0]: truth(order[0] + 1)})
    give(client, path, "final", {order[1]: truth(order[1])})
    assert ok(client.get(batch))["labelled_count"] == 0
    answer(client, path, "a", order)
    assert ok(client.get(batch))["status"] == "finished"
    agreement = ok(client.get(f"{path}/agreement"))
    assert (agreement["row_count"], agreement["disputed_count"]) == (60, 1)
    assert np.array_equal(sample(path).probabilities, before)
    body = {"size": 5, "kind": "second_opinion", "labellers": ["a"]}
    refused(client.post(f"{path}/batches", json=body), 409)


def test_a_second_opinion_for_anyone_offers_nobody_their_own_rows(client):
    path = new_dataset(client, 30, lambda n: n < 10)
    answer(client, path, "a", range(5, 20))
    batch = draw(client, path, size=15, kind="second_opinion")
    assert set(indices(client, batch)) == {*range(5), *range(10, 20)}
    assert set(indices(client, batch, labeller="a")) == set(range(5))
