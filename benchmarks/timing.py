"""Time and peak memory of a call, and rows of a Markdown table."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import psutil


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    result: object


def family(pid):
    process = psutil.Process(pid)
    return {process, *process.children(recursive=True)}


def measure(work, processes=None):
    """The memory is that of `processes()`, sampled, with shared pages counted once."""
    if processes is None:
        started, result = time.perf_counter(), work()
        return Measured(time.perf_counter() - started, 0, result)
    with ThreadPoolExecutor(1) as pool:
        running, peak = pool.submit(measure, work), 0
        while not running.done():
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_full_info().pss for one in processes()))
            with suppress(TimeoutError):
                running.exception(timeout=0.5)
    return running.result()._replace(megabytes=peak / 1e6)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells):
    shown = (f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(shown)} |", flush=True)
