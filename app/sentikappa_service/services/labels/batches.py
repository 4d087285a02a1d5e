"""Batches: which rows to label next, and the random sample that their labels add up to."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from sentikappa.core import sampling
from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.results import Document
from sentikappa.core.sampling import Sample
from sentikappa.errors import Conflict, redirecting
from sentikappa.npz import pack_arrays, unpack_arrays
from sentikappa.schemas import Id, Request
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.file_samples import sample_of_files
from sentikappa_service.services.datasets.rows import as_rows, file_span, in_parts, written_targets
from sentikappa_service.services.datasets.versions import Dataset, Version
from sentikappa_service.services.labels import reviews
from sentikappa_service.services.labels.labels import Labeller
from sentikappa_service.services.labels.progress import Counts, Kind, Progress
from sentikappa_service.services.schemas import Page, Window, key_reused, new_id
from sentikappa_service.store import batches, tables
from sentikappa_service.store.blocks import WITHDRAWN

MOST_ROWS = 100_000
_DEFAULT_OVERLAP = 0.2
_NOTHING_LEFT = {
    "sample": "Every row has a label, or was skipped and waits in its own batch.",
    "disputes": "No row is disputed.",
    "review": "The experiment's best model contradicts no label that is still unsettled.",
}


class BatchRequest(Request):
    size: int = Field(ge=1, le=MOST_ROWS, description="How many rows; fewer if fewer are left.")
    by: Annotated[list[str], BeforeValidator(lambda x: [x] if isinstance(x, str) else x or [])] = (
        Field([], max_length=10, description="Columns whose groups are to be sampled equally.")
    )
    labellers: Annotated[list[Labeller], BeforeValidator(lambda x: x or [])] = Field(
        [], max_length=100, description="Who shares the rows out. By default, anyone may label."
    )
    overlap: float | None = Field(
        None,
        ge=0,
        description="The share of the rows that go to all `labellers`, to measure their "
        "agreement: 0.2 by default, and 1 for all. Above 1, it is a number of rows.",
    )
    kind: Kind = Field(
        "sample",
        description="`disputes` takes the disputed rows. `review` takes those that an experiment's "
        "model most firmly contradicts, mixed with random ones. The labeller `final` answers both.",
    )
    experiment_id: Id | None = Field(None, description="For a `review`.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len({name.casefold() for name in self.labellers}) < len(self.labellers):
            raise ValueError("A labeller is named twice")
        if self.overlap and len(self.labellers) < 2:
            raise ValueError("An overlap needs two labellers or more")
        if (self.overlap or 0) > self.size or (self.overlap or 0) > 1 > (self.overlap or 0) % 1 > 0:
            raise ValueError("The overlap must be a share up to 1, or a number of the batch's rows")
        if self.kind != "sample" and (self.by or self.labellers):
            raise ValueError("Groups and labellers are only for a sample")
        if (self.kind == "review") != (self.experiment_id is not None):
            raise ValueError("A review, and only a review, needs an experiment")
        return self

    @property
    def shared(self) -> float:
        if self.overlap is None:
            return _DEFAULT_OVERLAP if len(self.labellers) > 1 else 0
        return self.overlap / self.size if self.overlap > 1 else self.overlap


class LabellerProgress(Counts):
    labeller: str


class Batch(Counts):
    id: str
    dataset_id: str
    dataset_version: int = Field(description="When it was drawn.")
    created_at: datetime
    kind: Kind
    status: Literal["open", "finished", "closed"] = Field(
        description="A newer batch of its kind closes it, and takes over the rows that wait."
    )
    by: list[str]
    labellers: list[str]
    overlap: float = Field(description="The share of the rows that go to all `labellers`.")
    experiment_id: str | None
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
    context: AppContext, dataset_id: str, request: BatchRequest, key: str | None = None
) -> Batch:
    """Closes the open batch of the same kind."""
    id = new_id(f"batch:{dataset_id}", key)
    asked = request.model_dump() | {"overlap": request.shared}
    experiment_id = request.experiment_id
    doubts = None if experiment_id is None else reviews.doubts(context, dataset_id, experiment_id)
    with context.database.write() as session:
        opened = Version.to_change(session, dataset_id)
        if known := session.get(tables.Batch, id):
            if known.request != asked:
                raise key_reused()
            return view(Progress(opened, known))
        version = opened.dataset.version
        batch = tables.Batch(id=id, dataset_id=dataset_id, version=version, request=asked)
        if request.kind == "sample":
            rows, batch.draw = _draw_sample(opened, request)
        elif doubts is None:
            rows = opened.labels_given().disputed()[: request.size]
        else:
            rows = reviews.choose(opened, doubts, request.size, seed=int(id, 16))
        if not len(rows):
            raise Conflict(_NOTHING_LEFT[request.kind], code="nothing_to_label")
        for older in batches.of_dataset(session, dataset_id, request.kind):
            older.closed_version = older.closed_version or version
        batch.rows = batches.pack_rows(rows)
        session.add(batch)
        session.flush()
        return view(Progress(opened, batch))


def get(context: AppContext, id: str) -> Batch:
    with context.database.read() as session:
        return view(Progress.open(session, id))


def newest(context: AppContext, dataset_id: str, window: Window) -> Page[Batch]:
    with context.database.read() as session:
        opened, found = Version.open(session, dataset_id), batches.of_dataset(session, dataset_id)
        items = [view(Progress(opened, batch)) for batch in found[window.span]]
    return Page(items=items, total=len(found))


def page(context: AppContext, id: str, selection: BatchSelection) -> Page[BatchRow]:
    with context.database.read() as session:
        progress = Progress.open(session, id)
        rows = _selected(progress, selection)
        return Page(items=blind_rows(progress.opened, rows[selection.span]), total=len(rows))


def table(
    context: AppContext, id: str, selection: BatchSelection
) -> tuple[Dataset, Iterator[Sequence[object]]]:
    """A sheet to fill in: a header, then each row with an empty label."""
    with context.database.read() as session:
        progress = Progress.open(session, id)
        dataset, wanted = progress.opened.dataset, _selected(progress, selection)

    def lines() -> Iterator[Sequence[object]]:
        yield ["index", "id", "text", "target", "label"]
        for rows in in_parts(wanted[file_span(selection)]):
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
        by_index, rows = _sample(opened), opened.all_rows
    return Sample(by_index.numbers[rows], by_index.probabilities[rows])


def view(progress: Progress) -> Batch:
    batch, counts = progress.batch, progress.share().counts
    each = [
        LabellerProgress(labeller=name, **dict(progress.share(name).counts))
        for name in progress.labellers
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
        progress=each,
    )


def blind_rows(opened: Version, rows: Rows) -> list[BatchRow]:
    return [BatchRow(**dict(row)) for row in as_rows(opened.corpus(rows), rows)]


def _selected(progress: Progress, selection: BatchSelection) -> Rows:
    share = progress.share(selection.labeller)
    return share.left if selection.rows == "left" else share.rows


def _draw_sample(opened: Version, request: BatchRequest) -> tuple[Rows, bytes]:
    records, groups = opened.records(), None
    if request.by:
        with redirecting("column", to="by"):
            cells = zip(*(opened.column(name, opened.all_rows) for name in request.by), strict=True)
        places: dict[tuple[str, ...], int] = {}
        groups = np.zeros(opened.dataset.next_index, np.intp)
        groups[opened.all_rows] = [places.setdefault(group, len(places)) for group in cells]
    done = _done(opened, records["row"][records["label"] != WITHDRAWN])
    drawn = _sample(opened).draw(request.size, done, groups)
    small = drawn.groups.astype(np.min_scalar_type(len(drawn.limits)))
    return drawn.rows, pack_arrays(
        {"numbers": drawn.numbers, "groups": small, "limits": drawn.limits}
    )


def _sample(opened: Version) -> Sample:
    """By index, so with the rows that were taken back."""
    dataset, whole = opened.dataset, sample_of_files(opened)
    for batch in batches.of_dataset(opened.session, dataset.id, "sample"):
        if batch.version < dataset.version:
            until = min(batch.closed_version or dataset.version, dataset.version)
            progress = Progress(opened, batch, until)
            share = progress.share()
            drawn = sampling.Batch(progress.rows, **unpack_arrays(batch.draw or b""))
            done = _done(opened, share.rows[share.labelled | share.skipped])
            whole = whole.after(drawn, drawn.cuts(done))
    return whole


def _done(opened: Version, rows: Rows) -> Mask:
    """By index: these rows, and those that were taken back, which nobody is to label."""
    done = ~opened.has_rows(np.arange(opened.dataset.next_index))
    done[rows] = True
    return done
