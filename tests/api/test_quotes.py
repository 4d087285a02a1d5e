"""An agreement binds to one plan and price."""

import pytest

from tests.support.calls import finish, ok, refused, upload
from tests.support.corpora import jargon
from tests.support.stand_ins import ChatStandIn, WatsonStandIn


@pytest.fixture(scope="module")
def watson():
    with WatsonStandIn() as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def paid(start_module_service, watson):
    return start_module_service(**watson.environment).client


def request_for(client, rows, seed):
    dataset = upload(client, jargon(rows, seed=seed), language="en")
    return {"dataset_id": dataset["id"], "systems": ["watson"]}


def test_a_fingerprint_allows_its_own_calls_and_no_others(paid, watson):
    watson.reset()
    small, large = request_for(paid, 12, seed=1), request_for(paid, 30, seed=2)
    quote = ok(paid.post("/experiments/quote", json=small))
    assert [(x["new_calls"], x["further_tries"]) for x in quote["calls"]] == [(12, 20)]
    agreed = {"fingerprint": quote["fingerprint"]}
    assert refused(paid.post("/experiments", json=large | agreed), 409)["code"] == "quote_changed"
    assert not watson.calls

    key = {"Idempotency-Key": "once"}
    started = ok(paid.post("/experiments", json=small | agreed, headers=key))
    assert finish(paid, started["id"])["status"] == "succeeded"
    assert ok(paid.post("/experiments", json=small | agreed, headers=key))["id"] == started["id"]
    assert len(watson.calls) == 12


def test_no_example_of_the_api_page_spends_money(paid, watson):
    watson.reset()
    dataset = upload(paid, jargon(40, seed=3), language="en")
    body = ok(paid.get("/openapi.json"))["paths"]["/experiments"]["post"]["requestBody"]
    examples = body["content"]["application/json"]["examples"].values()
    assert len(examples) > 2
    for example in examples:
        request = example["value"] | {"dataset_id": dataset["id"]}
        assert ok(paid.post("/experiments/quote", json=request))["calls"] == []


def test_a_retry_buys_nothing_from_another_chat_endpoint(start_service):
    with ChatStandIn() as first, ChatStandIn() as second:
        waiting = start_service("--no-worker", **first.environment)
        body = request_for(waiting.client, 12, seed=4) | {"systems": ["llm"]}
        id = ok(waiting.client.post("/experiments", json=body))["id"]
        ok(waiting.client.post(f"/experiments/{id}/cancel"))
        waiting.stop()
        client = start_service(**second.environment).client
        ok(client.post(f"/experiments/{id}/retry"))
        assert "no longer those that were agreed" in finish(client, id)["error"]
        assert not first.calls and not second.calls


def test_a_quote_gives_a_rough_time_and_names_the_optional_systems(client):
    dataset = upload(client)
    quick = ok(
        client.post("/experiments/quote", json={"dataset_id": dataset["id"], "preset": "quick"})
    )
    usual = ok(client.post("/experiments/quote", json={"dataset_id": dataset["id"]}))
    assert (quick["download_bytes"], quick["optional_systems"]) == (0, [])
    assert usual["optional_systems"] == ["hybrid", "zero_shot"]
    assert usual["seconds"] >= quick["seconds"] > 0
