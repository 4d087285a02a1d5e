"""A pretrained system behind an API: cached answers first, then new calls up to a cap."""

import hashlib
import json
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Protocol

from pydantic import Field

from sentikappa.billing.budget import Tally, further_tries
from sentikappa.billing.charges import Charge
from sentikappa.core.corpus import Question, Texts
from sentikappa.core.systems import Advance, Answer
from sentikappa.errors import InvalidInput
from sentikappa.systems.definition import Options, SystemContext
from sentikappa.systems.remote.calls import Body, Calls, Endpoint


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


@dataclass(frozen=True)
class RemoteSystem:
    provider: Provider
    max_calls: int
    context: SystemContext

    def check(self, questions: Sequence[Question], billed: set[str] | None = None) -> Charge:
        _, bodies = self._plan(questions)
        new = self._new_calls(bodies, self.context.answers.known(list(bodies)))
        if billed is not None:
            new = {key: body for key, body in new.items() if key not in billed}
            billed.update(new)
        digest = _hash(sorted(bodies), self.provider.cost(list(bodies.values())))
        self.context.budget.allow(self.provider.account, digest, len(new))
        self.context.budget.tallies[self.provider.account].asked.update(bodies)
        cost = self.provider.cost(list(new.values()))
        return Charge(len(new), cost, further_tries(len(new)), digest)

    def answer(self, questions: Sequence[Question], advance: Advance) -> list[Answer]:
        steps, bodies = self._plan(questions)
        answers = self.context.answers.get(list(bodies))
        quoted = self.context.budget.tallies.get(self.provider.account)
        if quoted:
            answers = {x: quoted.uncached[x] for x in bodies if x in quoted.uncached} | answers
        new = self._new_calls(bodies, answers)
        # Without a quote, as when a model is served, each request is a run of its own.
        tally = quoted or Tally(further_tries(len(new)))
        tally.asked.update(bodies)
        tally.note(answers.values())
        askers = Counter(steps)
        advance(len(steps) - sum(askers[key] for key in new))
        if new:
            calls = Calls(self.provider.endpoint(), self.context, new, tally)
            answers |= calls.make(lambda keys: advance(sum(askers[key] for key in keys)))
        return [step if isinstance(step, Answer) else answers[step] for step in steps]

    def count_cut(self, inputs: Texts) -> int:
        return sum(len(text) > self.provider.characters_read for text in inputs.texts)

    def _plan(self, questions: Sequence[Question]) -> tuple[list[str | Answer], dict[str, Body]]:
        """For each question its answer or the key of its call, and each distinct call's body."""
        steps: list[str | Answer] = []
        bodies: dict[str, Body] = {}
        for question in questions:
            if not question.text.strip():
                steps.append(Answer(None, reason="the text is empty"))
            elif isinstance(body := self.provider.body(question), Answer):
                steps.append(body)
            else:
                key = _hash(self.provider.name, self.provider.identity, body)
                steps.append(key)
                bodies[key] = body
        return steps, bodies

    def _new_calls(self, bodies: dict[str, Body], cached: Container[str]) -> dict[str, Body]:
        """Refuses them if they may not be made."""
        new = {key: body for key, body in bodies.items() if key not in cached}
        calls = "1 new call" if len(new) == 1 else f"{len(new):,} new calls"
        needs = f"`{self.provider.name}` needs {calls}"
        if new and (reason := self.provider.unavailable_reason()):
            cause = f"{needs}, but is not set up."
            raise InvalidInput(cause, reason, code="system_unavailable", field="systems")
        if len(new) > max(self.max_calls, self.context.budget.agreed_calls):
            cost = self.provider.cost(list(new.values()))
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
        return new


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
