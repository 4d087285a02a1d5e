"""Servers whose chat endpoint hangs."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from uuid import uuid4

import httpx
import pytest

from tests.support.calls import experiment, finish, ok, refused, start, upload
from tests.support.corpora import jargon
from tests.support.service import wait_until
from tests.support.stand_ins import RESET, ChatStandIn

PREDICT = "/systems/llm/predict"


@pytest.fixture
def chat():
    with ChatStandIn() as stand_in:
        stand_in.script = stand_in.hang
        yield stand_in


def new_dataset(client):
    return upload(client, [(f"{uuid4().hex} {text}", label) for text, label in jargon(100)])


def test_waiting_work_holds_up_nothing_not_even_a_stop(chat, start_service):
    patient = {"SENTIKAPPA_REMOTE_TIMEOUT_SECONDS": 600, "SENTIKAPPA_MAX_PAID_REQUESTS": 50}
    service = start_service(**chat.environment, **patient, SENTIKAPPA_WAITING_JOBS_AT_ONCE=2)
    client, dataset = service.client, new_dataset(service.client)
    paid = [start(client, dataset, systems=["llm"]) for _ in range(5)]
    with ThreadPoolExecutor(50) as pool:
        try:
            waiting = [pool.submit(client.post, PREDICT, json={"texts": ["a"]}) for _ in range(50)]
            wait_until(lambda: len(chat.calls) == 52)
            assert ok(client.get("/health"))
            assert experiment(client, dataset, preset="quick", repeats=2)["systems"]
            refused(client.post(PREDICT, json={"texts": ["a"]}), 429)

            with suppress(httpx.ReadTimeout):
                client.get(f"/experiments/{paid[0]}?wait=3600", timeout=0.5)
            wait_until(lambda: f'"id": "{paid[0]}"' in service.log, 30)  # The poll has ended.
            assert service.stop() == 0
        finally:
            chat.reset()
    assert {request.result().status_code for request in waiting} == {503}


def test_a_hanging_service_is_told_of_and_never_billed_past_the_quote(chat, start_service):
    settings = {"SENTIKAPPA_REMOTE_TIMEOUT_SECONDS": 1, "SENTIKAPPA_REMOTE_ATTEMPTS": 100}
    service = start_service(**chat.environment, **settings)
    client, dataset = service.client, new_dataset(service.client)
    hung = refused(client.post(PREDICT, json={"texts": ["a"]}), 502)
    assert "no reply within 1 seconds" in hung["detail"]

    chat.calls.clear()
    request = {"dataset_id": dataset["id"], "systems": ["llm"]}
    [quoted] = ok(client.post("/experiments/quote", json=request))["calls"]
    path = f"/experiments/{(id := start(client, dataset, systems=['llm']))}"
    trouble = wait_until(lambda: ok(client.get(path))["progress"]["trouble"])
    assert "no reply within 1 seconds" in trouble

    # Each start wastes fewer than its further tries, but the two together waste more.
    resets = dict.fromkeys(range(20, 30), RESET)
    chat.script = lambda call: resets.get(call.number) if call.number < 60 else chat.hang(call)
    wait_until(lambda: len(chat.calls) > 60)
    service.kill()
    before = len(chat.calls)
    chat.script = lambda call: RESET if before < call.number < before + 15 else None
    service.start()
    assert finish(client, id)["failure"]["code"] == "tries_used_up"
    assert 100 < len(chat.calls) <= quoted["new_calls"] + quoted["further_tries"] == 120

    chat.reset()
    ok(client.post(f"{path}/retry"))
    assert finish(client, id)["status"] == "succeeded"


@pytest.mark.parametrize("way", ["cancel", "restart"])
def test_answers_on_their_way_when_a_job_is_stopped_are_not_bought_again(start_service, way):
    with ChatStandIn(delay=0.5) as chat:
        service = start_service(**chat.environment)
        dataset = new_dataset(service.client)
        id = start(service.client, dataset, systems=["llm"], repeats=2)
        wait_until(lambda: len(chat.calls) > 10)
        if way == "cancel":
            ok(service.client.post(f"/experiments/{id}/cancel"))
            wait_until(lambda: "job no longer held" in service.log)
        assert service.stop() == 0 and len(chat.calls) < 100
        chat.delay, client = 0, service.start().client
        if way == "cancel":
            id = start(client, dataset, systems=["llm"], repeats=2)
        assert finish(client, id)["status"] == "succeeded"
        assert len(chat.calls) == 100
