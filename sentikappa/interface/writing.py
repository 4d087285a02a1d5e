"""Writes a file whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from uuid import uuid4

from sentikappa.errors import InvalidInput


@contextmanager
def replacing(path: Path, field: str) -> Iterator[IO[bytes]]:
    """A file that takes the path's place only once it is whole. A device is written directly.

    It has no name while it is written, so a process that is killed leaves nothing behind.

    Raises:
        InvalidInput: If it cannot be written, naming `field`.
    """
    path = path.expanduser()
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as device:
                yield device
        else:
            with TemporaryFile(dir=path.resolve().parent) as unnamed:
                yield unnamed
                _put_in_place(unnamed, path.resolve())
    except OSError as error:
        cause = f"{path} cannot be written: {error.strerror}."
        raise InvalidInput(cause, f"Change ${field}.", field=field) from None


def refuse_unwritable(output: str | PathLike[str] | IO[bytes] | None, field: str) -> None:
    """Tries an open file, so that a wrong one shows before any work is done or paid for."""
    if output is None or isinstance(output, str | PathLike):
        return
    try:
        output.write(b"")
    except (AttributeError, OSError, TypeError, ValueError):
        cause = f"Bytes cannot be written to this {type(output).__name__}."
        advice = f"Give ${field} as a path, a BytesIO, or a file that is open in the mode 'wb'."
        raise InvalidInput(cause, advice, field=field) from None


def _put_in_place(whole: IO[bytes], path: Path) -> None:
    beside = path.with_name(f".{uuid4().hex}.partial")
    try:
        whole.seek(0)
        with beside.open("wb") as file:
            shutil.copyfileobj(whole, file)
        beside.replace(path)
    finally:
        beside.unlink(missing_ok=True)
