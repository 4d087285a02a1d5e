"""A refusal names only what its own route takes."""

import re
from uuid import uuid4

import pytest

from tests.support.calls import experiment, model, refused, upload
from tests.support.stand_ins import WatsonStandIn


def named(response):
    """The problem's `field`, and the words that its `detail` sets as code."""
    problem = refused(response)
    return problem["field"], set(re.findall(r"`(\w+)", problem["detail"])) - {"ordered"}


@pytest.mark.parametrize(
    ("labels", "scale"),
    [(["cat", "dog"], None), (["pos", "positive"], None), ([-1, 2], None), ([1, 7], [0, 1])],
)
def test_only_a_file_is_offered_ways_to_drop_and_merge_labels(client, labels, scale):
    rows = [{"text": "a fine day", "label": label} for label in labels]
    for response in (
        client.post("/agreement", json={"y_true": labels, "y_pred": labels, "labels": scale}),
        client.post("/datasets", json={"rows": rows, "labels": scale}),
    ):
        assert named(response) == ("labels", {"labels"})
    file = "text,label\n" + "".join(f"a fine day,{label}\n" for label in labels)
    fields = {"labels": "0,1" if scale else ""}
    response = client.post("/datasets", files={"file": ("a.csv", file)}, data=fields)
    assert named(response) == ("labels", {"labels", "drop_labels", "label_map"})


@pytest.mark.parametrize(
    "change",
    [{}, {"text": ""}, {"text": "x" * 1_000_001}, {"id": "x" * 1001}, {"target": "x" * 1001}],
)
def test_json_rows_have_no_file_and_no_columns(client, change):
    rows = [{"text": "a fine day", "label": 1} | change]
    assert named(client.post("/datasets", json={"rows": rows})) == ("rows", set())


def test_a_system_that_is_not_set_up(client):
    dataset = upload(client, language="es")
    proxied = client.post("/systems/watson/predict", json={"texts": [uuid4().hex]})
    assert named(proxied) == ("name", {"watson"})
    for system in ("calibrated", {"name": "calibrated", "system": "watson"}):
        response = client.post("/models", json={"dataset_id": dataset["id"], "system": system})
        assert refused(response)["field"] == "system"


def test_too_many_calls_and_a_file_that_cannot_be_scored(start_service):
    with WatsonStandIn() as watson:
        client = start_service(**watson.environment).client
        rows = [(f"#tag @who number {n} http://a.b", n % 2) for n in range(8)]
        capped = {"name": "watson", "max_calls": 8}
        run = experiment(client, upload(client, rows), systems=[capped], repeats=2)["experiment_id"]
        served = f"/models/{model(client, experiment_id=run, system='watson')['id']}"
        texts = [f"a new text {n}" for n in range(9)]
        requests = {
            "options": ("/systems/watson/predict", {"texts": texts, "options": {"max_calls": 8}}),
            "texts": (f"{served}/predict", {"texts": texts}),
            "analyses": (f"/experiments/{run}/analyses", {"analyses": ["ablation"]}),
        }
        for field, (path, body) in requests.items():
            assert named(client.post(path, json=body)) == (field, {"watson", field})
        pdf = client.post(f"{served}/scorings", files={"file": ("a.pdf", b"%PDF-1.7")})
        assert named(pdf) == ("file", set())
