"""A quick experiment and `/health`, idle and then with slow paid work everywhere.

The chat endpoint is the stand-in, at 20 seconds a call. Give a number of rounds for a shorter run.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from threading import Event

from benchmarks.service import running_service
from benchmarks.timing import heading, measure, row
from tests.support.calls import experiment, ok, start, upload
from tests.support.corpora import jargon
from tests.support.service import wait_until
from tests.support.stand_ins import ChatStandIn

PAID_JOBS, PAID_PREDICTS = 20, 50
MOST_SLOWDOWN, MOST_HEALTH_SECONDS = 3, 1


def timings(client, dataset, rounds):
    """The experiment's median seconds, and the slowest `/health` while it runs."""
    runs, checks, done = [], [], Event()

    def keep_checking():
        while not done.wait(0.1):
            checks.append(measure(lambda: ok(client.get("/health"))).seconds)

    with ThreadPoolExecutor(1) as pool:
        checking = pool.submit(keep_checking)
        for _ in range(rounds):
            runs.append(measure(lambda: experiment(client, dataset, preset="quick")).seconds)
        done.set()
        checking.result()
    return median(runs), max(checks)


def main(rounds=5):
    with ChatStandIn(delay=20) as chat, ThreadPoolExecutor(PAID_PREDICTS) as callers:
        with running_service(**chat.environment) as service:
            client, dataset = service.client, upload(service.client, jargon(1000))
            timings(client, dataset, 1)
            idle = timings(client, dataset, rounds)
            for number in range(PAID_JOBS):
                start(client, dataset, systems=[{"name": "llm", "prompt": f"Task {number}"}])
            predicts = [
                callers.submit(
                    client.post,
                    "/systems/llm/predict",
                    json={"texts": [f"text {number} {place}" for place in range(500)]},
                )
                for number in range(PAID_PREDICTS)
            ]
            wait_until(lambda: len(chat.calls) > PAID_PREDICTS)
            strained = timings(client, dataset, rounds)
            assert not any(predict.done() for predict in predicts)
            assert ok(client.get("/experiments?status=queued"))["total"]
        heading("", "Quick experiment, seconds", "Slowest /health, seconds")
        row("Idle", *idle)
        row(f"{PAID_JOBS} paid jobs and {PAID_PREDICTS} paid predicts", *strained)
    sys.exit(strained[0] > MOST_SLOWDOWN * idle[0] or strained[1] > MOST_HEALTH_SECONDS)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
