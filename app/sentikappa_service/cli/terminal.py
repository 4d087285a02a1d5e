"""What commands share: their messages, their exit codes, and the files that they write."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from sentikappa.errors import InvalidInput, SentikappaError
from sentikappa.interface.progress import harmless
from sentikappa_service.cli.options import option_name
from sentikappa_service.garbage import collect_seldom

_WORD_LISTS = ("each_target", "topics")


def tell(message: str) -> None:
    typer.echo(harmless(message), err=True)


@contextmanager
def command_process(invalid_input: int = 2) -> Iterator[None]:
    """Around a command's work. Errors name options, and exit with 1 or with `invalid_input`."""
    collect_seldom()  # Before the slow imports.

    from sentikappa.systems.parallel import allow_forking

    allow_forking()
    try:
        yield
    except SentikappaError as error:
        unadvised = error.field and error.cause and not error.advice
        tell(f"Error: {error.describe(option_name, f'See ${error.field}.' if unadvised else None)}")
        raise typer.Exit(invalid_input if isinstance(error, InvalidInput) else 1) from None


def with_lists(options: Mapping[str, Any]) -> dict[str, Any]:
    """With each LIST, comma-separated or repeated, as one list; and repeated WORDS as lines."""
    from sentikappa.reading.options import split_list

    joined = dict(options)
    for name, value in options.items():
        if isinstance(value, list | tuple) and all(isinstance(part, str) for part in value):
            if name in _WORD_LISTS:
                joined[name] = "\n".join(value) or None
            elif isinstance(value, list):
                joined[name] = [item for part in value for item in split_list(part)]
    return joined


def check_writable(path: Path, field: str, inputs: Sequence[Path | None]) -> None:
    """Before the work. Leaves an earlier file as it is, and no empty one where there was none."""
    from sentikappa.interface.arguments import refuse_overwriting

    try:
        existed = path.exists()
        refuse_overwriting(path, inputs, field)
        path.open("a").close()
        if not existed:
            path.resolve().unlink()
    except OSError as error:
        raise InvalidInput(_unwritable(path, error), f"Change ${field}.", field=field) from None


def write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise SentikappaError(_unwritable(path, error)) from None


def _unwritable(path: Path, error: OSError) -> str:
    return f"{path} cannot be written: {error.strerror}."
