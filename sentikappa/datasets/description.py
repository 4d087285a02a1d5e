"""A dataset as it is described to users."""

from hashlib import sha256

import numpy as np
from pydantic import Field
from pydantic_core import to_json

from sentikappa.core.results import Document
from sentikappa.core.scale import Scale
from sentikappa.core.snapshot import FILE_LABELLER, Snapshot
from sentikappa.datasets.audit import Audit
from sentikappa.datasets.read_as import ReadAs, Skipped
from sentikappa.datasets.reading import Reading
from sentikappa.schemas import Name, Request

_HASHED_AT_ONCE = 1_000
"""Stored hashes depend on it."""


class Naming(Request):
    name: Name | None = Field(None, description="By default, the file's name.")
    group: Name | None = Field(
        None, description="A kind of corpus, such as `review`, for GET /comparisons to pool by."
    )


class Reviewed(Document):
    row_count: int = Field(description="Rows that were labelled again in a review.")
    changed: int = Field(description="Those whose label it changed.")


class Description(Document):
    name: str
    group: str | None
    version: int = Field(1, description="Rises with each change to the rows or their labels.")
    row_count: int = Field(description="Rows that have a label.")
    unlabelled_count: int = 0
    labels: list[str] = Field(description="The scale, lowest first.")
    ordered: bool = True
    label_counts: dict[str, int]
    labellers: list[str] = Field([FILE_LABELLER], description="`file` gave a file's own labels.")
    labelled_at_random: bool = Field(False, description="Of the first file.")
    reviewed: Reviewed | None = None
    columns: list[str] = Field([], description="The other columns, as in a row's `fields`.")
    dropped_columns: list[str] = Field(
        [], description="The first file's columns that were not kept. No later file's are either."
    )
    target: list[str]
    each_target: dict[str, list[str]] | None = Field(
        None, description="The names that the rows have as targets, each with its words."
    )
    language: str
    skipped: Skipped
    read_as: ReadAs
    audit: Audit
    sha256: str = Field(
        description="Of the rows as they were read, whatever the file's format, and of each "
        "change since."
    )

    @property
    def scale(self) -> Scale:
        return Scale(tuple(self.labels), self.ordered)

    @property
    def total_count(self) -> int:
        """All rows, with a label or not."""
        return self.row_count + self.unlabelled_count


def describe(reading: Reading, naming: Naming) -> Description:
    snapshot, scale = reading.snapshot, reading.snapshot.scale
    counts = np.bincount(snapshot.labels[snapshot.labelled_rows], minlength=len(scale)).tolist()
    return Description(
        name=naming.name or default_name(reading),
        group=naming.group,
        row_count=sum(counts),
        unlabelled_count=len(snapshot) - sum(counts),
        labels=list(scale.labels),
        ordered=scale.ordered,
        label_counts=dict(zip(scale.labels, counts, strict=True)),
        labellers=snapshot.records.active_labellers,
        labelled_at_random=reading.labelled_at_random,
        columns=list(snapshot.columns),
        dropped_columns=dropped_columns(reading),
        target=list(snapshot.inputs.target),
        each_target=reading.read_as.each_target,
        language=snapshot.inputs.language,
        skipped=reading.skipped,
        read_as=reading.read_as,
        audit=reading.audit,
        sha256=rows_hash(snapshot),
    )


def dropped_columns(reading: Reading) -> list[str]:
    """The file's columns that have no role, and are not among its other columns either."""
    read_as = reading.read_as
    used = {read_as.text_column, read_as.label_column, read_as.labeller_column}
    used |= {read_as.id_column, read_as.target_column, *read_as.label_columns}
    used |= set(reading.snapshot.columns)
    # A column without a header is named by its position, and may be a sheet's empty margin.
    named = (name for place, name in enumerate(reading.columns, 1) if name != str(place))
    columns = named if read_as.header_row else reading.columns
    return [name for name in dict.fromkeys(columns) if name not in used]


def default_name(reading: Reading) -> str:
    """The file's name, and the sheet's where the workbook has several."""
    sheet = f" ({reading.read_as.sheet})" if len(reading.sheets) > 1 else ""
    return (reading.name or "rows")[: 200 - len(sheet)] + sheet


def rows_hash(snapshot: Snapshot) -> str:
    """Of the texts, labels, ids and targets."""
    texts, targets, ids = snapshot.inputs.texts, snapshot.inputs.row_targets, snapshot.ids
    digest = sha256()
    for start in range(0, len(snapshot), _HASHED_AT_ONCE):
        span = slice(start, start + _HASHED_AT_ONCE)
        block = {
            "texts": texts[span],
            "labels": snapshot.labels[span].tolist(),
            "ids": None if ids is None else ids[span],
            "targets": None if targets is None else targets[span],
        }
        digest.update(to_json(block))
    if snapshot.inputs.each_target:
        digest.update(to_json(snapshot.inputs.each_target))
    return digest.hexdigest()
