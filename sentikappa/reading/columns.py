"""Which column is which: as the request says, or inferred where only one reading is sensible."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from sentikappa.core.labels import is_number, label_key, word_rank
from sentikappa.errors import InvalidInput
from sentikappa.reading import names
from sentikappa.reading.table import Table

_MOST_CATEGORIES = 20
_SHOWN_COLUMNS = 30
_SAMPLES, _SAMPLE_CHARACTERS = 3, 40
_CHARACTERS_JUDGED = 300
_YES_OR_NO = {"true", "false", "yes", "no"}


@dataclass
class _Column:
    position: int
    words: list[str]
    """Of its header."""
    values: Counter[str]
    """The sample's cells that are not blank."""
    sample_size: int
    expected_labels: Collection[str]

    def share(self, test: Callable[[str], bool]) -> float:
        counts = [(value, n) for value, n in self.values.most_common(100) if not _missing(value)]
        return sum(n for value, n in counts if test(value)) / max(1, sum(n for _, n in counts))

    @cached_property
    def length(self) -> float:
        return sum(len(value) * n for value, n in self.values.items()) / max(1, self.sample_size)

    @cached_property
    def is_numeric(self) -> bool:
        return self.share(lambda value: is_number(label_key(value))) > 0.8

    @cached_property
    def is_prose(self) -> bool:
        return self.share(_is_prose) > 0.3 and not self.holds_labels

    @cached_property
    def holds_labels(self) -> bool:
        share = self.share(lambda value: names.looks_like_label(value, self.expected_labels))
        return share > 0.6 and len(self.values) <= 3 * _MOST_CATEGORIES

    @cached_property
    def holds_polarity_words(self) -> bool:
        def is_polarity(value: str) -> bool:
            key = label_key(value)
            return len(key) > 2 and key not in {*_YES_OR_NO, "none"} and word_rank(key) is not None

        return self.share(is_polarity) > 0.6

    @property
    def is_category(self) -> bool:
        few = 1 < len(self.values) <= min(_MOST_CATEGORIES, self.values.total() / 2)
        return few and not self.is_prose and not self.is_numeric

    @property
    def counts_rows(self) -> bool:
        numbers = [str(number) for number in range(self.sample_size + 1)]
        return self.sample_size > 2 and list(self.values) in (numbers[:-1], numbers[1:])

    @property
    def is_sparse(self) -> bool:
        return self.values.total() < 0.1 * self.sample_size


