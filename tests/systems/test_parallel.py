import multiprocessing
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentikappa.systems import parallel
from sentikappa.systems.parallel import map_in_processes
from tests.support.service import gone, wait_until

TEXTS = [f"{number:50}" for number in range(1_000)]
HERE = os.getpid()

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture
def eager(monkeypatch):
    """However little the work, it is spread over two processes."""
    monkeypatch.setattr(parallel, "_forking_allowed", True)
    monkeypatch.setattr(parallel, "_SECONDS_A_PROCESS", 1e-12)
    monkeypatch.setattr(parallel, "cpu_count", lambda: 2)


def joined(work, texts=TEXTS):
    return [item for part in map_in_processes(work, texts) for item in part]


def process_ids():
    return set(map_in_processes(lambda part: os.getpid(), TEXTS))


@given(st.lists(st.sampled_from([0, 1, 9_999, 10_000, 600_000, 2_000_000]), max_size=6))
def test_each_text_comes_once_and_in_order_whatever_the_lengths(lengths):
    assert joined(lambda part: [*map(len, part)], ["x" * length for length in lengths]) == lengths


def test_other_processes_share_the_work(eager):
    assert process_ids() - {HERE}
    assert joined(list) == TEXTS
    assert not multiprocessing.active_children()


def test_a_process_forks_only_once_it_allows_that(eager, monkeypatch):
    monkeypatch.setattr(parallel, "_forking_allowed", False)
    assert process_ids() == {HERE}
    parallel.allow_forking()
    assert process_ids() - {HERE}


def test_a_forked_process_forks_no_further(eager):
    assert [*parallel.map_parts(lambda part: parallel.free_cores(), "ab", 2)] == [1, 1]


def test_a_thread_never_forks(eager):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(process_ids).result() == {HERE}


def test_the_work_of_a_killed_process_is_done_again(eager):
    def work(part):
        if os.getpid() != HERE and TEXTS[700] in part:
            os.kill(os.getpid(), signal.SIGKILL)
        return part

    assert joined(work) == TEXTS


def test_an_error_reaches_the_caller(eager):
    with pytest.raises(ValueError, match="invalid literal"):
        joined(lambda part: [*map(int, part)], [*TEXTS, "no number"])
    assert not multiprocessing.active_children()


def test_no_process_outlives_a_killed_caller(eager):
    def call():
        own = os.getpid()
        list(map_in_processes(lambda part: os.getpid() == own or time.sleep(60), TEXTS))

    caller = multiprocessing.get_context("fork").Process(target=call)
    caller.start()
    wait_until(lambda: len(psutil.Process(caller.pid).children()) == 2)
    left = psutil.Process(caller.pid).children()
    caller.kill()
    wait_until(lambda: gone(left), 20)
    caller.join()
