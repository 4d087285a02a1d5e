from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import sqlalchemy as sa

from sentikappa.core.systems import Answer
from sentikappa.datasets import description
from sentikappa.errors import NotFound, StorageFull
from sentikappa.reading import JsonRows, read_rows
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.experiments import experiments
from sentikappa_service.services.jobs import jobs as job_services
from sentikappa_service.services.jobs import runner, submitting
from sentikappa_service.services.schemas import Window
from sentikappa_service.store import caches, jobs
from sentikappa_service.store.tables import Base
from tests.support.corpora import jargon


def store(context, rows):
    rows = [row if isinstance(row, dict) else {"text": row[0], "label": row[1]} for row in rows]
    reading = read_rows(JsonRows(rows=rows), context.settings)
    return datasets.create(context, reading, description.Naming())


def queued(context, dataset):
    assert context.queue
    request = experiments.ExperimentRequest(dataset_id=dataset.id, systems=["linear"], repeats=2)
    return job_services.get(context, "experiment", experiments.start(context, request).id)


def status(context, job):
    return job_services.get(context, "experiment", job.id).status


def test_rows_come_back_from_any_blocks_in_the_order_asked(context):
    rows = [
        {"text": f"a\0b {n} 😀", "label": n % 2, "id": f"id{n}", "target": f"t{n % 7}"}
        for n in range(2500)
    ]
    dataset, wanted = store(context, rows), np.array([2499, 0, 2000, 999])
    found = datasets.as_rows(datasets.corpus(context, dataset.id, wanted), wanted)
    assert [row.model_dump() for row in found] == [
        {**rows[n], "label": str(n % 2), "index": n} for n in wanted
    ]
    assert datasets.corpus(context, dataset.id).inputs.texts == [row["text"] for row in rows]


def test_only_the_newest_lease_may_write_the_result(context):
    job = queued(context, store(context, jargon(60)))
    stale, current = (runner.take(context, job.id, job.workflow_id) for _ in range(2))
    runner.perform(context, stale)
    runner.fail(context, stale, runner.out_of_memory("too late"))
    assert status(context, job) == "running"

    runner.perform(context, current)
    assert status(context, job) == "succeeded"
    assert runner.take(context, job.id, job.workflow_id) is None


def test_a_retry_voids_the_cancelled_run_and_its_queue_entry(context):
    job = queued(context, store(context, jargon(60)))
    lease = runner.take(context, job.id, job.workflow_id)
    job_services.cancel(context, "experiment", job.id)
    submitting.retry(context, "experiment", job.id)
    with context.database.write() as session:
        assert jobs.succeed(session, lease) is None
    assert runner.take(context, job.id, job.workflow_id) is None
    assert status(context, job) == "queued"


def test_a_job_that_runs_out_of_memory_fails_with_a_message(context, monkeypatch):
    job = queued(context, store(context, jargon(60)))
    monkeypatch.setattr(experiments, "perform", lambda *_: np.empty(2**60, np.int8))
    runner.perform(context, runner.take(context, job.id, job.workflow_id))
    failed = experiments.view(job_services.get(context, "experiment", job.id))
    assert failed.error == f"{failed.failure.cause} {failed.failure.advice}"
    assert failed.failure.code == "out_of_memory"


def test_deleting_a_dataset_leaves_no_trace_of_it(context):
    dataset = store(context, [(f"confidential {text}", label) for text, label in jargon(60)])
    job = queued(context, dataset)
    runner.perform(context, runner.take(context, job.id, job.workflow_id))
    caches.StoredVectors(context.database, dataset.id).put({"key": b"confidential"})
    files = Path(context.database.url.database)

    def on_disk():
        return any(b"confidential" in f.read_bytes() for f in files.parent.glob(f"{files.name}*"))

    assert on_disk() == context.database.is_sqlite
    datasets.delete(context, dataset.id, purge_answers=False)
    with context.database.read() as session:
        assert not any(
            session.execute(sa.select(table)).all() for table in Base.metadata.tables.values()
        )
    assert not on_disk()


def test_paid_answers_outlive_their_dataset_unless_purged_and_unshared(context):
    kept, purged, other = (store(context, jargon(20, seed=seed)) for seed in range(3))
    cache = caches.StoredAnswers(context.database, context.answer_file)
    answers = {
        "a": Answer(1, 0.5, label=4),
        "b": Answer(0, 0.0),
        "shared": Answer(None, None, "no target"),
    }
    keeping, purging, sharing = (
        context.for_systems("en", x.id).answers for x in (kept, purged, other)
    )
    keeping.put("watson", {"a": answers["a"]})
    purging.put("watson", {key: answers[key] for key in ("b", "shared")})
    sharing.get(["shared"])
    assert sharing.known(["b", "absent"]) == {"b"}
    datasets.delete(context, kept.id, purge_answers=False)
    datasets.delete(context, purged.id, purge_answers=True)
    with pytest.raises(NotFound):
        purging.put("watson", {"b": answers["b"]})
    assert cache.get(list(answers)) == {"a": answers["a"], "shared": answers["shared"]}


def test_bookings_of_one_system_never_overlap(context):
    pacer = caches.StoredPacer(context.database)
    with ThreadPoolExecutor(6) as pool:
        waits = list(pool.map(lambda _: pacer.reserve("watson", 1000), range(12)))
    assert sorted(round(wait / 1000) for wait in waits) == list(range(12))
    assert pacer.reserve("llm", 1000) == pytest.approx(0, abs=0.01)


def test_a_full_disk_is_a_clear_error_and_harms_nothing(context):
    if not context.database.is_sqlite:
        pytest.skip("only SQLite can be told that its disk is full")
    before = store(context, jargon(20))
    with context.database.write() as session:
        session.execute(sa.text("PRAGMA max_page_count = 1"))
    with pytest.raises(StorageFull):
        store(context, jargon(5000))
    assert datasets.newest(context, Window()).items == [before]
    assert len(datasets.corpus(context, before.id)) == 20


def test_a_budget_holds_over_restarts_and_opens_again_on_a_retry(context):
    job = queued(context, store(context, jargon(60)))

    def draw_after_a_start(tries):
        budget = caches.StoredBudget(context.database, job.id)
        budget.allow("llm", "digest", 10)  # And 20 further tries
        return budget.draw("llm", tries)

    assert [draw_after_a_start(20) for _ in range(3)] == [20, 10, 0]
    job_services.cancel(context, "experiment", job.id)
    submitting.retry(context, "experiment", job.id)
    assert draw_after_a_start(40) == 30


def test_purges_at_once_all_succeed_and_leave_no_answer(context):
    answers = {str(number): Answer(1) for number in range(300)}
    ids = [store(context, jargon(20, seed=seed)).id for seed in range(4)]
    for id in ids:
        context.for_systems("en", id).answers.put("watson", answers)

    def delete(id):
        with suppress(NotFound):
            datasets.delete(context, id, purge_answers=True)
            return id

    with ThreadPoolExecutor(8) as pool:
        assert sorted(filter(None, pool.map(delete, sorted(ids * 2)))) == sorted(ids)
    assert not caches.StoredAnswers(context.database, context.answer_file).known(list(answers))
