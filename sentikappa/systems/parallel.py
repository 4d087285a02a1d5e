"""Spreads work on texts over the cores. It is Python's own work, so threads would not help."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from joblib import cpu_count

PartT = TypeVar("PartT")
ResultT = TypeVar("ResultT")

_FIRST_CHARACTERS = 10_000
_MOST_CHARACTERS = 1_000_000
_PARTS_A_PROCESS = 6
_SECONDS_A_PROCESS = 0.1
"""For less work than this, a process is not worth its start."""

_forking_allowed = False
_inherited: Callable[[int], Any]


def map_in_processes(
    work: Callable[[Sequence[str]], ResultT], texts: Sequence[str]
) -> Iterator[ResultT]:
    """`work` on one run of texts after another, at least once. Where the runs end varies."""
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    first = int(ends.searchsorted(_FIRST_CHARACTERS)) + 1
    started = time.perf_counter()
    result = work(texts[:first])  # This also loads what `work` needs, once for all processes.
    seconds = time.perf_counter() - started
    yield result
    if first >= len(texts):
        return
    done, left = ends[first - 1], ends[-1] - ends[first - 1]
    processes = min(free_cores(), int(seconds * left / done / _SECONDS_A_PROCESS))
    count = max(left // _MOST_CHARACTERS + 1, processes * _PARTS_A_PROCESS * (processes > 1))
    cuts = ends.searchsorted(np.linspace(done, ends[-1], count + 1)[1:-1]) + 1
    parts = [slice(*edges) for edges in pairwise(sorted({first, *cuts.tolist(), len(texts)}))]
    yield from map_parts(lambda part: work(texts[part]), parts, processes)


def map_parts(
    work: Callable[[PartT], ResultT], parts: Sequence[PartT], processes: int
) -> Iterator[ResultT]:
    """`work` on each part, in order, in at most so many processes: no more than `free_cores`.

    Only the results come back from them, and those wait in memory until they are taken.
    """
    if (count := min(processes, len(parts))) < 2:
        yield from map(work, parts)
        return
    pool = ProcessPoolExecutor(
        count, multiprocessing.get_context("fork"), _inherit, (lambda place: work(parts[place]),)
    )
    done = 0
    try:
        for result in pool.map(_work_on, range(len(parts))):
            done += 1
            yield result
    except BrokenExecutor:  # A process was killed, perhaps for its memory.
        yield from map(work, parts[done:])
    finally:
        pool.shutdown(cancel_futures=True)


def free_cores() -> int:
    """How many processes this thread may spread its work over."""
    may_fork = _forking_allowed and threading.current_thread() is threading.main_thread()
    return int(cpu_count()) if may_fork else 1


def allow_forking() -> None:
    """For a process that does one piece of work and ends. A notebook or a server never forks."""
    global _forking_allowed
    _forking_allowed = sys.platform == "linux"  # Elsewhere the system's libraries do not bear it.


def follow_parent() -> None:
    """For a new process: Ctrl-C is its parent's business, and it never outlives that."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # A fork has its parent's handler.
    threading.Thread(target=end_with_parent, daemon=True).start()


def _inherit(work: Callable[[int], Any]) -> None:
    global _inherited, _forking_allowed
    _inherited, _forking_allowed = work, False  # The cores are taken already.
    gc.freeze()  # The parent's objects, its connections among them, are not ours to collect.
    follow_parent()


def _work_on(place: int) -> Any:
    return _inherited(place)
