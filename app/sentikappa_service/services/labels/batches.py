"""Batches: which rows to label next, and the random sample that their labels add up to."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import Rows
from sentikappa.core.results import Document
from sentikappa.core.sampling import Sample
from sentikappa.errors import Conflict
from sentikappa.pipelines.shares.plans import PeriodChoice
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.rows import as_rows, in_parts, written_targets
from sentikappa_service.services.datasets.source import StoredDataset
from sentikappa_service.services.datasets.versions import Dataset, Version
from sentikappa_service.services.labels import drawing, reviews
from sentikappa_service.services.labels.batch_requests import BatchRequest, Kind
from sentikappa_service.services.labels.drawing import Drawn
from sentikappa_service.services.labels.labels import Labeller
from sentikappa_service.services.labels.progress import BatchProgress, Counts
from sentikappa_service.services.labels.sample import sample_of
from sentikappa_service.services.schemas import Page, Window, key_reused, new_id
from sentikappa_service.store import batches, tables

_NOTHING_LEFT = {
    "sample": "Every row has a label, or was skipped and waits in its own batch.",
    "second_opinion": "No row has a label from anyone else.",
    "disputes": "No row is disputed.",
    "review": "The experiment's best model contradicts no label that is still unsettled.",
}


class LabellerProgress(Counts):
    labeller: str
    held_up_count: int = Field(description="Those of the batch's `held_up_count` that are theirs.")


class Batch(Counts):
    id: str
    dataset_id: str
    dataset_version: int = Field(description="When it was drawn.")
    created_at: datetime
    kind: Kind
    status: Literal["open", "finished", "closed"] = Field(
        description="A newer batch of its kind closes it, and takes over the rows that wait."
    )
    counted_count: int = Field(
        description="Its labels that count: in a `sample`, those that are in the random sample."
    )
    held_up_count: int = Field(
        description="Its other labels. Each comes after a row that its labeller has neither "
        "labelled nor skipped, and counts once that gap is filled."
    )
    by: list[str]
    period: PeriodChoice | None = None
    labellers: list[str]
    overlap: float = Field(description="The share of the rows that go to all `labellers`.")
    experiment_id: str | None
    scoring_id: str | None = Field(None, description="The scoring that it was drawn to check.")
    progress: list[LabellerProgress] = Field(description="For each of `labellers`.")


class BatchRow(Document):
    """Whoever labels sees no model's guess and no other label."""

    index: int
    id: str | None
    text: str
    target: str | list[str] | None


class BatchSelection(Window):
    labeller: Labeller | None = Field(None, description="Only the rows that go to this labeller.")
    rows: Literal["left", "all"] = Field(
        "left", description="`left`: those still to label, with the skipped ones last."
    )


def draw(
    context: AppContext,
    dataset_id: str,
    request: BatchRequest,
    key: str | None = None,
    *,
    may_close: bool = True,
    scoring_id: str | None = None,
) -> Batch:
    """Draws a batch, and closes the open one of the same kind.

    Raises:
        Conflict: With the code `batch_is_open`, if there is one and not `may_close`.
    """
    id, experiment_id = new_id(f"batch:{dataset_id}", key), request.experiment_id
    source = StoredDataset(context, datasets.get(context, dataset_id))
    request = drawing.with_columns_found(request, source)
    asked = request.model_dump() | {"scoring_id": scoring_id}
    doubts = None if experiment_id is None else reviews.doubts(context, dataset_id, experiment_id)
    with context.database.write() as session:
        opened = Version.to_change(session, dataset_id)
        if known := session.get(tables.Batch, id):
            if any(known.request.get(field) != value for field, value in asked.items()):
                raise key_reused()
            return view(BatchProgress(opened, known))
        drawn = _choose_rows(opened, request, doubts, seed=int(id, 16))
        if not len(drawn.rows):
            raise Conflict(_NOTHING_LEFT[request.kind], code="nothing_to_label")
        for older in batches.of_dataset(session, dataset_id, request.kind):
            if older.closed_version is None:
                if not may_close and view(BatchProgress(opened, older)).status == "open":
                    raise Conflict("A batch is still open.", code="batch_is_open", batch=older.id)
                older.closed_version = opened.dataset.version
        batch = tables.Batch(
            id=id,
            dataset_id=dataset_id,
            version=opened.dataset.version,
            request=asked,
            rows=batches.pack_rows(drawn.rows),
            owners=None if drawn.owners is None else batches.pack_rows(drawn.owners),
            draw=drawn.draw,
        )
        session.add(batch)
        session.flush()
        return view(BatchProgress(opened, batch))


