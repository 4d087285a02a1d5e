"""Twitter's elements: hashtags, mentions and links."""

import re
from collections.abc import Collection
from dataclasses import replace

from app.core.corpus import Texts
from app.core.protocol import Element

MARKS: dict[Element, str] = {"hashtags": "#", "mentions": "@", "urls": "http"}
"""A token is an element if it contains the mark."""

_TOKEN = re.compile(r"(\S+)(\s*)")
_HANDLE = re.compile(r"@(\w+)")


def strip_elements(inputs: Texts, elements: Collection[Element]) -> Texts:
    """The texts without those elements. A mention of the target stays, without its `@`."""
    if not elements:
        return inputs
    marks = [MARKS[element] for element in elements]
    return replace(inputs, texts=[_strip(*question, marks) for question in inputs.questions()])


def _strip(text: str, aliases: tuple[str, ...], marks: list[str]) -> str:
    def marked(part: str) -> bool:
        lowered = part.lower()
        return any(mark in lowered for mark in marks)

    if not marked(text):
        return text
    if "@" in marks:
        names = {alias.removeprefix("@").casefold() for alias in aliases}
        text = _HANDLE.sub(lambda found: found[1 if found[1].casefold() in names else 0], text)
    return _TOKEN.sub(lambda found: "" if marked(found[1]) else found[0], text).strip()
