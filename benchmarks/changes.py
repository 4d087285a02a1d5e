"""Previewing a second file, adding it and taking it back, beside uploading that file alone.

`python -m benchmarks.changes [ROWS [ADDED]]` adds ADDED (50,000) rows of 15 columns to ROWS
(1,000,000), with ids and without. A tenth of the file overlaps the dataset. The bound is twice the
upload, plus one read of the stored ids.
"""

import io
import statistics
import sys
import time

import psutil

from benchmarks.importing import corpus
from benchmarks.service import running_service
from benchmarks.timing import heading, row
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.rows import in_parts
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.settings import Settings
from tests.support.calls import ok

_RUNS = 3
_LABELS_BY_ID = 100


def read_ids(service, dataset_id):
    """The seconds and CPU seconds that reading every stored id takes."""
    settings = Settings(_env_file=None, data_dir=service.environment["SENTIKAPPA_DATA_DIR"])
    with AppContext(settings).database.read() as session:
        opened = Version.open(session, dataset_id)
        started, cpu = time.perf_counter(), time.process_time()
        for rows in in_parts(opened.all_rows):
            opened.texts(rows)
        return time.perf_counter() - started, time.process_time() - cpu


def run(service, header, lines, added, has_ids):
    client, server = service.client, psutil.Process(service.process.pid)

    def timed(method, path, lines=None, **fields):
        """The response; and its seconds, and the server's CPU seconds."""
        files = lines and {"file": ("a.csv", io.BytesIO(b"".join([header, *lines])))}
        started, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
        response = client.request(method, path, files=files, data=fields, timeout=1_800)
        used = time.perf_counter() - started, sum(server.cpu_times()[:2]) - cpu
        return response.raise_for_status(), used

    later = lines[-added:]
    timed("POST", "/datasets", lines[:100])  # So that no import is timed.
    first = lines[: added // 10 - added]
    id = timed("POST", "/datasets", first)[0].json()["id"]
    path, known = f"/datasets/{id}", {} if has_ids else {"known_rows": "skip"}
    times = {name: [] for name in ("Upload alone", "Read the ids", "Preview", "Add", "Take back")}
    for _ in range(_RUNS):
        times["Upload alone"].append(timed("POST", "/datasets", later)[1])
        times["Read the ids"].append(read_ids(service, id))
        times["Preview"].append(timed("POST", f"{path}/rows", later, dry_run=True, **known)[1])
        response, used = timed("POST", f"{path}/rows", later, **known)
        times["Add"].append(used)
        change = response.json()["change"]
        assert change["known_rows"] == added // 10
        times["Take back"].append(timed("DELETE", f"{path}/changes/{change['id']}")[1])
    medians = {name: [*map(statistics.median, zip(*x, strict=True))] for name, x in times.items()}
    uploading, reading = medians["Upload alone"], medians["Read the ids"]
    medians["The bound"] = [2 * a + b for a, b in zip(uploading, reading, strict=True)]
    heading(
        f"{'With' if has_ids else 'Without'} ids, onto {len(first):,}", "Seconds", "CPU seconds"
    )
    for name, used in medians.items():
        row(name, *used)
    if has_ids:
        small = f"/datasets/{timed('POST', '/datasets', lines[:1_000])[0].json()['id']}"
        label_by_id(client, {1_000: small, len(first): path})


def label_by_id(client, paths):
    """In turns, so that whatever else the machine does falls on both datasets alike."""
    seconds = {size: [] for size in paths}
    for place in range(_LABELS_BY_ID):
        for size, path in paths.items():
            labels = [{"id": place * size // _LABELS_BY_ID, "label": "0"}]
            started = time.perf_counter()
            ok(client.post(f"{path}/labels", json={"labeller": "a", "labels": labels}))
            seconds[size].append(time.perf_counter() - started)
    heading("One label by id", "Median ms")
    for size, times in seconds.items():
        row(f"{size:,} rows", 1000 * statistics.median(times))


if __name__ == "__main__":
    given = [int(argument) for argument in sys.argv[1:]]
    stored, added = given + [1_000_000, 50_000][len(given) :]
    header, *lines = corpus(stored + added - added // 10).splitlines(keepends=True)
    with running_service("--no-worker") as service:
        run(service, header, lines, added, has_ids=True)
        header, *lines = (line.partition(b",")[2] for line in [header, *lines])
        run(service, header, lines, added, has_ids=False)
