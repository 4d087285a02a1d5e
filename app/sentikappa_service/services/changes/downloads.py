"""A sheet that came with labels in it, as a download does: which of them its sender gave."""

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Labels, Mask, Rows
from sentikappa.core.snapshot import FINAL
from sentikappa.core.values import value_key
from sentikappa.errors import InvalidInput
from sentikappa.reading.contents.own_downloads import LABELLER_PREFIX
from sentikappa.reading.contents.sheets import Sheet
from sentikappa.reading.tables.names import label_of
from sentikappa_service.services.changes.sheet_rows import Faults
from sentikappa_service.services.datasets.next_version import Entries
from sentikappa_service.services.datasets.rows import labellers_with_columns
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.services.labels.progress import find_name
from sentikappa_service.store import datasets

_FEWEST_COPIED = 20
_SHARE_COPIED = 0.95
_SHARE_LEFT_UNCORRECTED = 0.75
_CORRECTIONS_BY_CHANCE = 2


def came_with_download(opened: Version, sent: Entries, sheet: Sheet, lines: Rows) -> Mask:
    """Which labels the sheet held when it was downloaded, so that its sender did not give them.

    Saved as `FINAL`'s they would settle every dispute by lot, and as another's they would pass for
    perfect agreement.

    Args:
        opened: The dataset's newest version.
        sent: The sheet's labels.
        sheet: If its columns are not a download's, only its labels can show that it is one.
        lines: The place of each label's line in it.

    Raises:
        InvalidInput: If it holds many of other people's labels, under one labeller's name.
    """
    versions = datasets.downloaded_versions(opened.session, opened.dataset.id)
    has_layout = sheet.has_layout_of_download
    if not (has_layout or versions or sheet.has_layout_of_predictions):
        return np.zeros(len(sent.rows), np.bool_)
    downloaded = _downloaded(opened, sent, versions, sheet, lines)
    then, now = _settled(downloaded, sent.rows), _settled(opened, sent.rows)
    unchanged: Mask = (sent.labels == then) | (sent.labels == now)
    had_label = (then >= 0) | (now >= 0)
    as_final = np.array([value_key(name) == FINAL for name in sent.labellers], np.bool_)
    share = unchanged[had_label].mean() if had_label.sum() >= _FEWEST_COPIED else 0
    is_copy = share > _SHARE_COPIED
    if not has_layout:
        # With more corrections, it still has every labelled row, and follows the lot in disputes.
        is_whole = len(np.unique(sent.rows[then >= 0])) == downloaded.dataset.row_count
        disputed = np.isin(sent.rows, downloaded.labels_given(sent.rows).disputed())
        least = min(share, unchanged[disputed].mean()) if disputed.any() else 0
        is_download = is_copy or (is_whole and least > _SHARE_LEFT_UNCORRECTED)
        return unchanged & as_final if is_download else np.zeros_like(unchanged)
    if is_copy:
        _check_not_copied(opened, sent, unchanged & ~as_final)
    return unchanged if is_copy else unchanged & as_final


def check_no_edit_is_lost(
    opened: Version, sent: Entries, sheet: Sheet, lines: Rows, saved_lines: Rows
) -> None:
    """The labellers' own columns are never saved, so a label that was typed there is refused.

    Args:
        opened: The dataset's newest version.
        sent: The sheet's labels and blanks.
        sheet: As it came back.
        lines: The place of each entry's line in it.
        saved_lines: Those whose `label` is saved. Typing that label twice loses nothing.
    """
    if not sheet.shown_labellers:
        return
    session, id = opened.session, opened.dataset.id
    if not (versions := datasets.downloaded_versions(session, id)):
        return
    shown = _shown_labels(opened, sheet, lines)
    saved = np.where(np.isin(lines, saved_lines), sent.labels, UNANSWERED)
    typed = {
        name: (labels != UNANSWERED) & (labels != saved)
        for name, labels in shown.items()
        # Otherwise the uploaded file had a column of that name.
        if name in opened.labellers or LABELLER_PREFIX + name not in opened.column_places
    }
    for number in [*reversed(versions), opened.dataset.version]:
        if not any(cells.any() for cells in typed.values()):
            return
        for name, given in _own_labels(Version.open(session, id, number), sent.rows, typed).items():
            typed[name] &= ~np.isin(lines, lines[given == shown[name]])
    faults = Faults(sheet.lines)
    for name, cells in typed.items():
        message = f"the column '{LABELLER_PREFIX}{name[:60]}' was changed, and is not read"
        for line in np.unique(lines[cells]).tolist():
            faults.add(line, "edited_labeller_column", message)
    faults.refuse_if_any()


def check_not_passed_over(opened: Version, sent: Entries, column: str) -> None:
    """Sheets call their labels `label`, and so may a file whose labels were passed over."""
    if column not in opened.column_places or len(sent.rows) < _FEWEST_COPIED:
        return
    rows, places = np.unique(sent.rows, return_inverse=True)
    stored = np.array([label_of(cell) for cell in opened.column(column, rows)], object)[places]
    if (stored == np.array(opened.dataset.labels, object)[sent.labels]).mean() > _SHARE_COPIED:
        raise InvalidInput(
            f"These labels repeat the dataset's column '{column}', which was not taken for its "
            "labels. Nothing was saved.",
            "To save them all the same, choose it as the $label_column.",
            code="passed_over_labels",
            field="label_column",
        )


def _downloaded(
    opened: Version, sent: Entries, versions: list[int], sheet: Sheet, lines: Rows
) -> Version:
    """The version that the sheet shows.

    Of those that need about the fewest corrections, it is the one that best fits the labellers'
    own columns, and then the newest.
    """
    session, id = opened.session, opened.dataset.id
    found = [Version.open(session, id, x) for x in sorted(versions, reverse=True)] or [opened]
    corrections = [int((_settled(x, sent.rows) != sent.labels).sum()) for x in found]
    most = min(corrections) + _CORRECTIONS_BY_CHANCE
    likely = [x for x, count in zip(found, corrections, strict=True) if count <= most]
    if len(likely) == 1 or not sheet.has_layout_of_download:
        return likely[0]
    shown = _shown_labels(opened, sheet, lines)
    return min(likely, key=lambda version: _unexplained_cells(version, sent.rows, shown))


def _shown_labels(opened: Version, sheet: Sheet, lines: Rows) -> dict[str, Rows]:
    """What each labeller's own column has on these lines."""
    places = {label: place for place, label in enumerate(opened.dataset.labels)}
    place_of = cache(lambda cell: places.get(label_of(cell), UNANSWERED))
    return {
        name: np.array([place_of(sheet.lines[x].by_labeller[at]) for x in lines])
        for at, name in enumerate(sheet.shown_labellers)
    }


def _settled(version: Version, rows: Rows) -> Labels:
    return version.labels_given(rows).settled(rows)


def _unexplained_cells(version: Version, rows: Rows, shown: Mapping[str, Rows]) -> int:
    """How many cells of the labellers' own columns would differ in that version's download."""
    own = _own_labels(version, rows, {*shown, *labellers_with_columns(version.dataset)})
    return sum(int((labels != shown.get(name, UNANSWERED)).sum()) for name, labels in own.items())


def _own_labels(version: Version, rows: Rows, names: Iterable[str]) -> dict[str, Labels]:
    """What these labellers' columns hold in that version's download."""
    given, with_columns = version.labels_given(rows), labellers_with_columns(version.dataset)
    places = {x: version.labellers.index(x) if x in with_columns else -1 for x in names}
    return {x: given.take(given.given_by == place).settled(rows) for x, place in places.items()}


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
