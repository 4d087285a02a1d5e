"""For routes that take, or give, either JSON or a file."""

from collections.abc import Mapping
from typing import Literal

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, ValidationError

from app.api.downloads import ByteOrderMark
from app.api.forms import ModelT
from sentikappa.report.spreadsheet import SpreadsheetFormat
from sentikappa.schemas import invalid_fields


class JsonOrSpreadsheet(ByteOrderMark):
    format: Literal["json", SpreadsheetFormat] = Field(
        "json", description="A spreadsheet holds every matching row, unless `limit` is given."
    )


def is_json(request: Request) -> bool:
    return "json" in request.headers.get("content-type", "").partition(";")[0].lower()


def checked(model: type[ModelT], fields: Mapping[str, object]) -> ModelT:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise invalid_fields(error.errors()) from None


async def read_json(request: Request, model: type[ModelT]) -> ModelT:
    try:
        return await run_in_threadpool(model.model_validate_json, await request.body())
    except ValidationError as error:
        raise invalid_fields(error.errors()) from None
