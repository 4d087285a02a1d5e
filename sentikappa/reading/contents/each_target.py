"""`each_target`: a row for each name of a word list that a text mentions."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress, islice
from typing import TypeVar

from sentikappa.core.word_lists import WordMatcher
from sentikappa.errors import InvalidInput, TooLarge
from sentikappa.reading.formats.tools import is_own_export
from sentikappa.reading.tables.columns import Columns
from sentikappa.settings import Settings

NO_TARGET = "mentions no target"

_ROWS_AT_ONCE = 500

RowT = TypeVar("RowT")


def target_column(columns: Columns, *, has_word_list: bool) -> int | None:
    """The column of the rows' own targets. Our own downloads are never split a second time."""
    given, names = columns.given("target_column"), columns.table.columns
    if given is None and has_word_list and is_own_export(columns.table) and "target" in names:
        at = names.index("target")
        if any(cells[at] for cells in columns.table.sample):
            return columns.take(at, "target_column")
    return given


def rows_by_target(
    rows: Iterable[RowT],
    text_of: Callable[[RowT], str],
    word_list: Mapping[str, Sequence[str]],
    settings: Settings,
) -> Iterator[tuple[RowT, str | None]]:
    """Each row once for each name that its text mentions, or once with None if it mentions none.

    Raises:
        TooLarge: If the repeated texts are over the limit for a request.
    """
    matcher, remaining, size = WordMatcher(word_list), iter(rows), 0
    while part := [*islice(remaining, _ROWS_AT_ONCE)]:
        texts = [*map(text_of, part)]
        for row, text, found in zip(part, texts, matcher.mentions(texts).tolist(), strict=True):
            if True not in found:
                yield row, None
                continue
            for name in compress(matcher.names, found):
                size += len(text)
                if size > settings.max_request_bytes:
                    raise _too_large(settings)
                yield row, name


def given_with_one_target(field: str = "target") -> InvalidInput:
    return InvalidInput(
        "The targets are given in two ways.",
        f"Give either $each_target or ${field}.",
        field="each_target",
    )


def _too_large(settings: Settings) -> TooLarge:
    return TooLarge(
        "With a row for each target, the texts are over the limit of "
        f"{settings.max_request_bytes:,} characters.",
        "Send fewer texts, or give $each_target fewer names.",
        field="each_target",
    )
