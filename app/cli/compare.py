"""The options of `sentikappa compare`: the fields of POST /datasets and POST /experiments."""

from pathlib import Path
from typing import Annotated, Any

import typer

from app.garbage import collect_seldom


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def compare(
    context: typer.Context,
    files: Annotated[
        list[Path],
        typer.Argument(help="The labelled file; several with --file-labels."),
    ],
    report: Annotated[Path | None, _option("OUT.html", "Also write the HTML report.")] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the metrics document, and nothing else.")
    ] = False,
    systems: Annotated[
        list[str] | None,
        _option("LIST", "Names, or JSON objects. Default: random_forest,linear,vader,textblob."),
    ] = None,
    analyses: Annotated[list[str] | None, _option("LIST", "Studies to run too, or all.")] = None,
    preset: Annotated[str | None, _option("thesis", "The published protocol.")] = None,
    metric: Annotated[
        str | None, _option("NAME", "What the verdict rests on. Default: weighted_kappa.")
    ] = None,
    repeats: Annotated[int | None, _option("N", "Splits: 30, or 10 above 5,000 rows.")] = None,
    test_size: Annotated[float | None, _option("SHARE", "Rows tested. Default: 0.4.")] = None,
    seed: Annotated[int | None, _option("N", "Default: 0.")] = None,
    splitting: Annotated[str | None, _option("HOW", "grouped (default) or random.")] = None,
    unanswered: Annotated[str | None, _option("HOW", "exclude (default) or neutral.")] = None,
    scale: Annotated[str | None, _option("HOW", "native (default) or polarity.")] = None,
    strip: Annotated[list[str] | None, _option("LIST", "Remove hashtags, mentions, urls.")] = None,
    max_calls: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Cap each paid system's new calls.")
    ] = None,
    text_column: Annotated[str | None, _option("COLUMN", "Inferred if left out.")] = None,
    label_column: Annotated[str | None, _option("COLUMN", "Inferred if left out.")] = None,
    target_column: Annotated[str | None, _option("COLUMN", "What each text is about.")] = None,
    id_column: Annotated[str | None, _option("COLUMN", "Inferred if left out.")] = None,
    target: Annotated[list[str] | None, _option("LIST", "Aliases of what all are about.")] = None,
    labels: Annotated[list[str] | None, _option("LIST", "The scale, lowest first.")] = None,
    drop_labels: Annotated[list[str] | None, _option("LIST", "Leave these rows out.")] = None,
    label_map: Annotated[str | None, _option("JSON", 'Rename or merge: {"1": "bad"}.')] = None,
    language: Annotated[str | None, _option("CODE", "ISO 639-1. Default: en.")] = None,
    where: Annotated[str | None, _option("COLUMN=VALUE", "Keep the matching rows.")] = None,
    limit: Annotated[int | None, _option("N", "Keep the first N rows.")] = None,
    encoding: Annotated[str | None, _option("NAME", "If not UTF-8, UTF-16 or cp1252.")] = None,
    delimiter: Annotated[str | None, _option("SIGN", "A character, or tab.")] = None,
    sheet: Annotated[str | None, _option("SHEET", "By name or position.")] = None,
    header_row: Annotated[int | None, _option("N", "The header's line; 0 for none.")] = None,
    labels_file: Annotated[
        Path | None, _option("PATH", "One label a line, for a FILE of one text a line.")
    ] = None,
    file_labels: Annotated[
        list[str] | None, _option("LIST", "The label of each FILE of one text a line.")
    ] = None,
    name: Annotated[str | None, _option("TEXT", "The dataset's name in the report.")] = None,
) -> None:
    """Compare trained and pretrained systems on a labelled file, with no server.

    A LIST is comma-separated, or the option repeated. A COLUMN is a header, or a position from 1.
    Exits with 0 for any verdict, 2 for input that cannot be used, and 1 for other failures.
    """
    collect_seldom()

    from app.cli import compare_job, terminal
    from sentikappa.errors import InvalidInput, SentikappaError

    given = {field: value for field, value in context.params.items() if value not in (None, ())}
    try:
        compare_job.run(files, labels_file, given, report, as_json=as_json)
    except SentikappaError as error:
        terminal.tell(f"Error: {compare_job.explained(error)}")
        raise typer.Exit(2 if isinstance(error, InvalidInput) else 1) from None
