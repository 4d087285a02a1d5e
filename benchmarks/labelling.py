"""Saving a label and getting the next row, in a small dataset and in a large one.

`python -m benchmarks.labelling [ROWS [LABELS]]` compares 1,000 rows with ROWS (1,000,000), over
LABELS (200) labels each. Both have 15 columns, and a third of their rows lack a label.
"""

import statistics
import sys
import time
from collections import defaultdict

import psutil

from benchmarks.importing import corpus, upload
from benchmarks.service import running_service
from benchmarks.timing import heading, row
from tests.support.calls import ok
from tests.support.labelling import draw, give, indices


def by_screen(client, path, batch, index):
    labels = [{"index": index, "label": "0"}]
    ok(client.post(f"/ui{batch}/step", json={"labeller": "a", "screen": "a", "labels": labels}))


def by_api(client, path, batch, index):
    give(client, path, "a", {index: "0"})
    indices(client, batch, limit=1)


def run(most, label_count):
    with running_service("--no-worker") as service:
        client, server, work = service.client, psutil.Process(service.process.pid), {}

        def cpu():
            return sum(server.cpu_times()[:2])

        heading("Rows", "Upload, CPU s", "Peak MB (sampled)", "Drawing a batch, CPU s")
        for size in (1_000, most):
            content = corpus(size).replace(b'",0,user', b'",,user')
            dataset, (_, used, peak, _) = upload(service, "/datasets", content, labels="-1,0,1")
            path, before = f"/datasets/{dataset['id']}", cpu()
            batch = draw(client, path, size=label_count + 10)
            row(f"{size:,}", used, peak, cpu() - before)
            work[size] = path, batch, indices(client, batch)

        # In turns, so that whatever else the machine does falls on both alike.
        seconds, used = defaultdict(list), defaultdict(float)
        for place in range(label_count):
            way = (by_screen, by_api)[place % 2]
            for size, (path, batch, order) in work.items():
                before, started = cpu(), time.perf_counter()
                way(client, path, batch, order[place])
                seconds[way, size].append(time.perf_counter() - started)
                used[way, size] += cpu() - before
    heading("Save a label and get the next", "Rows", "Median ms", "Mean CPU ms")
    for (way, size), times in seconds.items():
        name = "The screen" if way is by_screen else "The API, two requests"
        row(name, f"{size:,}", 1000 * statistics.median(times), 1000 * used[way, size] / len(times))


if __name__ == "__main__":
    given = [int(argument) for argument in sys.argv[1:]]
    run(*given + [1_000_000, 200][len(given) :])
