"""What a request may say about its file."""

import json
import re
from contextlib import suppress
from typing import Annotated, NotRequired, TypeAlias

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    model_validator,
    with_config,
)
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12.

from sentikappa.core.dates import DateOrder
from sentikappa.core.labels import RawLabel, label_key
from sentikappa.datasets.language import language_code
from sentikappa.errors import InvalidInput
from sentikappa.reading.tables.table import MAX_COLUMNS, cell_text
from sentikappa.reading.word_lists import WordList

Language = Annotated[str, AfterValidator(language_code)]
_Items = Annotated[list[RawLabel], Field(fail_fast=True, max_length=MAX_COLUMNS)]
Listed: TypeAlias = str | _Items | None
"""A list; or in one string, a JSON array or comma-separated items. `split_list` reads it."""

NO_COLUMN = "none"
"""As `label_column`: the file has no labels, whatever its columns look like."""

_COLUMN = "a header, or a position counted from 1"
_LIST = "Separate them with commas, repeat the field, or send a JSON array."
_TextColumn = Annotated[
    str | None, Field(description=f"The column of texts: {_COLUMN}. Inferred if left out.")
]
_TargetColumn = Annotated[
    str | None, Field(description=f"The column that says what each text is about: {_COLUMN}.")
]
_EachTarget = Annotated[
    WordList | None,
    Field(
        description="Makes a row for each of these names that a text mentions, with that name as "
        'its target: `Acme,Zenith`, or names with their words, `{"bags": ["bag*", "luggage"]}`.'
    ),
]


def _rising(cuts: list[float]) -> list[float]:
    if cuts != sorted(cuts):
        raise ValueError("Give the cuts lowest first")
    return cuts


_Cuts = Annotated[
    list[FiniteFloat],
    Field(fail_fast=True, max_length=100),
    BeforeValidator(lambda cuts: [cut.replace("−", "-") for cut in split_list(cuts)]),
    AfterValidator(_rising),
]


