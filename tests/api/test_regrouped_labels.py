"""An experiment whose labels an earlier release grouped by polarity in another way."""

from sentikappa.core import polarity
from sentikappa_service.services.jobs import jobs, runner
from tests.api.test_pages_in_process import client, context, work_on  # noqa: F401
from tests.support.calls import metrics, ok, start, upload

LABELS = ["negative", "mixed", "neutral", "positive"]


def test_it_reads_as_it_did_and_takes_no_study_on_other_labels(context, client, monkeypatch):  # noqa: F811
    rows = [(f"visit n{n} was {LABELS[n % 4]}ish", LABELS[n % 4]) for n in range(80)]
    dataset = upload(client, rows, labels=LABELS, language="en")
    with monkeypatch.context() as patch:
        patch.setattr(polarity, "polarities", lambda scale: [-1, -1, 1, 1])
        id = start(client, dataset, systems=["vader"], scale="polarity")
        work_on(context, id)
        before = metrics(client, id), ok(client.get(f"/experiments/{id}/predictions"))
    assert before[0]["labels"] == ["negative", "positive"]
    assert (metrics(client, id), ok(client.get(f"/experiments/{id}/predictions"))) == before
    job = ok(client.post(f"/experiments/{id}/analyses", json={"analyses": ["slices"]}))["id"]
    workflow = jobs.get(context, "study job", job).workflow_id
    runner.perform(context, runner.take(context, job, workflow))
    assert "grouped by polarity in another way" in str(
        ok(client.get(f"/study-jobs/{job}"))["error"]
    )
