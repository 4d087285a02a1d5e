"""The cache, cap, rate limit and retries, through both systems that use them."""

import logging
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from functools import partial

import pytest

from sentikappa.core.corpus import Texts
from sentikappa.errors import InvalidInput, UpstreamFailure
from sentikappa.systems.remote import calls
from tests.support.service import wait_until
from tests.support.stand_ins import RESET, ChatStandIn, Reply, WatsonStandIn, error, label_of
from tests.support.systems import MemoryAnswers, MemoryPacer, ask, build, numbered, questions

POLARITY = {"negative": -1, "neutral": 0, "positive": 1}


@pytest.fixture(params=["watson", "llm"])
def name(request):
    return request.param


@pytest.fixture
def server(name):
    with {"watson": WatsonStandIn, "llm": ChatStandIn}[name]() as stand_in:
        yield stand_in


@pytest.fixture
def cache():
    return MemoryAnswers()


@pytest.fixture
def system(name, server, cache, monkeypatch):
    monkeypatch.setattr(calls, "_FIRST_BACKOFF_SECONDS", 0.001)

    def make(environment=None, **options):
        return build(name, server.environment | (environment or {}), answers=cache, **options)

    return make


def assert_right(answers, texts):
    assert [answer.polarity for answer in answers] == [POLARITY[label_of(t)] for t in texts]


def test_no_answer_is_paid_for_twice(system, server, cache):
    texts = numbered(20)
    assert system().check(questions(texts * 2)).new_calls == 20
    assert not server.calls
    assert_right(ask(system(), texts * 2), texts * 2)
    assert len(cache.stored) == 20
    assert_right(ask(system(max_calls=5), numbered(25)), numbered(25))
    assert len(server.calls) == 25


def test_a_run_uses_what_another_has_paid_for_meanwhile(system, server, cache, name):
    texts = numbered(10)
    other = MemoryAnswers()
    ask(build(name, server.environment, answers=other), texts)
    server.reset()
    server.script = lambda call: cache.put(name, other.stored)
    assert_right(ask(system(), texts), texts)
    assert len(server.calls) == 1


def test_the_cap_refuses_before_the_first_call(system, server):
    capped = system(max_calls=9)
    for attempt in (capped.check, partial(capped.answer, advance=lambda count: None)):
        with pytest.raises(InvalidInput, match=r"needs 10 new calls.*cap is 9.*`max_calls`"):
            attempt(questions(numbered(10)))
    assert not server.calls


def test_blank_texts_cost_no_call(system, server):
    assert [answer.reason for answer in ask(system(), ["", " \n"])] == ["the text is empty"] * 2
    assert not server.calls


