"""What all requests share, whether they come from Python, a command or HTTP."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    GetCoreSchemaHandler,
    StringConstraints,
    ValidationError,
)
from pydantic_core import CoreSchema

from sentikappa.errors import InvalidFields, InvalidInput

ModelT = TypeVar("ModelT", bound=BaseModel)


def _visible(name: str) -> str:
    if not any(character.isprintable() and not character.isspace() for character in name):
        raise ValueError("A name cannot be only spaces")
    return name


Name = Annotated[
    str,
    StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]+$"),
    AfterValidator(_visible),
]
Id = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$", max_length=200)]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: type[BaseModel], handler: GetCoreSchemaHandler, /
    ) -> CoreSchema:
        """Checking a list stops at its first wrong item, as millions of errors take gigabytes."""
        parts: list[Any] = [schema := handler(source)]
        for part in parts:
            if isinstance(part, dict):
                if part.get("type") == "list" and "items_schema" in part:
                    part["fail_fast"] = True
                parts += part.values()
            elif isinstance(part, list | tuple):
                parts += part
        return schema


def validated(model: type[ModelT], fields: Mapping[str, Any], *within: str) -> ModelT:
    """The fields as a model, or `InvalidFields`. `within` is where they stand in the request."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise invalid_fields(error.errors(), *within) from None


def invalid_fields(errors: Sequence[Mapping[str, Any]], *within: str) -> InvalidInput:
    """Pydantic's errors as one. The input is never echoed: it may be huge, or NaN."""
    found = []
    for error in errors[:10]:
        field = ".".join(map(str, (*within, *error["loc"])))[:200]
        message = error["msg"]
        if error["type"] == "extra_forbidden":
            message = "No such field"
        elif error["type"] == "value_error":
            message = str(error["ctx"]["error"])
        found.append({"field": field, "message": message.rstrip(".")})
    return InvalidFields(found, [error["type"] for error in errors[:10]])
