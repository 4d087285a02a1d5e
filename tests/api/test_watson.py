"""Watson through a real server, the real SDK and the stand-in."""

import time
from threading import Event
from uuid import uuid4

import pytest

from tests.support.calls import (
    by_name,
    experiment,
    finish,
    metrics,
    model,
    numbers,
    ok,
    predict,
    refused,
    start,
    upload,
)
from tests.support.service import wait_until
from tests.support.stand_ins import WatsonStandIn, error, label_of

PREDICT = "/systems/watson/predict"
KEY = "NATURAL_LANGUAGE_UNDERSTANDING_APIKEY"


@pytest.fixture(scope="module")
def stand_in():
    with WatsonStandIn() as running:
        yield running


@pytest.fixture(scope="module")
def served(stand_in, start_module_service):
    return start_module_service(**stand_in.environment, SENTIKAPPA_REMOTE_ATTEMPTS=4)


@pytest.fixture
def watson(stand_in):
    stand_in.reset()
    return stand_in


@pytest.fixture
def api(served):
    return served.client


def new_rows(count=30):
    """Texts that no cache holds. The stand-in gets exactly four in five of them right."""
    mark = uuid4().hex
    texts = [f"@Acme is {('good', 'bad')[n % 2]} {mark} {n}" for n in range(count)]
    return [(text, label_of(text) if n % 5 else "neutral") for n, text in enumerate(texts)]


def test_the_proxy_answers_in_order_and_pays_once(api, watson):
    request = {"texts": ["@Acme is bad", "no name", "acme is good", "@Acme is bad"]}
    for _ in range(2):
        predictions = ok(api.post(PREDICT, json=request | {"target": "@acme"}))["predictions"]
        assert [(each["label"], each["score"]) for each in predictions] == [
            ("negative", -0.8),
            (None, None),
            ("positive", 0.8),
            ("negative", -0.8),
        ]
        assert "target" in predictions[1]["reason"]
    assert len(watson.calls) == 2


def test_each_target_asks_about_a_name_s_words_as_the_text_spells_them(api, watson):
    texts = ["no name", f"My Baggage is bad on Acme {uuid4().hex}"]
    request = {"texts": texts, "each_target": {"bags": ["bag*"], "the airline": ["@acme"]}}
    found = ok(api.post(PREDICT, json=request))
    assert [(x["index"], x["target"], x["label"]) for x in found["predictions"]] == [
        (1, "bags", "negative"),
        (1, "the airline", "negative"),
    ]
    assert (found["without_target_count"], len(watson.calls)) == (1, 1)
    assert sorted(watson.calls[0].body["features"]["sentiment"]["targets"]) == ["Acme", "Baggage"]


def test_a_refusal_is_a_502_and_the_key_is_nowhere(api, served, watson):
    watson.script = lambda call: error(401, f"Unauthorized: {watson.key}")
    problem = refused(api.post(PREDICT, json={"texts": [uuid4().hex]}), 502)
    job = finish(api, start(api, upload(api, new_rows()), systems=["watson"]))
    assert job["status"] == "failed"
    assert KEY in problem["detail"]
    assert KEY in str(job["error"])
    assert watson.key not in f"{problem} {job} {api.get('/systems').text} {served.log}"


def test_without_credentials_it_is_a_422_that_names_the_settings(client):
    dataset = upload(client, new_rows())
    for response in (
        client.post(PREDICT, json={"texts": ["good"]}),
        client.post("/experiments", json={"dataset_id": dataset["id"], "systems": ["watson"]}),
    ):
        assert f"{KEY} and NATURAL_LANGUAGE_UNDERSTANDING_URL" in refused(response)["detail"]


def test_a_second_run_makes_no_call_and_needs_no_credentials(watson, start_service):
    paying = start_service(**watson.environment)
    rows = new_rows()
    dataset = upload(paying.client, rows, target="@acme")
    first = experiment(paying.client, dataset, systems=["watson"])
    assert by_name(first)["watson"]["accuracy"]["value"] == pytest.approx(0.8)
    assert numbers(experiment(paying.client, dataset, systems=["watson"])) == numbers(first)
    paying.stop()

    bare = start_service().client
    assert numbers(experiment(bare, dataset, systems=["watson"])) == numbers(first)
    request = {"texts": [rows[0][0]], "target": "acme"}
    assert ok(bare.post(PREDICT, json=request))["predictions"][0]["label"] == "positive"
    assert len(watson.calls) == 30


