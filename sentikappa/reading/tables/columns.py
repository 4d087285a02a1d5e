"""Which column is which: as the request says, or inferred where only one reading is sensible."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice

from sentikappa.core.values import value_key
from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput
from sentikappa.reading.formats.tools import is_own_export
from sentikappa.reading.options import NO_COLUMN, FileOptions, split_list
from sentikappa.reading.tables import names
from sentikappa.reading.tables.column_contents import MOST_CATEGORIES, Column
from sentikappa.reading.tables.table import Table

__all__ = ["Column", "Columns"]

_SHOWN_COLUMNS = 30
_SAMPLES, _SAMPLE_CHARACTERS = 3, 40


class Columns:
    """Hands out a table's columns, each for one field such as `text_column`."""

    def __init__(self, table: Table, options: FileOptions, labels: Iterable[str] = ()) -> None:
        self.table, self._expected = table, {*options.named_labels(), *labels}
        self._all = [
            Column(at, header, [cells[at] for cells in table.sample], self._expected)
            for at, header in enumerate(table.columns)
        ]
        self.taken: dict[int, str] = {}
        """The field that each column has been given to."""
        self._roles = dict(table.roles)
        for field, value in options:
            if field == "label_column" and value == NO_COLUMN and value not in table.columns:
                self._roles[field] = ()
            elif field.endswith("_column") and value is not None:
                self.take(self.find(value, field), field)
            elif field == "label_columns":
                for name in split_list(value):
                    self.take(self.find(name, field), field)

    def find(self, name: str, field: str) -> int:
        """The position of a column given by header or by number."""
        if name not in self.table.columns:
            name = names.header_at(name, self.table.file_columns)
        key = value_key(name)
        meant = [x for other, x in self.table.other_names.items() if value_key(other) == key]
        found = (
            [column for column in self._all if column.header == name]
            or [column for column in self._all if value_key(column.header) == key]
            or [column for column in self._all if str(column.position + 1) == key]
            or [column for column in self._all if column.header in meant]
        )
        if len(found) == 1:
            return found[0].position
        cause = f"Several columns are named '{name}'" if found else f"There is no column '{name}'"
        raise self.refusal(cause, field, found, "unsure_column" if found else "no_such_column")

    def take(self, position: int, field: str) -> int:
        if position in self.taken:
            raise InvalidInput(
                f"The column '{self._all[position].header}' is named twice.",
                f"Give it to only one of ${field} and ${self.taken[position]}.",
                field=field,
                columns=self.table.columns,
            )
        self.taken[position] = field
        return position

    def given(self, field: str) -> int | None:
        """The column that the request, or the file's own format, has for this field."""
        if field not in self.taken.values() and self._roles.get(field):
            free = self.free(field)
            if free and field == "label_column" and (own := self._labels_beside_reply()):
                raise self.refusal("Several columns could be the label", field, own + free)
            return self.take(free[0].position, field) if len(free) == 1 else None
        return next((at for at, taker in self.taken.items() if taker == field), None)

    def free(self, field: str = "") -> list[Column]:
        """Those that could still be given to this field."""
        free = [column for column in self._all if column.position not in self.taken]
        if field:
            free = [column for column in free if column.header not in self.table.reserved]
        allowed = self._roles.get(field)
        return [column for column in free if allowed is None or column.header in allowed]

    def text(self) -> int:
        if (given := self.given("text_column")) is not None:
            return given
        free = self.free("text_column")
        if len(self._all) == 1 and free and not (free[0].is_numeric and free[0].words):
            return self._only(free, "text")
        prose = [column for column in free if column.is_prose]
        # Where nothing is prose, a text column that is empty is still the text column.
        named = [
            column
            for column in free
            if column.words and column.words[-1] in names.TEXT
            if not prose or (column.values and not column.is_numeric and not column.holds_labels)
        ]
        named = [column for column in named if names.TEXT.issuperset(column.words)] or named
        if named:
            # A column of remarks may bear a likelier name than the texts do.
            longest = max(column.length for column in named)
            sure = any(c.words[-1] in ("text", "texto") and c.is_prose for c in named)
            rivals = [c for c in prose if not sure and c not in named and c.length > longest]
            first, *others = named + rivals
            # A scored file has each text twice: as `text`, and in the file's own column.
            return self._only([first, *(c for c in others if c.cells != first.cells)], "text")
        rest = [c for c in free if not (c.is_numeric or c.holds_labels or c.named_label)]
        rest = [c for c in rest if c.share(_has_letters) > 0.2 and not names.MEASURE & set(c.words)]
        return self._only(prose or [c for c in rest if not c.is_category] or rest, "text")

    def label(self, *, predicted: bool = False, scale_is_known: bool = False) -> int | None:
        """The label column of a file that was sent for its labels; None if none looks like one.

        `predicted` asks for a tool's labels, not the true ones.
        """
        if (given := self.given("label_column")) is not None:
            return given
        free = self._free_for_labels(predicted=predicted)
        answers = [column for column in free if column.named_prediction]
        fitting = [c for c in free if c.holds_labels and not c.counts_rows]
        if predicted and (answers or len(fitting) > 1 or len(free) == 1):
            # In a file of answers, the column named `label` may well hold the true labels.
            likely = [c for c in answers if c.holds_labels] or answers or fitting or free
            return self._only(likely, "label")
        found = self._evident_labels(free) or self._labels_by_values(free, scale_is_known)
        return self._only(found, "label") if found else None

    def label_if_any(self, *, scale_is_known: bool) -> int | None:
        """A dataset's label column. A file may have none, so few values alone do not make one.

        It takes a usual header, or words of sentiment or of the given scale, or a file with no
        header, or nothing else beside the text, the id and the target.
        """
        if (given := self.given("label_column")) is not None:
            return given
        free = self._free_for_labels(predicted=False)
        if evident := self._evident_labels(free):
            return self._only(evident, "label")
        found = self._labels_by_values(free, scale_is_known)
        others = [c for c in self.free() if c.values and not c.names_rows]
        vouched_for = self.table.read_as.header_row == 0 or "label_column" in self._roles
        if not vouched_for and len(others) > 1:
            found = [
                column
                for column in found
                if names.words_for_labels(column.header) - {"target"}
                or (scale_is_known and not column.is_numeric)
            ]
        return self._only(found, "label") if found else None

    def categories(self) -> list[str]:
        """The free columns that have few enough values to be labels."""
        return [column.header for column in self._labels_by_values(self.free(), False)]

    def _labels_beside_reply(self) -> list[Column]:
        """People's labels, in a file that also holds a service's replies."""
        if not self.table.reply_columns:
            return []
        passed_over = {
            *self.table.reply_columns,
            *self.table.reserved,
            *self._roles["label_column"],
        }
        free = [c for c in self.free() if c.header not in passed_over and not c.named_prediction]
        return self._evident_labels([c for c in free if not names.MEASURE & set(c.words)])

    def _free_for_labels(self, *, predicted: bool) -> list[Column]:
        free = self.free("label_column")
        if is_own_export(self.table) and not predicted:
            free = [column for column in free if column.header == "label"] or free
        if len(free) == 1 and (predicted or free[0].named_label):
            return free
        free = [c for c in free if not (names.MEASURE & set(c.words) or names.is_id(c.header))]
        return [c for c in free if predicted or not c.named_prediction or len(free) == 1]

    def _evident_labels(self, free: list[Column]) -> list[Column]:
        """Those that their header, or their words of sentiment, show to be labels."""
        likely = [column for column in free if self._likely_label(column)]
        # Beside real labels, a `sentiment` or `rating` with many values is a score.
        likely = [c for c in likely if c.holds_labels or not c.is_numeric] or likely
        named = [column for column in free if column.named_label]
        named = [column for column in named if column.words[-1] in names.LABEL] or named
        # A question such as "Would you recommend us?" gives way to a column of stars.
        plainer = [c for c in likely if not c.named_only_as_rating]
        return plainer or likely or named

    def _labels_by_values(self, free: list[Column], scale_is_known: bool) -> list[Column]:
        """Those that could be labels. Ids, dates and counts have too many values."""
        has_header, is_lone = self.table.read_as.header_row != 0, len(free) == 1
        few = [c for c in free if 0 < len(c.values) <= MOST_CATEGORIES and not c.is_prose]
        fitting = [c for c in few if c.holds_labels]
        if not is_lone:  # Such as `verified`.
            fitting = [c for c in fitting if not c.is_sparse and not c.is_yes_or_no]
        uncounted = [column for column in fitting if not column.counts_rows]
        fitting = uncounted if has_header else uncounted or fitting
        if scale_is_known:
            listed = [
                c for c in few if c.share(lambda x: names.label_of(x) in self._expected) > 0.6
            ]
            return [column for column in listed if column in fitting or not column.is_numeric]
        if fitting and not has_header:
            return fitting

        def is_other_category(column: Column) -> bool:
            repeats = 1 < len(column.values) <= column.values.total() / 2
            if is_lone and (repeats or column.share(_has_letters) > 0.5):
                return True
            return column.is_category and not column.holds_labels

        return fitting + [c for c in few if c not in fitting and is_other_category(c)]

    def id(self) -> int | None:
        """The column that its name, or with no header its long numbers, show to be the row's id."""
        if (given := self.given("id_column")) is not None:
            return given
        free = [column for column in self.free("id_column") if column.values]
        found = [column for column in free if names.is_row_id(column.header)]
        found = [column for column in found if column.words == ["id"]] or found
        if self.table.read_as.header_row == 0:
            found = [c for c in free if c.is_distinct and c.share(_is_long_number) == 1]
        return self.take(found[0].position, "id_column") if len(found) == 1 else None

    def other_id(
        self, text: int, target: int | None = None, *, repeats: bool = False
    ) -> int | None:
        """A column such as `Ticket ID`, if its values show that it names the row.

        With `repeats`, a row has several lines, so an id that never repeats is the line's.
        """
        texts, has_items = self._all[text].cells, self.table.first_item_column is not None
        targets = None if target is None else self._all[target].cells
        candidates = [column for column in self.free("id_column") if column.may_be_row_id]
        for column in sorted(candidates, key=lambda column: not names.is_id(column.header)):
            if has_items or repeats:
                fits = names.has_one_text_each(column.cells, texts)
                fits = fits and (has_items or len(column.values) < len(texts))
            else:
                fits = names.identify_texts(column.cells, texts, targets)
            if fits:
                return self.take(column.position, "id_column")
        return None

    def read_as(self) -> ReadAs:
        named = {field: self.table.columns[at] for at, field in self.taken.items()}
        several = [self.table.columns[at] for at, x in self.taken.items() if x == "label_columns"]
        return self.table.read_as.model_copy(update=named | {"label_columns": several})

    def _likely_label(self, column: Column) -> bool:
        if column.named_label and len(column.words) == 1:
            return not column.is_prose
        if column.is_sparse:
            return False
        if column.named_label:
            return column.holds_labels or column.is_category
        if names.words_for_labels(column.header) and column.holds_labels:
            return True
        return column.holds_opinions and self.table.read_as.header_row != 0

    def _only(self, candidates: list[Column], role: str) -> int:
        if len(candidates) == 1:
            return self.take(candidates[0].position, f"{role}_column")
        cause = "Several columns could be the" if candidates else "No column looks like the"
        raise self.refusal(f"{cause} {role}", f"{role}_column", candidates)

    def refusal(
        self,
        cause: str,
        field: str,
        candidates: Collection[Column] = (),
        code: str = "unsure_column",
    ) -> InvalidInput:
        """Asks which column is meant, with a few values of each under the name that chooses it."""
        headers = Counter(self.table.columns)
        samples = {
            column.header if headers[column.header] == 1 else str(column.position + 1): [
                value[:_SAMPLE_CHARACTERS] + "…" * (len(value) > _SAMPLE_CHARACTERS)
                for value in islice(column.values, _SAMPLES)
            ]
            for column in self._all
            if column in candidates or not candidates
        }
        shown = dict(islice(samples.items(), _SHOWN_COLUMNS))
        listed = ", ".join(f"'{name[: names.LONGEST_NAME]}'" for name in shown)
        return InvalidInput(
            f"{cause}{'' if candidates else '. The columns are'}: {listed}.",
            f"Name one in ${field}, by header or by position.",
            code=code,
            field=field,
            columns=self.table.columns,
            candidates=list(samples),
            samples=shown,
        )


def _has_letters(value: str) -> bool:
    """Or emoji: anything but what numbers and dates are made of."""
    return bool(value.strip("0123456789 -+/:.,TZ"))


def _is_long_number(value: str) -> bool:
    return value.isdigit() and len(value) > 5
