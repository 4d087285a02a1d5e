"""IBM Watson Natural Language Understanding: what is asked of it, and what that costs."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from sentikappa.billing.budget import Body, Call
from sentikappa.core.corpus import Question
from sentikappa.core.systems import Answer
from sentikappa.settings import Settings
from sentikappa.systems.definition import Definition, SystemContext
from sentikappa.systems.mentions import find_mentions
from sentikappa.systems.remote.calls import Endpoint
from sentikappa.systems.remote.system import Ask, RemoteOptions, RemoteSystem
from sentikappa.systems.remote.watson_client import (
    API_VERSION,
    KEY_SETTING,
    MOST_CALLS_AT_ONCE,
    URL_SETTING,
    shared_client,
    targets_in,
)

_PRICE_OF_AN_ITEM = 0.003
_CHARACTERS_AN_ITEM = 10_000
_SLOW_CALL_SECONDS = 2
_LANGUAGES = "ar cs da de en es fi fr he hi it ja ko nb nl nn no pl pt ro ru sk sv tr zh"


class WatsonOptions(RemoteOptions):
    fallback: Literal["document"] | None = Field(
        None,
        description="`document` asks about the whole text where it does not name the target. "
        "Otherwise such a row is unanswered and costs no call.",
    )


@dataclass(frozen=True)
class Watson:
    options: WatsonOptions
    context: SystemContext
    name = account = "watson"
    identity = API_VERSION
    characters_read = 50_000

    def body(self, question: Question) -> Body | Answer:
        text, mentions = find_mentions(question.text[: self.characters_read], question.aliases)
        targets = sorted(mentions)
        if question.aliases and not targets and self.options.fallback is None:
            return Answer(None, reason="the text does not name the target")
        return self._body(text, targets, document=not targets)

    def combine(self, asks: Mapping[str, Ask]) -> list[Call]:
        """One call for a text and all its targets: IBM bills by the text."""
        by_text: defaultdict[str, dict[str, Ask]] = defaultdict(dict)
        for key, ask in asks.items():
            by_text[ask.question.text[: self.characters_read]][key] = ask
        return [self._call(text, group) for text, group in by_text.items()]

    def _call(self, text: str, asks: Mapping[str, Ask]) -> Call:
        parts = {key: ask.body for key, ask in asks.items()}
        if len(parts) == 1:
            [body] = parts.values()
            return Call(body, parts)
        aliases = [alias for ask in asks.values() for alias in ask.question.aliases]
        without_at_signs, _ = find_mentions(text, aliases)
        by_part = [targets_in(body) for body in parts.values()]
        targets = sorted({target for own in by_part for target in own})
        return Call(self._body(without_at_signs, targets, document=not all(by_part)), parts)

    def _body(self, text: str, targets: list[str], *, document: bool) -> Body:
        sentiment = {"targets": targets, "document": document} if targets else {"document": True}
        return {
            "text": text,
            "language": self.context.language,
            "features": {"sentiment": sentiment},
        }

    def cost(self, bodies: Sequence[Body]) -> float:
        items = sum(math.ceil(len(body["text"]) / _CHARACTERS_AN_ITEM) for body in bodies)
        return round(items * _PRICE_OF_AN_ITEM, 3)

    def unavailable_reason(self) -> str | None:
        return _unavailable_reason(self.context.settings)

    def endpoint(self) -> Endpoint:
        settings = self.context.settings
        client = shared_client(
            settings.watson_apikey,
            settings.watson_url,
            settings.watson_auth_url,
            settings.remote_timeout_seconds,
        )
        at_once = min(MOST_CALLS_AT_ONCE, math.ceil(settings.watson_rate * _SLOW_CALL_SECONDS))
        return Endpoint(self.name, self.account, client.analyze, settings.watson_rate, at_once)


def _unavailable_reason(settings: Settings) -> str | None:
    needed = {KEY_SETTING: settings.watson_apikey, URL_SETTING: settings.watson_url}
    missing = [name for name, value in needed.items() if not value]
    return f"Set {' and '.join(missing)}, from your instance's credentials." if missing else None


def _build(options: WatsonOptions, context: SystemContext) -> RemoteSystem:
    watson = Watson(options, context)
    return RemoteSystem(watson, options.max_calls, context, watson.combine)


WATSON = Definition(
    name="watson",
    kind="pretrained",
    description="IBM Watson Natural Language Understanding, asked about the target where there "
    "is one. Paid; the texts are sent to IBM.",
    title="Watson",
    summary="IBM's sentiment service, for those who already have an instance.",
    caution="Your texts are sent to IBM, which charges for each.",
    needs_order=True,
    languages=frozenset(_LANGUAGES.split()),
    method=lambda options, context: f"The API's version was {API_VERSION}.",
    options=WatsonOptions,
    build=_build,
    charging=lambda options, context: _build(options, context).check,
    unavailable_reason=_unavailable_reason,
    price_per_call=_PRICE_OF_AN_ITEM,
)
