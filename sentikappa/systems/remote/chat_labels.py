"""Finds the one label in what a chat model wrote."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from sentikappa.core.labels import is_number

_CHARACTERS_READ = 5_000
_THOUGHT_END = re.compile(r"</(?:think|thinking|thought)>|\[/THINK\]", re.I)
_THOUGHT_START = re.compile(r"<(?:think|thinking|thought)>|\[THINK\]", re.I)
_NAMES = "sentiment|label|answer|rating|emotion"
_SENTENCE_END = re.compile(r"\n|[.!;](?!\d)| [-–—] | \(|, (?=because|since)")
_DOUBT = re.compile(
    r"\b(?:not?|nor|non|neither|never|cannot|hardly|whether|if|than)\b|n['’]t", re.I
)


class LabelFinder:
    """Finds nothing, rather than guess, in a reply that gives several labels or denies one."""

    def __init__(self, labels: Sequence[str]) -> None:
        keeps_case = len({label.lower() for label in labels}) < len(labels)
        # The longest first, so that "very negative" is not taken for "negative".
        self._places = sorted(range(len(labels)), key=lambda place: -len(labels[place]))
        either = "|".join(f"({re.escape(labels[place])})" for place in self._places)
        label = rf"(?<![^\W_])(?<![-−])(?{'-i' if keeps_case else 'i'}:{either})(?![^\W_])"
        lead_in = rf"(?i:(?:the )?(?:{_NAMES})(?: is)?[\W_]+?)?"
        unit = r"(?i:(?: ?/ ?\d+| out of \d+)?(?: stars?)?)"
        self._mention = re.compile(label)
        self._statement = re.compile(rf"[\W_]*?{lead_in}{label}{unit}[\W_]*")
        self._numbers = any(map(is_number, labels))

    def find(self, reply: str, *, whole: bool = True) -> int | None:
        """The label's position. A reply that is not `whole` must begin with it."""
        reply = _THOUGHT_END.split(reply)[-1]
        if _THOUGHT_START.search(reply):
            return None
        reply = reply.strip()[:_CHARACTERS_READ].replace("−", "-")
        if (alone := self._stated(reply)) is not None:
            return alone
        parts = _json_values(reply) or _SENTENCE_END.split(reply)
        parts = [part for part in parts if re.search(r"\w", part)]
        stated = [self._stated(part) for part in parts]
        if len(found := {place for place in stated if place is not None}) > 1:
            return None
        # An explanation beside a stated label may mention others.
        if found and (stated[0] is not None or (whole and stated[-1] is not None)):
            return found.pop()
        # A number in a sentence may count anything.
        mentions = [] if self._numbers or not whole else list(self._mention.finditer(reply))
        if len({self._place(mention) for mention in mentions}) != 1:
            return None
        sentence = _SENTENCE_END.split(reply[: mentions[0].start()])[-1]
        return None if _DOUBT.search(sentence) else self._place(mentions[0])

    def _stated(self, part: str) -> int | None:
        """Of a part that is a label and no more, such as "Sentiment: **positive**"."""
        match = self._statement.fullmatch(part) if len(part) < 300 else None
        return match and self._place(match)

    def _place(self, match: re.Match[str]) -> int:
        assert match.lastindex is not None
        return self._places[match.lastindex - 1]


def _json_values(reply: str) -> list[str]:
    """Those named as the label, in a reply that holds a JSON object."""
    with suppress(ValueError, RecursionError):
        found = json.loads(reply[reply.index("{") : reply.rindex("}") + 1])
        return [str(value) for name, value in found.items() if re.fullmatch(_NAMES, name, re.I)]
    return []
