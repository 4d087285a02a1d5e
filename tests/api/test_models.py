from uuid import uuid4

import numpy as np
import pytest

from sentikappa.core.config import EvaluationConfig
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.scale import Scale
from sentikappa.evaluation.run import prepare_run
from sentikappa.interface.fit import fit, load
from sentikappa_service.examples import EXAMPLE
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.models.serving import ModelCache
from sentikappa_service.store import artifacts
from tests.support.calls import (
    by_name,
    experiment,
    finish,
    model,
    ok,
    predict,
    refused,
    upload,
)
from tests.support.stand_ins import WatsonStandIn
from tests.support.systems import build, settings_from

NEW = ["The new buses are wonderful #fail", "Late again, and filthy @city", "?", "😀 \0 ünknown"]
WORDS = ["horrible", "poor", "table", "nice", "wonderful"]
STARS = [(f"a {WORDS[n % 5]} thing w{n} #{WORDS[-1 - n % 5]}", n % 5 + 1) for n in range(60)]


@pytest.fixture(scope="module")
def dataset(client):
    return upload(client)


@pytest.fixture(scope="module")
def linear(client, dataset):
    return model(client, dataset_id=dataset["id"], system="linear")


def labels_of(predictions):
    return [prediction["label"] for prediction in predictions]


def settings_of(service):
    return settings_from(
        {"SENTIKAPPA_DATABASE_URL": service.environment["SENTIKAPPA_DATABASE_URL"]}
    )


@pytest.mark.parametrize("system", ["linear", "random_forest", "calibrated"])
def test_it_predicts_what_a_run_would_with_new_texts_as_its_test_rows(client, dataset, system):
    served = model(client, dataset_id=dataset["id"], system=system, strip=["hashtags"], seed=5)
    rows = ok(client.get(f"/datasets/{dataset['id']}/rows?limit=1000"))["items"]
    names, known = dataset["labels"], np.arange(len(rows))
    labels = np.array([names.index(row["label"]) for row in rows] + [0] * len(NEW), np.int8)
    corpus = Corpus(Texts([row["text"] for row in rows] + NEW), labels, Scale(tuple(names)))
    system_runner = prepare_run(corpus, EvaluationConfig(strip=["hashtags"]), []).system_runner
    fit = build(system).prepare(system_runner.inputs).fit(known, labels[known], len(names), 5)
    expected = fit.predict(np.arange(len(rows), len(corpus)))

    together = predict(client, served, NEW)
    assert labels_of(together) == [names[label] for label in expected.labels]
    assert [list(found["probabilities"]) for found in together] == [names] * len(NEW)
    assert [predict(client, served, [text])[0] for text in NEW] == together
    assert predict(client, served, NEW * 10) == together * 10
    assert served["row_count"] == len(rows)


def test_the_leader_is_served_as_it_was_evaluated(client):
    stars = upload(client, STARS)
    fields = {"scale": "polarity", "strip": ["hashtags"], "seed": 3}
    systems = [{"name": "random_forest", "trees": 20, "as": "small"}, "textblob"]
    results = experiment(client, stars, systems=systems, repeats=4, **fields)
    served = model(client, experiment_id=results["experiment_id"])
    assert served["name"] == results["verdict"]["best"][0] == "small"
    assert served["options"]["trees"] == 20
    assert {name: served[name] for name in fields} == fields
    assert served["labels"] == ["negative", "neutral", "positive"]
    assert served["expected"]["kappa"] == by_name(results)["small"]["kappa"]
    assert served["telling_words"]["neutral"][0]["word"] == "table"
    tagged, plain = predict(client, served, ["a poor thing #horrible #nice", "a poor thing"])
    assert tagged == plain
    assert plain["label"] == "negative"

    client.delete(f"/experiments/{results['experiment_id']}")
    assert ok(client.get(f"/models/{served['id']}"))["expected"] == served["expected"]


def test_a_pretrained_system_is_served_with_the_mapping_that_was_evaluated(client):
    stars = upload(client, STARS)
    id = experiment(client, stars, systems=["vader"], strip=["hashtags"])["experiment_id"]
    rows = ok(client.get(f"/experiments/{id}/predictions"))["items"]
    served = model(client, experiment_id=id)
    found = predict(client, served, [row["text"] for row in rows])
    assert labels_of(found) == [row["predictions"]["vader"]["label"] for row in rows]
    assert set(labels_of(found)) == {"2", "3", "4"}  # Polarities alone would give 1, 3 and 5.
    assert {prediction["probabilities"] for prediction in found} == {None}
    assert served["telling_words"] is None


