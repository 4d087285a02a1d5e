"""The random sample that a dataset's files and batches add up to."""

import numpy as np

from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.batches import Batch, GrowingSample
from sentikappa.npz import unpack_arrays
from sentikappa_service.services.datasets.file_samples import sample_of_files
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.services.labels.progress import BatchProgress
from sentikappa_service.store import batches
from sentikappa_service.store.blocks import WITHDRAWN


def sample_of(opened: Version) -> GrowingSample:
    """By index, so with the rows that were taken back."""
    dataset = opened.dataset
    sample = GrowingSample.starting_from(sample_of_files(opened))
    newest_first = batches.of_dataset(opened.session, dataset.id, "sample")
    if drawn := [batch for batch in reversed(newest_first) if batch.version < dataset.version]:
        answered_at = _answer_versions(opened)
        done = _done(opened, answered_at)
        for stored in drawn:
            progress = BatchProgress(opened, stored).at_closing()
            batch = Batch(progress.rows, progress.owners, **unpack_arrays(stored.draw or b""))
            # A sheet may come back after a newer batch was drawn, and is as random as ever.
            answered = progress.answered | (answered_at[batch.rows] > stored.version)
            sample = sample.after(batch, answered, done, seed=int(stored.id, 16))
    return sample


def done_rows(opened: Version) -> Mask:
    """By index, the rows that nobody is to label: those with a label or a skip, or taken back."""
    return _done(opened, _answer_versions(opened))


def _done(opened: Version, answered_at: Rows) -> Mask:
    return (answered_at > 0) | ~opened.has_rows(np.arange(len(answered_at)))


def _answer_versions(opened: Version) -> Rows:
    """By index, the version that made the row's newest label or skip, or else 0."""
    versions, records = np.zeros(opened.dataset.next_index, np.intp), opened.records()
    answers = records[records["label"] != WITHDRAWN]
    np.maximum.at(versions, answers["row"], answers["version"].astype(np.intp))
    return versions
