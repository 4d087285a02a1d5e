"""Many calls to one service: concurrent, paced, retried, and committed as they arrive."""

import math
import random
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from typing import TypeAlias

from sentikappa.billing.budget import Body, Call, Tally
from sentikappa.billing.charges import Trouble
from sentikappa.core.systems import Answer
from sentikappa.errors import UpstreamFailure
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.remote.faults import FailedCall, NoLabel, TransientError
from sentikappa.systems.remote.pacing import Slots

Answers: TypeAlias = dict[str, Answer]
"""By cache key."""
Outcome: TypeAlias = Answers | NoLabel | FailedCall

_REPORT_SECONDS = 0.2
_GRACE_SECONDS = 1.0
_FIRST_BACKOFF_SECONDS = 0.25
_LONGEST_BACKOFF_SECONDS = 8.0
_LONGEST_RETRY_AFTER_SECONDS = 120.0
_RATE_LIMIT_SECONDS = 65.0
"""Many limits are by the minute, so a 429 is tried for longer than that."""
_MOST_REPLIES_WITHOUT_A_LABEL = 20
_FAILED_TEXTS_BEFORE_A_CHECK = 8
"""After so many in a row, the fault may well be the service's."""
_CHECK = "check"
"""Stands for the cache key of the call that checks the service, whose answer is not kept."""
_TIMEOUT_ADVICE = (
    "Raise SENTIKAPPA_REMOTE_TIMEOUT_SECONDS, or lower SENTIKAPPA_LLM_CALLS_AT_ONCE for a slow "
    "server."
)
_RESUMES = "The answers so far are cached, so trying again resumes here."


@dataclass(frozen=True)
class Endpoint:
    system: str
    account: str
    """Whose tries in the budget it spends."""
    send: Callable[[Call], Outcome]
    """One try, from any thread. Raises `TransientError` or `UpstreamFailure`."""
    rate: float
    """Calls a second, over all workers."""
    calls_at_once: int
    harmless_body: Body | None = None
    """A call that any working service answers. With one, a text that keeps failing while the
    service works is an unanswered row. Without, it fails the run."""


