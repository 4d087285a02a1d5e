"""When two texts, or two targets, are the same for telling rows apart."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from sentikappa.core.targets import name_key

_LINK = re.compile(r"(?:https?://|www\.)\S+")
_ASCII = bytes(range(128))
_ASCII_SPACING_AND_PUNCTUATION = bytes(code for code in _ASCII if not chr(code).isalnum())
_SPREADSHEET_ERROR = re.compile(r"#(?:[¿¡]?[A-ZÀ-Я/0]+[?!]|N/[AD])|Err:\d{3}")
_WORD = re.compile(r"\w+")
_MISTAKEN_FOR_UTF8 = ("cp1252", "latin-1", "mac-roman", "cp1251")
_LONGEST_COMPARED = 1_000


def text_key(text: str) -> str:
    """The text without case, spacing, line ends, links and, if it has letters, punctuation.

    So `:)` is not `:(`. A text that is only a link keeps it. The service stores hashes of these
    keys, so a change here needs a migration.
    """
    is_ascii = text.isascii()
    text = text.lower() if is_ascii else unicodedata.normalize("NFKC", text).casefold()
    if "://" in text or "www." in text:
        text = _LINK.sub("", text).strip() or text
    # As bytes this is several times as fast, and a million texts may be compared.
    letters = text.encode().translate(None, _ASCII_SPACING_AND_PUNCTUATION)
    key = letters.decode()
    if not is_ascii:
        for character in filter(_is_set_aside, set(letters.translate(None, _ASCII).decode())):
            key = key.replace(character, "")
    return key if key[:1].isalpha() or any(map(str.isalpha, key)) else "".join(text.split())


@lru_cache(maxsize=4096)
def target_key(aliases: tuple[str, ...]) -> str:
    """The same for a target's names in any order, and for a sheet's cell that lists them."""
    names = {name_key(name) for name in ",".join(aliases).split(",")}
    return ",".join(sorted(names - {""}))


def is_lost(text: str) -> bool:
    """Whether nothing is left to compare: the cell is blank, or an error such as `#NAME?`."""
    return not text.strip() or _SPREADSHEET_ERROR.fullmatch(text.strip()) is not None


def is_damaged_copy(copy: str, text: str) -> bool:
    """Whether a spreadsheet may have made `copy` of `text`, by cutting it or by its encoding."""
    copy, text = copy[:_LONGEST_COMPARED], text[: 2 * _LONGEST_COMPARED]
    # The last character may be half of one, or of a link.
    start = text_key(copy.rstrip(".… ")[:-1] if len(copy) > 10 else copy)
    if any(text_key(form).startswith(start) for form in _forms(text)):
        return True
    # Whatever became of a few accents or emoji, the letters between them are still there.
    plain, plain_copy = _ascii_letters(text), _ascii_letters(copy)
    is_mostly_ascii = 2 * len(plain) > len(text_key(text))
    return is_mostly_ascii and bool(plain_copy) and plain.startswith(plain_copy)


def share_of_words_kept(copy: str, text: str) -> float:
    """The share of the copy's words that the text has, after a tool may have cleaned it."""
    words = _WORD.findall(copy[:_LONGEST_COMPARED].casefold())
    known = set(_WORD.findall(text[: 2 * _LONGEST_COMPARED].casefold()))
    return sum(word in known for word in words) / len(words) if words else 0


@cache
def _is_set_aside(character: str) -> bool:
    """Punctuation, spaces and invisible marks are. Emoji and the vowel signs of Hindi are not."""
    category = unicodedata.category(character)
    is_variant_selector = "\ufe00" <= character <= "\ufe0f"
    return category[0] in "PZ" or category in ("Cc", "Cf") or is_variant_selector


def _forms(text: str) -> Iterator[str]:
    """The text, and what wrong encodings make of it."""
    yield text
    if not text.isascii():
        yield from (text.encode().decode(encoding, "replace") for encoding in _MISTAKEN_FOR_UTF8)
        yield from (text.encode(x, "replace").decode(x) for x in ("cp1252", "ascii"))
        yield unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _ascii_letters(text: str) -> str:
    return "".join(x for x in _LINK.sub("", text.lower()) if x.isascii() and x.isalnum())
