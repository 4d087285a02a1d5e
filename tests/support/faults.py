"""Runs experiments while the service's processes are killed and its database crashes."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle
from threading import Event

import httpx

from tests.support.calls import experiment, numbers, ok, upload
from tests.support.corpora import jargon
from tests.support.service import Process, Service

_SEEDS = 5
_PATIENCE = 120


def run_under_faults(folder, experiments, postgres=None, workers=0, rounds=1):
    """Fails unless each accepted experiment ends with one result, equal to an undisturbed run's.

    Without `postgres`, one process on SQLite is killed. Gives the count of each kind of fault.
    """
    settings = {"SENTIKAPPA_HEARTBEAT_SECONDS": 0.5}
    if postgres:
        settings["SENTIKAPPA_DATABASE_URL"] = postgres.url
    api = Service(folder / "api", *(["--no-worker"] if workers else []), **settings)
    crew = [Process(folder / f"worker-{n}", "worker", **settings) for n in range(workers)]
    with ExitStack() as stack:
        for process in (api, *crew):
            stack.callback(process.launch().kill)
        for process in (api, *crew):
            process.ready()
        dataset = upload(api.client, jargon(400))
        asked = [{"seed": seed, "repeats": 10} for seed in range(min(_SEEDS, experiments))]
        undisturbed = [numbers(experiment(api.client, dataset, **fields)) for fields in asked]

        def one(number):
            body = {"dataset_id": dataset["id"], **asked[number % len(asked)]}
            headers = {"Idempotency-Key": str(number)}
            accepted = _insist(api, "POST", "/experiments", json=body, headers=headers)
            path = f"/experiments/{accepted['id']}"
            deadline = time.monotonic() + _PATIENCE
            while (job := _insist(api, "GET", f"{path}?wait=5"))["status"] in ("queued", "running"):
                assert time.monotonic() < deadline, job
            assert job["status"] == "succeeded", job
            results = _insist(api, "GET", f"{path}/metrics")
            assert numbers(results) == undisturbed[number % len(asked)]
            return path, results

        done = Event()
        with ThreadPoolExecutor(1) as saboteur, ThreadPoolExecutor(8) as clients:
            faults = saboteur.submit(_disturb, api, crew, postgres, rounds, done)
            try:
                first_seen = dict(clients.map(one, range(experiments)))
            finally:
                done.set()
                clients.shutdown(wait=False, cancel_futures=True)
                struck = faults.result()
        assert ok(api.client.get("/experiments"))["total"] == experiments + len(asked)
        # A second write of a result would have changed its timings.
        assert {path: ok(api.client.get(f"{path}/metrics")) for path in first_seen} == first_seen
        return struck


def _insist(api, method, path, **request):
    """What a careful client does: try again while the service is away or says 503."""
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        try:
            response = api.client.request(method, path, **request)
            if response.status_code != 503:
                return ok(response)
        except httpx.TransportError:
            pass
        time.sleep(0.2)
    raise TimeoutError(path)


def _disturb(api, crew, postgres, rounds, done):
    chance, struck, turns = random.Random(0), Counter(), cycle(crew)
    for kind in (["database", "worker", "api"] if postgres else ["api"]) * rounds:
        while not _insist(api, "GET", "/experiments?status=running")["total"]:
            if done.wait(0.02):
                return struck
        struck[kind] += 1
        if kind == "database":
            postgres.crash()
            assert api.client.get("/health").status_code == 503
            time.sleep(chance.uniform(0.5, 2))
            postgres.start()
        else:
            victim = next(turns) if kind == "worker" else api
            victim.kill()
            victim.start()
        done.wait(chance.uniform(0.2, 1))
    return struck