def test_injected_faults_change_no_number(api, watson):
    def scores():
        return numbers(experiment(api, upload(api, new_rows()), systems=["watson"]))["systems"]

    clean = scores()
    watson.reset()
    faults = {1: error(429, "slow down", Retry_After="0"), 3: error(500, "oops")}
    watson.script = lambda call: faults.get(call.number % 6) if call.number < 30 else None
    assert scores() == clean
    assert len(watson.calls) == 40


def test_the_cap_refuses_with_the_count_and_the_cost(api, watson):
    request = {
        "dataset_id": upload(api, new_rows(100))["id"],
        "systems": [{"name": "watson", "max_calls": 99}],
    }
    stored = ok(api.get("/experiments"))["total"]
    problem = refused(api.post("/experiments", json=request))
    assert "100 new calls (about $0.30" in problem["detail"]
    assert (problem["field"], problem["calls"], problem["cost"]) == ("max_calls", 100, 0.3)
    assert ok(api.get("/experiments"))["total"] == stored
    assert not watson.calls


def test_retry_resumes_a_failed_run_from_the_cache(api, watson):
    watson.script = lambda call: error(503, "down") if call.number >= 12 else None
    id = start(api, upload(api, new_rows()), systems=["watson"])
    job = finish(api, id)
    assert job["status"] == "failed"
    assert "503" in str(job["error"])
    watson.reset()
    ok(api.post(f"/experiments/{id}/retry"))
    result = by_name(metrics(api, id))["watson"]
    assert (result["coverage"], result["accuracy"]["value"]) == (1, pytest.approx(0.8))
    assert len(watson.calls) == 18


def test_cancel_ends_a_run_that_waits_to_retry(api, watson):
    watson.script = lambda call: error(429, "slow down", Retry_After="100")
    id = start(api, upload(api, new_rows()), systems=["watson"])
    wait_until(lambda: watson.calls)
    ok(api.post(f"/experiments/{id}/cancel"))
    assert ok(api.get(f"/experiments/{id}", params={"wait": 30}))["status"] == "cancelled"
    assert len(watson.calls) == 1


def test_a_quote_prices_long_texts_by_the_item_and_makes_no_call(api, watson):
    dataset = upload(api, [*new_rows(9), (f"{uuid4().hex} " * 700, "neutral")])
    quote = ok(
        api.post("/experiments/quote", json={"dataset_id": dataset["id"], "systems": ["watson"]})
    )
    [calls] = quote["calls"]
    assert (calls["new_calls"], calls["cost"], calls["further_tries"]) == (10, 0.036, 20)
    assert not watson.calls


def test_a_quote_charges_once_for_a_call_that_several_systems_need(api, watson):
    dataset = upload(api, [*new_rows(10), (uuid4().hex, "neutral")], target="@acme")
    whole = {"name": "watson", "fallback": "document", "as": "whole"}
    systems = ["watson", {"name": "calibrated", "system": "watson"}, whole]
    quote = ok(
        api.post("/experiments/quote", json={"dataset_id": dataset["id"], "systems": systems})
    )
    assert [(x["new_calls"], x["cost"]) for x in quote["calls"]] == [(10, 0.03), (0, 0), (1, 0.003)]
    experiment(api, dataset, systems=systems, repeats=2)
    assert len(watson.calls) == 11


def test_a_purge_leaves_no_answer_that_the_dataset_s_model_asked_for(api, watson):
    dataset = upload(api, new_rows())
    served = model(api, dataset_id=dataset["id"], system="watson")
    texts, purged = [uuid4().hex, uuid4().hex], Event()
    predict(api, served, texts[:1])
    watson.script = lambda call: None if purged.wait(30) else error(500, "never purged")
    ok(api.post(f"/models/{served['id']}/scorings", files={"file": ("a.txt", texts[1])}))
    wait_until(lambda: len(watson.calls) == 2)
    api.delete(f"/datasets/{dataset['id']}", params={"purge_answers": True})
    purged.set()
    time.sleep(1)  # For the answer in flight to arrive; nothing shows that it was dropped.
    problem = refused(api.post(PREDICT, json={"texts": texts, "options": {"max_calls": 0}}))
    assert problem["calls"] == 2
