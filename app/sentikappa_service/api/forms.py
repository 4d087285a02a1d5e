"""Multipart forms: their fields as a model, their files as uploads, and their documentation."""

from collections.abc import Collection
from typing import Any, TypeVar

from fastapi import Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile

from sentikappa.errors import InvalidInput
from sentikappa.reading import Upload
from sentikappa.schemas import invalid_fields

ModelT = TypeVar("ModelT", bound=BaseModel)

FILE = {"type": "string", "format": "binary"}


async def read_form(
    request: Request, model: type[ModelT], *, several: Collection[str] = (), optional: str = ""
) -> tuple[ModelT, dict[str, list[Upload]]]:
    """The fields, and the files by field: `file`, which is required, and the `optional` one.

    A field that is sent more than once is a list, which only a field of that type accepts.
    Browsers send empty fields and empty file parts for what was left blank; those are dropped.
    """
    fields: dict[str, list[str]] = {}
    files: dict[str, list[Upload]] = {name: [] for name in ("file", optional) if name}
    async with request.form() as form:
        for name, value in [*request.query_params.multi_items(), *form.multi_items()]:
            if isinstance(value, UploadFile) and (value.filename or value.size):
                if name not in files or (files[name] and name not in several):
                    raise InvalidInput(f"'{name[:50]}' takes no further file.", field=name[:50])
                files[name].append(Upload(value.filename or name, await value.read()))
            elif isinstance(value, str) and value:
                if name in files:
                    raise _no_file(name)
                fields.setdefault(name, []).append(value)
    if not files["file"]:
        raise _no_file("file")
    given = {name: values if len(values) > 1 else values[0] for name, values in fields.items()}
    try:
        return model.model_validate(given), files
    except ValidationError as error:
        for fault in error.errors():
            if fault["type"].endswith("_type") and isinstance(fault["input"], list):
                name = str(fault["loc"][0])
                raise InvalidInput(
                    "A field was sent twice.", f"Send ${name} once.", field=name
                ) from None
        raise invalid_fields(error.errors()) from None


def form_content(model: type[BaseModel], **files: dict[str, Any]) -> dict[str, Any]:
    """The form in OpenAPI's terms."""
    schema = model.model_json_schema()
    fields = {}
    for name, field in schema["properties"].items():
        # A form has no null; and without a default, the docs page fills in the word "string".
        kinds = [kind for kind in field.pop("anyOf", [{}]) if kind.get("type") != "null"]
        fields[name] = field | kinds[0]
        if field.get("default") is None:
            fields[name] |= {"default": "", "type": "string"}
    form = {
        "type": "object",
        "properties": files | fields,
        "required": ["file", *schema.get("required", [])],
        "additionalProperties": False,
    }
    return {"multipart/form-data": {"schema": form}}


def _no_file(name: str) -> InvalidInput:
    advice = f"Send ${name} as a file in a multipart form. With curl: -F {name}=@PATH"
    return InvalidInput("No file was sent.", advice, code="no_file", field=name)
