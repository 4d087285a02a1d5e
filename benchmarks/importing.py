"""Uploading a dataset of 15 columns, and another tool's answers for it, at two sizes.

`python -m benchmarks.importing [ROWS [RUNS]]` sends ROWS (1,000,000) and a tenth of that.
"""

import io
import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks.service import running_service
from benchmarks.timing import heading, row

_HEADER = "id,text,label,user,created,town,firm,score,likes,lang,device,zone,topic,reply_to,note\n"


def corpus(rows: int) -> bytes:
    """Distinct tweet-sized texts with commas and emoji, and 12 other columns, as CSV."""
    draw = random.Random(0)
    words = [f"word{number}" for number in range(2_000)] + ["good,", "bad,", "the", "😀"] * 100
    lines = (
        f'{n},"{" ".join(draw.choices(words, k=12))}",{n % 3 - 1},user{n * 7919 % 500_009},'
        f"2024-05-{n % 28 + 1:02} 09:{n % 60:02}:00,Town {n % 900},Firm {n % 6},0.{n % 9973},"
        f"{n % 40},en,phone,UTC+{n % 12},topic{n % 30},{n * 31},\n"
        for n in range(rows)
    )
    return _HEADER.encode() + b"".join(map(str.encode, lines))


def answers(rows: int) -> bytes:
    """In another order, so that they must be matched by id."""
    order = random.Random(1).sample(range(rows), rows)
    return ("id,prediction\n" + "".join(f"{n},{n % 2}\n" for n in order)).encode()


def upload(service, path, content, **fields):
    """The response, and the seconds, CPU seconds, peak megabytes and longest wait for /health."""
    # Sent from a file, in pieces: copying it whole would hold up this process's own checks.
    server, files = psutil.Process(service.process.pid), {"file": ("a.csv", io.BytesIO(content))}
    ended = []
    with ThreadPoolExecutor(1) as pool:
        start, cpu, peak, longest = time.perf_counter(), sum(server.cpu_times()[:2]), 0, 0.0
        sent = pool.submit(service.client.post, path, files=files, data=fields, timeout=1_800)
        sent.add_done_callback(lambda _: ended.append(time.perf_counter()))
        while not sent.done():
            asked = time.perf_counter()
            service.client.get("/health").raise_for_status()
            longest = max(longest, time.perf_counter() - asked)
            peak = max(peak, server.memory_info().rss)
            time.sleep(0.05)
    used = sum(server.cpu_times()[:2]) - cpu
    return sent.result().raise_for_status().json(), (ended[0] - start, used, peak / 1e6, longest)


def measure(rows: int):
    with running_service("--no-worker") as service:
        upload(service, "/datasets", corpus(100))  # So that no import is timed.
        dataset, first = upload(service, "/datasets", corpus(rows))
        path = f"/datasets/{dataset['id']}/predictions"
        uploaded, second = upload(service, path, answers(rows), name="theirs")
    assert dataset["row_count"] == uploaded["answered"] == rows
    return first, second


if __name__ == "__main__":
    given = [int(argument) for argument in sys.argv[1:]]
    most, runs = given + [1_000_000, 3][len(given) :]
    sizes = {rows: [measure(rows) for _ in range(runs)] for rows in (most // 10, most)}
    heading("Upload", "Rows", "Seconds", "CPU seconds", "Peak MB (sampled)", "Slowest /health")
    for part, name in enumerate(["Dataset", "Answers"]):
        small, large = (
            [*map(statistics.median, zip(*(run[part] for run in found), strict=True))]
            for found in sizes.values()
        )
        row(name, f"{most // 10:,}", *small)
        row(name, f"{most:,}", *large)
        row(name, "ratio", large[0] / small[0], large[1] / small[1], "", "")
