"""`sentikappa compare` from its options to its output, through the services that the API uses."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import typer
from pydantic import BaseModel, ValidationError

from app.cli import terminal
from app.cli.compare_summary import print_summary
from app.services.context import AppContext
from app.services.experiments import reports
from app.settings import Settings
from sentikappa.errors import InvalidInput, SentikappaError, TooLarge
from sentikappa.evaluation import building
from sentikappa.evaluation.run import PreparedRun, prepare_run
from sentikappa.experiments import pipeline
from sentikappa.experiments.plans import UPLOADED, ExperimentOptions, Plan, make_plan
from sentikappa.interface.progress import progress_bar
from sentikappa.reading import Reading, ReadOptions, Upload, description, read_files
from sentikappa.reading.options import split_list
from sentikappa.schemas import invalid_fields

ModelT = TypeVar("ModelT", bound=BaseModel)

_OPTIONS = {
    field: f"--{field.replace('_', '-')}"
    for field in (
        *ReadOptions.model_fields,
        *ExperimentOptions.model_fields,
        *("name", "labels_file", "max_calls"),
    )
} | {"file": "FILE"}
_FIELD = re.compile(r"`([a-z_]+)([=.][^`]*)?`")


def run(
    files: Sequence[Path],
    labels_file: Path | None,
    given: Mapping[str, Any],
    report_path: Path | None,
    *,
    as_json: bool,
) -> None:
    """Everything that can be refused is refused before the work, and before any paid call."""
    fields, options, naming = _requests(given)
    if report_path:
        _check_writable(report_path, [*files, *filter(None, [labels_file])])
    settings = Settings.from_environment()
    uploads = [_read(path, settings) for path in files]
    labels = _read(labels_file, settings) if labels_file else None
    reading = read_files(uploads, labels, fields, settings)
    naming.name = naming.name or uploads[0].name[:200]
    dataset = description.describe(reading, naming)
    for skip in dataset.skipped.reasons:
        terminal.tell(f"Skipped {skip.count:,} of the rows: {skip.reason}.")
    for warning in dataset.audit.warnings:
        terminal.tell(f"Warning: {_with_options(warning)}")

    plan = make_plan(options, dataset, settings)
    if "max_calls" in given:
        plan.systems = [chosen.with_cap(given["max_calls"]) for chosen in plan.systems]
    prepared = _checked_setup(AppContext.migrated(settings), reading, plan)
    with progress_bar() as progress:
        _, results, studies = pipeline.evaluate(prepared, plan, dataset, progress)

    report = reports.assemble(results, dataset, studies)
    try:
        if report_path:
            _write(report_path, report.html())
    finally:  # The results are printed even if the disk has filled up meanwhile.
        if as_json:
            # As ASCII, so that no label can hold a code that a terminal would obey.
            typer.echo(json.dumps(results.model_dump(mode="json")))
        else:
            print_summary(report)
    if report_path:
        terminal.tell(f"The report is in {report_path}")


def explained(error: SentikappaError) -> str:
    """The API's message, with options in place of fields."""
    message, option = _with_options(error.detail), _OPTIONS.get(error.field or "", "FILE")
    return message if option == "FILE" or option in message else f"{message} See {option}."


def _with_options(message: str) -> str:
    def option(found: re.Match[str]) -> str:
        if found[1] not in _OPTIONS:
            return found[0]
        return _OPTIONS[found[1]] + re.sub(r"^\.", " at ", found[2] or "")

    return _FIELD.sub(option, message)


def _requests(
    given: Mapping[str, Any],
) -> tuple[ReadOptions, ExperimentOptions, description.Naming]:
    fields = {
        name: ",".join(value) if isinstance(value, list | tuple) else value
        for name, value in given.items()
        if name in _OPTIONS
    }
    fields |= {name: split_list(fields[name]) for name in ("analyses", "strip") if name in fields}
    if "systems" in given:
        fields["systems"] = [spec for value in given["systems"] for spec in _specs(value)]

    def validated(model: type[ModelT]) -> ModelT:
        try:
            return model.model_validate({x: fields[x] for x in model.model_fields if x in fields})
        except ValidationError as error:
            raise invalid_fields(error.errors()) from None

    return validated(ReadOptions), validated(ExperimentOptions), validated(description.Naming)


def _specs(value: str) -> Sequence[object]:
    if "{" not in value and "[" not in value:
        return split_list(value)
    try:
        specs: list[object] = json.loads(value if value.lstrip()[0] == "[" else f"[{value}]")
    except (ValueError, RecursionError):
        raise InvalidInput(
            "`systems` takes names or JSON. For both, repeat it: `systems` linear `systems` "
            """'{"name": "random_forest", "trees": 200}'"""
        ) from None
    return specs


def _checked_setup(context: AppContext, reading: Reading, plan: Plan) -> PreparedRun:
    if any(chosen.system.startswith(UPLOADED) for chosen in plan.systems):
        raise InvalidInput(
            "Uploaded predictions belong to a dataset on a server, so `systems` cannot name them."
        )
    system_context = context.for_systems(reading.corpus.inputs.language)
    contenders = [building.build(chosen, system_context) for chosen in plan.systems]
    prepared = prepare_run(reading.corpus, plan.protocol, contenders)
    for name, (calls, cost) in pipeline.check(prepared, plan.analyses).items():
        if calls:
            price = "" if cost is None else f", about ${cost:,.2f} at the list price"
            terminal.tell(f"{name} will get up to {calls:,} new calls{price}.")
    return prepared


def _read(path: Path, settings: Settings) -> Upload:
    try:
        with path.open("rb") as file:
            data = file.read(settings.max_request_bytes + 1)
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > settings.max_request_bytes:
        raise TooLarge(
            f"{path} is over {settings.max_request_bytes:,} bytes (SENTIKAPPA_MAX_REQUEST_BYTES)."
        )
    return Upload(typer.format_filename(path.name), data)


def _check_writable(path: Path, inputs: Sequence[Path]) -> None:
    """Leaves an earlier report as it is, and no empty file where there was none."""
    try:
        existed = path.exists()
        if existed and any(other.exists() and path.samefile(other) for other in inputs):
            raise InvalidInput(f"--report would overwrite the input, {path}.")
        path.open("a").close()
        if not existed:
            path.resolve().unlink()
    except OSError as error:
        raise InvalidInput(_unwritable(path, error)) from None


def _write(path: Path, html: str) -> None:
    try:
        path.write_text(html, encoding="utf-8")
    except OSError as error:
        raise SentikappaError(_unwritable(path, error)) from None


def _unwritable(path: Path, error: OSError) -> str:
    return f"--report cannot be written to {path}: {error.strerror}."
