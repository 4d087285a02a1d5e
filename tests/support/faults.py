"""Runs experiments, labelling and shares while processes are killed and the database crashes."""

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
_EXPERIMENTS_A_SHARES_JOB = 4
_PATIENCE = 120


def run_under_faults(folder, experiments, postgres=None, workers=0, rounds=1):
    """Fails unless each accepted experiment ends with one result, equal to an undisturbed run's.

    So must each job for shares, and each saved label must be there once.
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
        asked = [
            {"preset": "quick", "seed": seed, "repeats": 10}
            for seed in range(min(_SEEDS, experiments))
        ]
        undisturbed = [numbers(experiment(api.client, dataset, **fields)) for fields in asked]

        labelled = upload(api.client, jargon(experiments // 4 + 10))
        rows = [{"text": x, "label": y if n % 3 else None} for n, (x, y) in enumerate(jargon(300))]
        sampled = {"dataset_id": upload(api.client, rows, labelled_at_random=True)["id"]}
        sampled["system"] = "linear"
        shares = _finished(api, "shares", sampled, "undisturbed", "estimates")[1]["overall"]

        def one(number):
            body = {"dataset_id": dataset["id"], **asked[number % len(asked)]}
            path, results = _finished(api, "experiments", body, str(number), "metrics")
            assert numbers(results) == undisturbed[number % len(asked)]
            label = {"index": number // 4, "label": labelled["labels"][0]}
            body = {"labeller": f"labeller {number % 4}", "labels": [label]}
            _insist(api, "POST", f"/datasets/{labelled['id']}/labels", json=body)
            if number % _EXPERIMENTS_A_SHARES_JOB == 0:
                found = _finished(api, "shares", sampled, str(number), "estimates")[1]
                assert found["overall"] == shares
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
        jobs_for_shares = len(range(0, experiments, _EXPERIMENTS_A_SHARES_JOB))
        assert ok(api.client.get("/shares"))["total"] == jobs_for_shares + 1
        # Each save raises the version by one, and a save that is sent again by none.
        path = f"/datasets/{labelled['id']}"
        assert ok(api.client.get(path))["version"] == labelled["version"] + experiments
        rows = ok(api.client.get(f"{path}/rows"))["items"]
        saved = sum(name.startswith("labeller") for row in rows for name in row["labels"])
        assert saved == experiments
        return struck


def _finished(api, collection, body, key, result):
    """A new job's path and its result."""
    accepted = _insist(api, "POST", f"/{collection}", json=body, headers={"Idempotency-Key": key})
    path = f"/{collection}/{accepted['id']}"
    deadline = time.monotonic() + _PATIENCE
    while (job := _insist(api, "GET", f"{path}?wait=5"))["status"] in ("queued", "running"):
        assert time.monotonic() < deadline, job
    assert job["status"] == "succeeded", job
    return path, _insist(api, "GET", f"{path}/{result}")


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
