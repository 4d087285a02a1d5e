"""The part of the shares form in which topics are suggested, edited and counted."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from starlette.datastructures import FormData

from sentikappa.core.values import value_key
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.shares.topics.drafting import Mentions, count_mentions, draft_topics
from sentikappa.reading.word_lists import parse_word_list
from sentikappa_service.services.datasets.source import StoredDataset
from sentikappa_service.web.forms import texts_of

_BUTTONS = ("suggest_topics", "count_topics", "remove_topic")


class Line(NamedTuple):
    """A topic as it was typed."""

    name: str
    words: str
    mentions: Mentions | None = None


def is_edit(form: FormData) -> bool:
    """Whether the form was sent to work on its topics, and not to measure."""
    return any(button in form for button in _BUTTONS)


def lines_of(word_list: Mapping[str, Sequence[str]]) -> list[Line]:
    return [Line(name, ", ".join(words)) for name, words in word_list.items()]


def sent_lines(form: FormData) -> list[Line]:
    """Without the blank ones, and the one whose Remove button was pressed."""
    pairs = zip(texts_of(form, "topic_name"), texts_of(form, "topic_words"), strict=False)
    return [
        Line(name.strip(), words.strip())
        for place, (name, words) in enumerate(pairs)
        if (name + words).strip() and form.get("remove_topic") != str(place)
    ]


def word_list(lines: Sequence[Line]) -> dict[str, list[str]]:
    """A name alone is its own word, and words alone are named after the first."""
    named = [(x.name or x.words.split(",")[0].strip("* "), x.words or x.name) for x in lines]
    try:
        if len({name for name, _ in named}) < len(named):
            raise ValueError("Two topics have the same name")
        return parse_word_list(dict(named)) if named else {}
    except ValueError as error:
        raise InvalidInput(f"{error}.", field="topics") from None


def with_suggestions(source: StoredDataset, lines: Sequence[Line]) -> list[Line]:
    """The user's own topics stay. A suggestion that starts with a word of theirs is left out."""
    dataset, own = source.description, word_list(lines)
    taken = {value_key(word) for name, words in own.items() for word in (name, *words)}
    suggested = draft_topics(source, source.context.for_systems(dataset.language, dataset.id))
    new = {
        name: words
        for name, words in suggested.items()
        if taken.isdisjoint(map(value_key, (name, words[0])))
    }
    if not new:
        cause = "There is nothing more to suggest." if own else "The texts suggest no topic."
        raise InvalidInput(f"{cause} You can write your own here.", field="topics")
    return [*lines, *lines_of(new)]


def counted(source: StoredDataset, lines: Sequence[Line]) -> list[Line]:
    """With each one's mentions, if they make a word list."""
    try:
        topics = word_list(lines)
    except InvalidInput:
        return list(lines)
    found = count_mentions(source, topics) if topics else {}
    return [Line(name, ", ".join(words), found[name]) for name, words in topics.items()]
