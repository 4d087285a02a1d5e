"""How a text spells its target."""

from collections.abc import Sequence

from sentikappa.core.word_lists import word_finders


def find_mentions(text: str, aliases: Sequence[str]) -> tuple[str, list[str]]:
    """The text with the `@` dropped from the aliases, and those as the text spells them."""
    spellings: list[str] = []
    for finder in word_finders(tuple(aliases)):
        spellings += (text[start:end] for start, end in finder.spans(text))
        text = finder.without_at_signs(text)
    return text, list(dict.fromkeys(spellings))
