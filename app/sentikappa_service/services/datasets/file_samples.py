"""The random sample that a dataset's files bring with them, before any batch is drawn."""

import numpy as np

from sentikappa.core.sampling import Sample
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.store import blocks


def sample_of_files(opened: Version) -> Sample:
    """Each row's u and π, by index. A row that was taken back has π = 1, and speaks for no other.

    A row that stays only because a later file had it too keeps its u, on which batches may rest.
    It stands for itself if a file labelled it.
    """
    dataset, files = opened.dataset, opened.file_rows
    present = opened.has_rows(np.arange(dataset.next_index))
    labelled = np.bincount(opened.labelled_rows(), minlength=dataset.next_index) > 0
    # With what was taken back since, because the labels that a file came with decide its rows' u.
    records = blocks.read_records(opened.session, dataset.id, files[-1].version)
    first_labelled = np.full(dataset.next_index, dataset.version + 1, np.int32)
    np.minimum.at(first_labelled, records["row"], records["version"])
    parts = []
    for file in files:
        span = slice(file.start, file.stop)
        if file.start == file.stop:
            continue
        seed = [int(dataset.id, 16), file.version]
        part = Sample.of_file(first_labelled[span] == file.version, file.labelled_at_random, seed)
        chances = part.probabilities
        if labelled[span][present[span]].all():  # A census, however its labels came.
            chances = np.ones(len(chances))
        elif file.version in opened.taken_back_versions:
            history = opened.history(np.arange(file.start, file.stop))
            by_files = np.isin(history["version"], [x.version for x in files])
            chances = np.zeros(len(chances))
            chances[history["row"][by_files] - file.start] = 1
        parts.append(Sample(part.numbers, np.where(present[span], chances, 1)))
    return Sample.joined(parts)
