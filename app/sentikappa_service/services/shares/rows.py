"""A measurement's rows, with what a corrected analysis needs."""

from collections.abc import Iterator, Sequence
from typing import Any

from sentikappa.errors import Conflict, NotFound
from sentikappa.npz import unpack_arrays
from sentikappa.pipelines.shares import rows
from sentikappa.pipelines.shares.rows import RowEvidence
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.schemas import Page, Window
from sentikappa_service.services.shares import shares

_ROWS_AT_ONCE = 5_000


def page(context: AppContext, id: str, window: Window) -> Page[dict[str, Any]]:
    dataset, (header, *lines) = table(context, id, window.span)
    items = [dict(zip(map(str, header), line, strict=True)) for line in lines]
    return Page(items=items, total=dataset.total_count)


def table(
    context: AppContext, id: str, span: slice
) -> tuple[datasets.Dataset, Iterator[Sequence[object]]]:
    """The dataset as it was measured, and a header followed by these of its rows."""
    job = shares.view(jobs.succeeded(context, shares.KIND, id))
    dataset = datasets.get(context, job.dataset_id, job.dataset_version)
    try:
        known = RowEvidence(**unpack_arrays(jobs.artifact(context, id, shares.ROWS))).part(span)
    except NotFound:
        raise Conflict(
            "These shares were measured by a release that kept no rows.",
            "Measure them again.",
            code="rows_not_kept",
        ) from None
    labels = job.scale_of(dataset).labels

    def lines() -> Iterator[Sequence[object]]:
        yield rows.header(labels, dataset.columns)
        for start in range(0, len(known.indices), _ROWS_AT_ONCE):
            part = known.part(slice(start, start + _ROWS_AT_ONCE))
            read = datasets.corpus(
                context, dataset.id, part.indices, dataset.version, dataset.columns
            )
            yield from rows.lines(read, part, labels)

    return dataset, lines()
