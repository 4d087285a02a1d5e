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
    from sentikappa_service.cli import terminal

    with terminal.command_process(invalid_input=1):
        from sentikappa.interface.progress import progress_bar
        from sentikappa_service.cli.replay_tables import markdown
        from sentikappa_service.cli.service_cache import command_context
        from sentikappa_service.services.experiments import replaying

        planned = replaying.plan(command_context(), folder, repeats, max_calls)
        if calls := sum(experiment.quote().new_calls for experiment in planned):
            terminal.tell(f"Watson will get up to {calls:,} new calls.")
        with progress_bar() as progress:
            replayed = replaying.replay(planned, progress)
        typer.echo(replayed.model_dump_json() if as_json else markdown(replayed))
