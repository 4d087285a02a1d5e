"""Pages whose tests must change the registries or the settings while the service runs."""

import pytest
from fastapi.testclient import TestClient
from pydantic import SecretStr

from sentikappa.core.findings import Findings
from sentikappa.studies.definition import Study
from sentikappa.studies.registry import STUDIES
from sentikappa.systems.definition import Definition, Options
from sentikappa.systems.lexicons.lexicon import Lexicon
from sentikappa.systems.registry import SYSTEMS
from sentikappa_service.api.application import create_app
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import jobs, runner
from sentikappa_service.settings import Settings
from tests.api.test_pages import agreement, html, new_id, went_to, words
from tests.support import calls
from tests.support.stand_ins import ChatStandIn


@pytest.fixture
def context(tmp_path, database_url):
    context = AppContext.migrated(Settings(data_dir=tmp_path, database_url=database_url))
    _ = context.queue  # Makes its tables, as `serve` does.
    return context


@pytest.fixture
def client(context):
    return TestClient(create_app(context), "http://localhost", follow_redirects=False)


def work_on(context, id):
    """What a worker does."""
    runner.perform(
        context, runner.take(context, id, jobs.get(context, "experiment", id).workflow_id)
    )


def test_a_new_system_and_a_new_study_need_only_their_registries(context, client, monkeypatch):
    system = Definition(
        name="shouting",
        kind="pretrained",
        description="Takes an exclamation mark for joy.",
        options=Options,
        build=lambda options, context: Lexicon(lambda text: float("!" in text), threshold=0.5),
        title="Shout counter",
    )
    found = Findings(findings=["They are short."], evidence=True)
    study = Study("brevity", "Are the texts short?", "Counts.", Findings, lambda *_: found)
    monkeypatch.setitem(SYSTEMS, system.name, system)
    monkeypatch.setitem(STUDIES, study.name, study)

    home = f"/ui/datasets/{calls.upload(client)['id']}"
    form = words(html(client.get(home)))
    assert "Shout counter Takes an exclamation mark" in form and study.title in form
    sent = {"systems": system.name, "analyses": study.name}
    work_on(context, id := new_id(client.post(f"{home}/experiments", data=sent)))
    for path in (f"/ui/experiments/{id}", f"/experiments/{id}/report"):
        shown = words(html(client.get(path)))
        assert "Shout counter" in shown and study.title in shown and "They are short." in shown
    assert "Shout counter" in html(client.get("/ui/experiments"))


def test_a_job_says_when_no_worker_runs(client):
    dataset = calls.upload(client)
    path = f"/ui/experiments/{calls.start(client, dataset, preset='quick')}"
    assert "No worker is running" in html(client.get(path))
    page = html(client.get(went_to(client.post(f"{path}/cancel"))))
    assert "No worker" not in page
    assert f'href="/ui/datasets/{dataset["id"]}?refill=' in page and "Try again" in page


def test_trying_again_after_a_change_quotes_again(context, client):
    with ChatStandIn() as chat:
        context.settings.llm_url, context.settings.llm_model = f"{chat.url}/v1", "small"
        context.settings.llm_api_key, context.settings.llm_rate = SecretStr(chat.key), 1000
        start = f"/ui/datasets/{calls.upload(client)['id']}/experiments"
        agreed = agreement(html(client.post(start, data={"systems": "llm"})))
        id = new_id(client.post(start, data={"systems": "llm"} | agreed))
        path = went_to(client.post(f"/ui/experiments/{id}/cancel"))

        context.settings.llm_model = "large"
        went_to(client.post(f"{path}/retry", data=agreed))
        assert jobs.get(context, "experiment", id).status == "cancelled"
        page = html(client.get(path))
        assert "needs 220 new calls" in words(page) and retry_agreement(page) != agreed
        assert not chat.calls
        went_to(client.post(f"{path}/retry", data=retry_agreement(page)))
        work_on(context, id)
        assert jobs.get(context, "experiment", id).status == "succeeded"
        assert len(chat.calls) == 220


def retry_agreement(page):
    return agreement(page.replace("Agree and try again", "Agree and start"))
