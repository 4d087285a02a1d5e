"""Reading is never lost or done twice. Jobs run in threads here, so that reads can be counted."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from fastapi.testclient import TestClient
from pydantic import SecretStr

from sentikappa.core.corpus import Texts
from sentikappa.core.systems import MemoryVectors, no_progress
from sentikappa.systems.language_models.entailment import EntailmentEncoder
from sentikappa.systems.language_models.shared_reading import read_chunk
from sentikappa_service.api.application import create_app
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import jobs, runner
from sentikappa_service.store import work_claims
from tests.support.calls import numbers, ok, start, upload
from tests.support.corpora import jargon
from tests.support.systems import build, context_for, numbered, questions, settings_from
from tests.support.tiny_encoder import tiny_environment

ROWS = 300


@pytest.fixture
def context(tmp_path, database_url):
    settings = settings_from(tiny_environment())
    settings.data_dir, settings.database_url = tmp_path, database_url and SecretStr(database_url)
    context = AppContext.migrated(settings)
    _ = context.queue
    return context


@pytest.fixture
def client(context):
    return TestClient(create_app(context), "http://localhost")


@pytest.fixture
def dataset(client):
    rows = [(f"{text} number {row}", label) for row, (text, label) in enumerate(jargon(ROWS))]
    return upload(client, rows, language="en")


class Reads(list):
    """The texts that the entailment model has read. `before` is called ahead of each."""

    def before(self):
        pass


@pytest.fixture
def reads(monkeypatch):
    reads, run = Reads(), EntailmentEncoder._run

    def counted(self, given, *arguments):
        reads.before()
        reads.append(given.premise)
        return run(self, given, *arguments)

    monkeypatch.setattr(EntailmentEncoder, "_run", counted)
    return reads


def take(context, id):
    return runner.take(context, id, jobs.get(context, None, id).workflow_id)


def work_on(context, id):
    runner.perform(AppContext(context.settings), take(context, id))


def cancel_at(count, reads, client, path, monkeypatch):
    monkeypatch.setattr(runner, "_SECONDS_BETWEEN_REPORTS", 0)

    def before():
        if len(reads) >= count:
            client.post(f"{path}/cancel")

    reads.before = before


@pytest.mark.parametrize("systems", [["hybrid"], ["zero_shot", "hybrid"]])
def test_a_cancel_keeps_what_was_read(context, client, dataset, reads, systems, monkeypatch):
    id = start(client, dataset, systems=systems, repeats=2)
    cancel_at(240, reads, client, f"/experiments/{id}", monkeypatch)
    work_on(context, id)
    assert ok(client.get(f"/experiments/{id}"))["status"] == "cancelled"

    reads.clear()
    ok(client.post(f"/experiments/{id}/retry"))
    work_on(context, id)
    assert ok(client.get(f"/experiments/{id}"))["status"] == "succeeded"
    # The encoder's threads run ahead of the job, by one step at most.
    assert 0 < len(reads) <= ROWS // 2


def test_two_jobs_at_once_read_each_text_once(context, client, dataset, reads):
    ids = [start(client, dataset, systems=["hybrid"], repeats=2) for _ in range(2)]
    second_has_read = Event()
    first = []

    def before():
        """The first job stands still in its first step, until the second has read the rest."""
        first.append(None)
        if len(set(reads)) >= ROWS // 2:
            second_has_read.set()
        if len(first) == 1:
            assert second_has_read.wait(120)

    reads.before = before
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda id: work_on(context, id), ids))
    assert Counter(Counter(reads).values()) == {1: ROWS}
    one, other = (numbers(ok(client.get(f"/experiments/{id}/metrics"))) for id in ids)
    assert one == other


def test_a_cancelled_scoring_goes_on_and_reads_a_repeated_text_once(
    context, client, dataset, reads, monkeypatch
):
    request = {"dataset_id": dataset["id"], "system": "hybrid"}
    work_on(context, model := ok(client.post("/models", json=request))["id"])
    texts = [f"{text} {'and so on ' * 20}" for text in numbered(ROWS)]

    def score(texts):
        reads.clear()
        file = {"file": "\n".join(["text", *texts])}
        return ok(client.post(f"/models/{model}/scorings", files=file))

    whole = score(texts * 2)
    work_on(context, whole["id"])
    assert whole["part_count"] > 4 and len(reads) == ROWS

    path = f"/scorings/{(id := score(texts)['id'])}"
    cancel_at(240, reads, client, path, monkeypatch)
    work_on(context, id)
    reads.clear()
    ok(client.post(f"{path}/retry"))
    work_on(context, id)
    assert 0 < len(reads) <= ROWS // 2
    resumed = client.get(f"{path}/predictions").text
    assert resumed.count("\n") == ROWS + 1
    assert client.get(f"/scorings/{whole['id']}/predictions").text.startswith(resumed)


def test_claims_end_with_their_lease(context, client, dataset):
    first, second = (take(context, start(client, dataset, preset="quick")) for _ in range(2))

    def claim(lease, lost=()):
        with context.database.write() as session:
            work_claims.release_lapsed(session, lost)
            return work_claims.take(session, ["a", "b"], lease.token)

    assert claim(first) == {"a", "b"} and claim(second) == set()
    assert claim(second, lost=[first.token]) == {"a", "b"} and claim(first) == set()
    ok(client.post(f"/experiments/{second.job_id}/cancel"))
    assert claim(first) == {"a", "b"}


class Delegating(MemoryVectors):
    """A cache whose team leaves all reading to another process, as if that were quick enough."""

    def __init__(self):
        super().__init__()
        self.team, self.delegated = self, 0

    def work_through(self, work):
        other = MemoryVectors()
        for chunk in work.inputs():
            read_chunk(json.loads(json.dumps(work.task)), chunk, other)
        self.put(other.stored)
        for step in work.steps:
            assert set(work.collect(step)) == set(step)
            self.delegated += len(step)


@pytest.mark.parametrize("name", ["hybrid", "zero_shot"])
def test_another_process_reads_just_what_the_job_would(name):
    asked = questions(["Late again, Acme.", "A lone \ud800 half", "Kind 😀"], "acme")
    caches = MemoryVectors(), Delegating()
    for cache in caches:
        system = build(name, context=context_for(tiny_environment(), vectors=cache))
        if name == "zero_shot":
            system.answer(asked, no_progress)
        else:
            system.prepare(Texts([x.text for x in asked], [x.aliases for x in asked]))
    assert caches[0].stored == caches[1].stored and caches[1].delegated >= len(asked)
