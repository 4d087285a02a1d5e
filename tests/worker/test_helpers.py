"""One job on several workers, some of which are killed."""

import json
from contextlib import ExitStack, contextmanager, suppress

import psutil
import psycopg
import pytest

from tests.support.calls import experiment, finish, model, numbers, ok, start, upload
from tests.support.corpora import jargon
from tests.support.postgres import PG_CTL, Postgres
from tests.support.service import Process, Service, wait_until

needs_postgres = pytest.mark.skipif(PG_CTL is None, reason="PostgreSQL is not installed")

ROWS = [(f"{text} {row} {'so ' * 30}", label) for row, (text, label) in enumerate(jargon(3_000))]
FILE = {"file": "\n".join(["text", *(text.replace(",", "") for text, _ in ROWS)])}
QUICK_TO_JUDGE = {"SENTIKAPPA_HEARTBEAT_SECONDS": 0.5}


class Crew:
    """An API and two workers on one database."""

    def __init__(self, folder, postgres, stack):
        settings = QUICK_TO_JUDGE | {"SENTIKAPPA_DATABASE_URL": postgres.url}
        api = Service(folder / "api", "--no-worker", **settings)
        self.workers = [Process(folder / f"worker-{n}", "worker", **settings) for n in range(2)]
        for process in (api, *self.workers):
            stack.callback(process.launch().kill)
        for process in (api, *self.workers):
            process.ready()
        self.client = api.client
        self._database = stack.enter_context(psycopg.connect(postgres.url, autocommit=True))

    def count(self, rows, *values):
        return self._database.execute(f"SELECT count(*) FROM {rows}", values).fetchone()[0]

    def helpers_of(self, id):
        return self.count("jobs WHERE parent_id = %s", id)

    def by_role(self, id):
        """The worker that runs the job, then the other."""
        return sorted(self.workers, key=lambda worker: id not in worker.log)

    @contextmanager
    def standing_still(self, id):
        """Stops the job's process once it has called helpers, so that it cannot finish early."""
        wait_until(lambda: self.helpers_of(id))
        descendants = psutil.Process(self.by_role(id)[0].process.pid).children(recursive=True)
        computing = [process for process in descendants if process.nice() > psutil.Process().nice()]
        while True:
            for process in computing:
                process.suspend()
            # Stopped inside a transaction, it would hold locks that a working job never keeps.
            if not self.count("pg_stat_activity WHERE backend_xid IS NOT NULL"):
                break
            for process in computing:
                process.resume()
        try:
            yield
        finally:
            for process in computing:
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    def done_by_job(self, id):
        """For each piece of shared work, the share of it that the job's last process did."""
        lines = [
            x for w in self.workers for x in w.log.splitlines() if id in x and "done_here" in x
        ]
        return [x["done_here"] / x["items"] for x in map(json.loads, lines)]


@pytest.fixture(scope="module")
def crew(tmp_path_factory):
    with Postgres() as postgres, ExitStack() as stack:
        yield Crew(tmp_path_factory.mktemp("crew"), postgres, stack)


def hybrid(client):
    dataset = upload(client, ROWS[:60], language="en")
    return model(client, dataset_id=dataset["id"], system="hybrid")["id"]


def score(client, model_id):
    return ok(client.post(f"/models/{model_id}/scorings", files=FILE))["id"]


def scored(client, id):
    job = finish(client, id, "scorings")
    summary = [job[name] for name in ("status", "shares", "drift", "label_counts", "unanswered")]
    return summary, client.get(f"/scorings/{id}/predictions").text


@pytest.fixture(scope="module")
def scored_alone(client):
    return scored(client, score(client, hybrid(client)))


@needs_postgres
@pytest.mark.parametrize("victim", ["helper", "job"])
def test_a_scoring_is_the_same_when_a_worker_is_killed(crew, scored_alone, victim):
    id = score(crew.client, hybrid(crew.client))
    with crew.standing_still(id):
        parts = "artifacts WHERE job_id = %s AND starts_with(name, 'csv/')"
        before = crew.count(parts, id)
        wait_until(lambda: crew.count(parts, id) > before + 1)
        killed = crew.by_role(id)[victim == "helper"]
        killed.kill()
        kept = crew.count(parts, id)
    try:
        assert scored(crew.client, id) == scored_alone
        assert kept > before and not crew.helpers_of(id)
        if victim == "helper":
            assert 0 < crew.done_by_job(id)[0] < 1
    finally:
        killed.start()


@needs_postgres
def test_reading_is_shared_and_a_small_job_passes_it(crew, client):
    asked = {"systems": ["hybrid"], "repeats": 1}
    alone = experiment(client, upload(client, ROWS, language="en"), **asked)
    id = start(crew.client, upload(crew.client, ROWS, language="en"), **asked)
    with crew.standing_still(id):
        wait_until(lambda: crew.count("vectors") > len(ROWS) // 2)
        experiment(crew.client, upload(crew.client, jargon(60)), preset="quick")
        assert ok(crew.client.get("/experiments?status=running"))["total"] == 1
    assert finish(crew.client, id)["status"] == "succeeded"
    assert numbers(ok(crew.client.get(f"/experiments/{id}/metrics"))) == numbers(alone)
    assert min(crew.done_by_job(id)) < 1
    assert not crew.count("artifacts WHERE starts_with(name, 'for helpers/')")


@needs_postgres
def test_one_cancel_stops_the_helpers_too(crew):
    id = score(crew.client, hybrid(crew.client))
    with crew.standing_still(id):
        ok(crew.client.post(f"/scorings/{id}/cancel"))
        assert not crew.helpers_of(id)
    wait_until(lambda: not crew.count("work_claims"))


def test_a_scoring_goes_on_after_its_only_worker_is_killed(start_service, scored_alone):
    service = start_service(**QUICK_TO_JUDGE)
    id = score(service.client, hybrid(service.client))
    wait_until(lambda: ok(service.client.get(f"/scorings/{id}"))["progress"]["fraction"] > 0)
    service.kill()
    assert scored(service.start().client, id) == scored_alone
