"""Databases that earlier versions stored, each with what its version answered about it.

`record_stored_data` makes one more.
"""

from contextlib import ExitStack

import pytest

from tests.support.calls import by_name, metrics, ok
from tests.support.service import Service
from tests.support.stored_data import (
    DATABASES,
    ask,
    differences,
    lacks_pytorch,
    providers,
    restore,
    unpack,
)

WITHDRAWAL = {"id": "r0", "label": None}


def still_due(answer):
    """Without what is deliberately answered in another way now."""
    if pairs := answer.get("pairs"):  # Their accuracy has Wilson's interval.
        pairs = [x | {"accuracy": {"value": x["accuracy"]["value"]}} for x in pairs]
        return answer | {"pairs": pairs}
    # A model that answered under half of the rows no longer claims a score.
    if (expected := answer.get("expected")) and expected["coverage"] < 0.5:
        return answer | {"expected": {"coverage": expected["coverage"]}}
    return answer


def without_recipes(answer, system=None):
    """The `recipe` of `zero_shot` became the hypotheses of its `architecture`."""
    if isinstance(answer, list):
        return [without_recipes(item) for item in answer]
    if not isinstance(answer, dict):
        return answer
    names = system, answer.get("system"), answer.get("name")
    return {
        name: without_recipes(value, answer.get("system") if name == "options" else None)
        for name, value in answer.items()
        if name != "recipe" or "zero_shot" not in names
    }


@pytest.mark.parametrize("file", DATABASES, ids=lambda file: file.name)
def test_a_stored_database_opens_whole_and_answers_as_before(file, database_url, tmp_path):
    stored = unpack(file, tmp_path)
    restore(stored, database_url)
    with providers(stored["settings"]) as (settings, stand_ins), ExitStack() as stack:
        service = Service(tmp_path, SENTIKAPPA_DATABASE_URL=database_url, **settings)
        stack.callback(service.launch().kill)
        client = service.ready().client
        changed = []
        for path, body, answer in stored["answers"]:
            now = ask(client, path, body)
            if not lacks_pytorch(now.get("refused", "")):
                changed += differences(now, without_recipes(still_due(answer)), path)
        assert not changed, "\n".join(changed[:30])

        waited = metrics(client, stored["waiting"])
        assert set(by_name(waited)) >= {"linear", "watson", "llm"}
        assert [stand_in.calls for stand_in in stand_ins] == [[], []]

        for path, _, _ in stored["answers"]:
            if path.endswith("/metrics"):
                assert client.get(path.replace("/metrics", "/report")).is_success
            elif path.endswith("/estimates"):
                assert client.get(path.replace("/estimates", "/report")).is_success
            elif path.count("/") == 2:
                assert client.get(f"/ui{path}").is_success, path

        data = f"/datasets/{waited['dataset_id']}"
        before = ok(client.get(f"{data}/rows"))["items"]
        ok(client.post(f"{data}/labels", json={"labeller": "file", "labels": [WITHDRAWAL]}))
        assert ok(client.get(f"{data}/rows"))["items"] == before[1:]