class FileOptions(BaseModel):
    """How to open a file, whatever it is read for."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id_column: str | None = Field(
        None, description=f"The column of row ids: {_COLUMN}. Inferred if left out."
    )
    encoding: str | None = Field(
        None, description="Needed for a file that is not UTF-8, UTF-16 or Windows-1252."
    )
    delimiter: str | None = Field(
        None, description="The character between columns, or `tab`. Inferred among , ; | and tab."
    )
    sheet: str | None = Field(
        None, description="A workbook's sheet, by name or position. Needed if several hold data."
    )
    header_row: int | None = Field(
        None, ge=0, description="The header's line, counted from 1; 0 if there is no header."
    )
    rows_from: str | None = Field(
        None,
        description="A column that holds lists of objects, such as `sentiment.targets`. Each "
        "object becomes a row, with its keys as columns beside its parent's.",
    )

    @model_validator(mode="before")
    @classmethod
    def _empty_is_not_given(cls, fields: object) -> object:
        if not isinstance(fields, dict):
            return fields
        return {
            name: value
            for name, value in fields.items()
            if value != "" or name not in cls.model_fields
        }

    def takes_every_row(self) -> bool:
        return True

    def named_columns(self) -> list[str]:
        return [
            value
            for name, value in self
            if name.endswith("_column") and value not in (None, NO_COLUMN)
        ]

    def columns_in_use(self) -> list[str]:
        """Those that are named for a role, or for anything else."""
        return [*self.named_columns(), *filter(None, [self.rows_from])]

    def named_labels(self) -> set[str]:
        """Labels that the request expects in the file, by which their column can be told."""
        return set()


class _LabelOptions(FileOptions):
    label_column: str | None = Field(
        None, description=f"The column of labels: {_COLUMN}. Inferred if left out."
    )
    label_map: str | dict[RawLabel, RawLabel] | None = Field(
        None, description='Renames or merges labels, as a JSON object: `{"1": "bad", "2": "bad"}`.'
    )

    def renames(self) -> dict[str, str]:
        pairs = self.label_map or {}
        if isinstance(pairs, str):
            with suppress(ValueError, RecursionError):
                pairs = json.loads(pairs)
        if not isinstance(pairs, dict) or not all(
            isinstance(new, RawLabel) and label_key(new) for new in pairs.values()
        ):
            raise InvalidInput(
                "The labels to rename cannot be read.",
                '$label_map must be a JSON object from old labels to new ones: {"2": "positive"}.',
                field="label_map",
            )
        return {label_key(cell_text(old)): label_key(cell_text(new)) for old, new in pairs.items()}

    def named_labels(self) -> set[str]:
        return set(self.renames())


class LabelFileOptions(_LabelOptions):
    """How to read a file of labels."""

    labeller_column: str | None = Field(
        None, description=f"With one line for each label, the column of who gave it: {_COLUMN}."
    )


class SheetOptions(LabelFileOptions):
    """How to read a sheet of labels for rows that a dataset has."""

    drop_labels: Listed = Field(None, description=f"Labels that count as blanks. {_LIST}")

    def dropped_labels(self) -> set[str]:
        return set(map(label_key, split_list(self.drop_labels)))


class DatasetOptions(BaseModel):
    """What may be said of a dataset, whether it comes as a file or as JSON rows."""

    model_config = ConfigDict(extra="forbid")

    target: Listed = Field(
        None, description=f"Names of what the opinions are about, as in `@acme,acme`. {_LIST}"
    )
    each_target: _EachTarget = None
    labels: Listed = Field(
        None, description=f"The scale's labels, lowest first. Inferred if left out. {_LIST}"
    )
    ordered: bool = Field(True, description="False for labels with no order, such as emotions.")
    language: Language | None = Field(
        None, description="The texts' language, as an ISO 639-1 code. Detected if left out."
    )
    keep_columns: Listed = Field(
        None, description=f"Which other columns to keep: all by default, none for `[]`. {_LIST}"
    )
    labelled_at_random: bool = Field(
        False, description="The rows that have a label were drawn at random from these rows."
    )


class ReadOptions(DatasetOptions, LabelFileOptions):
    """How to read a dataset."""

    text_column: _TextColumn = None
    label_column: str | None = Field(
        None, description=f"The column of labels: {_COLUMN}; or `none`. Inferred if left out."
    )
    target_column: _TargetColumn = None
    label_columns: Listed = Field(
        None, description=f"Columns of labels, one for each labeller. {_LIST}"
    )
    drop_labels: Listed = Field(None, description=f"Labels whose rows are left out. {_LIST}")
    where: str | None = Field(
        None,
        description="Keeps the rows that match `column=value`, or a range of numbers or dates such "
        "as `date>=2024-05-01`.",
    )
    date_order: DateOrder | None = Field(
        None, description="How to read 03/04/2024, if no other date in the column settles it."
    )
    limit: int | None = Field(None, ge=1, description="Keeps the first so many rows.")
    file_labels: Listed = Field(
        None, description=f"With several files of one text a line, each file's label. {_LIST}"
    )

    def takes_every_row(self) -> bool:
        return self.where is None and self.limit is None

    def named_columns(self) -> list[str]:
        return [*super().named_columns(), *split_list(self.label_columns)]

    def columns_in_use(self) -> list[str]:
        tested = [re.split("[=<>]", self.where)[0].strip()] if self.where else []
        return [*super().columns_in_use(), *split_list(self.keep_columns), *tested]

    def named_labels(self) -> set[str]:
        listed = split_list(self.labels) + split_list(self.drop_labels)
        return super().named_labels() | set(map(label_key, listed))


class PredictionOptions(_LabelOptions):
    """How to read another tool's answers."""

    text_column: _TextColumn = None
    target_column: _TargetColumn = None
    cuts: _Cuts | None = Field(
        None,
        description="For answers that are scores: where each label ends and the next begins, as in "
        f"`-0.05,0.05`. Two cuts give negative, neutral and positive on any scale. {_LIST}",
    )


class TextOptions(FileOptions):
    """How to read a file of texts to score."""

    text_column: _TextColumn = None
    target_column: _TargetColumn = None
    each_target: _EachTarget = None


@with_config(extra="forbid")
class JsonRow(TypedDict):
    text: NotRequired[str | None]
    label: NotRequired[RawLabel | None]
    target: NotRequired[str | Annotated[list[str], Field(fail_fast=True)] | None]
    id: NotRequired[str | int | None]
    fields: NotRequired[Annotated[dict[str, RawLabel | None], Field(max_length=MAX_COLUMNS)] | None]


class JsonRows(DatasetOptions):
    rows: list[JsonRow] = Field(
        fail_fast=True,
        description="A row without a text is skipped and counted; one without a label is kept as "
        "unlabelled. `fields` holds its other columns.",
    )


def split_list(value: object) -> tuple[str, ...]:
    """The items of a `Listed` value, without blank ones."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value) if value.lstrip().startswith("[") else value
    items = value if isinstance(value, list | tuple) else cell_text(value).split(",")
    return tuple(filter(None, (cell_text(item).strip() for item in items)))
