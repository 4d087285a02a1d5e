"""How a text spells its target."""

from collections.abc import Sequence

from sentikappa.core.word_lists import bare_word, word_pattern


def find_mentions(text: str, aliases: Sequence[str]) -> tuple[str, list[str]]:
    """The text with the `@` dropped from the aliases, and those as the text spells them."""
    spellings: list[str] = []
    for name in filter(None, map(bare_word, aliases)):
        mention = word_pattern(name)
        spellings += mention.findall(text)
        text = mention.sub(r"\1", text)
    return text, list(dict.fromkeys(spellings))
