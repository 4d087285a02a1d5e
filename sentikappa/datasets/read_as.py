"""How a file was read, and which of its rows were left out."""

from pydantic import BaseModel, Field

from sentikappa.core.dates import DateOrder

NO_TEXT = "no text"
LEFT_OUT = "' was left out"
"""How the reason ends, after the label, for a row that `drop_labels` skips."""
_SHOWN_LINES = 100


class ReadAs(BaseModel):
    """What was decided about the file. Most members are also the field that overrides them."""

    format: str
    tool: str | None = Field(None, description="The tool whose export the file was known as.")
    encoding: str | None = None
    delimiter: str | None = None
    quoting: bool | None = Field(None, description="False where quotes were read as plain text.")
    sheet: str | None = None
    header_row: int | None = Field(None, description="The header's line; 0 if there is none.")
    rows_from: str | None = None
    text_column: str | None = None
    label_column: str | None = None
    label_columns: list[str] = Field(default_factory=list)
    labeller_column: str | None = None
    target_column: str | None = None
    each_target: dict[str, list[str]] | None = None
    id_column: str | None = None
    where: str | None = None
    date_order: DateOrder | None = None
    limit: int | None = None
    label_map: dict[str, str] = Field(default_factory=dict)
    drop_labels: list[str] = Field(default_factory=list)
    language_detected: bool = False
    header_guessed: bool = Field(False, description="No usual name showed the line to be a header.")


class SkipReason(BaseModel):
    reason: str
    count: int = 0
    lines: list[int] = Field(default_factory=list, description="The first hundred.")
    file: str | None = Field(None, description="Set where several files were sent.")


class Skipped(BaseModel):
    count: int
    reasons: list[SkipReason]

    def add(self, reason: str, line: int, file: str | None = None) -> None:
        entry = next((x for x in self.reasons if x.reason == reason and x.file == file), None)
        if entry is None:
            self.reasons.append(entry := SkipReason(reason=reason, file=file))
        self.count += 1
        entry.count += 1
        if len(entry.lines) < _SHOWN_LINES:
            entry.lines.append(line)
