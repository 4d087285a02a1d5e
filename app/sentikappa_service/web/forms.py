"""The values and the files of a posted form."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from starlette.datastructures import FormData, UploadFile

from sentikappa.core.conditions import OPERATOR_WORDS
from sentikappa.core.values import group_values, value_key
from sentikappa.errors import InvalidInput
from sentikappa.reading import Upload

_MOST_CHOICES = 200
_LONGEST_CHOICE = 200
_COUNTS = ("size", "limit", "repeats", "max_calls")
_IN_THOUSANDS = re.compile(r"\d{1,3}(?:[,.'\s]\d{3})+")


def texts_of(form: FormData, name: str) -> list[str]:
    return [value for value in form.getlist(name) if isinstance(value, str)]


def file_names(form: FormData) -> list[str]:
    return [x.filename for x in form.getlist("file") if isinstance(x, UploadFile) and x.filename]


def uploads_of(form: FormData) -> list[Upload]:
    """The files of the field `file`. This reads from the disk, so it is not for an async route."""
    parts = [x for x in form.getlist("file") if isinstance(x, UploadFile) and x.filename]
    if not parts:
        raise InvalidInput("Choose a file first.", field="file")
    return [Upload(part.filename or "", part.file.read()) for part in parts]


def values_to_offer(cells: Iterable[str]) -> list[str]:
    """A column's values to choose from. There are none to offer if a list could not hold all."""
    values = [name for name in group_values(list(cells)).names if name]
    fit = len(values) <= _MOST_CHOICES and all(len(value) <= _LONGEST_CHOICE for value in values)
    return sorted(values, key=value_key) if fit else []


def condition(form: FormData, column_field: str, field: str) -> str | None:
    """What the controls of `fields.condition` say, as in `date>=2024-05-01`, if filled in."""
    column, operator, value = form.get(column_field), form.get(f"{field}_operator"), form.get(field)
    if not column or not value:
        return None
    return f"{column}{operator if operator in OPERATOR_WORDS else '='}{value}"


def options(values: Iterable[str]) -> list[tuple[str, str]]:
    """Values as the options of a list, each with its text."""
    return [(value, value if len(value) <= 60 else f"{value[:59]}…") for value in values]


def column_options(headers: Sequence[str]) -> list[tuple[str, str]]:
    """A column whose header is not unique, or would break `column=value`, goes by its position."""
    counts = Counter(headers)
    return [
        (header, text)
        if counts[header] == 1 and not set("=<>") & set(header)
        else (str(place), f"{text} (column {place})")
        for place, (header, text) in enumerate(options(headers), 1)
    ]


def filled(form: FormData, *only: str) -> dict[str, Any]:
    """The text fields that were not left blank; or, of those, the ones named."""
    return {
        name: _without_thousands_marks(value) if name in _COUNTS else value
        for name, value in form.items()
        if isinstance(value, str) and value and (name in only or not only)
    }


def _without_thousands_marks(count: str) -> str:
    """`1000` for `1,000`, as the pages write it, and for `1.000` or `1 000`."""
    return re.sub(r"\D", "", count) if _IN_THOUSANDS.fullmatch(count.strip()) else count
