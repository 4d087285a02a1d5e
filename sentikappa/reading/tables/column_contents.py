"""What one column's header and first cells suggest that it holds."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from sentikappa.core.labels import is_number, word_rank
from sentikappa.reading.tables import names

MOST_CATEGORIES = 20
_CHARACTERS_JUDGED = 300
_NO_OPINIONS = {"true", "false", "yes", "no", "none"}


@dataclass(eq=False)
class Column:
    """What a column's header and first cells suggest."""

    position: int
    header: str
    cells: list[str]
    expected_labels: Collection[str]

    @cached_property
    def words(self) -> list[str]:
        return names.name_words(self.header)

    @cached_property
    def values(self) -> Counter[str]:
        cut = (cell.strip()[:_CHARACTERS_JUDGED] for cell in self.cells)
        return Counter(value for value in cut if value not in ("", "[]"))

    def share(self, test: Callable[[str], bool]) -> float:
        common = self.values.most_common(100)
        counts = [(value, n) for value, n in common if names.label_of(value) not in names.NO_VALUE]
        return sum(n for value, n in counts if test(value)) / max(1, sum(n for _, n in counts))

    @cached_property
    def length(self) -> int:
        return sum(len(value) * n for value, n in self.values.items())

    @cached_property
    def is_numeric(self) -> bool:
        return self.share(lambda value: is_number(names.label_of(value))) > 0.8

    @cached_property
    def is_prose(self) -> bool:
        return self.share(_is_prose) > 0.3 and not self.holds_labels

    @cached_property
    def holds_labels(self) -> bool:
        return len(self.values) <= 3 * MOST_CATEGORIES and (
            self.share(lambda value: names.looks_like_label(value, self.expected_labels)) > 0.6
        )

    @property
    def holds_opinions(self) -> bool:
        """Words such as `negative`, which show a column of labels whatever its name."""

        def is_opinion(value: str) -> bool:
            key = names.label_of(value)
            return len(key) > 2 and key not in _NO_OPINIONS and word_rank(key) is not None

        return self.share(is_opinion) > 0.6

    @property
    def is_category(self) -> bool:
        few = 1 < len(self.values) <= min(MOST_CATEGORIES, self.values.total() / 2)
        return few and not self.is_prose and not self.is_numeric

    @property
    def is_distinct(self) -> bool:
        return len(self.values) > 0.9 * len(self.cells)

    @property
    def counts_rows(self) -> bool:
        return len(self.cells) > 2 and names.count_rows(self.cells)

    @property
    def is_sparse(self) -> bool:
        return self.values.total() < 0.1 * len(self.cells)

    @property
    def names_rows(self) -> bool:
        """Whether it is an id, the rows' numbers, or a frame's index."""
        is_index = names.is_row_number(self.header) and (self.is_distinct or self.header == "index")
        return names.is_id(self.header) or self.counts_rows or is_index

    @property
    def may_be_row_id(self) -> bool:
        return names.may_be_row_id(self.header) and self.values.total() == len(self.cells)

    @property
    def is_yes_or_no(self) -> bool:
        return self.share(lambda value: value.lower() in _NO_OPINIONS) == 1

    @property
    def named_prediction(self) -> bool:
        return not names.PREDICTION.isdisjoint(self.words)

    @property
    def named_only_as_rating(self) -> bool:
        words = names.words_for_labels(self.header)
        return bool(words) and words <= names.RATING and not self.holds_opinions

    @property
    def named_label(self) -> bool:
        return not names.LABEL.isdisjoint(names.words_for_labels(self.header))


def _is_prose(value: str) -> bool:
    """Three words or more, or as much in a script without spaces; dates and codes are not."""
    letters = sum(map(str.isalpha, value))
    return letters > len(value) / 2 and (
        len(value.split()) > 2 or (letters > 5 and max(value) > "\u0e00")
    )
