"""`sentikappa.shares`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from pydantic import NonNegativeInt, PrivateAttr

from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.config import ScaleChoice
from sentikappa.core.corpus import Corpus
from sentikappa.core.dates import Unit
from sentikappa.core.sampling import Sample
from sentikappa.core.scale import POLARITY_WORDS
from sentikappa.core.shares import Population
from sentikappa.errors import FieldNames, InvalidInput, advising, fill_in, in_backticks, redirecting
from sentikappa.interface.arguments import (
    ReadArguments,
    System,
    as_request,
    files_read,
    refuse_overwriting,
    refuse_unknown,
)
from sentikappa.interface.cache import Cache, local_context
from sentikappa.interface.messages import announce, in_frame, log_warning, tell_about
from sentikappa.interface.model_files import model_file_opener
from sentikappa.interface.progress import harmless, progress_bar
from sentikappa.interface.sources import read_dataset
from sentikappa.pipelines.shares import rows as corrected
from sentikappa.pipelines.shares.document import ShareEstimates
from sentikappa.pipelines.shares.pipeline import measure
from sentikappa.pipelines.shares.plans import ShareOptions, make_plan
from sentikappa.pipelines.shares.prepared import PreparedShares
from sentikappa.pipelines.shares.report import sentences
from sentikappa.pipelines.shares.report.page import report
from sentikappa.pipelines.shares.report.tables import long_rows
from sentikappa.pipelines.shares.rows import RowEvidence
from sentikappa.reading import Source
from sentikappa.systems.definition import SystemContext


class ShareResults(ShareEstimates):
    """The document of `GET /shares/{id}/estimates`. A notebook shows it as the report."""

    _corpus: Corpus = PrivateAttr()
    _known: RowEvidence = PrivateAttr()
    _files_read: list[Path] = PrivateAttr()

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each row, with its probabilities and its corrected values.

        Least squares of `corrected_LABEL` on other columns, with errors clustered by `copy_group`,
        estimates what the true labels would give.
        """
        header, *lines = self.row_table()
        return [dict(zip(map(str, header), line, strict=True)) for line in lines]

    def row_table(self) -> Iterator[Sequence[object]]:
        """The same as a header and then the rows, for a CSV writer."""
        yield corrected.header(self.labels, list(self._corpus.columns))
        yield from corrected.lines(self._corpus, self._known, self.labels)

    def __eq__(self, other: object) -> bool:
        """By the document: pydantic would also compare the rows' arrays."""
        return isinstance(other, ShareResults) and dict(self) == dict(other)

    def records(self) -> list[dict[str, Any]]:
        """A dict for each group and label, as pandas and Polars take them to make a frame."""
        header, *rows = long_rows(self)
        return [dict(zip(map(str, header), row, strict=True)) for row in rows]

    def save_report(self, path: str | PathLike[str]) -> None:
        """Writes the report: one HTML file that needs nothing else."""
        refuse_overwriting(path, self._files_read, "path")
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
    topics: Mapping[str, Sequence[str]] | Sequence[str] | str | None = None,
    scale: ScaleChoice = "native",
    system: System | None = None,
    population: Population = "dataset",
    margin: float | None = None,
    seed: int = 0,
    max_calls: int | None = None,
    allow_remote: bool = False,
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
        topics: Names with their words, as `{"bags": ["bag*", "luggage"]}`; or `"suggest"`. The
            result then counts their mentions, and quotes texts. They need no labels.
        scale: `polarity` collapses labels such as stars to negative, neutral and positive.
        system: A trained system's name, a dict with a `name` and options, or `model:PATH` for a
            saved model. By default `hybrid`, which fetches a language model on first use, or
            `distilled` above 20,000 different texts.
        population: `wider` if the rows are themselves a sample of what you study.
        margin: A further half-width for `labels_needed`, such as 0.04 for ±4 points.
        seed: The same seed gives the same numbers.
        max_calls: A cap on each paid system's new calls, in place of its own 5,000.
        allow_remote: Must be True for a `model:PATH` that sends its texts to a remote service.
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
    try:
        dataset = read_dataset(data, given, context.settings)
    except InvalidInput as error:
        if error.code != "no_labels" or not options.topics or given.get("labels"):
            raise
        # Topics need no labels, so nobody should have to name a scale for them.
        dataset = read_dataset(data, {**given, "labels": POLARITY_WORDS}, context.settings)
    about, plan = dataset.description, make_plan(options, dataset)
    tell_about(about, tell, names)
    if about.row_count and about.unlabelled_count and not about.labelled_at_random:
        tell(fill_in("If chance alone chose the labelled rows, set $labelled_at_random.", names))
    if options.max_calls is not None:
        plan = plan.with_cap(options.max_calls)
    sample = Sample.of_file(dataset.snapshot.labels != UNANSWERED, about.labelled_at_random)
    open_model = model_file_opener(context, bool(given.get("allow_remote")), options.max_calls)
    prepared = PreparedShares(plan, dataset, context, open_model)
    announce(prepared.charges, tell)
    with progress_bar(given.get("progress")) as progress:
        estimates, known = measure(prepared, sample, progress)
    results = ShareResults(**dict(estimates))
    results._corpus, results._known = dataset.snapshot.all_rows, known
    results._files_read = files_read(data, given)
    return results


class _Options(ShareOptions):
    max_calls: NonNegativeInt | None = None
