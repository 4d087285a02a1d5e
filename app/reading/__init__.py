"""Files as users have them, read into a corpus, another tool's answers, or texts to score."""

from app.reading.audit import Audit
from app.reading.dataset import Reading, read_files, read_rows
from app.reading.json_records import check_body_rows
from app.reading.options import JsonRows, PredictionOptions, ReadOptions, TextOptions
from app.reading.predictions import Predicted, read_predictions
from app.reading.rows import Skipped
from app.reading.table import ReadAs
from app.reading.unlabelled import TextRow, read_texts
from app.reading.upload import Upload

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
