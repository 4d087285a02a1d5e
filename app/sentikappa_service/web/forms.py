"""The values and the files of a posted form."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from starlette.datastructures import FormData, UploadFile

from sentikappa.errors import InvalidInput
from sentikappa.reading import Upload

_MOST_CHOICES = 200
_LONGEST_CHOICE = 200


def texts_of(form: FormData, name: str) -> list[str]:
    return [value for value in form.getlist(name) if isinstance(value, str)]


def uploads_of(form: FormData) -> list[Upload]:
    """The files of the field `file`. This reads from the disk, so it is not for an async route."""
    parts = [x for x in form.getlist("file") if isinstance(x, UploadFile) and x.filename]
    if not parts:
        raise InvalidInput("Choose a file first.", field="file")
    return [Upload(part.filename or "", part.file.read()) for part in parts]


def values_to_offer(cells: Iterable[str]) -> list[str]:
    """A column's values to choose from. There are none to offer if a list could not hold all."""
    values = {cell.strip() for cell in cells} - {""}
    fit = len(values) <= _MOST_CHOICES and all(len(value) <= _LONGEST_CHOICE for value in values)
    return sorted(values) if fit else []


def options(values: Iterable[str]) -> list[tuple[str, str]]:
    """Values as the options of a list, each with its text."""
    return [(value, value if len(value) <= 60 else f"{value[:59]}…") for value in values]


def column_options(headers: Sequence[str]) -> list[tuple[str, str]]:
    """A column whose header is not unique, or would break `column=value`, goes by its position."""
    counts = Counter(headers)
    return [
        (header, text)
        if counts[header] == 1 and "=" not in header
        else (str(place), f"{text} (column {place})")
        for place, (header, text) in enumerate(options(headers), 1)
    ]


def filled(form: FormData, *only: str) -> dict[str, Any]:
    """The text fields that were not left blank; or, of those, the ones named."""
    return {
        name: value
        for name, value in form.items()
        if isinstance(value, str) and value and (name in only or not only)
    }
