"""`sentikappa.shares`."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from pydantic import NonNegativeInt

from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.dates import DateOrder, Unit
from sentikappa.core.sampling import Sample
from sentikappa.core.shares import Population
from sentikappa.errors import FieldNames, advising, fill_in, in_backticks, redirecting
from sentikappa.interface.arguments import ReadArguments, System, as_request, refuse_unknown
from sentikappa.interface.cache import Cache, local_context
from sentikappa.interface.messages import announce, in_frame, log_warning, tell_about
from sentikappa.interface.progress import harmless, progress_bar
from sentikappa.interface.sources import read_dataset
from sentikappa.pipelines.shares.document import ShareEstimates
from sentikappa.pipelines.shares.pipeline import PreparedShares, measure
from sentikappa.pipelines.shares.plans import ShareOptions, make_plan
from sentikappa.pipelines.shares.report import sentences
from sentikappa.pipelines.shares.report.page import report
from sentikappa.pipelines.shares.report.tables import long_rows
from sentikappa.reading import Source
from sentikappa.systems.definition import SystemContext


class ShareResults(ShareEstimates):
    """The document of `GET /shares/{id}/estimates`. A notebook shows it as the report."""

    def records(self) -> list[dict[str, Any]]:
        """A dict for each group and label, as pandas and Polars take them to make a frame."""
        header, *rows = long_rows(self)
        return [dict(zip(map(str, header), row, strict=True)) for row in rows]

    def save_report(self, path: str | PathLike[str]) -> None:
        """Writes the report: one HTML file that needs nothing else."""
        Path(path).expanduser().write_text(report(self), encoding="utf-8")

    def __str__(self) -> str:
        return harmless(
            " ".join([f"{sentences.headline(self)}.", sentences.opening(self), *self.notes])
        )

    def __repr__(self) -> str:
        return f"<ShareResults: {self}>"

    def _repr_html_(self) -> str:
        return in_frame(report(self))


def shares(
    data: Source,
    *,
    by: str | Sequence[str] = (),
    period: Unit | Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    system: System | None = None,
    population: Population = "dataset",
    margin: float | None = None,
    seed: int = 0,
    max_calls: int | None = None,
    cache: Cache = None,
    progress: bool | None = None,
    **reading: Unpack[ReadArguments],
) -> ShareResults:
    """Estimates each label's share of all rows, from those that were labelled at random.

    >>> results = shares(frame, by=["airline"], period="week", labelled_at_random=True)
    >>> results.overall.shares["negative"].low

    Args:
        data: A path, a pandas or Polars frame, or a list of dicts. Most rows may lack a label.
        by: Columns to group by, alone and together.
        period: `day`, `week`, `month`, `quarter` or `year`; or a dict of that `unit` and the
            `column`, if several hold dates.
        date_order: `dmy`, `mdy` or `ymd`, if the dates do not show which comes first.
        system: A trained system's name, or a dict with a `name` and options. By default `hybrid`,
            which fetches a language model on first use, or above 20,000 different texts
            `distilled` with `recheck` 0.
        population: `wider` if the rows are themselves a sample of what you study.
        margin: A further half-width for `labels_needed`, such as 0.04 for ±4 points.
        seed: The same seed gives the same numbers.
        max_calls: A cap on each paid system's new calls, in place of its own 5,000.
        cache: A file to keep paid answers in, in place of the data folder's cache.
        progress: Whether to show a progress bar. By default, in a terminal or a notebook.
        **reading: How to read `data`; see `ReadArguments`. Without `labelled_at_random=True`, a
            label stands for its own row alone, and the intervals allow anything of the others.

    Returns:
        The shares with their 95% intervals, and the tested differences.

    Raises:
        InvalidInput: If the data or an argument cannot be used. Its `field` names the argument.
        UpstreamFailure: If a remote system fails, or a model that was named cannot be fetched.
    """
    given = {**locals(), **reading}
    refuse_unknown(reading)
    with redirecting("file", to="data"):
        return run_shares(data, given, local_context(cache))


@redirecting("dataset_id", to="data")
@advising("too_many_calls", "To allow them, raise $max_calls.")
@advising("no_labelled_rows", "Label some rows drawn at random, and set $labelled_at_random.")
def run_shares(
    data: Source,
    given: Mapping[str, Any],
    context: SystemContext,
    tell: Callable[[str], None] = log_warning,
    names: FieldNames = in_backticks,
) -> ShareResults:
    """`shares`, for a front end with its own cache, way to `tell`, and `names` for fields."""
    options = as_request(_Options, given)
    dataset = read_dataset(data, given, context.settings)
    about, plan = dataset.description, make_plan(options, dataset)
    tell_about(about, tell, names)
    if about.unlabelled_count and not about.labelled_at_random:
        tell(fill_in("If chance alone chose the labelled rows, set $labelled_at_random.", names))
    if options.max_calls is not None:
        plan = plan.with_cap(options.max_calls)
    sample = Sample.of_file(dataset.snapshot.labels != UNANSWERED, about.labelled_at_random)
    prepared = PreparedShares(plan, dataset, context)
    announce(prepared.charges, tell)
    with progress_bar(given.get("progress")) as progress:
        return ShareResults(**dict(measure(prepared, sample, progress)))


class _Options(ShareOptions):
    max_calls: NonNegativeInt | None = None
