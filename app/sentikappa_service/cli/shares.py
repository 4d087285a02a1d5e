"""`sentikappa shares`. Its options are the fields of POST /datasets and POST /shares."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from sentikappa.errors import InvalidInput
from sentikappa_service.cli.options import option, option_name, with_file_options


@with_file_options
def shares(
    file: Annotated[Path, typer.Argument(help="Texts, of which some or all have a label.")],
    by: Annotated[list[str] | None, option("LIST", "Columns to group by.")] = None,
    period: Annotated[
        str | None, option("[COLUMN=]UNIT", "day, week, month, quarter or year.")
    ] = None,
    topics: Annotated[
        list[str] | None,
        option("WORDS", "suggest, or a topic as 'bags: bag*, luggage'. Repeat it."),
    ] = None,
    scale: Annotated[str | None, option("HOW", "native (default) or polarity.")] = None,
    report: Annotated[Path | None, option("OUT.html", "Also write the HTML report.")] = None,
    csv: Annotated[Path | None, option("OUT.csv", "Also write all shares as CSV.")] = None,
    rows: Annotated[
        Path | None, option("OUT.csv", "Also write every row, corrected for a regression.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the estimates document, and nothing else.")
    ] = False,
    system: Annotated[
        str | None,
        option("NAME", "A trained system, model:PATH or a JSON object. Default: by size."),
    ] = None,
    population: Annotated[
        str | None, option("WHICH", "dataset (default), or wider if the rows are a sample.")
    ] = None,
    margin: Annotated[float | None, option("X", "Also count the labels needed for ±X.")] = None,
    seed: Annotated[int | None, option("N", "Default: 0.")] = None,
    max_calls: Annotated[int | None, option("N", "Cap each paid system's new calls.")] = None,
    allow_remote: Annotated[
        bool,
        typer.Option("--allow-remote", help="Let a model:PATH send texts to a remote service."),
    ] = False,
    **reading: Any,
) -> None:
    """Estimate each label's share, overall, by group and over time, with no server.

    Unlabelled rows are estimated from the labelled ones only with --labelled-at-random.
    Exits with 2 for input that cannot be used, and 1 for other failures.
    """
    given = {**locals(), **reading}

    from sentikappa_service.cli import terminal

    with terminal.command_process():
        from sentikappa.interface.arguments import files_read
        from sentikappa.interface.shares import run_shares
        from sentikappa.pipelines.shares.report import page, tables
        from sentikappa.report.spreadsheet import csv_text
        from sentikappa_service.cli.service_cache import command_context
        from sentikappa_service.cli.shares_summary import print_summary

        given = terminal.with_lists(given)
        if period:
            column, _, unit = period.rpartition("=")
            given["period"] = {"column": column or None, "unit": unit}
        if system and "{" in system:
            try:
                given["system"] = json.loads(system)
            except (ValueError, RecursionError):
                raise InvalidInput(
                    "That is neither a name nor JSON.", "Check $system.", field="system"
                ) from None
        for field, path in {"report": report, "csv": csv, "rows": rows}.items():
            if path:
                terminal.check_writable(path, field, files_read(file, given))
        results = run_shares(file, given, command_context(), terminal.tell, option_name)
        try:
            if report:
                terminal.write(report, page.report(results))
                terminal.tell(f"The report is in {report}")
            if csv:
                terminal.write(csv, csv_text(tables.long_rows(results)))
            if rows:
                terminal.write(rows, csv_text(results.row_table()))
        finally:  # The results are printed even if the disk has filled up meanwhile.
            if as_json:
                # As ASCII, so that no label can hold a code that a terminal would obey.
                typer.echo(json.dumps(results.model_dump(mode="json")))
            else:
                print_summary(results)
