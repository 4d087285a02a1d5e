"""The thesis of Blanco Morago (2021) again, from a folder with its six files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from sentikappa.core.progress import Progress
from sentikappa.core.results import Document, Results
from sentikappa.errors import InvalidInput, advising
from sentikappa.interface.sources import read_dataset
from sentikappa.pipelines.experiments import pipeline
from sentikappa.pipelines.experiments.options import ExperimentOptions
from sentikappa.pipelines.experiments.plans import make_plan
from sentikappa.pipelines.experiments.preparing import PreparedExperiment
from sentikappa.pipelines.experiments.sources import Sources
from sentikappa.studies.metric_study import MetricStudy
from sentikappa.studies.registry import AnyFindings
from sentikappa.studies.side_by_side import SideBySide, column, side_by_side
from sentikappa.systems.definition import SystemContext
from sentikappa_service.services.experiments import comparisons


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


def plan(
    context: SystemContext, folder: Path, repeats: int | None, max_calls: int | None
) -> list[PreparedExperiment]:
    """Reads all six files and checks every cap, so that a refusal comes before any paid call."""
    if missing := [f"{x.name}.csv" for x in SOURCES if not (folder / f"{x.name}.csv").is_file()]:
        raise InvalidInput(f"{folder} lacks {', '.join(missing)}. The replay needs all six files.")
    return [_plan(context, folder, source, repeats, max_calls) for source in SOURCES]


def replay(planned: Sequence[PreparedExperiment], progress: Progress) -> Replay:
    corpora, columns = [], []
    parts = progress.parts(*(x.sources.dataset.description.row_count for x in planned))
    for experiment, part in zip(planned, parts, strict=True):
        dataset = experiment.sources.dataset.description
        _, results, studies = pipeline.evaluate(experiment, part)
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


@advising("too_many_calls", "To allow them, raise $max_calls.")
def _plan(
    context: SystemContext,
    folder: Path,
    source: _Source,
    repeats: int | None,
    max_calls: int | None,
) -> PreparedExperiment:
    path = folder / f"{source.name}.csv"
    fields = {"text_column": "texto", "label_column": "real", "language": "en", **source._asdict()}
    options = ExperimentOptions(preset="thesis", repeats=repeats, analyses=_STUDIES)
    try:
        sources = Sources(read_dataset(path, fields, context.settings), context)
        chosen = make_plan(options, sources)
        chosen = chosen if max_calls is None else chosen.with_cap(max_calls)
        experiment = PreparedExperiment(chosen, sources)
        experiment.require_allowed()
    except InvalidInput as error:
        raise InvalidInput(f"{path.name}: {error.cause}", error.advice, code=error.code) from None
    return experiment
