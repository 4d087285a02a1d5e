"""Files as users have them, read into a corpus, another tool's answers, or texts to score."""

from sentikappa.reading.audit import Audit
from sentikappa.reading.dataset import Reading, read_files, read_rows
from sentikappa.reading.json_records import check_body_rows
from sentikappa.reading.options import JsonRows, PredictionOptions, ReadOptions, TextOptions
from sentikappa.reading.predictions import Predicted, read_predictions
from sentikappa.reading.rows import Skipped
from sentikappa.reading.table import ReadAs
from sentikappa.reading.unlabelled import TextRow, read_texts
from sentikappa.reading.upload import Upload

__all__ = [
    "Audit",
    "JsonRows",
    "Predicted",
    "PredictionOptions",
    "ReadAs",
    "ReadOptions",
    "Reading",
    "Skipped",
    "TextOptions",
    "TextRow",
    "Upload",
    "check_body_rows",
    "read_files",
    "read_predictions",
    "read_rows",
    "read_texts",
]
