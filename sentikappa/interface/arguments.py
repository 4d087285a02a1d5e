"""From a call's keywords to the requests that the service takes as JSON or as a form."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

from pydantic import BaseModel

from sentikappa.core.dates import DateOrder
from sentikappa.errors import InvalidFields, InvalidInput
from sentikappa.schemas import ModelT, validated
from sentikappa.systems.references import SystemReference

Label: TypeAlias = str | int | float | bool
Column: TypeAlias = str | int
"""A header, or a position counted from 1."""
System: TypeAlias = str | Mapping[str, Any]
"""A name, or a dict with a `name` and options."""
WordList: TypeAlias = Mapping[str, Sequence[str]] | Sequence[str] | str
"""Names with their words, or names that are each their own word."""


class ReadArguments(TypedDict, total=False):
    """How to read a file or a frame. Whatever is left out is inferred."""

    text_column: Column
    label_column: Column
    label_columns: Sequence[Column]
    labeller_column: Column
    target_column: Column
    id_column: Column
    keep_columns: Sequence[Column]
    target: str | Sequence[str]
    each_target: WordList
    labels: Sequence[Label]
    drop_labels: Sequence[Label]
    label_map: Mapping[Label, Label]
    ordered: bool
    labelled_at_random: bool
    language: str
    where: str
    limit: int
    encoding: str
    delimiter: str
    sheet: str | int
    header_row: int
    date_order: DateOrder
    rows_from: str
    labels_file: str | PathLike[str]
    file_labels: Sequence[Label]
    name: str


def as_request(model: type[ModelT], given: Mapping[str, Any]) -> ModelT:
    """The request made of those keywords that are its fields. None stands for the default."""
    fields = {x: plain(given[x]) for x in model.model_fields if given.get(x) is not None}
    return validated(model, fields)


def plain(value: Any) -> Any:
    """Arrays and series as lists of Python's own values."""
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, str | Mapping | BaseModel) or not isinstance(value, Iterable):
        return value
    return [item if isinstance(item, str | int) else plain(item) for item in value]


def refuse_unknown(given: Mapping[str, Any]) -> None:
    """For `**reading`, so that a typo never runs with a default."""
    for name in given.keys() - ReadArguments.__optional_keys__:
        raise InvalidFields([{"field": name, "message": "No such argument"}], ["extra_forbidden"])


def files_read(data: object, given: Mapping[str, Any]) -> list[Path]:
    """The files that a call with these keywords reads: its tables and each `model:PATH`."""
    sources = [*data] if isinstance(data, list | tuple) else [data]
    sources += given.get("labels_file"), given.get("test_dataset")
    for system in [given.get("system"), *(plain(given.get("systems")) or ())]:
        name = system.get("name") if isinstance(system, Mapping) else system
        if isinstance(name, str) and (named := SystemReference.parse(name)).origin == "model":
            sources.append(named.name)
    return [Path(x).expanduser().absolute() for x in sources if isinstance(x, str | PathLike)]


def as_path(path: object, field: str) -> Path:
    if not isinstance(path, str | PathLike):
        cause = f"Expected a path, but got {type(path).__name__}."
        raise InvalidInput(cause, f"Give ${field} as a str or a Path.", field=field)
    return Path(path).expanduser()


def refuse_overwriting(output: object, inputs: Iterable[object], field: str) -> None:
    """Refuses a path to write that is one of the files to read, under any name."""
    target, *sources = (
        Path(path).expanduser() if isinstance(path, str | PathLike) else None
        for path in (output, *inputs)
    )
    if target is None or not target.is_file():
        return
    if any(source and source.exists() and target.samefile(source) for source in sources):
        cause = f"Writing {target} would overwrite the input."
        raise InvalidInput(cause, f"Change ${field}.", field=field)
