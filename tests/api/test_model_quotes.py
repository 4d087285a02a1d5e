"""Making a model and scoring a file are quoted too, and a model claims only its own scores."""

import pytest
from fastapi.testclient import TestClient
from pydantic import SecretStr

from sentikappa.pipelines.jobs import timing
from sentikappa_service.api.application import create_app
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import jobs, runner
from tests.api.test_pages import agreement, html, new_id, went_to, words
from tests.support.calls import ok, refused, upload
from tests.support.corpora import jargon
from tests.support.stand_ins import ChatStandIn, WatsonStandIn
from tests.support.systems import settings_from
from tests.support.tiny_encoder import tiny_environment

ROWS = 40
INFORMED = {"name": "hybrid", "informed_by": ["llm"]}


@pytest.fixture
def chat():
    with ChatStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def watson():
    with WatsonStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def context(tmp_path, database_url, chat, watson):
    """In this process, so that a test can change the settings between two requests."""
    settings = settings_from(tiny_environment() | chat.environment | watson.environment)
    settings.data_dir, settings.database_url = tmp_path, database_url and SecretStr(database_url)
    context = AppContext.migrated(settings)
    _ = context.queue
    return context


@pytest.fixture
def client(context):
    return TestClient(create_app(context), "http://localhost", follow_redirects=False)


@pytest.fixture
def dataset(client):
    return {"dataset_id": upload(client, jargon(ROWS), language="en")["id"]}


@pytest.fixture
def work_on(context):
    def work_on(id):
        lease = runner.take(context, id, jobs.get(context, None, id).workflow_id)
        runner.perform(AppContext(context.settings), lease)

    return work_on


@pytest.fixture
def make(client, work_on):
    def make(collection, **request):
        id = ok(client.post(f"/{collection}", json=request))["id"]
        work_on(id)
        job = ok(client.get(f"/{collection}/{id}"))
        assert job["status"] == "succeeded", job["error"]
        return job

    return make


def new_calls(quote):
    return [calls["new_calls"] for calls in quote["calls"]]


@pytest.mark.parametrize("system", [INFORMED, {"name": "calibrated", "system": "llm"}])
@pytest.mark.parametrize(
    ("setting", "value"), [("llm_model", "another"), ("llm_parameters", {"temperature": 1})]
)
def test_another_chat_model_needs_a_quote_and_claims_no_score(
    context, client, chat, dataset, make, system, setting, value
):
    request = {"experiment_id": make("experiments", systems=[system], repeats=2, **dataset)["id"]}
    assert new_calls(ok(client.post("/models/quote", json=request))) == [0]
    first = make("models", **request)
    assert first["expected"]["experiment_id"] == request["experiment_id"]

    setattr(context.settings, setting, value)
    assert refused(client.post("/models", json=request), 409)["code"] == "quote_needed"
    quote = ok(client.post("/models/quote", json=request))
    assert new_calls(quote) == [ROWS] and quote["expected"] is None
    assert len(chat.calls) == ROWS

    assert make("models", **request, fingerprint=quote["fingerprint"])["expected"] is None
    assert len(chat.calls) == 2 * ROWS
    # Now that the answers are cached, nothing but the setup tells the two apart.
    assert make("models", **request)["expected"] is None
    assert make("models", system=system, **dataset)["expected"] is None
    assert ok(client.get(f"/models/{first['id']}"))["expected"] == first["expected"]


@pytest.mark.parametrize(
    ("setting", "value"), [("llm_model", "another"), ("llm_parameters", {"temperature": 1})]
)
def test_no_study_runs_another_chat_model_beside_the_experiments(
    context, client, chat, dataset, make, work_on, setting, value
):
    systems = ["llm", {"name": "calibrated", "system": "llm"}]
    path = f"/experiments/{make('experiments', systems=systems, repeats=2, **dataset)['id']}"
    setattr(context.settings, setting, value)
    asked = client.post(f"{path}/analyses", json={"analyses": ["learning_curve"]})
    assert refused(asked, 409)["code"] == "model_changed"
    work_on(ok(client.post(f"{path}/analyses", json={"analyses": ["text_profile"]}))["id"])
    assert ok(client.get(f"{path}/analyses/text_profile"))["findings"]
    assert len(chat.calls) == ROWS


