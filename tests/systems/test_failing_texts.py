"""A text on which a chat model keeps failing is an unanswered row, if others succeed."""

import pytest

from sentikappa.errors import UpstreamFailure
from sentikappa.systems.remote import calls
from tests.support.stand_ins import SPACES, ChatStandIn, Reply, chat_reply, data_in, error
from tests.support.systems import MemoryAnswers, ask, build, numbered, questions

BLANK = chat_reply("")
UNKNOWN_FILTER = Reply(400, {"error": {"code": "data_inspection_failed", "message": "No."}})
FAULTS = {
    "blank": (BLANK, "the reply is empty", 2),
    "no content": (chat_reply(None), "the reply is empty", 2),
    "no choice": (Reply(200, {"choices": []}), "the reply is empty", 2),
    "no choices": (Reply(200, {"object": "chat.completion"}), "the reply is empty", 2),
    "451": (error(451, "Blocked."), "the service refused the text (451)", 1),
    "named 400": (UNKNOWN_FILTER, "the service refused the text (data_inspection_failed)", 1),
    "policy": (
        Reply(400, {"error": {"code": "invalid_prompt", "message": "Against the usage policy."}}),
        "the service refused the text (invalid_prompt)",
        1,
    ),
    "400": (error(400, "Content Exists Risk"), "the service refused the text (400)", 1),
    "422": (Reply(422, {"detail": [{"input": "odd 0"}]}), "the service refused the text (422)", 1),
    "late 400": (Reply(200, {"error": {"code": 400}}), "the service refused the text (400)", 1),
    "context": (error(400, "Over the context length."), "the text is too long for the model", 1),
}
IMPATIENT = {"SENTIKAPPA_REMOTE_TIMEOUT_SECONDS": "1", "SENTIKAPPA_REMOTE_ATTEMPTS": "1"}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(calls, "_FIRST_BACKOFF_SECONDS", 0.001)
    with ChatStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def run(server):
    """Quotes the texts and then asks about them in parts, as a job does. Runs share a cache."""
    cache = MemoryAnswers()

    def run(*parts, **settings):
        llm = build("llm", server.environment | settings, answers=cache)
        charge = llm.check(questions([text for part in parts for text in part]))
        server.calls.clear()
        try:
            return [answer.reason for part in parts for answer in ask(llm, part)]
        finally:
            assert len(server.calls) <= charge.new_calls + charge.further_tries

    return run


def odd(count):
    return [f"odd {number}" for number in range(count)]


def fail_odd_texts(server, reply):
    server.script = lambda call: reply if data_in(call)["text"].startswith("odd") else None


def sent(server, text):
    return sum(data_in(call)["text"] == text for call in server.calls)


@pytest.mark.parametrize(("reply", "reason", "tries"), FAULTS.values(), ids=FAULTS)
def test_a_few_failing_texts_are_unanswered_until_the_fault_is_mended(
    server, run, reply, reason, tries
):
    texts = [*odd(4), *numbered(16)]
    fail_odd_texts(server, reply)
    for paid_for in (16, 0):
        assert run(texts) == [reason] * 4 + [None] * 16
        assert len(server.calls) == paid_for + 4 * tries
    server.reset()
    assert run(texts) == [None] * 20


@pytest.mark.parametrize("reply", [BLANK, UNKNOWN_FILTER])
def test_over_a_fifth_fail_the_run(server, run, reply):
    fail_odd_texts(server, reply)
    with pytest.raises(UpstreamFailure, match=r"over a fifth of the 20 texts.*SENTIKAPPA_LLM_"):
        run([*numbered(15), *odd(5)])


@pytest.mark.parametrize("reply", [BLANK, UNKNOWN_FILTER])
def test_the_fifth_and_the_further_tries_are_those_of_the_whole_run(server, run, reply):
    fail_odd_texts(server, reply)
    bad = odd(30)
    for _ in range(2):
        reasons = run(bad[:15], numbered(120), bad[15:])
        assert [reason is None for reason in reasons] == [False] * 15 + [True] * 120 + [False] * 15


@pytest.mark.parametrize("reply", [BLANK, UNKNOWN_FILTER])
@pytest.mark.parametrize("count", [1, 500])
def test_a_fault_of_every_text_fails_the_run_within_twenty_calls(server, run, reply, count):
    server.script = lambda call: reply
    with pytest.raises(UpstreamFailure, match=r"harmless text.*SENTIKAPPA_LLM_"):
        run(numbered(count))
    assert len(server.calls) <= 20


def test_a_service_that_starts_to_refuse_everything_fails_the_run(server, run):
    server.script = lambda call: error(400, "No credit is left.") if call.number >= 170 else None
    with pytest.raises(UpstreamFailure, match="No credit is left"):
        run(numbered(200), SENTIKAPPA_LLM_CALLS_AT_ONCE="1")


def test_a_lone_refused_text_is_told_from_a_wrong_setting(server, run):
    fail_odd_texts(server, UNKNOWN_FILTER)
    assert "refused the text" in run(odd(1))[0]


def test_a_text_that_never_ends_is_unanswered_after_a_second_try(server, run):
    fail_odd_texts(server, SPACES)
    reasons = run([*numbered(5), *odd(1)], **IMPATIENT)
    assert reasons == [None] * 5 + ["the service gave no reply in time"]
    assert sent(server, "odd 0") == 2


def test_a_service_that_hangs_near_the_end_drops_no_row(server, run):
    server.script = lambda call: SPACES if call.number >= 18 else None
    with pytest.raises(UpstreamFailure, match=r"keeps failing.*no reply within"):
        run(numbered(20), **IMPATIENT)


@pytest.mark.parametrize("status", [429, 500, 502])
def test_a_passing_fault_of_one_text_is_never_an_unanswered_row(server, run, monkeypatch, status):
    monkeypatch.setattr(calls, "_RATE_LIMIT_SECONDS", 0)
    fail_odd_texts(server, error(status, "Later."))
    with pytest.raises(UpstreamFailure, match=str(status)):
        run([*numbered(19), *odd(1)])


def test_a_403_is_the_text_s_fault_while_the_key_works(server, run):
    texts = [*numbered(16), *odd(3)]
    fail_odd_texts(server, error(403, "Blocked by a guardrail."))
    for _ in range(2):
        assert run(texts) == [None] * 16 + ["the service refused the text (403)"] * 3
    server.script = lambda call: error(403, "The key was revoked.")
    with pytest.raises(UpstreamFailure, match="answered 403") as failure:
        run(texts)
    assert (len(server.calls), "API_KEY" in failure.value.advice) == (2, True)