class Calls:
    """One run through a list of calls."""

    def __init__(
        self, endpoint: Endpoint, context: SystemContext, calls: Sequence[Call], tally: Tally
    ) -> None:
        self._endpoint = endpoint
        self._context = context
        self._tally = tally
        self._timeout = context.settings.remote_timeout_seconds
        self._waiting = deque(calls)
        self._total, self._finished = len(calls), 0
        self._answers: Answers = {}
        self._without_a_label = 0
        self._outcomes: SimpleQueue[Answers | Exception] = SimpleQueue()
        self._troubles: dict[str, Trouble] = {}
        self._stopped = Event()
        self._threads: list[Thread] = []
        self._slots = Slots(context.pacer, endpoint.system, endpoint.rate, len(calls))
        self._quoted = context.budget.allowed(endpoint.account) is not None
        self._failed_in_a_row = 0
        self._last_success_sent = -math.inf
        self._checking = Lock()
        self._wanting_a_try: set[str] = set()
        self._drawn = 0
        self._drawing = Lock()
        self._uncommitted: deque[tuple[str, Answer]] = deque()
        self._committing = Lock()

    def make(self, report: Callable[[list[str]], None]) -> Answers:
        """`report` hears of finished keys, or of none, several times a second. It may raise."""
        with self._context.watch_calls() as tell:
            try:
                # Calls go one at a time until one works, so that a wrong setting costs little.
                self._hire(1)
                while self._finished < self._total:
                    report(self._collect())
                    troubles = list(self._troubles.values())
                    tell(max(troubles, key=lambda trouble: trouble.timed_out, default=None))
                    if self._answers and (self._tally.proven or not self._without_a_label):
                        self._hire(min(self._endpoint.calls_at_once, self._total - 1))
            finally:
                self._stopped.set()
                # Calls in flight are paid for. A thread that outlasts this still commits its own.
                deadline = time.monotonic() + _GRACE_SECONDS
                for thread in self._threads:
                    thread.join(max(0, deadline - time.monotonic()))
        return self._answers

    def _hire(self, count: int) -> None:
        while len(self._threads) < count:
            thread = Thread(target=self._work, name=f"{self._endpoint.system}-call", daemon=True)
            thread.start()
            self._threads.append(thread)

    def _collect(self) -> list[str]:
        try:
            outcome = self._outcomes.get(timeout=_REPORT_SECONDS)
        except Empty:
            return []
        if isinstance(outcome, Exception):
            raise outcome
        self._answers |= outcome
        self._finished += 1
        return list(outcome)

    def _work(self) -> None:
        while not self._stopped.is_set():
            try:
                call = self._waiting.popleft()
            except IndexError:
                return
            try:
                if answers := self._ask(call):
                    self._troubles.pop(call.key, None)
                    self._outcomes.put(answers)
            except Exception as error:
                self._stopped.set()
                self._outcomes.put(error)

    def _ask(self, call: Call) -> Answers | None:
        """None if the run stops first."""
        outcome = self._try(call)
        if (
            isinstance(outcome, FailedCall)
            and outcome.worth_a_second_try
            and self._tally.take_further_try()
        ):
            outcome = self._try(call)
        if outcome is None or isinstance(outcome, dict):
            return outcome
        if self._stopped.is_set():
            return None
        self._without_a_label += 1
        if isinstance(outcome, FailedCall):
            self._blame_the_text(outcome)
        else:
            self._stop_if_no_reply_has_a_label(outcome)
        unanswered = dict.fromkeys(call.parts, Answer(None, reason=outcome.reason))
        self._tally.uncached.update(unanswered)
        return unanswered

    def _try(self, call: Call) -> Outcome | None:
        sent = time.monotonic()
        outcome = self._send(call)
        if isinstance(outcome, FailedCall) and outcome.timed_out:
            # A service that hangs must not be taken for a text that it cannot finish.
            self._check_the_service(time.monotonic() - self._timeout)
        if isinstance(outcome, FailedCall) and outcome.may_be_a_setting:
            if not self._tally.proven:
                raise UpstreamFailure(f"`{self._endpoint.system}` {outcome.what}.", outcome.advice)
            self._check_the_service(sent)
        return outcome

    def _send(self, call: Call) -> Outcome | None:
        """Sends until no passing fault is in the way, and commits an answer."""
        key, backoff, spent = call.key, _FIRST_BACKOFF_SECONDS, True
        failures, answered, since = 0, self._finished, time.monotonic()
        while self._slots.wait_for_one(self._stopped):
            # Another run over the same texts may have paid for it by now.
            cached = {} if key == _CHECK else self._context.answers.get(list(call.parts))
            if len(cached) == len(call.parts):
                self._tally.note(cached.values())
                return cached
            if spent and self._quoted:
                self._draw(key)
            try:
                return self._send_once(call)
            except TransientError as fault:
                message = f"`{self._endpoint.system}` {fault.what}."
                self._troubles[key] = Trouble(message, fault.timed_out)
                reached_the_model = fault.timed_out and fault.billed
                if reached_the_model and self._endpoint.harmless_body and key != _CHECK:
                    return FailedCall(
                        "the service gave no reply in time",
                        fault.what,
                        _TIMEOUT_ADVICE,
                        worth_a_second_try=True,
                        timed_out=True,
                    )
                # While other calls get through, the service is up and this one keeps its turn.
                if answered != self._finished:
                    failures, answered, since = 0, self._finished, time.monotonic()
                failures, spent = failures + 1, fault.billed
                self._give_up_if_hopeless(fault, failures, time.monotonic() - since)
                self._stopped.wait(max(fault.wait, backoff * random.uniform(0.5, 1)))
                backoff = min(2 * backoff, _LONGEST_BACKOFF_SECONDS)
        return None

    def _send_once(self, call: Call) -> Outcome:
        sent = time.monotonic()
        outcome = self._endpoint.send(call)
        if not isinstance(outcome, FailedCall):
            self._last_success_sent = max(self._last_success_sent, sent)
            self._failed_in_a_row = 0
        if isinstance(outcome, dict) and call.key != _CHECK:
            self._tally.note(outcome.values())
            self._commit(outcome)
        return outcome

    def _blame_the_text(self, failure: FailedCall) -> None:
        """Raises if the fault is the service's or a setting's after all."""
        allowed = max(1, len(self._tally.asked) // 5)
        if self._tally.count_failed_text() > allowed:
            raise UpstreamFailure(
                f"`{self._endpoint.system}` fails on over a fifth of the "
                f"{len(self._tally.asked):,} texts, and scores on the rest could mislead. The last "
                f"time, it {failure.what}.",
                failure.advice,
                code="too_many_failed_texts",
            )
        self._failed_in_a_row += 1
        nothing_to_go_by = not self._tally.proven and not self._waiting
        if nothing_to_go_by or self._failed_in_a_row >= _FAILED_TEXTS_BEFORE_A_CHECK:
            self._check_the_service(time.monotonic())

    def _check_the_service(self, since: float) -> None:
        """Raises unless it works. A call that was sent after `since` and succeeded shows that."""
        body = self._endpoint.harmless_body
        assert body is not None
        with self._checking:
            if self._last_success_sent > since or not self._tally.take_further_try():
                return
            try:
                outcome = self._send(Call(body, {_CHECK: body}))
                self._troubles.pop(_CHECK, None)
                if isinstance(outcome, FailedCall):
                    raise UpstreamFailure(
                        f"`{self._endpoint.system}` fails even on a short, harmless text: it "
                        f"{outcome.what}.",
                        outcome.advice,
                    )
            except Exception:
                self._stopped.set()  # Before the next thread in line repeats the check.
                raise

    def _stop_if_no_reply_has_a_label(self, reply: NoLabel) -> None:
        if not self._tally.proven and self._without_a_label >= _MOST_REPLIES_WITHOUT_A_LABEL:
            raise UpstreamFailure(
                f"The first {self._without_a_label} replies of `{self._endpoint.system}` hold no "
                f"label, so the run stops. In the last, {reply.reason}: {reply.quoted}.",
                reply.advice,
                code="no_labels",
            )

    def _give_up_if_hopeless(self, fault: TransientError, failures: int, seconds: float) -> None:
        patient = fault.rate_limited and seconds < _RATE_LIMIT_SECONDS
        if fault.wait > _LONGEST_RETRY_AFTER_SECONDS:
            cause = f"asks for a pause of {fault.wait:,.0f} seconds. It {fault.what}"
        elif failures >= self._context.settings.remote_attempts and not patient:
            cause = f"keeps failing. The last time, it {fault.what}"
        elif fault.billed and not self._tally.take_further_try():
            raise self._out_of_tries(f" The last time, it {fault.what}.") from None
        else:
            return
        cause = f"`{self._endpoint.system}` {cause}."
        raise UpstreamFailure(cause, _RESUMES, code="service_failing") from None

    def _draw(self, key: str) -> None:
        """Takes a try before it is sent, so that a crash cannot hide it. In a job that is a
        database write, so one thread draws for all that are waiting."""
        self._wanting_a_try.add(key)
        with self._drawing:
            wanted, budget = len(self._wanting_a_try), self._context.budget
            self._drawn = self._drawn or budget.draw(self._endpoint.account, wanted)
            if not self._drawn:
                raise self._out_of_tries()
            self._drawn -= 1
            self._wanting_a_try.remove(key)

    def _out_of_tries(self, last_fault: str = "") -> UpstreamFailure:
        return UpstreamFailure(
            f"`{self._endpoint.system}` has used up its further tries on requests that may have "
            f"been billed but brought no answer, so the run stops.{last_fault}",
            _RESUMES,
            code="tries_used_up",
        )

    def _commit(self, answers: Mapping[str, Answer]) -> None:
        """Answers that arrive during one commit share the next."""
        self._uncommitted.extend(answers.items())
        with self._committing:
            group = dict(self._uncommitted.popleft() for _ in range(len(self._uncommitted)))
            if group:
                self._context.answers.put(self._endpoint.system, group)
