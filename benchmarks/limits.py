"""Input just past each default limit, sent to a server whose memory is capped. Linux only.

Then 10 MB of each kind of wrong value in every JSON field; `--quick` leaves that out.
"""

import gzip
import re
import resource
import sys
from functools import partial
from pathlib import Path

import psutil

from benchmarks.service import running_service
from benchmarks.timing import family, heading, measure, row
from sentikappa_service.settings import Settings
from tests.support.calls import ok, upload
from tests.support.json_fields import JSON, bodies, wrong_values

SPARE_BYTES = 2 * 2**30
MOST_SECONDS = 10


def requests(dataset_id):
    limits = Settings(_env_file=None)
    rows, size = limits.max_rows + 1, limits.max_request_bytes + 1

    def file(name, body):
        return {"url": "/datasets", "files": {"file": (name, body)}}

    def json_text(url, body):
        return {"url": url, "content": body, "headers": {"Content-Type": "application/json"}}

    head, json_row = b"text,label\n", b'{"text":"a fine day","label":1}'
    yield "a request's size", file("a.csv", head + b"x" * size)
    yield "its size unpacked", file("a.csv.gz", gzip.compress(b"x" * 2**24, 1) * 200)
    yield "rows of CSV", file("a.csv", head + b"a fine day,1\n" * rows)
    yield "rows of JSON Lines", file("a.jsonl", (json_row + b"\n") * rows)
    yield "rows of JSON", json_text("/datasets", b'{"rows":[%s]}' % b",".join([json_row] * rows))
    yield (
        "a text's length",
        file("a.csv", head + b"ok,0\n" + b"x " * limits.max_text_characters + b",1"),
    )
    yield "labels", file("a.csv", head + b"".join(b"a fine day,%d\n" % n for n in range(12)))
    yield "repeats", {"url": "/experiments", "json": {"dataset_id": dataset_id, "repeats": 10_001}}
    yield "texts to predict", {"url": "/systems/vader/predict", "json": {"texts": ["a"] * rows}}
    yield (
        "labels to agree on",
        {"url": "/agreement", "json": {"y_true": [1] * rows, "y_pred": [1] * rows}},
    )


def peak_bytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024


def reset_peak(pid):
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    return peak_bytes(pid)


def main():
    with running_service("--no-worker") as service:
        client, server = service.client, psutil.Process(service.process.pid)
        dataset = upload(client)
        server.rlimit(resource.RLIMIT_AS, (server.memory_info().vms + SPARE_BYTES,) * 2)
        heading("Past the limit on", "Status", "Seconds", "Peak MB")
        for name, request in requests(dataset["id"]):
            seconds, peak, response = measure(
                partial(client.post, **request), partial(family, server.pid)
            )
            row(name, response.status_code, seconds, round(peak))
            if response.status_code not in (413, 422) or seconds > MOST_SECONDS:
                sys.exit(f"No quick refusal: {response.text[:300]}")
        assert ok(client.get("/datasets"))["total"] == 1
    if "--quick" not in sys.argv:
        wrong_fields()


def wrong_fields():
    heading("10 MB in every field", "Fields", "Slowest, seconds", "Peak MB above idle")
    with running_service("--no-worker") as service:
        client, pid = service.client, service.process.pid
        fields = list(bodies(client, upload(client)))
        for name, value in wrong_values(10**7).items():
            idle, slowest = reset_peak(pid), 0
            for method, url, field, around in fields:
                sent = partial(client.request, method, url, content=around(value), headers=JSON)
                seconds, _, response = measure(sent)
                if not response.is_client_error or seconds > MOST_SECONDS:
                    sys.exit(f"No quick refusal of {name} in {field} of {url}")
                slowest = max(slowest, seconds)
            row(name, len(fields), slowest, round((peak_bytes(pid) - idle) / 1e6))


if __name__ == "__main__":
    main()
