"""The thesis of Blanco Morago (2021) again, from a folder with its six files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from app.services.context import AppContext
from app.services.experiments import comparisons
from sentikappa.core.findings import AnyFindings
from sentikappa.core.progress import Progress
from sentikappa.core.results import Document, Results
from sentikappa.errors import InvalidInput
from sentikappa.evaluation import building
from sentikappa.evaluation.run import PreparedRun, prepare_run
from sentikappa.experiments import pipeline
from sentikappa.experiments.plans import ExperimentOptions, Plan, make_plan
from sentikappa.reading import ReadOptions, Upload, description, read_files
from sentikappa.studies.metric_study import MetricStudy
from sentikappa.studies.side_by_side import SideBySide, column, side_by_side


class _Source(NamedTuple):
    name: str
    group: str
    target: str | None


SOURCES = (
    _Source("trump-2020", "competitive", "@realdonaldtrump"),
    _Source("biden-2020", "competitive", "@joebiden"),
    _Source("trump-2016", "competitive", "@realdonaldtrump"),
    _Source("aerolinea-delta", "review", "@jetblue"),  # The tweets are to JetBlue all the same.
    _Source("aerolinea-american", "review", "@americanair"),
    _Source("amazon-4000", "review", None),
)
_STUDIES = ["learning_curve", "ablation", "text_profile", "slices", "context"]


class Replayed(Document):
    name: str
    results: Results
    analyses: list[AnyFindings]


class Replay(Document):
    notes: list[str] = Field(description="What could not be replayed.")
    corpora: list[Replayed]
    comparison: SideBySide
    metric_study: MetricStudy


class Planned(NamedTuple):
    dataset: description.Description
    plan: Plan
    prepared: PreparedRun
    new_calls: int
    """To Watson."""


def plan(
    context: AppContext, folder: Path, repeats: int | None, max_calls: int | None
) -> list[Planned]:
    """Reads all six files and checks every cap, so that a refusal comes before any paid call."""
    if missing := [f"{x.name}.csv" for x in SOURCES if not (folder / f"{x.name}.csv").is_file()]:
        raise InvalidInput(f"{folder} lacks {', '.join(missing)}. The replay needs all six files.")
    return [_plan(context, folder, source, repeats, max_calls) for source in SOURCES]


def replay(planned: Sequence[Planned], progress: Progress) -> Replay:
    corpora, columns = [], []
    parts = progress.parts(*(x.dataset.row_count for x in planned))
    for (dataset, chosen, prepared, _), part in zip(planned, parts, strict=True):
        _, results, studies = pipeline.evaluate(prepared, chosen, dataset, part)
        found = {"name": dataset.name, "results": results, "analyses": list(studies.values())}
        corpora.append(Replayed.model_validate(found))
        columns.append(column(dataset.name, dataset.group, results))
    notes = []
    if all(system.name != "watson" for system in corpora[0].results.systems):
        notes.append(
            "Watson is not configured, so lexicons stand in for it and nothing here tests what "
            "the thesis says of Watson."
        )
    return Replay(
        notes=notes,
        corpora=corpora,
        comparison=side_by_side(columns),
        metric_study=comparisons.study_metrics(comparisons.RandomTables()),
    )


def _plan(
    context: AppContext, folder: Path, source: _Source, repeats: int | None, max_calls: int | None
) -> Planned:
    path = folder / f"{source.name}.csv"
    fields = ReadOptions(text_column="texto", label_column="real", target=source.target)
    options = ExperimentOptions(preset="thesis", repeats=repeats, analyses=_STUDIES)
    try:
        reading = read_files([Upload(path.name, path.read_bytes())], None, fields, context.settings)
        dataset = description.describe(
            reading, description.Naming(name=source.name, group=source.group)
        )
        chosen = make_plan(options, dataset, context.settings)
        if max_calls is not None:
            chosen.systems = [system.with_cap(max_calls) for system in chosen.systems]
        system_context = context.for_systems(dataset.language)
        contenders = [building.build(system, system_context) for system in chosen.systems]
        prepared = prepare_run(reading.corpus, chosen.protocol, contenders)
        charges = pipeline.check(prepared, chosen.analyses)
    except InvalidInput as error:
        hint = " Here that is --max-calls." if error.field == "max_calls" else ""
        raise InvalidInput(f"{path.name}: {error.detail}{hint}") from None
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}.") from None
    return Planned(dataset, chosen, prepared, sum(x.new_calls for x in charges.values()))
