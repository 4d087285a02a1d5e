import csv
import io
import re

import pandas as pd
import pytest

from sentikappa.interface.shares import shares
from sentikappa_service.examples import SHARES_EXAMPLE
from tests.support.shares import upload
from tests.support.stand_ins import ChatStandIn, label_of

ASKED = {"by": ["depot"], "period": {"column": "date", "unit": "month"}, "system": "linear"}


def measure(client, dataset_id, **asked):
    started = client.post("/shares", json={"dataset_id": dataset_id, **ASKED, **asked})
    assert started.status_code == 202, started.text
    return client.get(f"{started.headers['Location']}/estimates?wait=200").raise_for_status().json()


def label_a_batch(client, dataset_id, answered=None, **batch):
    drawn = client.post(f"/datasets/{dataset_id}/batches", json=batch).raise_for_status().json()
    rows = client.get(f"/batches/{drawn['id']}/rows?limit=1000").json()["items"][:answered]
    labels = [
        {"index": row["index"], "label": "neutral" if "?" in row["text"] else "positive"}
        for row in rows
    ]
    body = {"labeller": "tester", "labels": labels}
    client.post(f"/datasets/{dataset_id}/labels", json=body).raise_for_status()


@pytest.fixture(scope="module")
def measured(client):
    return measure(client, upload(client, labelled_at_random="true"))


def test_the_service_and_python_give_the_same_numbers(measured):
    local = shares(SHARES_EXAMPLE, labelled_at_random=True, **ASKED).model_dump(mode="json")
    assert measured == local | {name: measured[name] for name in ("shares_id", "dataset_id")}


def test_the_shares_come_as_a_spreadsheet_and_a_report(client, measured):
    path = f"/shares/{measured['shares_id']}"
    answer = client.get(f"{path}/estimates?format=csv")
    rows = list(csv.DictReader(io.StringIO(answer.text)))
    assert "grocery-feedback-shares.csv" in answer.headers["Content-Disposition"]
    assert len(rows) == 3 * (1 + len(measured["groups"]))
    assert float(rows[0]["low"]) == measured["overall"]["shares"]["negative"]["low"]
    assert (rows[-1]["grouping"], rows[-1]["depot"]) == ("depot and month", "Riverside")
    assert "negative rose" in client.get(f"{path}/report").text
    listed = client.get("/shares", params={"dataset_id": measured["dataset_id"]}).json()
    assert [x["id"] for x in listed["items"]] == [measured["shares_id"]]


def test_batches_settle_the_shares_and_old_results_keep_their_version(client):
    dataset_id = upload(client)
    before = measure(client, dataset_id)
    assert before["labelling"]["unreached_count"] == 391
    label_a_batch(client, dataset_id, answered=60, size=90, by="depot")
    after = measure(client, dataset_id, margin=0.025)
    assert (after["labelling"]["random_count"], after["labelling"]["unreached_count"]) == (60, 0)
    assert after["dataset_version"] > before["dataset_version"] == 1
    assert client.get(f"/shares/{before['shares_id']}/estimates").json() == before

    [needed] = [x for x in after["labels_needed"] if (x["margin"], x["by"]) == (0.025, None)]
    label_a_batch(client, dataset_id, size=needed["size"])
    widest = max(
        x["high"] - x["low"] for x in measure(client, dataset_id)["overall"]["shares"].values()
    )
    assert 0.025 < widest <= 0.055
    assert client.delete(f"/shares/{before['shares_id']}").status_code == 204
    assert client.get(f"/shares/{before['shares_id']}/report").status_code == 404


def test_unclear_dates_are_refused_before_any_work(client):
    content = "text,label,date\nGood,positive,01/02/2025\nBad,negative,02/03/2025\n"
    asked = {"dataset_id": upload(client, content.encode()), "period": "month"}
    refused = client.post("/shares", json=asked)
    assert (refused.status_code, refused.json()["field"]) == (422, "date_order")
    assert "1 February 2025 or 2 January 2025" in refused.json()["detail"]
    assert client.get("/shares", params={"dataset_id": asked["dataset_id"]}).json()["total"] == 0


