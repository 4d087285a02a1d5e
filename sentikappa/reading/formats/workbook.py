"""Workbooks (xlsx, xlsb, xls, ods).

calamine lays a sheet out as a full rectangle, and ends the process if that does not fit in memory:
two cells far apart can take gigabytes. So it runs in a process of its own, with a memory cap.
"""

import io
import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput, TooLarge
from sentikappa.reading.formats.grid import grid_table
from sentikappa.reading.options import FileOptions
from sentikappa.reading.tables.table import Row, Table
from sentikappa.reading.upload import Unpacked
from sentikappa.settings import Settings

_SCRIPT = Path(__file__).with_name("workbook_process.py")
_MOST_SECONDS = 120


def workbook_table(
    file: Unpacked, options: FileOptions, settings: Settings, *, min_columns: int
) -> Table:
    request = [options.sheet, min_columns, settings.max_request_bytes, file.size, file.workbook]
    try:
        done = subprocess.run(
            [sys.executable, "-P", _SCRIPT],
            input=json.dumps(request).encode() + b"\n" + file.data,
            capture_output=True,
            timeout=_MOST_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise _too_large() from error
    if done.returncode:
        if any(sign in done.stderr.lower() for sign in (b"memory", b"cell limit")):
            raise _too_large()
        raise InvalidInput(
            "The file is not a workbook that can be read: it is damaged, locked with a password, "
            "or another kind of office document.",
            "Save it again as xlsx or CSV.",
            field="file",
        )
    sheet, sheets = json.loads(io.BytesIO(done.stdout).readline())
    if sheet is None:
        raise _no_sheet(options.sheet, sheets)

    def rows() -> Iterator[Row]:
        output = io.BytesIO(done.stdout)
        output.readline()
        batches = (line for line in output if line.startswith(b"["))
        return enumerate((cells for batch in batches for cells in json.loads(batch)), 1)

    try:
        table = grid_table(
            rows, ReadAs(format=file.workbook, sheet=sheet), options, len(done.stdout)
        )
    except InvalidInput as error:
        error.facts["sheets"] = sheets
        raise
    last_lines = json.loads(done.stdout[done.stdout.rindex(b"\n{") :])
    header_line = table.read_as.header_row or 0
    text_columns = {int(column) for column, line in last_lines.items() if line > header_line}
    return replace(table, sheets=sheets, text_columns=text_columns)


def _too_large() -> TooLarge:
    return TooLarge(
        "The sheet is too large to read.",
        "Delete any stray cells far from the table, or save it as CSV.",
        field="file",
    )


def _no_sheet(wanted: str | None, sheets: list[str]) -> InvalidInput:
    if not sheets:
        return InvalidInput("The workbook is empty.", field="file")
    cause = "Several sheets hold data" if wanted is None else f"No sheet is named '{wanted}'"
    return InvalidInput(
        f"{cause}. The sheets are: {', '.join(sheets)}.",
        "Name one in $sheet.",
        code="unsure_sheet",
        field="sheet",
        sheets=sheets,
    )