def test_the_expected_kappa_comes_only_from_an_experiment_like_the_model(client):
    stars = upload(client, STARS)
    system = {"name": "random_forest", "trees": 5}
    served = model(client, dataset_id=stars["id"], system=system)

    def run(**fields):
        return experiment(client, stars, **{"systems": [system], "repeats": 2, **fields})

    def shown():
        return ok(client.get(f"/models/{served['id']}"))

    run(systems=[{**system, "trees": 6}])
    run(strip=["hashtags"])
    run(scale="polarity")
    crossing = run(splitting="random")
    assert shown()["expected"] is None
    assert "POST /experiments" in shown()["expected_reason"]
    run()
    newest = run(systems=[{**system, "as": "mine"}], seed=1)
    assert shown()["expected"]["experiment_id"] == newest["experiment_id"]
    assert shown()["expected"]["weighted_kappa"] == by_name(newest)["mine"]["weighted_kappa"]
    assert shown()["expected_reason"] is None
    named = model(client, experiment_id=crossing["experiment_id"])["expected"]
    assert "copies" in named["caveats"][0]


def test_a_model_trained_on_rows_with_targets_needs_them(client, linear):
    rows = [
        {"text": f"cats beat dogs {n}", "target": target, "label": label}
        for n in range(10)
        for target, label in [("cats, all", "positive"), ("dogs", "negative")]
    ]
    served = model(client, dataset_id=upload(client, rows)["id"], system="linear")
    texts, url = ["cats beat dogs"] * 2, f"/models/{served['id']}/predict"
    found = predict(client, served, texts, targets=["cats, all", ["Dogs", "hounds"]])
    assert labels_of(found) == ["positive", "negative"]
    assert predict(client, served, texts, target="dogs,hounds") == [found[1]] * 2
    for fields in ({}, {"targets": ["dogs"]}, {"targets": ["", None]}, {"targets": ["dogs", " "]}):
        assert refused(client.post(url, json={"texts": texts, **fields}))["field"] == "targets"
    other = client.post(f"/models/{linear['id']}/predict", json={"texts": texts, "target": "dogs"})
    assert refused(other)["field"] == "target"


def test_bad_requests_are_refused_and_store_nothing(client, linear):
    spanish = upload(client, STARS, language="es")
    id = spanish["id"]
    answers = {"file": ("a.txt", "\n".join(str(label) for _, label in STARS))}
    ok(client.post(f"/datasets/{id}/predictions", data={"name": "tool"}, files=answers))
    run = experiment(client, spanish, systems=["uploaded:tool"])["experiment_id"]
    for body, status, words in [
        ({}, 422, "`experiment_id`"),
        ({"dataset_id": id}, 422, "`system`"),
        ({"dataset_id": "none", "system": "linear"}, 404, "No dataset"),
        ({"dataset_id": id, "system": "nothing"}, 422, "no system"),
        ({"dataset_id": id, "system": "calibrated"}, 422, "language 'es'"),
        ({"dataset_id": id, "system": "watson"}, 422, "APIKEY"),
        ({"dataset_id": id, "system": "uploaded:tool"}, 422, "another tool's answers"),
        ({"experiment_id": run}, 422, "another tool's answers"),
        ({"experiment_id": run, "system": "linear"}, 422, "one of: uploaded:tool"),
        ({"experiment_id": run, "system": {"name": "x", "trees": 2}}, 422, "a name alone"),
        ({"experiment_id": run, "strip": []}, 422, "Leave `strip` out"),
        ({"experiment_id": run, "dataset_id": linear["dataset_id"]}, 422, "another dataset"),
        ({"experiment_id": linear["id"]}, 404, "No experiment"),
    ]:
        assert words in refused(client.post("/models", json=body), status)["detail"]
    assert ok(client.get("/models", params={"dataset_id": id}))["total"] == 0
    refused(client.post(f"/models/{run}/predict", json={"texts": ["a"]}), 404)
    url = f"/models/{linear['id']}/predict"
    for content in ('{"texts": "one"}', '{"text": ["a"]}', '{"texts": ["\\ud83d"]}', "{", "[]", ""):
        refused(client.post(url, content=content))
    refused(client.post(url + "?target=a", json={"texts": ["a"]}))
    refused(client.post(url, json={"texts": ["a" * 1_000_001]}), 413)
    assert predict(client, linear, []) == []


