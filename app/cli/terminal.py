"""What goes to a terminal: messages, a progress bar, and users' text made harmless."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import typer
from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from sentikappa.core.progress import Progress

# Control characters, those that reorder or break a line, and a file name's undecodable bytes.
_OBEYED = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """With what a terminal would obey spelt out, as in `\\x1b`."""
    return _OBEYED.sub(lambda found: ascii(found[0])[1:-1], text)


def tell(message: str) -> None:
    typer.echo(harmless(message), err=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """On stderr, and only if that is a terminal."""
    console = Console(stderr=True)
    stage = TextColumn("{task.description}", markup=False)
    columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), stage
    with Bar(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("starting", total=1)
        yield Progress(
            lambda done, now: bar.update(task, completed=done, description=harmless(now))
        )
