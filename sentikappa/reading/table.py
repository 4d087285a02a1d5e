"""What every format is read into: named columns, a sample, and rows on demand."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from sentikappa.errors import InvalidInput

SAMPLE_ROWS = 1_000
MAX_COLUMNS = 2_000
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")

Row = tuple[int, Sequence[str]]
"""A row's line in the file (in Parquet and JSON without lines, its number), and its cells."""


class ReadAs(BaseModel):
    """What was decided about the file. Each member is also the field that overrides it."""

    format: str
    encoding: str | None = None
    delimiter: str | None = None
    quoting: bool | None = Field(None, description="False where quotes were read as plain text.")
    sheet: str | None = None
    header_row: int | None = Field(None, description="The header's line; 0 if there is none.")
    text_column: str | None = None
    label_column: str | None = None
    target_column: str | None = None
    id_column: str | None = None
    label_columns: list[str] = Field(default_factory=list)
    labeller_column: str | None = None
    tool: str | None = None
    where: str | None = None
    limit: int | None = None
    label_map: dict[str, str] = Field(default_factory=dict)
    drop_labels: list[str] = Field(default_factory=list)


@dataclass(frozen=True)
class Table:
    read_as: ReadAs
    columns: list[str]
    """Headers; a column that has none is named by its position."""
    sample: list[Sequence[str]]
    """The first rows, each as wide as `columns`."""
    read: Callable[[Sequence[int]], Iterator[Row]]
    """All rows, with only the cells at these positions."""
    above_header: list[int] = field(default_factory=list)
    """Lines above the header that look like rows."""
    file_name: str | None = None
    """Set where several files make one dataset."""
    sheets: list[str] = field(default_factory=list)
    """Those that a workbook offers."""

    def read_with(self, **roles: int | None) -> ReadAs:
        """`read_as`, with the columns at these positions named."""
        named = {role: self.columns[at] for role, at in roles.items() if at is not None}
        return self.read_as.model_copy(update=named)


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise InvalidInput(f"The file has over {MAX_COLUMNS:,} columns.", field="file")


def cell_text(value: object) -> str:
    """A typed value as a cell. Half a surrogate pair, left by cutting an emoji, becomes U+FFFD."""
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, str):
        return value if value.isascii() else _HALF_A_PAIR.sub("\ufffd", value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