def test_calibrated_is_checked_when_the_experiment_is_posted(client, dataset):
    def post(dataset, system):
        systems = [{"name": "calibrated", "system": system}]
        return client.post("/experiments", json={"dataset_id": dataset["id"], "systems": systems})

    assert "language 'es'" in refused(post(upload(client, STARS, language="es"), "vader"))["detail"]
    assert "APIKEY" in refused(post(dataset, "watson"))["detail"]
    assert "pretrained systems" in refused(post(dataset, "linear"))["detail"]


def test_a_repeated_key_gives_the_same_model(client, dataset):
    key, body = {"Idempotency-Key": uuid4().hex}, {"dataset_id": dataset["id"], "system": "vader"}
    first, again = (client.post("/models", json=body, headers=key) for _ in range(2))
    assert (first.status_code, first.headers["Location"]) == (202, f"/models/{ok(again)['id']}")
    refused(client.post("/models", json={**body, "system": "textblob"}, headers=key))


def test_the_cache_is_bounded_and_follows_what_another_process_does(service, client, linear):
    context, key = AppContext(settings_of(service)), {"Idempotency-Key": uuid4().hex}

    def make(system):
        body = {"dataset_id": linear["dataset_id"], "system": system}
        return finish(client, ok(client.post("/models", json=body, headers=key))["id"], "models")

    id = make("random_forest")["id"]
    for model_cache in (ModelCache(context, most_models=1), ModelCache(context, most_bytes=1)):
        assert model_cache.get(linear["id"]) is model_cache.held(linear["id"])
        assert model_cache.get(id).predictor.plan.system == "random_forest"
        assert model_cache.held(linear["id"]) is None
    other = ModelCache(context)
    other.get(id)
    client.delete(f"/models/{id}")
    assert model_cache.held(id) is None
    assert make("vader")["id"] == id
    assert other.get(id).predictor.plan.system == "vader"

    with context.database.write() as session:
        artifacts.put(session, id, {"training": b'{"format_version": 0}'})
    problem = refused(client.post(f"/models/{id}/predict", json={"texts": ["a"]}), 409)
    assert "Train it again" in problem["detail"]


def test_models_outlive_a_restart_and_paid_ones_keep_their_cap(start_service):
    with WatsonStandIn() as watson:
        service = start_service(**watson.environment)
        client = service.client
        moods = [("good", "positive"), ("bad", "negative")]
        rows = [(f"acme is {word} {n}", label) for n in range(8) for word, label in moods]
        dataset = upload(client, [*rows, ("no name here", "negative")], target="acme")
        paid = {"name": "calibrated", "system": {"name": "watson", "max_calls": 16}}
        request = {"dataset_id": dataset["id"], "systems": [paid], "repeats": 10}
        assert ok(client.post("/experiments/quote", json=request))["calls"][0]["cost"] > 0
        capped = {"name": "calibrated", "system": {"name": "watson", "max_calls": 15}}
        over = client.post("/models", json={"dataset_id": dataset["id"], "system": capped})
        assert (refused(over)["calls"], watson.calls) == (16, [])

        results = experiment(client, dataset, systems=[paid, "watson", "linear"], repeats=10)
        scored, id = by_name(results)["calibrated"], results["experiment_id"]
        assert (scored["kind"], scored["unanswered"]) == ("trained", {"no answer": 1})
        served = [model(client, experiment_id=id, system=name) for name in by_name(results)]
        assert len(watson.calls) == 16
        texts = ["acme is good today", "bad acme", "nobody"]
        before = [predict(client, one, texts) for one in served]
        assert [labels_of(found) for found in before[:2]] == [["positive", "negative", None]] * 2
        assert before[0][2]["probabilities"] is None
        assert before[1][2]["reason"] == "the text does not name the target"
        assert watson.calls[-1].body["features"]["sentiment"]["targets"] == ["acme"]
        seldom = upload(
            client,
            rows[:4] + [(f"w{n} {word}", x) for n in range(30) for word, x in moods],
            target="acme",
        )
        picky = experiment(client, seldom, systems=["watson"])
        assert by_name(picky)["watson"]["kappa"]["value"] == 1
        named = model(client, experiment_id=picky["experiment_id"], system="watson")["expected"]
        assert (named["kappa"]["value"], named["coverage"]) == (None, 4 / 64)
        filled = experiment(client, dataset, systems=["watson"], unanswered="neutral")
        neutral = model(client, experiment_id=filled["experiment_id"])
        assert labels_of(predict(client, neutral, ["nobody"])) == ["negative"]

        # Two parts, each within the cap.
        lines = [f"acme one {n % 10}" for n in range(5000)] + [f"acme two {n}" for n in range(10)]
        url, files = f"/models/{served[0]['id']}/scorings", {"file": ("t.txt", "\n".join(lines))}
        assert "send `max_calls`" in refused(client.post(url, files=files))["detail"]
        assert len(watson.calls) == 18
        scoring = ok(client.post(url, files=files, data={"max_calls": 20}))
        assert finish(client, scoring["id"], "scorings")["unanswered"] == 0

        service.stop()
        client = start_service("--no-worker", **watson.environment).client
        assert [predict(client, one, texts) for one in served] == before
        assert len(watson.calls) == 38
        waiting = ok(client.post("/models", json={"dataset_id": dataset["id"], "system": "linear"}))
        refused(client.post(f"/models/{waiting['id']}/predict", json={"texts": texts}), 409)
        refused(client.post(f"/models/{waiting['id']}/scorings", files=files), 409)
        assert ok(client.post(f"/models/{waiting['id']}/cancel"))["status"] == "cancelled"
        assert ok(client.post(f"/models/{waiting['id']}/retry"))["status"] == "queued"
        client.delete(f"/datasets/{dataset['id']}")
        refused(client.post(f"/models/{served[2]['id']}/predict", json={"texts": texts}), 404)


