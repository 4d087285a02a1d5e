"""For routes that take, or give, either JSON or a file."""

from typing import Literal

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field
from pydantic_core import from_json

from sentikappa.errors import InvalidInput
from sentikappa.reading import check_body_rows
from sentikappa.report.spreadsheet import SpreadsheetFormat
from sentikappa.schemas import validated
from sentikappa_service.api.downloads import ByteOrderMark
from sentikappa_service.api.forms import ModelT
from sentikappa_service.settings import Settings


class JsonOrSpreadsheet(ByteOrderMark):
    format: Literal["json", SpreadsheetFormat] = Field(
        "json", description="A spreadsheet holds every matching row, unless `limit` is given."
    )


def is_json(request: Request) -> bool:
    return "json" in request.headers.get("content-type", "").partition(";")[0].lower()


async def read_json(request: Request, model: type[ModelT], settings: Settings) -> ModelT:
    """A body that holds an object for each of many rows."""

    def read(body: bytes) -> ModelT:
        check_body_rows(body, settings)
        try:  # Checking the JSON directly would copy a wrong value for each type that it fails.
            fields = from_json(body)
        except ValueError as error:
            raise InvalidInput(f"The body is not valid JSON: {error}.") from None
        return validated(model, fields)

    return await run_in_threadpool(read, await request.body())
