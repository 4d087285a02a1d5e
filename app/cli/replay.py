"""The command that replays the thesis."""

from pathlib import Path
from typing import Annotated

import typer


def replay(
    folder: Annotated[Path, typer.Argument(help="Holds the thesis's six CSV files.")],
    repeats: Annotated[
        int | None, typer.Option(min=1, help="Splits of each corpus. By default 1,000.")
    ] = None,
    max_calls: Annotated[
        int | None, typer.Option(min=0, help="The cap on new Watson calls, for each corpus.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print every document instead of the tables.")
    ] = False,
) -> None:
    """Replay Blanco Morago (2021): its tables and learning curves, in Markdown.

    Watson takes part, at its price, if its credentials are set.
    """
    from rich.console import Console
    from rich.progress import Progress as Bar

    from app.cli.configuration import load_settings
    from app.cli.replay_tables import markdown
    from app.core.progress import Progress
    from app.services import replaying
    from app.services.runtime import Runtime

    planned = replaying.plan(Runtime.migrated(load_settings()), folder, repeats, max_calls)
    if calls := sum(corpus.new_calls for corpus in planned):
        typer.echo(f"Watson will get up to {calls:,} new calls.", err=True)
    console = Console(stderr=True)
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("starting", total=1)
        progress = Progress(lambda done, stage: bar.update(task, completed=done, description=stage))
        replayed = replaying.replay(planned, progress)
    typer.echo(replayed.model_dump_json() if as_json else markdown(replayed))