class Columns:
    """Hands out a table's columns, each for one role."""

    def __init__(self, table: Table, expected_labels: Collection[str] = ()) -> None:
        self._table = table
        self._taken: dict[int, str] = {}
        self._columns = [
            _Column(
                position,
                names.name_words(header),
                Counter(
                    filter(
                        None, (row[position].strip()[:_CHARACTERS_JUDGED] for row in table.sample)
                    )
                ),
                len(table.sample),
                expected_labels,
            )
            for position, header in enumerate(table.columns)
        ]

    def find(self, name: str, field: str) -> int:
        """The position of a column given by header or by number."""
        headers = self._table.columns
        folded = name.strip().casefold()
        found = [at for at, header in enumerate(headers) if header == name] or [
            at for at, header in enumerate(headers) if header.strip().casefold() == folded
        ]
        found = found or [at for at in range(len(headers)) if str(at + 1) == folded]
        if len(found) == 1:
            return found[0]
        if found:
            positions = [str(at + 1) for at in found]
            raise self._refusal(
                f"Several columns are named '{name}', at positions", field, positions
            )
        raise self._refusal(f"There is no column '{name}'. The columns are", field, None)

    def claim(self, name: str | None, field: str) -> int | None:
        if name is None:
            return None
        position = self.find(name, field)
        if position in self._taken:
            raise InvalidInput(
                f"`{field}` and `{self._taken[position]}` name the same column.",
                field=field,
                columns=self._table.columns,
            )
        self._taken[position] = field
        return position

    def infer_text(self) -> int:
        free = [column for column in self._free() if column.values]
        prose = [column for column in free if column.is_prose]
        if not prose:  # Then a text column that is empty is still the text column.
            free = self._free()
        named = [
            column
            for column in free
            if column.words and column.words[-1] in names.TEXT
            if not (prose and (column.is_numeric or column.holds_labels))
        ]
        named = [column for column in named if names.TEXT.issuperset(column.words)] or named
        if named:
            # A column of remarks may bear a likelier name than the texts do.
            longest = max(column.length for column in named)
            sure = any(
                column.words[-1] in ("text", "texto") and column.is_prose for column in named
            )
            rivals = [c for c in prose if not sure and c not in named and c.length > longest]
            return self._only(named + rivals, "text")
        rest = [c for c in free if not (c.is_numeric or c.holds_labels or self._named_label(c))]
        rest = [c for c in rest if c.share(_has_letters) > 0.2 and not names.MEASURE & set(c.words)]
        return self._only(prose or [c for c in rest if not c.is_category] or rest, "text")

    def infer_label(self, *, predicted: bool = False) -> int:
        free = self._free()
        if len(free) == 1:
            return self._only(free, "label")
        free = [
            column
            for column in free
            if not names.MEASURE.intersection(column.words)
            if not names.is_id_name(self._table.columns[column.position])
        ]
        answers = [column for column in free if names.PREDICTION.intersection(column.words)]
        if predicted and answers:
            return self._only([c for c in answers if c.holds_labels] or answers, "label")
        # In a file of answers, the column named `label` may well hold the true labels.
        if (
            predicted
            and len(rivals := [c for c in free if c.holds_labels and not c.counts_rows]) > 1
        ):
            return self._only(rivals, "label")
        free = [column for column in free if column not in answers]
        named = [column for column in free if self._named_label(column)]
        likely = [
            column
            for column in free
            if (column in named and len(column.words) == 1 and not column.is_prose)
            or (not column.is_sparse and self._likely_label(column))
        ]
        # Beside real labels, a `sentiment` or `rating` with many values is a score.
        likely = [c for c in likely if c.holds_labels or not c.is_numeric] or likely
        if likely or named:
            return self._only(likely or named, "label")
        fitting = [c for c in free if c.holds_labels and not c.is_sparse]
        fitting = [c for c in fitting if not c.counts_rows] or fitting
        if not fitting or self._table.read_as.header_row != 0:
            fitting += [c for c in free if c.is_category and c not in fitting]
        return self._only(fitting or [c for c in free if c.values and len(free) == 1], "label")

    def infer_id(self, known: Collection[str | None] = ()) -> int | None:
        """`known` are the ids to expect, by which a column without a telling name is found."""
        free = [column for column in self._free() if column.values]
        found = [c for c in free if names.is_id_name(self._table.columns[c.position])]
        found = [column for column in found if column.words == ["id"]] or found
        if self._table.read_as.header_row == 0:
            found = [
                column
                for column in free
                if column.share(lambda value: value.isdigit() and len(value) > 5) == 1
                if len(column.values) > 0.9 * column.sample_size
            ]
        if known and len(found) != 1:
            ids = {names.plain_id(id) for id in known if id}
            found = [
                column
                for column in free
                if len(column.values) > 0.9 * column.sample_size
                if column.share(lambda value: names.plain_id(value) in ids) > 0.9
            ]
        if len(found) != 1:
            return None
        self._taken[found[0].position] = "id_column"
        return found[0].position

    def _free(self) -> list[_Column]:
        return [column for column in self._columns if column.position not in self._taken]

    @staticmethod
    def _named_label(column: _Column) -> bool:
        return not names.LABEL.isdisjoint(column.words)

    def _likely_label(self, column: _Column) -> bool:
        if self._named_label(column):
            return column.holds_labels or column.is_category
        if names.MAYBE_LABEL.intersection(column.words):
            return column.holds_labels
        return column.holds_polarity_words and self._table.read_as.header_row != 0

    def _only(self, candidates: list[_Column], role: str) -> int:
        field = f"{role}_column"
        if len(candidates) == 1:
            self._taken[candidates[0].position] = field
            return candidates[0].position
        if not candidates:
            raise self._refusal(f"No column looks like the {role}. The columns are", field, None)
        headers = self._table.columns
        shown = [
            headers[at] if headers.count(headers[at]) == 1 else str(at + 1)
            for at in sorted(column.position for column in candidates)
        ]
        raise self._refusal(f"Several columns could be the {role}", field, shown)

    def _refusal(self, cause: str, field: str, candidates: list[str] | None) -> InvalidInput:
        columns = self._table.columns
        listed = [
            f"'{name[: names.LONGEST_NAME]}'" for name in (candidates or columns)[:_SHOWN_COLUMNS]
        ]
        return InvalidInput(
            f"{cause}: {', '.join(listed)}. Name one in `{field}`, by header or by position.",
            field=field,
            columns=columns,
            candidates=candidates or columns,
            samples=dict(islice(self._samples(candidates), _SHOWN_COLUMNS)),
        )

    def _samples(self, candidates: list[str] | None) -> Iterator[tuple[str, list[str]]]:
        """A few values of each candidate, by the name that would choose it."""
        headers = self._table.columns
        for column, header in zip(self._columns, headers, strict=True):
            position = str(column.position + 1)
            if candidates is None or header in candidates or position in candidates:
                values = [
                    value[:_SAMPLE_CHARACTERS] + "…" * (len(value) > _SAMPLE_CHARACTERS)
                    for value in islice(column.values, _SAMPLES)
                ]
                yield header if headers.count(header) == 1 else position, values


def _missing(value: str) -> bool:
    return value.lower() in names.NO_VALUE


def _has_letters(value: str) -> bool:
    """Or emoji: anything but what numbers and dates are made of."""
    return bool(value.strip("0123456789 -+/:.,TZ"))


def _is_prose(value: str) -> bool:
    """Three words or more, or as much in a script without spaces; dates and codes are not."""
    letters = sum(map(str.isalpha, value))
    return letters > len(value) / 2 and (
        len(value.split()) > 2 or (letters > 5 and max(value) > "\u0e00")
    )