def _choose_rows(
    opened: Version, request: BatchRequest, doubts: reviews.Doubts | None, seed: int
) -> Drawn:
    # The batch's id alone seeds the numbers that count it later, and these must differ from them.
    random = np.random.default_rng([seed, 1])
    if request.kind == "sample":
        return drawing.draw_sample(opened, request, random)
    if request.kind == "second_opinion":
        return drawing.draw_second_opinion(opened, request, random)
    if doubts is None:
        return Drawn(opened.labels_given().disputed()[: request.size])
    return Drawn(reviews.choose(opened, doubts, request.size, seed))


def open_batch(context: AppContext, dataset_id: str, kind: Kind = "sample") -> Batch | None:
    """The batch of this kind that still has rows waiting, if any."""
    with context.database.read() as session:
        opened = Version.open(session, dataset_id)
        for batch in batches.of_dataset(session, dataset_id, kind)[:1]:
            if (found := view(BatchProgress(opened, batch))).status == "open":
                return found
    return None


def get(context: AppContext, id: str) -> Batch:
    with context.database.read() as session:
        return view(BatchProgress.open(session, id))


def newest(context: AppContext, dataset_id: str, window: Window) -> Page[Batch]:
    with context.database.read() as session:
        opened, found = Version.open(session, dataset_id), batches.of_dataset(session, dataset_id)
        items = [view(BatchProgress(opened, batch)) for batch in found[window.span]]
    return Page(items=items, total=len(found))


def page(context: AppContext, id: str, selection: BatchSelection) -> Page[BatchRow]:
    with context.database.read() as session:
        progress = BatchProgress.open(session, id)
        rows = _selected(progress, selection)
        return Page(items=blind_rows(progress.opened, rows[selection.span]), total=len(rows))


def table(
    context: AppContext, id: str, selection: BatchSelection
) -> tuple[Dataset, Iterator[Sequence[object]]]:
    """A sheet to fill in: a header, then each row with an empty label."""
    with context.database.read() as session:
        progress = BatchProgress.open(session, id)
        dataset, wanted = progress.opened.dataset, _selected(progress, selection)

    def lines() -> Iterator[Sequence[object]]:
        yield ["index", "id", "text", "target", "label"]
        for rows in in_parts(wanted[selection.file_span]):
            with context.database.read() as session:
                part = Version.open(session, dataset.id, dataset.version).corpus(rows)
            blank = [None] * len(rows)
            columns = part.ids or blank, part.inputs.texts, written_targets(part), blank
            yield from zip(rows.tolist(), *columns, strict=True)

    return dataset, lines()


def sample(context: AppContext, dataset_id: str, version: int | None = None) -> Sample:
    """Each row's π at that version, and whether it is in the sample, in the order of `all_rows`."""
    with context.database.read() as session:
        opened = Version.open(session, dataset_id, version)
        return sample_of(opened).as_sample(opened.all_rows)


def view(progress: BatchProgress) -> Batch:
    batch, counts, held_up = progress.batch, progress.share().counts, _held_up_rows(progress)
    shares = {name: progress.share(name) for name in progress.labellers}
    each = [
        LabellerProgress(
            labeller=name,
            held_up_count=int(np.isin(share.rows[share.labelled], held_up).sum()),
            **dict(share.counts),
        )
        for name, share in shares.items()
    ]
    waiting = any(x.waiting_count for x in [counts, *each])
    finished = not waiting and counts.labelled_count + counts.skipped_count == counts.size
    return Batch(
        **batch.request | dict(counts),
        id=batch.id,
        dataset_id=batch.dataset_id,
        dataset_version=batch.version,
        created_at=batch.created_at,
        status="finished" if finished else "closed" if batch.closed_version else "open",
        counted_count=counts.labelled_count - len(held_up),
        held_up_count=len(held_up),
        progress=each,
    )


def blind_rows(opened: Version, rows: Rows) -> list[BatchRow]:
    return [BatchRow(**dict(row)) for row in as_rows(opened.corpus(rows), rows)]


def _selected(progress: BatchProgress, selection: BatchSelection) -> Rows:
    share = progress.share(selection.labeller)
    return share.left if selection.rows == "left" else share.rows


def _held_up_rows(progress: BatchProgress) -> Rows:
    """The batch's labelled rows that are outside the sample."""
    if progress.batch.request["kind"] != "sample":
        return np.empty(0, np.intp)
    if progress.batch.closed_version is None:
        return progress.rows_past_a_gap
    whole, then = progress.share(), progress.at_closing()
    labelled = whole.rows[whole.labelled]
    if not len(then.rows_past_a_gap) and np.isin(labelled, then.rows[then.answered]).all():
        return np.empty(0, np.intp)
    # Newer batches may have reached them since, which only the whole sample shows.
    return labelled[~sample_of(progress.opened).included[labelled]]