def test_the_pages_give_the_number_of_calls_before_a_model_and_before_its_retry(
    context, client, chat, dataset, make, work_on
):
    id = make("experiments", systems=[INFORMED], repeats=2, **dataset)["id"]
    start, chosen = f"/ui/experiments/{id}/models", {"system": "hybrid"}
    model = new_id(client.post(start, data=chosen))
    context.settings.llm_model = "another"
    assert f"needs {ROWS} new calls" in words(html(client.post(start, data=chosen)))

    work_on(model)
    assert ok(client.get(f"/models/{model}"))["failure"]["code"] == "quote_changed"
    page = html(client.get(went_to(client.post(f"/ui/models/{model}/retry"))))
    assert f"needs {ROWS} new calls" in words(page) and len(chat.calls) == ROWS
    agreed = agreement(page.replace("Agree and try again", "Agree and start"))
    went_to(client.post(f"/ui/models/{model}/retry", data=agreed))
    work_on(model)
    made = ok(client.get(f"/models/{model}"))
    assert (made["status"], made["expected"], len(chat.calls)) == ("succeeded", None, 2 * ROWS)
    ok(client.post(f"/models/{model}/predict", json={"texts": ["Late."]}))


def test_a_test_on_another_dataset_gives_no_expected_score(client, dataset, make):
    other = upload(client, jargon(30, seed=5), language="en")["id"]
    tested = make("experiments", systems=["linear"], test_dataset_id=other, **dataset)
    assert make("models", experiment_id=tested["id"])["expected"] is None
    assert make("models", system="linear", **dataset)["expected"] is None
    own = make("experiments", systems=["linear"], repeats=2, **dataset)
    assert make("models", experiment_id=tested["id"])["expected"]["experiment_id"] == own["id"]


def test_a_model_that_rests_on_watson_says_so_in_every_quote(client, watson, dataset, make):
    capped = {"name": "calibrated", "system": {"name": "watson", "max_calls": ROWS}}
    for system in ("watson", capped):
        [caution] = ok(client.post("/models/quote", json=dataset | {"system": system}))["cautions"]
        assert "Watson" in caution and "IBM" in caution
    name = f"model:{make('models', system=capped, **dataset)['id']}"

    other = upload(client, jargon(ROWS + 5, seed=7), language="en")["id"]
    request = {"dataset_id": other, "systems": [name]}
    assert refused(client.post("/experiments", json=request))["code"] == "too_many_calls"
    page = html(client.post(f"/ui/datasets/{other}/experiments", data={"systems": name}))
    assert "It rests on Watson" in words(page) and "(it rests on Watson)" in words(page)
    make("experiments", **request, **agreement(page))
    assert len(watson.calls) == 2 * ROWS + 5


def test_a_scoring_is_held_to_its_fingerprint(client, watson, dataset, make, work_on):
    path = f"/models/{make('models', system='watson', **dataset)['id']}/scorings"
    file, other = {"file": "text\nLate.\nKind.\nLate."}, {"file": "text\nDirty.\nClean."}
    quote = ok(client.post(f"{path}/quote", files=file))
    assert new_calls(quote) == [2] and quote["row_count"] == 3 and "IBM" in quote["cautions"][0]
    assert ok(client.get(path))["total"] == 0

    agreed = {"fingerprint": quote["fingerprint"], "max_calls": 1}
    assert refused(client.post(path, files=other, data=agreed), 409)["code"] == "quote_changed"
    work_on(id := ok(client.post(path, files=file, data=agreed))["id"])
    assert ok(client.get(f"/scorings/{id}"))["status"] == "succeeded" and len(watson.calls) == 2


