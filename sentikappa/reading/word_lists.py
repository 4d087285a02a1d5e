"""A word list as a request gives it: names, each with the words that mention it."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, TypeAlias

from pydantic import BeforeValidator

from sentikappa.core.values import value_key
from sentikappa.core.word_lists import bare_word

MOST_NAMES, MOST_WORDS, LONGEST_WORD = 100, 2_000, 100
_LONGEST_LIST = 1_000_000
_CONTROL_OR_BROKEN = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_SEPARATOR = re.compile(r"[,，،、；؛]| OR |;(?!-?[()])")  # The semicolon of ";)" parts nothing.
_QUOTED = re.compile(r"[\"“„«'‘]\s*(.+?)\s*[\"”“»'’](\*?)")
_MISPLACED_STAR = re.compile(r"^\*+[^\W\d]|[^\W\d]{2}\*[,;]?\s")
_FORMS = 'Give names with their words, as {"bags": ["bag*", "luggage"]}, or a list of names'


def parse_word_list(given: object) -> dict[str, list[str]]:
    """Each name with its words. Raises `ValueError`, for pydantic, with what is wrong.

    It takes a mapping, or a list of names that are each their own word. A string holds either as
    JSON; or lines such as `bags: bag*, luggage`; or names with commas between them.
    """
    word_list: dict[str, list[str]] = {}
    keys: set[str] = set()
    for raw_name, words in _entries(given):
        name = _checked(raw_name)
        if value_key(name) in keys:
            raise ValueError(f"The name '{name}' is there twice")
        keys.add(value_key(name))
        if isinstance(words, str):
            words = _items(words)
        if not isinstance(words, list | tuple | set) or not words:
            raise ValueError(f"'{name}' has no list of words")
        if len(keys) > MOST_NAMES or len(words) + sum(map(len, word_list.values())) > MOST_WORDS:
            raise ValueError(f"The limits are {MOST_NAMES} names and {MOST_WORDS:,} words in all")
        word_list[name] = list(dict.fromkeys(map(_checked_word, words)))
    if not word_list:
        raise ValueError(_FORMS)
    return word_list


def word_list_lines(word_list: Mapping[str, Sequence[str]]) -> str:
    """The list for a person to edit. `parse_word_list` reads it back."""
    parts = [part for name, words in word_list.items() for part in (name, *words)]
    if any(_SEPARATOR.search(part) or re.search(r"[:：]|^[\[{]", part) for part in parts):
        return json.dumps(word_list, ensure_ascii=False)
    return "\n".join(
        name if list(words) == [name] else f"{name}: {', '.join(words)}"
        for name, words in word_list.items()
    )


WordList: TypeAlias = Annotated[
    dict[str, list[str]],
    BeforeValidator(parse_word_list, json_schema_input_type=dict[str, list[str]] | list[str] | str),
]
"""A request's field. Once validated, it maps each name to its words."""


def _entries(given: object) -> list[tuple[object, object]]:
    if isinstance(given, str):
        if len(given) > _LONGEST_LIST:
            raise ValueError(f"The list has over {_LONGEST_LIST:,} characters")
        if not given.lstrip().startswith(("{", "[")):
            return [entry for line in given.splitlines() for entry in _line_entries(line)]
        try:
            given = json.loads(given)
        except (ValueError, RecursionError):
            raise ValueError(f"This is not valid JSON. {_FORMS}") from None
    if isinstance(given, Mapping):
        return list(given.items())
    if isinstance(given, list | tuple):
        return [(name, [name]) for name in given[: MOST_NAMES + 1]]
    raise ValueError(_FORMS)


def _line_entries(line: str) -> list[tuple[object, object]]:
    name, colon, words = line.replace("：", ":").partition(":")
    if colon:
        return [(name, _items(words) or [name])]
    return [(name, [name]) for name in _items(line)]


def _items(listed: str) -> list[str]:
    return [item for item in _SEPARATOR.split(listed) if item.strip()]


def _checked_word(given: object) -> str:
    """As people write words for a search engine, where that has a meaning here."""
    word = _checked(given)
    if quoted := _QUOTED.fullmatch(word):
        word = _checked(quoted[1] + quoted[2])
    if _MISPLACED_STAR.search(word):
        raise ValueError(
            f"In '{word}', a * is not at the end. It stands only for the ending of a last word, "
            "so list the forms that you mean, with commas between them"
        )
    return word


def _checked(word: object) -> str:
    if not isinstance(word, str):
        raise ValueError(f"Names and words are strings. {_FORMS}")
    word = " ".join(word.split())
    if not bare_word(word).strip("* "):
        raise ValueError("A name or a word is blank")
    if len(word) > LONGEST_WORD or _CONTROL_OR_BROKEN.search(word):
        raise ValueError(f"A name or a word has a control character, or over {LONGEST_WORD} others")
    return word
