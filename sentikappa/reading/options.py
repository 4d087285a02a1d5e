"""What a request may say about its file. Form fields are plain strings and whole numbers."""

import json
from typing import Annotated, NotRequired

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12.

from sentikappa.core.labels import RawLabel, label_key
from sentikappa.errors import InvalidInput

Language = Annotated[
    str,
    StringConstraints(pattern="^[A-Za-z]{2}$", to_lower=True, strip_whitespace=True),
    Field(description="The texts' language, as an ISO 639-1 code."),
]
_COLUMN = "a header, or a position counted from 1"
_TextColumn = Annotated[
    str | None, Field(description=f"The column of texts: {_COLUMN}. Inferred if left out.")
]
_TargetColumn = Annotated[
    str | None, Field(description=f"The column that says what each text is about: {_COLUMN}.")
]


class FileOptions(BaseModel):
    """How to open a file, whatever it is read for."""

    model_config = ConfigDict(extra="forbid")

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
        return [value for name, value in self if name.endswith("_column") and value is not None]

    def named_labels(self) -> set[str]:
        """Labels that the request expects in the file, by which their column can be told."""
        return set()


class _LabelOptions(FileOptions):
    label_column: str | None = Field(
        None, description=f"The column of labels: {_COLUMN}. Inferred if left out."
    )
    label_map: str | None = Field(
        None, description='Renames or merges labels, as a JSON object: `{"1": "bad", "2": "bad"}`.'
    )

    def renames(self) -> dict[str, str]:
        try:
            pairs = json.loads(self.label_map or "{}")
            json.dumps(pairs, ensure_ascii=False).encode()  # Refuses half a surrogate pair.
        except (ValueError, RecursionError):
            pairs = None
        if not isinstance(pairs, dict) or not all(
            isinstance(new, RawLabel) and label_key(new) for new in pairs.values()
        ):
            raise InvalidInput(
                '`label_map` must be a JSON object from old labels to new ones: {"2": "positive"}.',
                field="label_map",
            )
        return {label_key(old): label_key(new) for old, new in pairs.items()}

    def named_labels(self) -> set[str]:
        return set(self.renames())


class ReadOptions(_LabelOptions):
    text_column: _TextColumn = None
    target_column: _TargetColumn = None
    target: str | None = Field(
        None, description="What the opinions are about, as comma-separated aliases: `@acme,acme`."
    )
    labels: str | None = Field(
        None, description="The scale, lowest first and comma-separated. Inferred if left out."
    )
    language: Language = "en"
    drop_labels: str | None = Field(
        None, description="Comma-separated labels whose rows are left out."
    )
    where: str | None = Field(None, description="Keeps the rows that match `column=value`.")
    limit: int | None = Field(None, ge=1, description="Keeps the first so many rows.")
    file_labels: str | None = Field(
        None, description="With several files of one text a line: each file's label, in order."
    )

    def takes_every_row(self) -> bool:
        return self.where is None and self.limit is None

    def named_labels(self) -> set[str]:
        listed = split_list(self.labels) + split_list(self.drop_labels)
        return super().named_labels() | set(map(label_key, listed))


class PredictionOptions(_LabelOptions):
    """How to read another tool's answers."""


class TextOptions(FileOptions):
    """How to read a file of texts that have no labels."""

    text_column: _TextColumn = None
    target_column: _TargetColumn = None


@with_config(extra="forbid")
class JsonRow(TypedDict):
    text: NotRequired[str | None]
    label: NotRequired[RawLabel | None]
    target: NotRequired[str | list[str] | None]
    id: NotRequired[str | int | None]


class JsonRows(BaseModel):
    model_config = ConfigDict(extra="forbid")

    rows: list[JsonRow] = Field(
        fail_fast=True, description="Rows without a text or a label are skipped and counted."
    )
    target: str | list[str] | None = Field(
        None, description="What the opinions are about: a name, or a list of aliases."
    )
    labels: list[RawLabel] | None = Field(
        None, description="The scale, lowest first. Inferred if left out."
    )
    language: Language = "en"


def split_list(value: str | list[str] | None) -> tuple[str, ...]:
    items = value.split(",") if isinstance(value, str) else value or ()
    return tuple(filter(None, map(str.strip, items)))
