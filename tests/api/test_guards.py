"""Access, limits and logs, on a server with a key, a sub-path, low limits and no worker."""

import json
import re

import httpx
import pytest

from tests.support.calls import ok, refused, start, upload
from tests.support.corpora import jargon

KEY = "a-key-for-tests"


@pytest.fixture(scope="module")
def keyed(start_module_service):
    return start_module_service(
        "--no-worker",
        SENTIKAPPA_API_KEY=KEY,
        SENTIKAPPA_ROOT_PATH="/kappa/",
        SENTIKAPPA_MAX_REQUEST_BYTES=100_000,
        SENTIKAPPA_MAX_QUEUED_JOBS=2,
        SENTIKAPPA_MAX_ROW_REPEATS=5_000,
        SENTIKAPPA_MAX_TEXT_CHARACTERS=500,
    )


def test_no_route_but_health_answers_without_the_key(keyed):
    documented = ok(keyed.client.get("/openapi.json"))["paths"]
    routes = [(method, path) for path, methods in documented.items() for method in methods]
    others = ["/", "/docs", "/openapi.json", "/static-offline-docs/swagger-ui.css", "/health/"]
    with httpx.Client(base_url=keyed.url) as stranger:
        answered = {
            path
            for method, path in [*routes, *(("GET", path) for path in others)]
            if stranger.request(method, re.sub("{.*?}", "x", path)).status_code != 401
        }
    assert answered == {"/health"}


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"auth": ("anyone", KEY)}, 200),
        ({"headers": {"Authorization": f"bearer {KEY}", "Host": "a-name.example"}}, 200),
        ({"auth": (KEY, "")}, 401),
        ({"headers": {"Authorization": f"Bearer {KEY}x"}}, 401),
        ({"headers": {"Authorization": "Basic ???a"}}, 401),
    ],
)
def test_the_key_is_a_bearer_token_or_a_basic_password(keyed, request_, status):
    assert httpx.get(f"{keyed.url}/datasets", **request_).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1234"}, 200),
        ({"Host": "[::1]:1234"}, 200),
        ({"Host": "localhost", "Origin": "http://localhost"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_without_a_key_other_websites_are_kept_out(client, headers, status):
    response = client.post("/agreement", json={"confusion_matrix": [[1]]}, headers=headers)
    assert response.status_code == status
    assert "default-src 'self'" in response.headers["content-security-policy"]


@pytest.mark.parametrize("declared", [True, False])
def test_a_request_past_the_limit_is_refused(keyed, declared):
    body = b'{"rows": [' + b" " * 200_000 + b"]}"
    response = keyed.client.post(
        "/datasets",
        content=body if declared else iter([body]),
        headers={"Content-Type": "application/json"},
    )
    assert "100,000 bytes" in refused(response, 413)["detail"]


def test_limits_on_texts_repeats_and_the_queue(keyed):
    client = keyed.client
    refused(client.post("/systems/vader/predict", json={"texts": ["a" * 501]}), 413)
    dataset = upload(client, jargon(100))
    body = {"dataset_id": dataset["id"]}
    assert (
        "at most 50" in refused(client.post("/experiments", json={**body, "repeats": 51}))["detail"]
    )

    waiting = [start(client, dataset) for _ in range(2)]
    full = client.post("/experiments", json=body)
    refused(full, 429)
    assert full.headers["retry-after"]
    assert 'sentikappa_jobs{status="queued"} 2.0' in client.get("/metrics").text
    ok(client.post(f"/experiments/{waiting[0]}/cancel"))
    assert start(client, dataset)


def test_logs_hold_request_ids_but_no_text_or_key(keyed):
    upload(keyed.client, [("confidential one", 0), ("confidential two", 1)], name="confidential")
    response = keyed.client.get("/datasets?confidential=1")
    ok(keyed.client.get("/systems"))
    entries = [json.loads(line) for line in keyed.log.splitlines() if line.startswith("{")]
    (entry,) = [e for e in entries if e.get("request_id") == response.headers["x-request-id"]]
    assert (entry["route"], entry["status"]) == ("/datasets", 422)
    assert "confidential" not in keyed.log and KEY not in keyed.log


@pytest.mark.parametrize("kept", ["", "/kappa"])
def test_a_sub_path_works_whether_or_not_the_proxy_strips_it(keyed, kept):
    client = keyed.client
    assert httpx.get(f"{keyed.url}{kept}/health").is_success
    made = client.post(f"{kept}/datasets", json={"rows": [{"text": x, "label": x} for x in "01"]})
    assert made.headers["location"] == f"/kappa/datasets/{ok(made)['id']}"
    assert ok(client.get(f"{kept}/openapi.json"))["servers"] == [{"url": "/kappa"}]
    docs = client.get(f"{kept}/docs")
    assert "script-src" in docs.headers["content-security-policy"]
    links = re.findall(r"""(?:href="|src="|url: ')(/[^"']*)""", docs.text + client.get(kept).text)
    assert len(links) > 6
    for link in links:
        assert link.startswith("/kappa/")
        assert client.get(kept + link.removeprefix("/kappa")).is_success, link
