"""One step of the labelling screen: save an answer, and hand out the next rows."""

import numpy as np
from pydantic import Field

from sentikappa.schemas import Name
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.services.labels import labels
from sentikappa_service.services.labels.batches import MOST_ROWS, BatchRow, blind_rows
from sentikappa_service.services.labels.labels import NewLabels
from sentikappa_service.services.labels.progress import Counts, Progress
from sentikappa_service.store import batches

_ROWS_AHEAD = 5


class Step(NewLabels):
    screen: Name = Field(description="Tells this screen from others that are open.")
    passed: list[int] = Field([], max_length=MOST_ROWS, description="Rows not to offer again.")


class Next(Counts):
    rows: list[BatchRow]
    skipped: list[int] = Field(description="Those of `rows` that are offered for a second time.")


def step(context: AppContext, batch_id: str, sent: Step) -> Next:
    """Rows that are on another screen come last, so that two people do not label the same ones."""
    with context.database.write() as session:
        batch = batches.get(session, batch_id)
        opened = Version.to_change(session, batch.dataset_id)
        labels.save(opened, labels.resolve(opened, sent))
        progress = Progress.open(session, batch_id)
        share = progress.share(sent.labeller)
        left = share.left[~np.isin(share.left, sent.passed)]
        if not progress.labellers:
            taken = batches.claimed_by_others(session, batch_id, sent.screen)
            left = left[np.argsort(np.isin(left, taken), kind="stable")]
            batches.claim(session, batch_id, sent.screen, left[:_ROWS_AHEAD])
        rows = left[:_ROWS_AHEAD]
        skipped = np.intersect1d(rows, share.rows[share.skipped]).tolist()
        return Next(**dict(share.counts), rows=blind_rows(opened, rows), skipped=skipped)
