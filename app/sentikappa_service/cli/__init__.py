"""The `sentikappa` command. Commands import what they need when they run, so `--help` is quick."""

import signal
import sys

import typer

from sentikappa.errors import SentikappaError
from sentikappa_service.cli import backup, compare, predict, replay, serving, shares

commands = typer.Typer(
    help="Trust a ready-made sentiment system, or train your own? Measure it on your corpus.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
commands.command()(compare.compare)
commands.command()(shares.shares)
commands.command()(predict.predict)
commands.command()(serving.serve)
commands.command()(serving.worker)
commands.command()(backup.backup)
commands.command()(replay.replay)


def main() -> None:
    # Unwinding, as after Ctrl-C, removes half-written files. `serve` and `worker` set their own.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        commands()
    except SentikappaError as error:
        typer.echo(f"Error: {error.detail}", err=True)
        sys.exit(1)