def test_passing_faults_change_no_answer(system, server):
    faults = [error(429, "slow"), error(500, "oops"), Reply(502, "<html>"), RESET, error(408, "")]
    server.script = lambda call: None if call.number % 3 else faults[call.number // 3 % 5]
    assert_right(ask(system(), numbered(40)), numbered(40))
    assert len(server.calls) == 60


def test_a_timeout_is_retried(system, server):
    server.script = lambda call: time.sleep(0.6) if call.number == 0 else None
    assert_right(ask(system({"SENTIKAPPA_REMOTE_TIMEOUT_SECONDS": "0.3"}), ["good"]), ["good"])
    assert len(server.calls) > 1


def test_retry_after_is_honoured(system, server):
    server.script = lambda call: None if call.number else error(429, "slow", Retry_After="0.3")
    ask(system(), ["good"])
    assert server.calls[1].time - server.calls[0].time >= 0.3


@pytest.mark.parametrize("as_date", [False, True])
def test_a_very_long_pause_fails_the_run_at_once(system, server, as_date):
    pause = formatdate(time.time() + 3600, usegmt=True) if as_date else "3600"
    server.script = lambda call: error(429, "slow", Retry_After=pause)
    with pytest.raises(UpstreamFailure, match=r"pause of 3,\d+ seconds.*_RATE"):
        ask(system(), numbered(5))
    assert len(server.calls) == 1


def test_a_lasting_fault_fails_the_run_and_the_next_resumes(system, server, cache):
    texts = numbered(20)
    server.script = lambda call: error(503, "down") if "number 7" in str(call.body) else None
    with pytest.raises(UpstreamFailure, match=r"keeps failing.*503"):
        ask(system(), texts)
    kept = len(cache.stored)
    assert 0 < kept < 20
    server.reset()
    assert_right(ask(system(), texts), texts)
    assert len(server.calls) == 20 - kept


def test_a_call_keeps_its_turn_while_others_get_through(system, server):
    turns = threading.Semaphore(0)
    refusals = [error(429, "slow")] * 4

    def script(call):
        if "unlucky" not in str(call.body):
            turns.acquire(blocking=call.number > 0)
        elif refusals:
            turns.release()
            time.sleep(0.1)  # For the call let through to be answered.
            return refusals.pop()
        return None

    server.script = script
    texts = ["first", "unlucky", *numbered(4)]
    assert_right(ask(system({"SENTIKAPPA_REMOTE_ATTEMPTS": "3"}), texts), texts)


@pytest.mark.parametrize("status", [401, 403, 404, 418])
def test_a_refusal_costs_one_call_and_never_shows_the_key(system, server, cache, caplog, status):
    caplog.set_level(logging.INFO)
    server.script = lambda call: error(status, f"refused {server.key}")
    with pytest.raises(UpstreamFailure, match=str(status)) as failure:
        ask(system(), numbered(20))
    assert (len(server.calls), cache.stored) == (1, {})
    assert server.key not in "".join(traceback.format_exception(failure.value)) + caplog.text


def test_a_400_for_every_text_fails_the_run_and_never_shows_the_key(system, server, cache):
    server.script = lambda call: error(400, f"refused {server.key}")
    with pytest.raises(UpstreamFailure, match="400") as failure:
        ask(system(), numbered(200))
    assert len(server.calls) < 10 and not cache.stored
    assert server.key not in "".join(traceback.format_exception(failure.value))


@pytest.mark.parametrize("body", ["<html>Sign in</html>", {"status": "ok"}, [], None])
def test_a_reply_from_something_else_is_not_cached(system, server, cache, body):
    server.script = lambda call: Reply(200, body)
    with pytest.raises(UpstreamFailure, match="_URL"):
        ask(system(), ["good acme"], "acme")
    assert not cache.stored


def test_an_address_without_a_scheme_names_its_setting(system, server):
    bare = server.url.removeprefix("http://")
    wrong = {"NATURAL_LANGUAGE_UNDERSTANDING_URL": bare, "SENTIKAPPA_LLM_URL": bare}
    with pytest.raises(UpstreamFailure, match="_URL is not a usable URL"):
        ask(system(wrong), ["good"])


def test_calls_overlap(system, server):
    together = threading.Barrier(8, timeout=10)

    def meet(call):
        if call.number:
            together.wait()

    server.script = meet
    ask(system(), numbered(9))
    assert not together.broken


def test_runs_share_the_rate_and_book_many_calls_at_once(system, server):
    pacer = MemoryPacer()
    slow = {"SENTIKAPPA_WATSON_RATE": "100", "SENTIKAPPA_LLM_RATE": "100"}
    started = time.monotonic()
    with ThreadPoolExecutor() as pool:
        halves = [numbered(60)[:30], numbered(60)[30:]]
        list(pool.map(lambda texts: ask(system(slow, pacer=pacer), texts), halves))
    assert len(server.calls) == 60
    assert all(call.time - started >= call.number / 100 for call in server.calls)
    assert len(pacer.bookings) < 30


def test_a_stop_does_not_wait_for_a_call_yet_keeps_its_answer(system, server, cache, monkeypatch):
    monkeypatch.setattr(calls, "_GRACE_SECONDS", 0.01)
    released, committed = threading.Event(), threading.Event()
    server.script = lambda call: None if released.wait(20) else RESET
    monkeypatch.setattr(cache, "put", lambda system, answers: committed.set())

    def advance(count):
        if server.calls:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        system().answer(questions(numbered(50)), advance)
    assert not committed.is_set()
    released.set()
    assert committed.wait(20)
    assert len(server.calls) == 1


def test_a_failed_commit_fails_the_run(system, server, cache, monkeypatch):
    def put(system, answers):
        raise OSError("disk full")

    monkeypatch.setattr(cache, "put", put)
    with pytest.raises(OSError, match="disk full"):
        ask(system(), numbered(20))
    assert len(server.calls) == 1


def test_a_quote_binds_to_the_calls_whether_or_not_they_are_cached(system):
    before = system().check(questions(numbered(3)))
    ask(system(), numbered(3))
    after = system().check(questions(numbered(3)[::-1]))
    assert (before.new_calls, before.further_tries) == (3, 20)
    assert (after.new_calls, after.further_tries, after.digest) == (0, 0, before.digest)
    other = system().check(questions(numbered(291)))
    assert (other.further_tries, other.digest == before.digest) == (29, False)


@pytest.mark.parametrize("fault", [RESET, Reply(504, "<html>")])
@pytest.mark.parametrize("parts", [1, 6])
def test_requests_that_may_be_billed_never_pass_the_quote(system, server, fault, parts):
    server.script = lambda call: fault if call.number % 3 else None
    asked, texts = system(), numbered(30)
    charge = asked.check(questions(texts))
    with pytest.raises(UpstreamFailure, match="further tries"):
        for part in range(parts):
            ask(asked, texts[part::parts])
    assert 30 < len(server.calls) <= charge.new_calls + charge.further_tries == 50


def test_refusals_that_cost_nothing_use_no_tries(system, server):
    faults = [None, error(429, "slow"), error(503, "down")]
    server.script = lambda call: faults[call.number % 3]
    asked = system({"SENTIKAPPA_REMOTE_ATTEMPTS": "30"})
    asked.check(questions(numbered(20)))
    assert_right(ask(asked, numbered(20)), numbered(20))
    assert len(server.calls) > 40


def test_a_429_is_tried_by_the_clock_not_by_the_count(system, server, monkeypatch):
    server.script = lambda call: error(429, "slow") if call.number < 4 else None
    impatient = system({"SENTIKAPPA_REMOTE_ATTEMPTS": "2"})
    assert_right(ask(impatient, ["good"]), ["good"])
    monkeypatch.setattr(calls, "_RATE_LIMIT_SECONDS", 0.02)
    server.script = lambda call: error(429, "slow")
    with pytest.raises(UpstreamFailure, match=r"keeps failing.*429"):
        ask(impatient, ["bad"])


def test_the_first_timeout_is_told(system, server, caplog):
    def script(call):
        if call.number == 0:
            return server.hang(call)
        wait_until(lambda: "gave no reply within 0.5 seconds" in caplog.text, 20)
        return None

    server.script = script
    assert_right(ask(system({"SENTIKAPPA_REMOTE_TIMEOUT_SECONDS": "0.5"}), ["good"]), ["good"])


def test_texts_that_are_not_sent_whole_are_counted(system, name):
    read = {"llm": 10_000, "watson": 50_000}[name]
    assert system().count_cut(Texts(["a" * read, "b" * (read + 1), "b" * (read + 1)])) == 2
