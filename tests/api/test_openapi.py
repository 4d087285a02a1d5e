"""The OpenAPI document, and the service's faithfulness to it."""

import os
import subprocess

import pytest

from sentikappa_service.examples import SHARES_EXAMPLE, SHARES_EXAMPLE_OPTIONS
from tests.support.calls import experiment, finish, ok, upload
from tests.support.service import COMMAND


@pytest.fixture(scope="module")
def operations(client):
    paths = ok(client.get("/openapi.json"))["paths"]
    return {(method, path): found for path in paths for method, found in paths[path].items()}


def test_every_route_is_described(operations):
    assert [route for route, found in operations.items() if not found.get("description")] == []


def test_every_json_example_works(client, operations):
    """Only ids have to be filled in."""
    dataset = upload(client)
    model = ok(client.post("/models", json={"dataset_id": dataset["id"], "system": "linear"}))
    finish(client, model["id"], "models")
    texts = {"file": ("new.txt", "\n".join(f"comment {number}" for number in range(300)))}
    scoring = ok(client.post(f"/models/{model['id']}/scorings", files=texts))
    finish(client, scoring["id"], "scorings")
    sampled = upload(client, SHARES_EXAMPLE, **SHARES_EXAMPLE_OPTIONS)
    ids = {
        "dataset_id": dataset["id"],
        "scoring_id": scoring["id"],
        "experiment_id": experiment(client, dataset, preset="quick")["experiment_id"],
        "model_id": model["id"],
    }
    for (method, path), found in operations.items():
        content = found.get("requestBody", {}).get("content", {}).get("application/json")
        if content is None:
            continue
        examples = [one["value"] for one in content.get("examples", {}).values()]
        given = ids | {"dataset_id": sampled["id"]} if path.startswith("/shares") else ids
        for example in examples or [content["example"]]:
            body = {name: given.get(name, value) for name, value in example.items()}
            url = path.format(id=ids.get(f"{path.split('/')[1][:-1]}_id"), name="vader")
            answer = client.request(method, url, json=body)
            if path.endswith("/retry"):  # The body is valid, but no job here has stopped.
                assert answer.status_code in (404, 409), answer.text
            else:
                ok(answer)
    for used in (dataset, sampled):
        client.delete(f"/datasets/{used['id']}")


def test_generated_requests_give_no_500_and_no_answer_outside_the_schema(start_service):
    # Offline and with low limits, so that a generated request downloads nothing and ends soon.
    service = start_service(HF_HUB_OFFLINE=1, SENTIKAPPA_MAX_REPEATS=30)
    dataset = upload(service.client)
    model = ok(
        service.client.post("/models", json={"dataset_id": dataset["id"], "system": "linear"})
    )
    done = experiment(service.client, dataset, preset="quick", repeats=2, analyses=["all"])
    ids = {"datasets": dataset["id"], "experiments": done["experiment_id"], "models": model["id"]}
    (service.folder / "schemathesis.toml").write_text(
        "".join(
            f'[[operations]]\ninclude-path-regex = "^/{kind}/"\nexclude-method = "DELETE"\n'
            f'parameters = {{ "path.id" = "{id}" }}\n'
            for kind, id in ids.items()
        )
    )
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    run = subprocess.run(
        [
            *(COMMAND.with_name("schemathesis"), "run", f"{service.url}/openapi.json"),
            *("--checks", f"{checks},response_schema_conformance", "--seed", "0"),
            *("--phases", "examples,fuzzing"),
            *("--max-examples", os.environ.get("TEST_FUZZ_EXAMPLES", "8")),
            *("--suppress-health-check", "all", "--request-timeout", "120"),
        ],
        cwd=service.folder,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-8000:] + run.stderr
    assert '"level": "error"' not in service.log
