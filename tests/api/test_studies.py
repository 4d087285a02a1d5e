"""Studies, comparisons and the metric study through a real server."""

from uuid import uuid4

import pytest

from tests.support.calls import finish, metrics, ok, refused, start, upload
from tests.support.planted import HASHTAGS, code, everyday, hashtag, make
from tests.support.stand_ins import WatsonStandIn

QUICK = {"systems": ["linear", "vader"], "repeats": 4}
NAMES = ["learning_curve", "ablation", "text_profile", "slices", "robustness", "context"]


def rows(corpus):
    return list(zip(corpus.inputs.texts, (corpus.labels - 1).tolist(), strict=True))


def add(client, id, *names, **request):
    return client.post(f"/experiments/{id}/analyses", json={"analyses": names}, **request)


def finished(client, dataset, **fields):
    id = start(client, dataset, **QUICK | fields)
    assert finish(client, id)["error"] is None
    return id


@pytest.fixture(scope="module")
def tagged(client):
    return upload(client, rows(make(hashtag, 150)), group="tags")


@pytest.fixture(scope="module")
def studied(client, tagged):
    return finished(client, tagged, analyses=["all"])


def test_every_listed_study_can_be_read(client, studied):
    listed = ok(client.get("/analyses"))["items"]
    assert [study["name"] for study in listed] == NAMES
    assert [study["name"] for study in listed if study["default"]] == ["robustness"]
    items = ok(client.get(f"/experiments/{studied}/analyses"))["items"]
    assert items == [ok(client.get(f"/experiments/{studied}/analyses/{x}")) for x in NAMES]
    assert items[-1]["terms"][0]["term"] in HASHTAGS


def test_studies_added_later_equal_those_asked_for_at_once(client, tagged, studied):
    id = finished(client, tagged)
    before = metrics(client, id)
    assert "POST" in refused(client.get(f"/experiments/{id}/analyses/slices"), 404)["detail"]
    key = {"Idempotency-Key": uuid4().hex}
    response = add(client, id, "all", headers=key)
    job = ok(response)
    assert (response.status_code, job["experiment_id"]) == (202, id)
    assert ok(client.get(response.headers["Location"], params={"wait": 300}))["error"] is None
    assert ok(add(client, id, "all", headers=key))["id"] == job["id"]
    assert ok(client.get(f"/experiments/{id}/analyses")) == ok(
        client.get(f"/experiments/{studied}/analyses")
    )
    assert metrics(client, id) == before
    assert client.delete(f"/experiments/{id}").status_code == 204
    refused(client.get(f"/study-jobs/{job['id']}"), 404)


def test_a_study_can_be_added_after_the_uploaded_predictions_are_gone(client, tagged):
    path = f"/datasets/{tagged['id']}/predictions"
    ok(client.post(path, data={"name": "theirs"}, files={"file": ("p.txt", b"1\n0\n-1\n" * 50)}))
    id = finished(client, tagged, systems=["linear", "uploaded:theirs"], scale="polarity")
    assert client.delete(f"{path}/theirs").status_code == 204
    assert finish(client, ok(add(client, id, "all"))["id"], "study-jobs")["error"] is None
    curve = ok(client.get(f"/experiments/{id}/analyses/learning_curve"))
    assert curve["break_even"][0]["pretrained"] == "uploaded:theirs"


def test_robustness_runs_unasked_and_warns_in_the_verdict(client):
    passing = make(lambda random, label, row, target: code(row // 50, label), 250)
    id = finished(client, upload(client, rows(passing)))
    (caveat,) = ok(client.get(f"/experiments/{id}/analyses/robustness"))["caveats"]
    assert caveat in metrics(client, id)["verdict"]["caveats"]


def test_rows_can_be_listed_by_disagreement_and_contradiction(client, studied):
    def listed(**query):
        return ok(client.get(f"/experiments/{studied}/predictions", params=query))

    def said(row):
        return {x["label"] for x in row["predictions"].values()} - {None}

    every = listed(limit=1000)["items"]
    disagreeing = [row for row in every if len(said(row)) > 1]
    page = listed(rows="disagreements", limit=5, offset=3)
    assert (page["items"], page["total"]) == (disagreeing[3:8], len(disagreeing))
    contradicted = [row for row in every if row["label"] not in said(row)]
    assert listed(rows="contradicted")["items"] == contradicted != []


def test_corpora_stand_side_by_side_by_group(client, studied):
    plain = finished(client, upload(client, rows(make(everyday, 150)), group="plain"))
    found = ok(client.get("/comparisons", params={"experiments": f"{studied},{plain}"}))
    gaps = [metrics(client, id)["comparisons"][0]["difference"] for id in (studied, plain)]
    assert [corpus["gap"] for corpus in found["corpora"]] == gaps
    assert [(x["name"], x["gap"]["value"]) for x in found["groups"]] == [
        ("tags", gaps[0]["value"]),
        ("plain", gaps[1]["value"]),
    ]


def test_the_metric_study_is_a_route(client):
    query = {"classes": "3,4", "alphas": "0.1", "tables": 500}
    shares = ok(client.get("/metric-study", params=query))["shares"]
    assert [(x["classes"], x["alpha"]) for x in shares] == [
        (3, None),
        (3, 0.1),
        (4, None),
        (4, 0.1),
    ]
    assert shares[0]["tables"] == 500


def test_bad_requests_name_their_cause(client, studied):
    assert refused(add(client, studied, "curves"))["field"] == "analyses"
    assert "context" in refused(client.get(f"/experiments/{studied}/analyses/x"), 404)["detail"]
    refused(add(client, "missing", "all"), 404)
    assert (
        "'gone'" in refused(client.get(f"/comparisons?experiments={studied},gone"), 404)["detail"]
    )
    for path in ("/comparisons", "/comparisons?experiments=,", "/metric-study?alphas=nan"):
        refused(client.get(path))
    assert "at most 50,000" in client.get("/metric-study?classes=20").json()["detail"]


def test_ablations_calls_count_toward_the_cap_before_any_is_made(start_service):
    with WatsonStandIn() as watson:
        client = start_service(**watson.environment).client
        dataset = upload(client, [(f"good {n} #tag @you", n % 2) for n in range(10)])

        def capped(calls):
            return {"systems": [{"name": "watson", "max_calls": calls}]}

        request = {"dataset_id": dataset["id"], "analyses": ["ablation"], **capped(39)}
        assert refused(client.post("/experiments", json=request))["calls"] == 40
        assert not watson.calls
        assert refused(add(client, finished(client, dataset, **capped(29)), "all"))["calls"] == 30
        assert len(watson.calls) == 10
        job = ok(add(client, finished(client, dataset, **capped(30)), "ablation"))
        assert finish(client, job["id"], "study-jobs")["error"] is None
        assert len(watson.calls) == 40
