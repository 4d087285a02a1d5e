"""What the blanks in a batch's sheet mean. The order of its lines says nothing about that."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from sentikappa.core.values import value_key
from sentikappa.errors import InvalidInput
from sentikappa_service.services.datasets.next_version import Entries
from sentikappa_service.services.labels.progress import BatchProgress, find_name
from sentikappa_service.store.blocks import SKIPPED, WITHDRAWN

BlanksChoice: TypeAlias = Literal["skip", "wait"]


class Blanks(NamedTuple):
    skips: Entries
    waiting_count: int


def judge_blanks(progress: BatchProgress, sent: Entries, choice: BlanksChoice | None) -> Blanks:
    """In the batch's order, a few blanks before a labeller's last label are skips.

    Args:
        progress: The batch that the sheet came from.
        sent: Its lines. A blank one has the label `WITHDRAWN`, and perhaps no labeller.
        choice: What the user says of the blanks before the last label.

    Raises:
        InvalidInput: If those are over a tenth of the rows up to there, and there is no `choice`.
    """
    names = np.array([value_key(name) for name in sent.labellers], object)
    given = sent.labels != WITHDRAWN
    unclaimed = ~given & (names == "") & ~np.isin(sent.rows, sent.rows[given])
    rows, labellers, waiting = [sent.rows[:0]], list[str](), [sent.rows[:0]]
    spellings = {names[line]: sent.labellers[line] for line in np.flatnonzero(given).tolist()}
    for key, name in sorted(spellings.items()):
        is_stranger = progress.labellers and find_name(name, progress.labellers) is None
        own = progress.share(None if is_stranger else name)
        labelled = np.isin(own.rows, sent.rows[given & (names == key)])
        blank = np.isin(own.rows, sent.rows[(~given & (names == key)) | unclaimed])
        blank &= ~labelled & ~own.labelled
        reached = int(np.flatnonzero(labelled).max(initial=-1)) + 1
        before = np.arange(len(blank)) < reached
        # A few lines that were deleted are blanks too. Many mean that this is a part of the sheet.
        deleted = before & own.waiting & ~np.isin(own.rows, sent.rows)
        if deleted.sum() <= (deleted | labelled).sum() / 10:
            blank |= deleted
        passed = blank & before
        count = int((passed & ~own.skipped).sum())
        if choice is None and count > reached / 10:
            raise InvalidInput(
                f"In the batch's order, {count:,} of the {reached:,} rows up to the last label of "
                f"{name} are blank. Nothing was saved.",
                "Set $blanks to skip if they were passed over, or to wait if not reached.",
                code="many_blanks",
                field="blanks",
                blank_count=count,
            )
        skipped = passed & (choice != "wait")
        rows.append(own.rows[skipped])
        labellers += [name] * len(rows[-1])
        waiting.append(own.rows[blank & ~skipped & ~own.skipped])
    skips = Entries(np.concatenate(rows), labellers, np.full(len(labellers), SKIPPED))
    return Blanks(skips, len(np.setdiff1d(np.concatenate(waiting), skips.rows)))
