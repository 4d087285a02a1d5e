"""Keeps the rows that have a text and a label, and accounts for every other."""

import json
from array import array
from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from pydantic import BaseModel, Field

from sentikappa.core.labels import label_key
from sentikappa.errors import InvalidInput, TooLarge
from sentikappa.reading.names import NO_VALUE
from sentikappa.reading.options import split_list
from sentikappa.reading.summaries import MOST_SUMMARIES, count_summaries
from sentikappa.reading.table import cell_text
from sentikappa.reading.upload import check_size
from sentikappa.settings import Settings

_SHOWN_LINES = 100
_LONGEST_LABEL = 200
_LONGEST_NAME = 1_000

Record = tuple[int, str, str, tuple[str, ...], str | None]
"""A row's line, text, label, target and id."""


class SkipReason(BaseModel):
    reason: str
    count: int = 0
    lines: list[int] = Field(default_factory=list, description="The first hundred.")
    file: str | None = Field(None, description="Set where several files were sent.")


class Skipped(BaseModel):
    count: int
    reasons: list[SkipReason]


class KeptRows:
    def __init__(
        self,
        settings: Settings,
        *,
        listed: Iterable[str],
        dropped: Iterable[str] = (),
        renames: Mapping[str, str] | None = None,
        limit: int | None = None,
    ) -> None:
        self.texts: list[str] = []
        self.labels: list[str] = []
        self.targets: list[tuple[str, ...]] = []
        self.ids: list[str | None] = []
        self.lines = array("q")
        self.dropped = set(map(label_key, dropped))
        self.renames = renames or {}
        self.unmet = self.dropped | set(self.renames)
        """The labels to drop or rename that no row has had."""
        self._settings = settings
        self._limit = limit
        self._no_value = NO_VALUE - set(map(label_key, listed)) - set(self.renames)
        self._reasons: dict[tuple[str, str | None], SkipReason] = {}
        self._characters = 0
        self._written = Counter[str]()
        self._closing = deque[tuple[str, str]](maxlen=MOST_SUMMARIES)

    @property
    def skipped(self) -> Skipped:
        reasons = list(self._reasons.values())
        return Skipped(count=sum(reason.count for reason in reasons), reasons=reasons)

    def skip(self, reason: str, line: int, file: str | None = None) -> None:
        entry = self._reasons.get((reason, file))
        if entry is None:
            entry = self._reasons[reason, file] = SkipReason(reason=reason, file=file)
        entry.count += 1
        if len(entry.lines) < _SHOWN_LINES:
            entry.lines.append(line)

    def extend(
        self, records: Iterable[Record], header: Sequence[str] = (), file: str | None = None
    ) -> None:
        """`header` is the text's and the label's, which come again in files that were joined."""
        settings = self._settings
        judge = lru_cache(maxsize=1024)(self._judge)
        text_header, label_header = header or (None, None)
        if len(self.texts) == self._limit:
            return
        for seen, (line, text, cell, target, row_id) in enumerate(records, len(self.texts) + 1):
            key, label, fault = judge(cell)
            self._written[key] += 1
            if not text or text.isspace():
                fault = "no text"
            elif cell == label_header and text == text_header:
                fault = "repeated header"
            check_row(seen, line, text, settings)
            if fault:
                self.skip(fault, line, file)
                continue
            self._characters += len(text)
            check_size(self._characters, settings)  # Parquet stores a repeated text once.
            self.texts.append(text)
            self.labels.append(label)
            self.targets.append(target)
            self.ids.append(row_id)
            self.lines.append(line)
            self._closing.append((text, key))
            if len(self.texts) == self._limit:
                return

    def drop_summaries(self) -> None:
        end = len(self.texts) - count_summaries(list(self._closing), self._written)
        for line in self.lines[end:]:
            self.skip("summary row", line)
        for column in (self.texts, self.labels, self.targets, self.ids, self.lines):
            del column[end:]

    def _judge(self, cell: str) -> tuple[str, str, str | None]:
        """The cell's label as written and as renamed, and why its row is left out, if it is."""
        key = label_key(cell[:_LONGEST_LABEL])
        label = self.renames.get(key, key)
        self.unmet -= {key, label}
        if key in self.dropped or label in self.dropped:
            return key, label, f"label '{key}' was left out"
        return key, label, "no label" if key in self._no_value else None


def check_row_count(count: int, settings: Settings, field: str = "file") -> None:
    if count > settings.max_rows:
        raise TooLarge(
            f"There are more rows than the limit of {settings.max_rows:,}. Send fewer.",
            field=field,
        )


def check_row(number: int, line: int, text: str, settings: Settings) -> None:
    check_row_count(number, settings)
    if len(text) > settings.max_text_characters:
        raise InvalidInput(
            f"The text on line {line:,} has {len(text):,} characters; the limit is "
            f"{settings.max_text_characters:,}.",
            field="file",
            line=line,
        )


def row_id(cell: str, line: int) -> str | None:
    if len(cell) > _LONGEST_NAME:
        raise InvalidInput(
            f"The id on line {line:,} has over {_LONGEST_NAME:,} characters. Check `id_column`.",
            field="id_column",
            line=line,
        )
    return cell.strip() or None


@lru_cache(maxsize=1024)
def aliases(cell: str) -> tuple[str, ...]:
    """A target cell is one name, commas and all, or a JSON list of names."""
    if len(cell) > _LONGEST_NAME:
        raise InvalidInput(
            f"A target has over {_LONGEST_NAME:,} characters. Check `target_column`.",
            field="target_column",
        )
    try:
        listed = json.loads(cell) if cell.startswith("[") else [cell]
    except (ValueError, RecursionError):
        listed = [cell]
    return split_list([cell_text(alias) for alias in listed])
