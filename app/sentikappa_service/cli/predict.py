"""`sentikappa predict`: a saved model labels a file, with no server."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sentikappa_service.cli.options import EachTarget, RowsFrom, option

if TYPE_CHECKING:
    from sentikappa.core.results import Estimate
    from sentikappa.pipelines.models.scoring import ScoringSummary

_OWN = ("model_file", "file", "output", "allow_remote")


def predict(
    context: typer.Context,
    model_file: Annotated[Path, typer.Argument(help="A model that was saved or exported.")],
    file: Annotated[Path, typer.Argument(help="A table, or one text a line.")],
    output: Annotated[
        Path | None, option("OUT", "A .csv or .xlsx file. Default: CSV on standard output.")
    ] = None,
    min_confidence: Annotated[
        float | None, option("P", "Give no label where its probability is lower.")
    ] = None,
    allow_remote: Annotated[
        bool, typer.Option("--allow-remote", help="Let the model send texts to a paid service.")
    ] = False,
    max_calls: Annotated[int | None, option("N", "Cap a paid system's new calls.")] = None,
    text_column: Annotated[str | None, option("COLUMN", "Inferred if left out.")] = None,
    target_column: Annotated[str | None, option("COLUMN", "What each text is about.")] = None,
    id_column: Annotated[str | None, option("COLUMN", "Inferred if left out.")] = None,
    target: Annotated[str | None, option("LIST", "Aliases of what all are about.")] = None,
    each_target: EachTarget = None,
    encoding: Annotated[str | None, option("NAME", "If not UTF-8, UTF-16 or cp1252.")] = None,
    delimiter: Annotated[str | None, option("SIGN", "A character, or tab.")] = None,
    sheet: Annotated[str | None, option("SHEET", "By name or position.")] = None,
    header_row: Annotated[int | None, option("N", "The header's line; 0 for none.")] = None,
    rows_from: RowsFrom = None,
) -> None:
    """Label every row of a file with a saved model, with no server.

    Each row and column comes back beside its label. The labels' shares, and a warning if the texts
    are unlike the model's own, go to standard error.
    """
    from sentikappa_service.cli import terminal

    with terminal.command_process():
        from sentikappa.interface.fit import open_model
        from sentikappa_service.cli.service_cache import command_context

        if output:
            terminal.check_writable(output, "output", [model_file, file])
        model = open_model(model_file, command_context(), allow_remote)
        options = {
            name: value
            for name, value in terminal.with_lists(context.params).items()
            if name not in _OWN
        }
        summary = model.predict_table(file, output or sys.stdout.buffer, **options)
        for line in _describe(summary):
            terminal.tell(line)


def _describe(summary: "ScoringSummary") -> Iterator[str]:
    if summary.drift and summary.drift.detected:
        yield (
            "Warning: these texts are unlike those that the model was made from, so its labels "
            "and shares may be far worse than it measured."
        )
    if summary.shares:
        yield f"Shares: {_shares(summary.shares)}."
    for one in summary.by_target or ():
        figures = _shares(one.shares) if one.shares else _counts(one.label_counts)
        yield f"Toward {one.target}, in {one.row_count:,} of the rows: {figures}."
    yield summary.shares_note or ""
    yield (
        "The labels include the model's mistakes, so do not count them or run a regression on "
        "them. With some random labels of your own, `sentikappa shares --rows` corrects for those."
    )
    counts = _counts(summary.label_counts or {})
    yield f"Labels given: {counts}. Rows with none: {summary.unanswered:,}."


def _shares(shares: "dict[str, Estimate]") -> str:
    return ", ".join(f"{label} {share.value:.1%}" for label, share in shares.items())


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{label} {count:,}" for label, count in counts.items())
