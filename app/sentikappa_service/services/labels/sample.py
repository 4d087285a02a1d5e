"""The random sample that a dataset's files and batches add up to."""

import numpy as np

from sentikappa.core.arrays import Mask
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
        done = done_rows(opened)
        for stored in drawn:
            progress = BatchProgress(opened, stored).at_closing()
            batch = Batch(progress.rows, progress.owners, **unpack_arrays(stored.draw or b""))
            sample = sample.after(batch, progress.answered, done, seed=int(stored.id, 16))
    return sample


def done_rows(opened: Version) -> Mask:
    """By index, the rows that nobody is to label: those with a label or a skip, or taken back."""
    done, records = ~opened.has_rows(np.arange(opened.dataset.next_index)), opened.records()
    done[records["row"][records["label"] != WITHDRAWN]] = True
    return done
