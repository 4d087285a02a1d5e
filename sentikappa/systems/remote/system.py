"""A pretrained system behind an API: cached answers first, then new calls up to a cap."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeAlias

from pydantic import Field

from sentikappa.billing.budget import Body, Call, Tally, further_tries
from sentikappa.billing.charges import Charge
from sentikappa.core.corpus import Question, Texts
from sentikappa.core.systems import Advance, Answer
from sentikappa.errors import InvalidInput
from sentikappa.systems.definition import Options, SystemContext
from sentikappa.systems.remote.calls import Calls, Endpoint


class RemoteOptions(Options):
    max_calls: int = Field(
        5_000, ge=0, description="Refuse to start if more new calls than this are needed."
    )


class Provider(Protocol):
    """What is particular to one API."""

    @property
    def name(self) -> str: ...

    @property
    def account(self) -> str:
        """What a run's tries are counted by: the service, or one model of it."""

    @property
    def identity(self) -> str:
        """What decides an answer besides the body, such as the API's version."""

    @property
    def characters_read(self) -> int:
        """How much of a text is sent."""

    def body(self, question: Question) -> Body | Answer:
        """What to send, or the answer itself where no call is worth making."""

    def cost(self, bodies: Sequence[Body]) -> float | None:
        """In US dollars at the list price, where there is one."""

    def unavailable_reason(self) -> str | None:
        """What must be set before a new call can be made, as a sentence."""

    def endpoint(self) -> Endpoint:
        """Asked for only when there are calls to make."""


class Ask(NamedTuple):
    """A question, and the body that would ask it alone."""

    question: Question
    body: Body


Combine: TypeAlias = Callable[[Mapping[str, Ask]], list[Call]]
"""Puts questions, given under their answers' keys, into as few calls as the service allows."""


def one_call_each(asks: Mapping[str, Ask]) -> list[Call]:
    return [Call(body, {key: body}) for key, (_, body) in asks.items()]


@dataclass(frozen=True)
class RemoteSystem:
    """An answer is cached as if it had been asked for alone, whatever call brought it."""

    provider: Provider
    max_calls: int
    context: SystemContext
    combine: Combine = one_call_each

    def check(self, questions: Sequence[Question], billed: set[str] | None = None) -> Charge:
        _, asks = self._plan(questions)
        missing = _without(asks, self.context.answers.known(list(asks)))
        self._refuse_if_not_allowed(self.combine(missing))
        if billed is not None:
            missing = _without(missing, billed)
            billed.update(missing)
        new = self.combine(missing)
        digest = _hash(sorted(asks), self._cost(asks.values()))
        self.context.budget.allow(self.provider.account, digest, len(new))
        tally = self.context.budget.tallies[self.provider.account]
        tally.asked.update(asks)
        tally.quoted_calls.update((key, call) for call in new for key in call.parts)
        return Charge(len(new), self._cost(new), further_tries(len(new)), digest)

    def answer(self, questions: Sequence[Question], advance: Advance) -> list[Answer]:
        steps, asks = self._plan(questions)
        answers = self.context.answers.get(list(asks))
        quoted = self.context.budget.tallies.get(self.provider.account)
        # Without a quote, as when a model is served, each request is a run of its own.
        tally = quoted or Tally()
        answers = {key: tally.uncached[key] for key in asks if key in tally.uncached} | answers
        missing = _without(asks, answers)
        new = self._calls_for(missing, tally)
        self._refuse_if_not_allowed(new)
        if not quoted:
            tally.further_tries = further_tries(len(new))
        tally.asked.update(asks)
        tally.note(answers.values())
        askers = Counter(step for step in steps if step in missing)
        advance(len(steps) - askers.total())
        if new:
            calls = Calls(self.provider.endpoint(), self.context, new, tally)
            bought = calls.make(lambda keys: advance(sum(askers.pop(key, 0) for key in keys)))
            answers = bought | answers
        return [step if isinstance(step, Answer) else answers[step] for step in steps]

    def count_cut(self, inputs: Texts) -> int:
        return sum(len(text) > self.provider.characters_read for text in inputs.texts)

    def _plan(self, questions: Sequence[Question]) -> tuple[list[str | Answer], dict[str, Ask]]:
        """For each question its answer or its answer's key, and what each distinct key asks."""
        steps: list[str | Answer] = []
        asks: dict[str, Ask] = {}
        for question in questions:
            if not question.text.strip():
                steps.append(Answer(None, reason="the text is empty"))
            elif isinstance(body := self.provider.body(question), Answer):
                steps.append(body)
            else:
                key = _hash(self.provider.name, self.provider.identity, body)
                steps.append(key)
                asks[key] = Ask(question, body)
        return steps, asks

    def _calls_for(self, missing: Mapping[str, Ask], tally: Tally) -> list[Call]:
        quoted = [tally.quoted_calls[key] for key in missing if key in tally.quoted_calls]
        distinct = {tuple(call.parts): call for call in quoted}
        return [*distinct.values(), *self.combine(_without(missing, tally.quoted_calls))]

    def _cost(self, requests: Iterable[Ask | Call]) -> float | None:
        return self.provider.cost([request.body for request in requests])

    def _refuse_if_not_allowed(self, new: Sequence[Call]) -> None:
        calls = "1 new call" if len(new) == 1 else f"{len(new):,} new calls"
        needs = f"`{self.provider.name}` needs {calls}"
        if new and (reason := self.provider.unavailable_reason()):
            cause = f"{needs}, but is not set up."
            raise InvalidInput(cause, reason, code="system_unavailable", field="systems")
        if len(new) > max(self.max_calls, self.context.budget.agreed_calls):
            cost = self._cost(new)
            price = "" if cost is None else f" (about ${max(cost, 0.01):,.2f} at the list price)"
            raise InvalidInput(
                f"{needs}{price}, and its cap is {self.max_calls:,}.",
                f'To allow them, raise $max_calls: {{"name": "{self.provider.name}", '
                f'"max_calls": {len(new)}}}.',
                code="too_many_calls",
                field="max_calls",
                calls=len(new),
                cost=cost,
            )


def _without(asks: Mapping[str, Ask], keys: Container[str]) -> dict[str, Ask]:
    return {key: ask for key, ask in asks.items() if key not in keys}


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
