"""The options that say how to read a labelled file: the fields of POST /datasets."""

import inspect
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from sentikappa.errors import InvalidInput

CommandT = TypeVar("CommandT", bound=Callable[..., None])

_NAMES = {
    "file": "FILE",
    "data": "FILE",
    "path": "MODEL_FILE",
    "test_dataset": "--test-file",
    "test_dataset_id": "--test-file",
}


def option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


EachTarget = Annotated[
    list[str] | None,
    option("WORDS", "A row for each name that a text mentions: 'bags: bag*, luggage', or JSON."),
]
RowsFrom = Annotated[str | None, option("COLUMN", "A row for each object in this column's lists.")]


def option_name(field: str) -> str:
    """As in `--drop-labels`, or `--systems at linear.trees` for a place inside a field."""
    name, _, place = field.partition(".")
    return _NAMES.get(name, f"--{name.replace('_', '-')}") + (f" at {place}" if place else "")


def system_specs(value: str) -> Sequence[object]:
    if "{" not in value and "[" not in value:
        return [name.strip() for name in value.split(",") if name.strip()]
    try:
        specs: list[object] = json.loads(value if value.lstrip()[0] == "[" else f"[{value}]")
    except (ValueError, RecursionError):
        raise InvalidInput(
            "That is neither names nor JSON.",
            "For both, repeat the option: $systems linear $systems "
            """'{"name": "random_forest", "trees": 200}'""",
            field="systems",
        ) from None
    return specs


def _file_options(
    text_column: Annotated[str | None, option("COLUMN", "Inferred if left out.")] = None,
    label_column: Annotated[str | None, option("COLUMN", "Inferred if left out.")] = None,
    label_columns: Annotated[list[str] | None, option("LIST", "One for each labeller.")] = None,
    labeller_column: Annotated[str | None, option("COLUMN", "Who gave each label.")] = None,
    target_column: Annotated[str | None, option("COLUMN", "What each text is about.")] = None,
    id_column: Annotated[str | None, option("COLUMN", "Inferred if left out.")] = None,
    target: Annotated[list[str] | None, option("LIST", "Aliases of what all are about.")] = None,
    each_target: EachTarget = None,
    labels: Annotated[list[str] | None, option("LIST", "The scale, lowest first.")] = None,
    drop_labels: Annotated[list[str] | None, option("LIST", "Leave these rows out.")] = None,
    label_map: Annotated[str | None, option("JSON", 'Rename or merge: {"1": "bad"}.')] = None,
    ordered: Annotated[
        bool | None, typer.Option("--ordered/--unordered", help="Emotions, say, have no order.")
    ] = None,
    labelled_at_random: Annotated[
        bool | None,
        typer.Option("--labelled-at-random", help="The labelled rows are a random sample."),
    ] = None,
    language: Annotated[str | None, option("CODE", "ISO 639-1. Detected if left out.")] = None,
    where: Annotated[str | None, option("CONDITION", "Keep rows: shop=Mill, day>=2024-05.")] = None,
    date_order: Annotated[str | None, option("ORDER", "dmy, mdy or ymd, if unclear.")] = None,
    limit: Annotated[int | None, option("N", "Keep the first N rows.")] = None,
    encoding: Annotated[str | None, option("NAME", "If not UTF-8, UTF-16 or cp1252.")] = None,
    delimiter: Annotated[str | None, option("SIGN", "A character, or tab.")] = None,
    sheet: Annotated[str | None, option("SHEET", "By name or position.")] = None,
    header_row: Annotated[int | None, option("N", "The header's line; 0 for none.")] = None,
    rows_from: RowsFrom = None,
    labels_file: Annotated[
        Path | None, option("PATH", "One label a line, for a FILE of one text a line.")
    ] = None,
    file_labels: Annotated[
        list[str] | None, option("LIST", "The label of each FILE of one text a line.")
    ] = None,
    name: Annotated[str | None, option("TEXT", "The dataset's name in the report.")] = None,
) -> None: ...


def with_file_options(command: CommandT) -> CommandT:
    """Adds those options to a command, which takes them as `**reading`."""
    own = inspect.signature(command)
    parameters = [x for x in own.parameters.values() if x.kind != x.VAR_KEYWORD]
    parameters += inspect.signature(_file_options).parameters.values()
    command.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {x.name: x.annotation for x in parameters}
    return command
