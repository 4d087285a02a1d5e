"""`sentikappa compare`. Its options are the fields of POST /datasets and POST /experiments."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from sentikappa_service.cli.options import option, option_name, system_specs, with_file_options

_UNDER_THE_FLOOR = 3


@with_file_options
def compare(
    files: Annotated[
        list[Path], typer.Argument(help="The labelled file; several with --file-labels.")
    ],
    report: Annotated[Path | None, option("OUT.html", "Also write the HTML report.")] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the metrics document, and nothing else.")
    ] = False,
    fail_under: Annotated[
        float | None, option("X", "Exit with 3 if the leader's score is under X.")
    ] = None,
    systems: Annotated[
        list[str] | None, option("LIST", "Names, or JSON objects. Default: six local systems.")
    ] = None,
    analyses: Annotated[list[str] | None, option("LIST", "Studies to run too, or all.")] = None,
    preset: Annotated[
        str | None, option("NAME", "quick (no language models) or thesis (its protocol).")
    ] = None,
    metric: Annotated[
        str | None, option("NAME", "What the verdict rests on. Default: weighted_kappa.")
    ] = None,
    repeats: Annotated[int | None, option("N", "Splits: 30, or 10 above 5,000 rows.")] = None,
    test_size: Annotated[float | None, option("SHARE", "Rows tested. Default: 0.4.")] = None,
    test_where: Annotated[str | None, option("CONDITION", "Test on these rows.")] = None,
    test_file: Annotated[Path | None, option("PATH", "Test on this file.")] = None,
    split_by: Annotated[str | None, option("NAME", "Keep this column's values apart.")] = None,
    slice_by: Annotated[list[str] | None, option("LIST", "Columns for the study slices.")] = None,
    date_column: Annotated[str | None, option("NAME", "For the study robustness.")] = None,
    seed: Annotated[int | None, option("N", "Default: 0.")] = None,
    splitting: Annotated[str | None, option("HOW", "grouped (default) or random.")] = None,
    unanswered: Annotated[str | None, option("HOW", "exclude (default) or neutral.")] = None,
    scale: Annotated[str | None, option("HOW", "native (default) or polarity.")] = None,
    strip: Annotated[list[str] | None, option("LIST", "Remove hashtags, mentions, urls.")] = None,
    max_calls: Annotated[int | None, option("N", "Cap each paid system's new calls.")] = None,
    **reading: Any,
) -> None:
    """Compare trained and pretrained systems on a labelled file, with no server.

    A LIST is comma-separated, or the option repeated. A COLUMN is a header, or a position from 1.
    Exits with 0 for any verdict, 2 for input that cannot be used, and 1 for other failures.
    """
    given = {**locals(), **reading, "test_dataset": test_file, "systems": None}

    from sentikappa_service.cli import terminal

    with terminal.command_process():
        from sentikappa.interface.compare import run_comparison
        from sentikappa_service.cli.compare_summary import print_summary
        from sentikappa_service.cli.service_cache import command_context

        given = terminal.with_lists(given)
        given["systems"] = systems and [spec for value in systems for spec in system_specs(value)]
        if report:
            terminal.check_writable(report, "report", [*files, reading["labels_file"], test_file])
        data = files if len(files) > 1 else files[0]
        results = run_comparison(data, given, command_context(), terminal.tell, option_name)
        try:
            if report:
                terminal.write(report, results.report.html())
                terminal.tell(f"The report is in {report}")
        finally:  # The results are printed even if the disk has filled up meanwhile.
            if as_json:
                # As ASCII, so that no label can hold a code that a terminal would obey.
                typer.echo(json.dumps(results.model_dump(mode="json")))
            else:
                print_summary(results.report)
        if fail_under is not None:
            score = results.leader_score
            if score is None or not score >= fail_under:
                found = "undefined" if score is None else f"{score:.3f}"
                terminal.tell(f"The leader's score is {found}, under {fail_under:g}.")
                raise typer.Exit(_UNDER_THE_FLOOR)