def test_the_docs_pages_example_works(client, linear):
    route = ok(client.get("/openapi.json"))["paths"]["/models/{id}/predict"]["post"]
    example = route["requestBody"]["content"]["application/json"]["example"]
    assert labels_of(predict(client, linear, **example)) == ["positive", "negative"]


def test_python_and_the_exported_file_answer_as_the_service_does(client, linear, tmp_path):
    response = client.get(f"/models/{linear['id']}/export")
    assert "bus-comments.sentikappa" in response.headers["content-disposition"]
    (path := tmp_path / "model").write_bytes(response.content)
    served = predict(client, linear, [*NEW, ""], min_confidence=0.6)
    for local in (load(path), fit(EXAMPLE, "linear")):
        assert [x.model_dump() for x in local.predict([*NEW, ""], min_confidence=0.6)] == served
        assert local.info.cross_validation.model_dump() == linear["cross_validation"]


def test_expected_leaves_out_the_caveats_about_other_systems(client):
    rows = [
        {"text": f"text {n}", "label": n % 2, "fields": {"copy": str(n % 2)}} for n in range(40)
    ]
    dataset = ok(client.post("/datasets", json={"rows": rows}))
    results = experiment(client, dataset, systems=["linear", "column:copy"], repeats=3)
    expected = model(client, experiment_id=results["experiment_id"], system="linear")["expected"]
    of_experiment, of_model = (
        {caveat["code"] for caveat in holder["caveat_statements"]}
        for holder in (results["verdict"], expected)
    )
    assert (of_experiment - of_model, "few_texts" in of_model) == ({"equals_labels"}, True)


def test_expected_carries_the_experiments_metric_and_caveats(client, dataset):
    results = experiment(client, dataset, systems=["linear", "vader"], metric="macro_f1", repeats=3)
    expected = model(client, experiment_id=results["experiment_id"], system="linear")["expected"]
    assert (expected["metric"], expected["caveats"]) == ("macro_f1", results["verdict"]["caveats"])
    assert expected["caveats"]
    every, *_, surest = expected["by_confidence"]
    assert (every["coverage"], surest["coverage"] < 1) == (1, True)
    assert surest["accuracy"]["value"] > every["accuracy"]["value"]


def test_a_model_keeps_the_version_that_it_was_evaluated_on(client):
    stars = upload(client, STARS)
    id = experiment(client, stars, systems=["linear"], repeats=2)["experiment_id"]
    withdrawn = {"labeller": "file", "labels": [{"index": n, "label": None} for n in range(10)]}
    ok(client.post(f"/datasets/{stars['id']}/labels", json=withdrawn))
    old = model(client, experiment_id=id)
    new = model(client, dataset_id=stars["id"], system="linear")
    shown = [(x["dataset_version"], x["row_count"], x["dataset_has_changed"]) for x in (old, new)]
    assert shown == [(1, 60, True), (2, 50, False)]
    assert new["expected"] is None


@pytest.mark.parametrize("system", ["linear", "vader"])
def test_a_deleted_model_is_never_served_again(client, dataset, system):
    served = model(client, dataset_id=dataset["id"], system=system)
    assert predict(client, served, ["good"]) == predict(client, served, ["good"])
    client.delete(f"/models/{served['id']}")
    refused(client.post(f"/models/{served['id']}/predict", json={"texts": ["good"]}), 404)
