"""A pretrained system behind an API: cached answers first, then new calls up to a cap."""

import hashlib
import json
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Protocol

from pydantic import Field

from sentikappa.core.budget import further_tries
from sentikappa.core.corpus import Question
from sentikappa.core.metering import Charge
from sentikappa.core.systems import Advance, Answer
from sentikappa.errors import InvalidInput
from sentikappa.systems.definition import Options, SystemContext
from sentikappa.systems.remote.calls import Body, Calls, Endpoint


class RemoteOptions(Options):
    max_calls: int = Field(
        5_000, ge=0, description="Refuse to start if more new calls than this are needed."
    )


class Service(Protocol):
    """What is particular to one API."""

    @property
    def name(self) -> str: ...

    @property
    def identity(self) -> str:
        """What decides an answer besides the body, such as the API's version."""

    def body(self, question: Question) -> Body | Answer:
        """What to send, or the answer itself where no call is worth making."""

    def cost(self, bodies: Sequence[Body]) -> float | None:
        """In US dollars at the list price, where there is one."""

    def unavailable_reason(self) -> str | None: ...

    def endpoint(self) -> Endpoint: ...


@dataclass(frozen=True)
class RemoteSystem:
    service: Service
    max_calls: int
    context: SystemContext

    def check(self, questions: Sequence[Question], billed: set[str] | None = None) -> Charge:
        _, bodies = self._plan(questions)
        new = self._new_calls(bodies, self.context.answers.known(list(bodies)))
        if billed is not None:
            new = {key: body for key, body in new.items() if key not in billed}
            billed.update(new)
        price = self.service.cost(list(bodies.values()))
        digest = hashlib.sha256(json.dumps([sorted(bodies), price]).encode()).hexdigest()
        cost = self.service.cost(list(new.values()))
        return Charge(len(new), cost, further_tries(len(new)), digest)

    def answer(self, questions: Sequence[Question], advance: Advance) -> list[Answer]:
        steps, bodies = self._plan(questions)
        answers = self.context.answers.get(list(bodies))
        new = self._new_calls(bodies, answers)
        askers = Counter(steps)
        advance(len(steps) - sum(askers[key] for key in new))
        if new:
            calls = Calls(self.service.name, self.service.endpoint(), self.context, new)
            answers |= calls.make(lambda keys: advance(sum(askers[key] for key in keys)))
        return [step if isinstance(step, Answer) else answers[step] for step in steps]

    def _plan(self, questions: Sequence[Question]) -> tuple[list[str | Answer], dict[str, Body]]:
        """For each question its answer or the key of its call, and each distinct call's body."""
        steps: list[str | Answer] = []
        bodies: dict[str, Body] = {}
        for question in questions:
            if not question.text.strip():
                steps.append(Answer(None, reason="the text is empty"))
            elif isinstance(body := self.service.body(question), Answer):
                steps.append(body)
            else:
                sent = json.dumps([self.service.name, self.service.identity, body], sort_keys=True)
                key = hashlib.sha256(sent.encode()).hexdigest()
                steps.append(key)
                bodies[key] = body
        return steps, bodies

    def _new_calls(self, bodies: dict[str, Body], cached: Container[str]) -> dict[str, Body]:
        """Refuses them if they may not be made."""
        new = {key: body for key, body in bodies.items() if key not in cached}
        calls = "1 new call" if len(new) == 1 else f"{len(new):,} new calls"
        needs = f"`{self.service.name}` needs {calls}"
        if new and (lacking := self.service.unavailable_reason()):
            raise InvalidInput(f"{needs}, but is not set up. {lacking}", field="systems")
        if len(new) > self.max_calls:
            cost = self.service.cost(list(new.values()))
            price = "" if cost is None else f" (about ${max(cost, 0.01):,.2f} at the list price)"
            raise InvalidInput(
                f"{needs}{price}, and its `max_calls` is {self.max_calls:,}.",
                f'To allow them, set that option: {{"name": "{self.service.name}", '
                f'"max_calls": {len(new)}}}.',
                code="too_many_calls",
                field="max_calls",
                calls=len(new),
                cost=cost,
            )
        return new
