"""For routes that take, or give, either JSON or a file."""

from typing import Literal

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from app.api.downloads import ByteOrderMark
from app.api.forms import ModelT
from sentikappa.report.spreadsheet import SpreadsheetFormat
from sentikappa.schemas import checking_fields


class JsonOrSpreadsheet(ByteOrderMark):
    format: Literal["json", SpreadsheetFormat] = Field(
        "json", description="A spreadsheet holds every matching row, unless `limit` is given."
    )


def is_json(request: Request) -> bool:
    return "json" in request.headers.get("content-type", "").partition(";")[0].lower()


async def read_json(request: Request, model: type[ModelT]) -> ModelT:
    with checking_fields():
        return await run_in_threadpool(model.model_validate_json, await request.body())
