"""A download of a dataset's rows that comes back: which of its labels are corrections."""

import numpy as np

from sentikappa.core.arrays import Mask
from sentikappa.core.snapshot import FINAL
from sentikappa.core.values import value_key
from sentikappa.errors import InvalidInput
from sentikappa_service.services.datasets.next_version import Entries
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.services.labels.progress import find_name
from sentikappa_service.store import datasets

_FEWEST_COPIED = 20
_SHARE_COPIED = 0.95
_CORRECTIONS_BY_CHANCE = 2


def came_with_download(opened: Version, sent: Entries, *, has_layout: bool) -> Mask:
    """Which labels the sheet held when it was downloaded, so that its sender did not give them.

    Saved as `FINAL`'s they would settle every dispute by lot, and as another's they would pass for
    perfect agreement.

    Args:
        opened: The dataset's newest version.
        sent: The sheet's labels.
        has_layout: Whether its columns are a download's. If not, only its labels can show that.

    Raises:
        InvalidInput: If it holds many of other people's labels, under one labeller's name.
    """
    versions = datasets.downloaded_versions(opened.session, opened.dataset.id)
    if not has_layout and not versions:
        return np.zeros(len(sent.rows), np.bool_)
    unchanged, had_label = _as_downloaded(opened, sent, versions)
    as_final = np.array([value_key(name) == FINAL for name in sent.labellers], np.bool_)
    is_copy = had_label.sum() >= _FEWEST_COPIED and unchanged[had_label].mean() > _SHARE_COPIED
    if not has_layout:
        return unchanged & as_final if is_copy else np.zeros_like(unchanged)
    if is_copy:
        _check_not_copied(opened, sent, unchanged & ~as_final)
    return unchanged if is_copy else unchanged & as_final


def _as_downloaded(opened: Version, sent: Entries, versions: list[int]) -> tuple[Mask, Mask]:
    """Which labels are as they were downloaded, or are now; and which rows had one then.

    The download is the newest, unless an older one explains clearly more of the sheet.
    """
    now = opened.labels_given(sent.rows).settled(sent.rows)
    downloads = [
        Version.open(opened.session, opened.dataset.id, version)
        .labels_given(sent.rows)
        .settled(sent.rows)
        for version in sorted(versions, reverse=True)
    ] or [now]
    corrections = np.array([(labels != sent.labels).sum() for labels in downloads])
    then = downloads[np.argmax(corrections <= corrections.min() + _CORRECTIONS_BY_CHANCE)]
    return (sent.labels == then) | (sent.labels == now), (then >= 0) | (now >= 0)


def _check_not_copied(opened: Version, sent: Entries, unchanged: Mask) -> None:
    given = opened.labels_given(sent.rows)
    own = set(zip(given.rows.tolist(), given.given_by.tolist(), strict=True))
    places = {name: find_name(name, opened.labellers) for name in set(sent.labellers)}
    lines = np.flatnonzero(unchanged).tolist()
    count = sum((sent.rows[line], places[sent.labellers[line]]) not in own for line in lines)
    if count >= _FEWEST_COPIED:
        raise InvalidInput(
            f"This sheet came with {count:,} labels that others gave. Nothing was saved.",
            "Empty those cells, or give final as $labeller to correct them.",
            code="copied_labels",
            field="labeller",
        )
