"""Uploading 100,000 and 1,000,000 rows: time, the server's peak memory, and /health meanwhile."""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks.service import running_service


def corpus(rows: int) -> bytes:
    """Distinct tweet-sized texts with commas and emoji, as CSV."""
    draw = random.Random(0)
    words = [f"word{number}" for number in range(2_000)] + ["good,", "bad,", "😀"] * 50
    texts = [" ".join(draw.choices(words, k=12)) for _ in range(10_007)]
    lines = (f'{row},"{texts[row % len(texts)]} {row}",{row % 3 - 1}\n' for row in range(rows))
    return b"id,text,label\n" + b"".join(map(str.encode, lines))


def measure(rows: int) -> float:
    files = {"file": ("corpus.csv", corpus(rows))}
    with running_service("--no-worker") as service, ThreadPoolExecutor(1) as pool:
        server, peak, waits = psutil.Process(service.process.pid), 0, []
        start = time.perf_counter()
        upload = pool.submit(service.client.post, "/datasets", files=files, timeout=600)
        while not upload.done():
            asked = time.perf_counter()
            service.client.get("/health").raise_for_status()
            waits.append(time.perf_counter() - asked)
            peak = max(peak, server.memory_info().rss)
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        assert upload.result().json()["row_count"] == rows
    print(
        f"{rows:>9,} rows: {seconds:.1f} s, peak {peak / 1e6:,.0f} MB (sampled); /health median "
        f"{statistics.median(waits) * 1e3:.0f} ms, worst {max(waits) * 1e3:.0f} ms"
    )
    return seconds


if __name__ == "__main__":
    runs = [(measure(100_000), measure(1_000_000)) for _ in range(3)]
    small, large = map(statistics.median, zip(*runs, strict=True))
    print(f"By the medians, ten times the rows took {large / small:.1f} times as long.")
