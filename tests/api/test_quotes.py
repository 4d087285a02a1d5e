"""An agreement binds to one plan and price."""

import pytest

from tests.support.calls import finish, model, ok, refused, upload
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
        service = start_service(**first.environment)
        dataset = {"dataset_id": upload(service.client, jargon(40, seed=4), language="en")["id"]}
        served = model(service.client, system="llm", **dataset)
        service.stop()
        service = start_service("--no-worker", **first.environment)
        post, informed = service.client.post, {"name": "calibrated", "system": "llm"}
        started = {
            "experiments": post("/experiments", json=dataset | {"systems": ["llm"]}),
            "models": post("/models", json=dataset | {"system": informed}),
            "scorings": post(f"/models/{served['id']}/scorings", files={"file": "text\nLate."}),
        }
        ids = {collection: ok(answer)["id"] for collection, answer in started.items()}
        for collection, id in ids.items():
            ok(post(f"/{collection}/{id}/cancel"))
        service.stop()
        client = start_service(**second.environment).client
        for collection, id in ids.items():
            ok(client.post(f"/{collection}/{id}/retry"))
            assert finish(client, id, collection)["failure"]["code"] == "quote_changed", collection
        assert not first.calls and not second.calls

        path = f"/experiments/{ids['experiments']}/retry"
        assert "/retry/quote" in finish(client, ids["experiments"], "experiments")["error"]
        other = {"fingerprint": "0" * 32 + "-99"}
        assert refused(client.post(path, json=other), 409)["code"] == "quote_changed"
        quoted = 0
        for collection, id in ids.items():
            quote = ok(client.post(f"/{collection}/{id}/retry/quote"))
            quoted += quote["calls"][0]["new_calls"]
            ok(client.post(f"/{collection}/{id}/retry", json={"fingerprint": quote["fingerprint"]}))
            assert finish(client, id, collection)["status"] == "succeeded", collection
        assert len(second.calls) == quoted > 0 and not first.calls
        refused(client.post(f"{path}/quote"), 409)


def test_a_quote_gives_a_rough_time_and_names_the_optional_systems(client):
    dataset = upload(client)
    quick = ok(
        client.post("/experiments/quote", json={"dataset_id": dataset["id"], "preset": "quick"})
    )
    usual = ok(client.post("/experiments/quote", json={"dataset_id": dataset["id"]}))
    assert (quick["download_bytes"], quick["optional_systems"]) == (0, [])
    assert usual["optional_systems"] == ["hybrid", "zero_shot"]
    assert usual["seconds"] >= quick["seconds"] > 0
