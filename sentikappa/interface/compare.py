"""`sentikappa.compare`."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from pydantic import NonNegativeInt, PrivateAttr

from sentikappa.core.agreement import MetricName
from sentikappa.core.config import Element, Preset, ScaleChoice, Splitting, Unanswered
from sentikappa.core.findings import Findings
from sentikappa.core.results import Results
from sentikappa.datasets.description import Description
from sentikappa.errors import FieldNames, advising, in_backticks, redirecting
from sentikappa.interface.arguments import (
    ReadArguments,
    System,
    as_request,
    files_read,
    refuse_overwriting,
    refuse_unknown,
)
from sentikappa.interface.cache import Cache, local_context
from sentikappa.interface.messages import Tell, announce, in_frame, log_warning, tell_about
from sentikappa.interface.model_files import model_file_opener
from sentikappa.interface.progress import harmless, progress_bar
from sentikappa.interface.sources import read_dataset, read_test_dataset
from sentikappa.pipelines.experiments.options import ExperimentOptions
from sentikappa.pipelines.experiments.pipeline import evaluate, make_report
from sentikappa.pipelines.experiments.plans import Plan, make_plan
from sentikappa.pipelines.experiments.preparing import PreparedExperiment
from sentikappa.pipelines.experiments.sources import Sources
from sentikappa.reading import Source
from sentikappa.report.page import Report
from sentikappa.systems.definition import SystemContext


class ExperimentResults(Results):
    """The document of `GET /experiments/{id}/metrics`. A notebook shows it as the report."""

    _dataset: Description = PrivateAttr()
    _studies: dict[str, Findings] = PrivateAttr()
    _files_read: list[Path] = PrivateAttr()

    @property
    def dataset(self) -> Description:
        """How the data was read, which rows were skipped, and the audit."""
        return self._dataset

    @property
    def studies(self) -> dict[str, Findings]:
        """By name, the documents of `GET /experiments/{id}/analyses`."""
        return self._studies

    @property
    def report(self) -> Report:
        return make_report(self, self._dataset, self._studies)

    @property
    def leader_score(self) -> float | None:
        """The `least_score` of the leader. None if there is no leader."""
        return self.least_score(self.verdict.best[0]) if self.verdict.best else None

    def least_score(self, name: str) -> float | None:
        """The least of a system's scores: on the rows that it answered, on all rows, and with any
        label that the texts state taken out. None if it has none."""
        system = self.system(name)
        without = self.label_in_text.scores_without if self.label_in_text else {}
        estimates = [system.estimate(self.protocol.metric), without.get(name)]
        scores = [system.score_on_all_rows, *(x.value for x in estimates if x)]
        return min((score for score in scores if score is not None), default=None)

    def save_report(self, path: str | PathLike[str]) -> None:
        """Writes the report: one HTML file that needs nothing else."""
        refuse_overwriting(path, self._files_read, "path")
        Path(path).expanduser().write_text(self.report.html(), encoding="utf-8")

    def __str__(self) -> str:
        verdict = self.verdict
        sentences = [verdict.summary, *verdict.against_baseline, *verdict.caveats, *self.notes]
        return harmless(" ".join(sentences))

    def __repr__(self) -> str:
        return f"<ExperimentResults: {self}>"

    def _repr_html_(self) -> str:
        return in_frame(self.report.html())


def compare(
    data: Source,
    *,
    systems: Sequence[System] | None = None,
    preset: Preset | None = None,
    analyses: Sequence[str] = (),
    baseline: str | None = None,
    margin: float | None = None,
    metric: MetricName | None = None,
    repeats: int | None = None,
    test_size: float = 0.4,
    seed: int = 0,
    splitting: Splitting | None = None,
    unanswered: Unanswered = "exclude",
    scale: ScaleChoice = "native",
    strip: Sequence[Element] = (),
    test_where: str | None = None,
    test_dataset: Source | None = None,
    split_by: str | None = None,
    slice_by: Sequence[str] = (),
    date_column: str | None = None,
    max_calls: int | None = None,
    allow_remote: bool = False,
    cache: Cache = None,
    progress: bool | None = None,
    **reading: Unpack[ReadArguments],
) -> ExperimentResults:
    """Compares trained and pretrained systems on labelled texts, and says which to use.

    >>> results = compare("reviews.csv", systems=["linear", "vader"])
    >>> print(results.verdict.summary)

    Args:
        data: A path, a pandas or Polars frame, or a list of dicts.
        systems: Names, or dicts with a `name` and options. `column:NAME` enters the answers in
            one of the data's columns, and `model:PATH` a saved model. By default four quick
            systems and two language models.
        preset: `quick` leaves out the language models, and so downloads nothing. `thesis` is the
            protocol of Blanco Morago (2021), with Watson where that is configured.
        analyses: Studies to run as well, such as `learning_curve`, or `all`.
        baseline: One of the systems, such as the one that you want to replace. Each other
            system's `no_worse` then says whether it is as good.
        margin: The loss in the metric, against `baseline`, that you would accept, such as 0.05.
        metric: What the verdict rests on: by default wκ, or κ for labels with no order.
        repeats: How many splits: by default 30, or 10 above 5,000 rows.
        test_size: The share of rows that each split tests.
        seed: The same seed gives the same numbers.
        splitting: `grouped`, the default, keeps copies on one side. `random` does not.
        unanswered: Whether a system's unanswered rows are left out, or count as neutral.
        scale: `polarity` collapses the labels to negative, neutral and positive.
        strip: Elements to remove before any system reads.
        test_where: `column=value`, or a range such as `date>=2024-05-01`: test on these rows, and
            train once on the others.
        test_dataset: Train once on `data`, and test on this. It is read in the same way.
        split_by: A column, such as the author, whose values stay on one side of each split.
        slice_by: Columns that the study `slices` also groups by.
        date_column: What the study `robustness` orders the rows by. By default the first with
            dates.
        max_calls: A cap on each paid system's new calls, in place of its own 5,000.
        allow_remote: Must be True for a `model:PATH` that sends its texts to a remote service.
        cache: A file to keep paid answers in. By default they go to the data folder's cache,
            which the commands and the service use too, so that none is bought twice.
        progress: Whether to show a progress bar. By default, in a terminal or a notebook.
        **reading: How to read `data`, such as `text_column`, `label_column` and `labels`. See
            `ReadArguments`.

    Returns:
        The scores, each pair's difference and the verdict.

    Raises:
        InvalidInput: If the data or an argument cannot be used. Its `field` names the argument.
        UpstreamFailure: If a remote system fails, or a model that was named cannot be fetched.
    """
    given = {**locals(), **reading}
    refuse_unknown(reading)
    with redirecting("file", to="data"):
        return run_comparison(data, given, local_context(cache))


@redirecting("dataset_id", to="data")
@redirecting("test_dataset_id", to="test_dataset")
@advising("too_many_calls", "To allow them, raise $max_calls.")
def run_comparison(
    data: Source,
    given: Mapping[str, Any],
    context: SystemContext,
    tell: Tell = log_warning,
    names: FieldNames = in_backticks,
    check_plan: Callable[[Plan], None] = lambda plan: None,
) -> ExperimentResults:
    """`compare`, for a front end with its own cache, way to `tell`, and `names` for fields.

    `check_plan` may refuse the plan before any work is done.
    """
    options = as_request(_Options, given)
    dataset = read_dataset(data, given, context.settings)
    tested = read_test_dataset(given.get("test_dataset"), dataset, given, context.settings)
    tell_about(dataset.description, tell, names)
    open_model = model_file_opener(context, bool(given.get("allow_remote")), options.max_calls)
    sources = Sources(dataset, context, tested, open_model)
    plan = make_plan(options, sources, tested.description.name if tested else None)
    check_plan(plan)
    if options.max_calls is not None:
        plan = plan.with_cap(options.max_calls)
    experiment = PreparedExperiment(plan, sources)
    announce(experiment.charges, tell)
    with progress_bar(given.get("progress")) as progress:
        _, found, studies = evaluate(experiment, progress)
    results = ExperimentResults(**dict(found))
    results._dataset, results._studies = dataset.description, studies
    results._files_read = files_read(data, given)
    return results


class _Options(ExperimentOptions):
    max_calls: NonNegativeInt | None = None
