"""`sentikappa compare`. Its options are the fields of POST /datasets and POST /experiments."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sentikappa_service.cli.options import option, option_name, system_specs, with_file_options

if TYPE_CHECKING:
    from sentikappa.interface.compare import ExperimentResults
    from sentikappa.pipelines.experiments.plans import Plan

_CHECK_FAILED = 3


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
        float | None,
        option("X", "Exit with 3 if --candidate, or the best but for --baseline, scores under X."),
    ] = None,
    baseline: Annotated[
        str | None, option("NAME", "The system to replace. Needs --margin.")
    ] = None,
    margin: Annotated[float | None, option("X", "The loss against it that you accept.")] = None,
    candidate: Annotated[
        str | None, option("NAME", "Exit with 3 unless this system is no worse than --baseline.")
    ] = None,
    systems: Annotated[
        list[str] | None, option("LIST", "Names, model:PATH or JSON. Default: six local systems.")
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
    allow_remote: Annotated[
        bool, typer.Option("--allow-remote", help="Allow a model:PATH that sends texts away.")
    ] = False,
    **reading: Any,
) -> None:
    """Compare trained and pretrained systems on a labelled file, with no server.

    A LIST is comma-separated, or the option repeated. A COLUMN is a header, or a position from 1.
    Exits with 0 for any verdict, 3 if --fail-under or --candidate is not met, 2 for input that
    cannot be used, and 1 for other failures.
    """
    given = {**locals(), **reading, "test_dataset": test_file, "systems": None}

    from sentikappa_service.cli import terminal

    with terminal.command_process():
        from sentikappa.interface.arguments import files_read
        from sentikappa.interface.compare import run_comparison
        from sentikappa_service.cli.compare_summary import print_summary
        from sentikappa_service.cli.service_cache import command_context

        given = terminal.with_lists(given)
        given["systems"] = systems and [spec for value in systems for spec in system_specs(value)]
        if report:
            terminal.check_writable(report, "report", files_read(files, given))
        data = files if len(files) > 1 else files[0]
        context, check = command_context(), partial(_check_candidate, candidate)
        results = run_comparison(data, given, context, terminal.tell, option_name, check)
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
        failures = list(_failed_checks(results, candidate, fail_under))
        for failure in failures:
            terminal.tell(failure)
        if failures:
            raise typer.Exit(_CHECK_FAILED)


def _check_candidate(candidate: str | None, plan: "Plan") -> None:
    from sentikappa.errors import InvalidInput
    from sentikappa.pipelines.experiments.plans import find_system

    if candidate is None:
        return
    if plan.protocol.baseline in (None, find_system(candidate, plan.systems, "candidate")):
        raise InvalidInput(
            "A candidate needs another system to be set against.",
            "Name that in $baseline, and the loss that you would accept in $margin.",
            field="candidate",
        )


def _failed_checks(
    results: "ExperimentResults", candidate: str | None, fail_under: float | None
) -> Iterator[str]:
    from sentikappa.core.verdict import Ranking
    from sentikappa.pipelines.experiments.plans import find_system

    whose, score, baseline = "The leader's", results.leader_score, results.protocol.baseline
    if candidate is not None:
        name = find_system(candidate, results.systems, "candidate")
        whose, score = "The candidate's", results.least_score(name)
        if not results.system(name).no_worse:
            yield f"{name} is not shown to be no worse than {baseline}."
    elif baseline is not None:
        others = [name for name in Ranking.of(results).ranked() if name != baseline]
        whose = f"Leaving {baseline} aside, the leader's"
        score = results.least_score(others[0]) if others else None
    if fail_under is not None and (score is None or not score >= fail_under):
        found = "undefined" if score is None else f"{score:.3f}"
        yield f"{whose} score is {found}, under {fail_under:g}."
