"""Another tool's answers for a dataset's rows."""

import json
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from sentikappa.core.arrays import Labels, Rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.labels import label_key
from sentikappa.core.scale import Scale
from sentikappa.core.snapshot import Snapshot
from sentikappa.reading.formats import open_table
from sentikappa.reading.names import is_id_name
from sentikappa.reading.options import LabelFileOptions, PredictionOptions, TextOptions
from sentikappa.reading.predictions import _encode, read_predictions
from sentikappa.reading.rows import Skipped
from sentikappa.reading.table import ReadAs
from sentikappa.reading.unlabelled import read_texts
from sentikappa.reading.upload import Upload
from sentikappa.settings import Settings

Source: TypeAlias = Any


class Origin(NamedTuple):
    row_count: int
    rows: Rows


class MatchedAnswers(NamedTuple):
    labels: Labels
    as_polarity: bool
    matched_by: Literal["id", "text", "position"]
    column: str


class TextRow(NamedTuple):
    id: str | None
    text: str
    aliases: tuple[str, ...]
    cells: Sequence[str]


class TextsToScore(NamedTuple):
    read_as: ReadAs
    columns: list[str]
    rows: Iterator[TextRow]
    skipped: Skipped


class LabelLine(NamedTuple):
    line: int
    index: int | None  # type: ignore[assignment]
    id: str | None
    text: str | None
    labeller: str | None
    label: str


def as_upload(source: Source) -> Upload:
    if isinstance(source, Upload):
        return source
    if isinstance(source, str | PathLike):
        return Upload(Path(source).name, Path(source).read_bytes())
    if not isinstance(source, list):
        import narwhals

        source = narwhals.from_native(source, eager_only=True).rows(named=True)
    return Upload("rows.json", json.dumps(source, default=str).encode())


def read_answers(
    source: Source,
    snapshot: Snapshot,
    options: PredictionOptions,
    settings: Settings,
    origin: Origin | None = None,
) -> MatchedAnswers:
    whole = Corpus(snapshot.inputs, snapshot.labels, snapshot.scale, snapshot.ids)
    return MatchedAnswers(*read_predictions(as_upload(source), whole, options, settings))


def encode_answers(cells: Sequence[str], scale: Scale) -> tuple[Labels, bool]:
    return _encode([(line, [cell]) for line, cell in enumerate(cells, 1)], scale.labels, {})


def id_columns(columns: Sequence[str]) -> list[str]:
    return list(filter(is_id_name, columns))


def open_texts(source: Source, options: TextOptions, settings: Settings) -> TextsToScore:
    read_as, rows = read_texts(as_upload(source), options, settings)
    table = open_table(as_upload(source), options, settings, min_columns=1)
    whole = table.read(range(len(table.columns)))
    joined = (TextRow(*row, cells) for row, (_, cells) in zip(rows, whole, strict=False))
    return TextsToScore(read_as, table.columns, joined, Skipped(count=0, reasons=[]))


def read_label_file(
    source: Source, options: LabelFileOptions, settings: Settings
) -> list[LabelLine]:
    table = open_table(as_upload(source), options, settings, min_columns=2)
    whole = table.read(range(len(table.columns)))
    rows = ((line, dict(zip(table.columns, cells, strict=True))) for line, cells in whole)
    return [
        LabelLine(
            line,
            int(row["index"]) if "index" in row else None,
            row.get("id"),
            row.get("text"),
            row.get("labeller"),
            label_key(row[options.label_column or "label"]),
        )
        for line, row in rows
    ]
