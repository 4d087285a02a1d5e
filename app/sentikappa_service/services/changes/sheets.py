"""Labels that come back in a spreadsheet."""

import re

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import Rows
from sentikappa.core.values import value_key
from sentikappa.errors import InvalidInput
from sentikappa.reading import Upload
from sentikappa.reading.contents.own_downloads import refuse_model_labels
from sentikappa.reading.contents.sheets import Sheet, read_sheet
from sentikappa.reading.matching.rows import Matches
from sentikappa.reading.options import SheetOptions
from sentikappa_service.services.changes import changes
from sentikappa_service.services.changes.blanks import BlanksChoice, judge_blanks
from sentikappa_service.services.changes.changes import Approval, Change, Counts, Proposal
from sentikappa_service.services.changes.downloads import (
    came_with_download,
    check_no_edit_is_lost,
    check_not_passed_over,
)
from sentikappa_service.services.changes.sheet_batches import (
    batches_of,
    check_first_labels_stay,
    check_own_sheet,
)
from sentikappa_service.services.changes.sheet_rows import Faults, find_rows, renamed_columns
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.next_version import Entries, NextVersion
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.services.labels.batch_requests import SETTLING_KINDS
from sentikappa_service.services.labels.labels import (
    ABOUT_LABELLER,
    Labeller,
    SavedLabels,
    saved_labels,
)
from sentikappa_service.services.schemas import new_id
from sentikappa_service.store.blocks import WITHDRAWN

_LABELLER = re.compile(r"[^\x00-\x1f\x7f]{1,200}")


class SheetForm(SheetOptions):
    labeller: Labeller | None = Field(
        None, description=f"{ABOUT_LABELLER} Needed unless the file has a column of labellers."
    )
    blanks: BlanksChoice | None = Field(
        None,
        description="Whether the blanks before the last label of a batch's sheet were passed over "
        "(`skip`) or not reached (`wait`). Needed if they are over a tenth of those rows.",
    )
    dry_run: bool = Field(False, description="Store nothing: show what the sheet would change.")


class SavedSheet(SavedLabels):
    """What was saved, or what a dry run says would be."""

    change: Change


def read(context: AppContext, dataset_id: str, file: Upload, form: SheetForm) -> Sheet:
    earlier = changes.earlier_files(context, dataset_id)
    sheet = read_sheet(file, form, earlier, context.settings)
    with context.database.read() as session:
        found = renamed_columns(Version.open(session, dataset_id), sheet)
    if not found:
        return sheet
    return read_sheet(file, form.model_copy(update=found), earlier, context.settings)


def save(
    context: AppContext,
    dataset_id: str,
    name: str,
    sheet: Sheet,
    form: SheetForm,
    approve: Approval | None = None,
) -> SavedSheet:
    """Saves all of a sheet's labels, or none. A blank withdraws nothing."""
    proposal, change = changes.apply(
        context,
        dataset_id,
        new_id("labels", None),
        lambda opened: _proposal(opened, name[:200], sheet, form),
        dry_run=form.dry_run,
        approve=approve,
    )
    return SavedSheet(**dict(saved_labels(proposal.next_version)), change=change)


def _proposal(opened: Version, name: str, sheet: Sheet, form: SheetForm) -> Proposal:
    if form.label_column is None:
        refuse_model_labels(sheet.columns, sheet.read_as.label_column)
    sent, lines = _entries(opened, sheet, form.labeller or "")
    given = sent.labels != WITHDRAWN
    labels, counts = sent.take(given), Counts(name=name, known_rows=len(np.unique(sent.rows)))
    parts = [] if sheet.has_layout_of_download else batches_of(opened, sent.rows, lines)
    settles = len(parts) == 1 and parts[0][0].batch.request["kind"] in SETTLING_KINDS
    if not (settles or sheet.has_layout_of_batch):
        if form.label_column is None and not sheet.has_layout_of_download:
            check_not_passed_over(opened, labels, sheet.read_as.label_column or "")
        unchanged = came_with_download(opened, labels, sheet, lines[given])
        check_no_edit_is_lost(opened, sent, sheet, lines, lines[given][~unchanged])
        labels, counts.unsaved_labels = labels.take(~unchanged), int(unchanged.sum())
    if not parts or counts.unsaved_labels:
        return Proposal(NextVersion(opened, labels, from_file=True), counts)
    main, in_main = parts[0]
    check_own_sheet(main, sent.take(in_main))
    blanks = [judge_blanks(progress, sent.take(part), form.blanks) for progress, part in parts]
    counts.waiting_blanks = sum(x.waiting_count for x in blanks)
    entries = Entries.joined([*(x.skips for x in blanks), labels])
    since = max(progress.batch.version for progress, _ in parts)
    new = NextVersion(opened, entries, from_file=True, skips_since=since)
    if sheet.has_layout_of_batch:
        check_first_labels_stay(main, sent.rows, new)
    return Proposal(new, counts)


def _entries(opened: Version, sheet: Sheet, labeller: str) -> tuple[Entries, Rows]:
    """An entry for each line and each of its rows, and its line. A blank is `WITHDRAWN`."""
    lines, scale, faults = sheet.lines, opened.dataset.labels, Faults(sheet.lines)
    if not any(line.label for line in lines):
        raise InvalidInput("The file has no labels.", "Check $label_column.", field="file")
    if not labeller and not any(line.labeller for line in lines):
        raise InvalidInput(
            "The file does not say who gave its labels.",
            "Give a name as $labeller.",
            code="no_labeller",
            field="labeller",
        )
    matches = find_rows(opened, sheet, faults)
    positions = {"": WITHDRAWN} | {label: place for place, label in enumerate(scale)}
    names = [line.labeller or labeller for line in lines]
    for place, (line, name) in enumerate(zip(lines, names, strict=True)):
        if line.label not in positions:
            message = f"'{line.label[:60]}' is not on the dataset's scale ({', '.join(scale)})"
            faults.add(place, "unknown_label", message)
        if line.label and not _LABELLER.fullmatch(name):
            faults.add(
                place, "no_labeller", "it has no labeller's name, or one that is not allowed"
            )
    places, rows = _line_and_row_pairs(sheet, matches, names, faults)
    faults.refuse_if_any()
    labels = np.array([positions[lines[place].label] for place in places], np.intp)
    entries = Entries(np.array(rows, np.intp), [names[place] for place in places], labels)
    return entries, np.array(places, np.intp)


def _line_and_row_pairs(
    sheet: Sheet, matches: Matches, names: list[str], faults: Faults
) -> tuple[list[int], list[int]]:
    """Notes lines that contradict each other, as no order says which of them should count."""
    first_lines: dict[tuple[int, str], int] = {}
    seen: set[tuple[int, int, str, str]] = set()
    places, rows = list[int](), list[int]()
    for place in np.flatnonzero(matches.found).tolist():
        label, name, own = sheet.lines[place].label, value_key(names[place]), matches.rows_of(place)
        if (key := (own[0], len(own), name, label)) in seen:
            continue
        seen.add(key)
        places += [place] * len(own)
        rows += own
        others = (sheet.lines[first_lines.setdefault((row, name), place)] for row in own if label)
        if clashes := [other for other in others if other.label != label]:
            message = f"row {clashes[0].row_number:,} gives the same text another label"
            faults.add(place, "two_labels", message)
    return places, rows
