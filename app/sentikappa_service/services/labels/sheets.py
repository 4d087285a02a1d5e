"""Labels that come back in a spreadsheet, and the slips that people make with one."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import Rows
from sentikappa.core.snapshot import FINAL
from sentikappa.errors import InvalidInput
from sentikappa.reading import LabelFileOptions, LabelLine, Upload, read_label_file
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.next_version import Entries
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.services.labels.labels import (
    ABOUT_LABELLER,
    Labeller,
    SavedLabels,
    find_rows,
    positions,
    save,
)
from sentikappa_service.services.labels.progress import Progress, find_name
from sentikappa_service.store import batches
from sentikappa_service.store.blocks import SKIPPED, WITHDRAWN

_TEXTS_CHECKED = 200
_FEWEST_COPIED = 20


class LabelsForm(LabelFileOptions):
    labeller: Labeller | None = Field(
        None, description=f"{ABOUT_LABELLER} Needed unless the file has a column of labellers."
    )


def add_file(context: AppContext, dataset_id: str, file: Upload, form: LabelsForm) -> SavedLabels:
    """A blank withdraws nothing. In a batch's sheet, one before the last label is a skip."""
    lines = read_label_file(file, form, context.settings)

    def where(place: int) -> str:
        return f"Line {lines[place].line:,}"

    with context.database.read() as session:
        opened = Version.open(session, dataset_id)
        rows = find_rows(opened, [(line.index, line.id) for line in lines], where, "file")
        _check_texts(opened, rows, lines)
        labels = positions(opened, [line.label or None for line in lines], where, "file")
        names = [line.labeller or form.labeller or "" for line in lines]
        given = labels != WITHDRAWN
        if not given.any():
            raise InvalidInput("The file has no labels.", "Check $label_column.", field="file")
        if not all(names[place] for place in np.flatnonzero(given)):
            raise InvalidInput(
                "The file does not say who gave its labels.",
                "Give a name as $labeller.",
                code="no_labeller",
                field="labeller",
            )
        sent = Entries(rows, names, labels)
        if lines[0].came_filled:
            _check_not_copied(opened, sent)
        drawn = (Progress(opened, batch) for batch in batches.of_dataset(session, dataset_id))
        if progress := next((x for x in drawn if np.isin(rows, x.rows).all()), None):
            _check_own_sheet(progress, sent)
            labels[_skips(progress, sent)] = SKIPPED
    kept = np.flatnonzero(labels != WITHDRAWN)
    entries = Entries(rows[kept], [names[place] for place in kept], labels[kept])
    with context.database.write() as session:
        return save(Version.to_change(session, dataset_id), entries)


def _check_texts(opened: Version, rows: Rows, lines: Sequence[LabelLine]) -> None:
    """Where the file has the texts too, they show whether it is about these rows at all."""
    places = np.flatnonzero([bool(line.text) for line in lines])
    places = places[:: len(places) // _TEXTS_CHECKED + 1]
    pairs = zip(places.tolist(), opened.corpus(rows[places]).inputs.texts, strict=True)
    other = [at for at, text in pairs if _letters(text) != _letters(lines[at].text or "")]
    # A spreadsheet program garbles a few, such as those that it takes for dates or formulas.
    if len(other) > max(1, len(places) / 4) or len(other) == len(places) > 0:
        raise InvalidInput(
            f"The file's texts are not those of the rows that it names, from line "
            f"{lines[other[0]].line:,} on. It may be another dataset's, or only some of its "
            "columns were sorted. Nothing was saved.",
            code="other_texts",
            field="file",
        )


def _letters(text: str) -> str:
    """What outlasts a wrong encoding, and a cell's limit on length."""
    return "".join(x for x in text[:1_000].lower() if x.isascii() and x.isalnum())[:100]


def _check_not_copied(opened: Version, entries: Entries) -> None:
    """Others' labels, sent back under a new name, would pass for perfect agreement."""
    labellers = opened.dataset.labellers
    new = {x for x in set(entries.labellers) if find_name(x, [*labellers, FINAL]) is None}
    known = opened.corpus(entries.rows).labels
    compared = (known >= 0) & (entries.labels >= 0) & np.isin(entries.labellers, list(new))
    if compared.sum() >= _FEWEST_COPIED and (known == entries.labels)[compared].mean() > 0.95:
        raise InvalidInput(
            f"This sheet came with {compared.sum():,} labels that others gave. Nothing was saved.",
            "Empty those cells, or give final as $labeller to correct them.",
            code="copied_labels",
            field="labeller",
        )


def _check_own_sheet(progress: Progress, entries: Entries) -> None:
    """Under the wrong name, a batch's sheet would replace that labeller's own answers."""
    owners = [x for x in progress.labellers if np.isin(entries.rows, progress.share(x).rows).all()]
    for name in set(entries.labellers) if owners else ():
        if find_name(name, progress.labellers) is not None and find_name(name, owners) is None:
            raise InvalidInput(
                f"These are the texts of {owners[0]}, not of {name}. Nothing was saved.",
                "Check $labeller. To take over another's texts, draw a new batch.",
                code="other_labellers_sheet",
                field="labeller",
            )


def _skips(progress: Progress, entries: Entries) -> list[int]:
    """In a batch's sheet, the blanks before each labeller's last label."""
    whole = progress.share()
    blank = (entries.labels == WITHDRAWN) & np.isin(entries.rows, whole.rows[~whole.skipped])
    last = {
        entries.labellers[at]: at for at in np.flatnonzero(entries.labels != WITHDRAWN).tolist()
    }
    return [at for at in np.flatnonzero(blank).tolist() if at < last.get(entries.labellers[at], 0)]
