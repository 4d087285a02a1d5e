"""Files to save, each named after what it was made from."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from tempfile import TemporaryFile
from urllib.parse import quote

from fastapi.responses import StreamingResponse
from pydantic import Field

from sentikappa.report.spreadsheet import BYTE_ORDER_MARK, SpreadsheetFormat, csv_chunks
from sentikappa.report.workbook import write_xlsx
from sentikappa.schemas import Request

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
SPREADSHEETS = {
    "text/csv": {"schema": {"type": "string"}},
    XLSX: {"schema": {"type": "string", "format": "binary"}},
}
"""The `content` of a route's response, for OpenAPI."""

_EXTENSIONS = re.compile(r"(\.[a-z][a-z0-9]{1,6}){1,2}$", re.I)
_LONGEST_STEM = 60


class ByteOrderMark(Request):
    bom: bool = Field(False, description="Start a CSV with a byte order mark, which Excel needs.")


class SpreadsheetOptions(ByteOrderMark):
    format: SpreadsheetFormat = "csv"


def attachment(source: str, ending: str) -> dict[str, str]:
    """The header that saves a response as `Tweets-report.html`, given `Tweets.csv` and
    `-report.html`. `source` may be any text of a user's."""
    letters = unicodedata.normalize("NFC", _EXTENSIONS.sub("", source))
    kept = (x if x == "_" or unicodedata.category(x)[0] in "LMN" else " " for x in letters)
    name = ("-".join("".join(kept).split())[:_LONGEST_STEM] or "sentikappa") + ending
    plain = "".join(x if x.isascii() else "_" for x in name)
    exact = "" if plain == name else f"; filename*=UTF-8''{quote(name)}"
    return {"Content-Disposition": f'attachment; filename="{plain}"{exact}'}


def spreadsheet_download(
    rows: Iterable[Sequence[object]],
    source: str,
    suffix: str,
    format: SpreadsheetFormat = "csv",
    *,
    bom: bool = False,
    choices: Mapping[str, Sequence[str]] = {},
) -> StreamingResponse:
    """The rows, header first, as `{source}{suffix}.{format}`.

    A workbook is written whole by this call, so make it in a thread, as a `def` route does. In it,
    the columns named in `choices` offer those values in a list.
    """
    if format == "csv":
        return csv_download(csv_chunks(rows), source, suffix, bom=bom)
    with ExitStack() as stack:
        file = stack.enter_context(TemporaryFile())
        write_xlsx(rows, file, choices)
        stack.pop_all()

    def chunks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(lambda: file.read(2**20), b"")

    headers = attachment(source, f"{suffix}.xlsx")
    return StreamingResponse(chunks(), media_type=XLSX, headers=headers)


def csv_download(
    chunks: Iterable[bytes], source: str, suffix: str, *, bom: bool = False
) -> StreamingResponse:
    """The same, for CSV that is already written."""
    body = chain([BYTE_ORDER_MARK.encode()] if bom else [], chunks)
    headers = attachment(source, f"{suffix}.csv")
    return StreamingResponse(body, media_type="text/csv", headers=headers)