def test_added_studies_have_a_quote(client, watson, make):
    rows = [(f"{text} #tag", label) for text, label in jargon(ROWS)]
    dataset_id = upload(client, rows, language="en")["id"]
    id = make("experiments", dataset_id=dataset_id, systems=["watson"])["id"]
    quote = ok(client.post(f"/experiments/{id}/analyses/quote", json={"analyses": ["ablation"]}))
    assert new_calls(quote) == [ROWS] and len(watson.calls) == ROWS


def test_a_quote_gives_the_time_and_quality_of_each_choice(client, monkeypatch):
    monkeypatch.setattr(timing, "cpu_count", lambda: 1)
    rows = [(f"{text} {'so ' * 200}", label) for text, label in jargon(400)]
    long = {"dataset_id": upload(client, rows, language="en")["id"]}
    ways = ok(client.post("/models/quote", json=long | {"system": "hybrid"}))["trade_offs"]
    assert [(x["name"], x["chosen"]) for x in ways] == [
        ("hybrid", True),
        ("distilled", False),
        ("linear", False),
    ]
    assert ways[0]["seconds"] > ways[2]["seconds"] and "less accurate" in ways[2]["summary"]
    assert "this dataset has few" in ways[1]["summary"]
    assert ok(client.post("/models/quote", json=long | {"system": "vader"}))["trade_offs"] == []

    for preset in (None, "quick"):
        quote = ok(client.post("/experiments/quote", json=long | {"preset": preset}))
        slow, quick = quote["trade_offs"]
        assert (quick if preset else slow)["seconds"] == quote["seconds"]
        assert quick["chosen"] == bool(preset) and slow["seconds"] > quick["seconds"]
    assert quick["summary"] in words(html(client.get(f"/ui/datasets/{long['dataset_id']}")))


def test_language_models_are_no_trade_off_where_the_wait_is_the_same(client):
    id = upload(client, jargon(60), language="en")["id"]
    quote = ok(client.post("/experiments/quote", json={"dataset_id": id}))
    assert quote["seconds"] < 15 and quote["trade_offs"] == []
    assert "Without them" not in words(html(client.get(f"/ui/datasets/{id}")))


def test_the_form_for_shares_gives_the_same_times_as_their_quote(client):
    rows = [{"text": x, "label": y if n % 3 else None} for n, (x, y) in enumerate(jargon(90))]
    id = upload(client, rows, language="en", labelled_at_random=True)["id"]
    ways = ok(client.post("/shares/quote", json={"dataset_id": id}))["trade_offs"]
    page = words(html(client.get(f"/ui/datasets/{id}/shares")))
    assert len(ways) == 3 and all(way["summary"] in page for way in ways)


def test_distilled_is_offered_before_a_large_file_goes_to_hybrid(
    client, dataset, make, work_on, monkeypatch
):
    monkeypatch.setattr(timing, "cpu_count", lambda: 1)
    id = make("models", system="hybrid", **dataset)["id"]
    small, path = {"file": "text\nLate."}, f"/ui/models/{id}/scorings"
    large = {"file": ("large.csv", "text\n" + f"{'so ' * 500}late\n" * 1_000)}
    assert ok(client.post(f"/models/{id}/scorings/quote", files=small))["suggestion"] is None
    suggestion = ok(client.post(f"/models/{id}/scorings/quote", files=large))["suggestion"]
    assert "distilled" in suggestion

    page = html(client.post(path, files=large))
    assert suggestion in words(page) and ok(client.get("/scorings"))["total"] == 0
    went_to(
        client.post(
            path, files=large, data=agreement(page.replace("Start anyway", "Agree and start"))
        )
    )

    work_on(quicker := new_id(client.post(f"/ui/models/{id}/distilled")))
    assert ok(client.get(f"/models/{quicker}"))["system"] == "distilled"
    went_to(client.post(f"/ui/models/{quicker}/scorings", files=large))
