"""`sentikappa backup`."""

from pathlib import Path
from typing import Annotated

import typer


def backup(out: Annotated[Path, typer.Argument(help="A new file.")]) -> None:
    """Write a whole copy of the SQLite database, also while jobs run."""
    from sentikappa_service.settings import Settings
    from sentikappa_service.store.database import back_up

    back_up(Settings.from_environment(), out)
    typer.echo(f"The backup is in {out} ({out.stat().st_size:,} bytes).")