def test_a_chat_model_informs_only_within_its_cap_or_an_agreed_quote(start_service):
    with ChatStandIn() as chat:
        client = start_service(**chat.environment).client
        texts = [f"comment {number}" for number in range(90)]
        lines = [f"{text},{label_of(text) * (place % 2)}" for place, text in enumerate(texts)]
        dataset_id = upload(
            client, "\n".join(["text,label", *lines]).encode(), labelled_at_random="true"
        )
        system = {"name": "hybrid", "informed_by": [{"name": "llm", "max_calls": 10}]}
        refused = client.post("/shares", json={"dataset_id": dataset_id, "system": system})
        assert (refused.status_code, refused.json()["code"]) == (422, "too_many_calls")

        form, path = {"informed_by": "llm"}, f"/ui/datasets/{dataset_id}/shares"
        asked = client.post(path, data=form).text
        assert "90 new calls" in asked and not chat.calls
        [fingerprint] = re.findall(r'name="fingerprint" value="([^"]+)"', asked)
        page = client.post(path, data=form | {"fingerprint": fingerprint}).headers["Location"]
        found = client.get(f"{page.removeprefix('/ui')}/estimates?wait=200").json()
        assert len(chat.calls) == 90
        for label, share in found["overall"]["shares"].items():
            truth = sum(label_of(text) == label for text in texts) / 90
            assert share["low"] <= truth <= share["high"] < share["low"] + 0.16


def test_the_rows_are_those_of_python_in_every_format(client, measured):
    local = shares(SHARES_EXAMPLE, labelled_at_random=True, **ASKED).rows()
    path = f"/shares/{measured['shares_id']}/rows"
    assert client.get(f"{path}?offset=5&limit=3").json() == {
        "items": local[5:8],
        "total": len(local),
    }
    saved = list(csv.DictReader(io.StringIO(client.get(f"{path}?format=csv").text)))
    assert [float(x["corrected_negative"]) for x in saved] == [
        x["corrected_negative"] for x in local
    ]
    sheet = pd.read_excel(io.BytesIO(client.get(f"{path}?format=xlsx").content))
    assert (
        list(sheet) == list(local[0])
        and sheet.sampled.sum() == measured["overall"]["sampled_count"]
    )


def test_a_stored_model_needs_labels_that_it_did_not_learn(client):
    dataset_id = upload(client, labelled_at_random="true")
    model = client.post("/models", json={"dataset_id": dataset_id, "system": "linear"}).json()["id"]
    assert client.get(f"/models/{model}?wait=200").json()["status"] == "succeeded"
    before = measure(client, dataset_id, system=f"model:{model}")
    assert not before["overall"]["measured"] and before["labelling"]["learnt_count"] == 200
    label_a_batch(client, dataset_id, size=40)
    after = measure(client, dataset_id, system=f"model:{model}")["overall"]
    assert after["measured"] and 35 < after["sampled_count"] <= 40

    form = client.get(f"/ui/datasets/{dataset_id}/shares", params={"system": f"model:{model}"}).text
    assert re.search(f'value="model:{model}" selected', form)
    refused = client.post("/shares", json={"dataset_id": dataset_id, "system": "model:" + "0" * 32})
    assert (refused.status_code, refused.json()["field"]) == (422, "system")


def test_a_texts_targets_are_counted_without_any_label(client):
    lines = [f"Acme beats Bolt on route {x}" if x % 2 else f"Bolt was late, {x}" for x in range(40)]
    content = "\n".join(["text", *(f'"{line}"' for line in lines)]).encode()
    dataset_id = upload(client, content, each_target="Acme, Bolt", labels="negative,positive")
    found = measure(client, dataset_id, by=["target"], period=None, topics={"delays": ["late"]})
    assert [(x["group"], x["row_count"]) for x in found["groups"]] == [
        ({"target": "Acme"}, 20),
        ({"target": "Bolt"}, 40),
        ({"topic": "delays"}, 20),
    ]
    assert "None of the 60 rows has a label" in client.get(f"/ui/shares/{found['shares_id']}").text
