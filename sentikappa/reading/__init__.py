"""Files and frames as users have them, read as a dataset, as texts to score, or as answers."""

from sentikappa.datasets.audit import Audit
from sentikappa.datasets.read_as import ReadAs, Skipped
from sentikappa.datasets.reading import Origin, Reading
from sentikappa.reading.contents.answer_values import encode_answers
from sentikappa.reading.contents.answers import MatchedAnswers, read_answers
from sentikappa.reading.contents.dataset import read_files, read_rows, read_source
from sentikappa.reading.contents.texts import TextRow, TextsToScore, open_texts
from sentikappa.reading.formats.json_records import check_body_rows
from sentikappa.reading.formats.opening import Source
from sentikappa.reading.matching.answer_columns import id_columns
from sentikappa.reading.options import (
    JsonRows,
    PredictionOptions,
    ReadOptions,
    TextOptions,
)
from sentikappa.reading.upload import Upload

__all__ = [
    "Audit",
    "JsonRows",
    "MatchedAnswers",
    "Origin",
    "PredictionOptions",
    "ReadAs",
    "ReadOptions",
    "Reading",
    "Skipped",
    "Source",
    "TextOptions",
    "TextRow",
    "TextsToScore",
    "Upload",
    "check_body_rows",
    "encode_answers",
    "id_columns",
    "open_texts",
    "read_answers",
    "read_files",
    "read_rows",
    "read_source",
]
