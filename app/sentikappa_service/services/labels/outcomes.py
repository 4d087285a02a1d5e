"""What came of a review, a second opinion or the settling of disputes."""

from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.labellers import match_labels
from sentikappa.core.results import LabelMatch
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.rows import DatasetRow, in_full
from sentikappa_service.services.datasets.versions import Version, counting
from sentikappa_service.services.labels.progress import BatchProgress

_MOST_LISTED = 100


class Outcome(NamedTuple):
    match: LabelMatch
    """Between the labels given in the batch and those that its rows had before."""
    different_count: int
    rows: list[DatasetRow]
    """The first of those on which anyone differs, each with everyone's labels."""


def outcome(context: AppContext, batch_id: str) -> Outcome | None:
    """None until one of the batch's rows has been labelled again."""
    with context.database.read() as session:
        progress = BatchProgress.open(session, batch_id)
        opened, rows = progress.opened, np.sort(progress.share().rows)
        when_drawn = Version.open(session, opened.dataset.id, progress.batch.version)
        before = when_drawn.labels_given(rows).settled(rows)
        after = counting(progress.records, opened.labellers).settled(rows)
        both = (before != UNANSWERED) & (after != UNANSWERED)
        if not both.any():
            return None
        different = both & (before != after)
        is_disputes = progress.batch.request["kind"] == "disputes"
        listed = rows[both if is_disputes else different][:_MOST_LISTED]
        return Outcome(
            match_labels(before[both], after[both], opened.dataset.scale),
            int(different.sum()),
            in_full(opened.corpus(listed), listed, opened.labels_given(listed)),
        )
