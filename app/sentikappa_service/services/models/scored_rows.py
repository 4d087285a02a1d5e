"""A scoring's stored rows and labels, a part at a time."""

import re
import zlib
from collections.abc import Iterator

from sentikappa.pipelines.models.predictor import is_blank
from sentikappa.pipelines.models.scoring import finds_targets, unpack_rows
from sentikappa.reading import ReadAs, TextRow
from sentikappa.report.spreadsheet import csv_rows
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import jobs
from sentikappa_service.store.tables import Job

_CELL = r'(?:(?:"[^"]*")+|[^,"\r\n]*)'


def stored_parts(context: AppContext, job: Job, folder: str) -> Iterator[bytes]:
    """The parts under `texts`, which are the file's rows, or `csv`, which are the scored ones."""
    for number in range(job.plan["part_count"]):
        yield jobs.artifact(context, job.id, f"{folder}/{number}")


def rows_to_label(context: AppContext, job: Job) -> Iterator[tuple[int, TextRow]]:
    """The rows that a person could label, each after its place among all the scored rows."""
    needs_target = finds_targets(ReadAs(**job.plan["read_as"]))
    rows = (row for part in stored_parts(context, job, "texts") for row in unpack_rows(part))
    for place, row in enumerate(rows):
        if not is_blank(row.text) and (row.aliases or not needs_target):
            yield place, row


def label_cells(context: AppContext, job: Job) -> Iterator[str]:
    """For each scored row, the model's label, or a blank."""
    (header,) = csv_rows(jobs.artifact(context, job.id, "header").decode())
    # The csv module would refuse a row with a very long text.
    row = re.compile(rf"(?:{_CELL},){{{header.index('label')}}}({_CELL})(?:,{_CELL})*\r?\n")
    for part in stored_parts(context, job, "csv"):
        cells = row.findall(zlib.decompress(part).decode())
        labels = {cell: next(csv_rows(f"{cell},"))[0] for cell in set(cells)}
        yield from map(labels.__getitem__, cells)
