"""Which batches a sheet came from, and whether it comes back under the right name."""

import numpy as np

from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.phrasing import counted
from sentikappa.core.snapshot import FINAL
from sentikappa.errors import InvalidInput
from sentikappa_service.services.datasets.next_version import Entries, NextVersion
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.services.labels.progress import BatchProgress, find_name
from sentikappa_service.store import batches

_SHARE_FROM_BATCHES = 0.9


def batches_of(opened: Version, rows: Rows, lines: Rows) -> list[tuple[BatchProgress, Mask]]:
    """The batches that a sheet's rows are from, each with its rows, the largest part first.

    Sheets get joined, and gain a few lines. A table that is not almost wholly from batches is none
    of theirs.

    Args:
        opened: The dataset's newest version.
        rows: The sheet's.
        lines: The line of each. One that names a text alone stands for all its copies.
    """
    drawn = _drawn(opened)
    holds = [np.isin(rows, progress.rows) for progress in drawn]
    parts, left = list[tuple[BatchProgress, Mask]](), np.ones(len(rows), np.bool_)
    while holds and (sizes := np.array([(left & x).sum() for x in holds])).any():
        place = int(sizes.argmax())
        parts.append((drawn[place], left & holds[place]))
        left &= ~holds[place]
    is_theirs = len(np.unique(lines[~left])) >= _SHARE_FROM_BATCHES * len(np.unique(lines))
    return parts if is_theirs else []


def check_own_sheet(progress: BatchProgress, sent: Entries) -> None:
    """Under the wrong name, a batch's sheet would replace that labeller's own answers."""
    owners = [x for x in progress.labellers if np.isin(sent.rows, progress.share(x).rows).all()]
    for name in sorted(set(sent.labellers)) if owners else ():
        if find_name(name, progress.labellers) is not None and find_name(name, owners) is None:
            raise InvalidInput(
                f"These are the texts of {owners[0]}, not of {name}. Nothing was saved.",
                "Check $labeller. To take over another's texts, draw a new batch.",
                code="other_labellers_sheet",
                field="labeller",
            )


def check_first_labels_stay(progress: BatchProgress, rows: Rows, new: NextVersion) -> None:
    """A second look at labelled rows must not replace the labels that it is to be compared with."""
    kind, before = progress.batch.request["kind"], new.replaced
    if kind == "sample" or not _is_whole_sheet(progress, rows):
        return
    lost = new.is_news & (before["label"] >= 0) & (before["version"] <= progress.batch.version)
    lost &= before["labeller"] != find_name(FINAL, new.labellers)
    count = int(lost.sum())
    if not count:
        return
    # Where a sample had just these rows, a few changes are corrections to that one's sheet.
    samples = _drawn(progress.opened, "sample")
    if count <= len(rows) / 10 and any(_is_whole_sheet(x, rows) for x in samples):
        return
    name = new.labellers[before["labeller"][lost][0]]
    purpose = "a second opinion" if kind == "second_opinion" else f"the labeller {FINAL}"
    raise InvalidInput(
        f"This sheet is for {purpose}, and would replace {counted(count, 'label')} that {name} "
        "gave before. Nothing was saved.",
        "Check $labeller. To correct those labels, send only the lines that change.",
        code="replaces_first_labels",
        field="labeller",
    )


def _drawn(opened: Version, kind: str | None = None) -> list[BatchProgress]:
    """Newest first."""
    found = batches.of_dataset(opened.session, opened.dataset.id, kind)
    return [BatchProgress(opened, batch) for batch in found]


def _is_whole_sheet(progress: BatchProgress, rows: Rows) -> bool:
    """Whether these are just the rows that someone has in the batch, or has left."""
    shares = map(progress.share, [None, *progress.labellers])
    return any(not len(np.setxor1d(x, rows)) for own in shares for x in (own.rows, own.left))
