"""Adding another file's rows to a dataset."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import Rows
from sentikappa.core.results import Document
from sentikappa.core.snapshot import Snapshot
from sentikappa.datasets.description import default_name, rows_hash
from sentikappa.errors import Conflict, InvalidInput, TooLarge
from sentikappa.reading import ReadAs, Skipped
from sentikappa.reading.contents.later_files import LaterReading
from sentikappa.reading.contents.own_downloads import OWN_TOOL
from sentikappa.reading.matching.rows import NO_ROW
from sentikappa.schemas import Request
from sentikappa_service.services.changes import changes
from sentikappa_service.services.changes.changes import Approval, Change, Counts, Proposal
from sentikappa_service.services.changes.date_order import in_one_order
from sentikappa_service.services.changes.known_rows import AddedLines, KnownRowsChoice
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.next_version import Entries, NextVersion
from sentikappa_service.services.datasets.versions import Dataset, Version
from sentikappa_service.services.schemas import key_reused, new_id
from sentikappa_service.store import changes as stored_changes


class AddingOptions(Request):
    dry_run: bool = Field(False, description="Store nothing: show what the rows would change.")
    known_rows: KnownRowsChoice | None = Field(
        None,
        description="Whether rows that look known are so (`skip`), or are new (`add`). Needed "
        "where ids have other texts, or where rows without ids equal stored ones.",
    )


class AddedFile(Document):
    name: str
    first_index: int
    row_count: int = Field(description="The rows that were added, with a label or not.")
    known_count: int = Field(description="Rows that were not, since the dataset has them.")
    labelled_at_random: bool
    skipped: Skipped
    read_as: ReadAs
    sha256: str


class GrownDataset(Dataset):
    """The dataset with the file's rows, or as a dry run says that it would be."""

    added: AddedFile
    change: Change


class _Retry(Exception):
    """The request's key has been used, and this was the answer."""

    def __init__(self, answer: GrownDataset) -> None:
        self.answer = answer


def add(
    context: AppContext,
    dataset_id: str,
    later: LaterReading,
    options: AddingOptions,
    key: str | None = None,
    approve: Approval | None = None,
) -> GrownDataset:
    """Adds the rows that are new, and saves the labels of those that are not.

    A key that was used adds nothing again.
    """
    id, digest = new_id("rows", key), rows_hash(later.reading.snapshot)

    def propose(opened: Version) -> Proposal:
        if earlier := stored_changes.find(opened.session, dataset_id, id):
            added = AddedFile.model_validate(earlier.file)
            if added.sha256 != digest or earlier.taken_back_version is not None:
                raise key_reused()
            change = changes.view(earlier)
            raise _Retry(GrownDataset(**dict(opened.dataset), added=added, change=change))
        return _proposal(opened, later, digest, options.known_rows, context.settings.max_rows)

    try:
        proposal, change = changes.apply(
            context, dataset_id, id, propose, dry_run=options.dry_run, approve=approve
        )
    except _Retry as retry:
        return retry.answer
    added = AddedFile.model_validate(proposal.added_file)
    return GrownDataset(**dict(proposal.next_version.dataset), added=added, change=change)


def _proposal(
    opened: Version, later: LaterReading, digest: str, choice: KnownRowsChoice | None, max_rows: int
) -> Proposal:
    old, reading = opened.dataset, later.reading
    rows = _with_own_target(reading.snapshot, old)
    rows, dates = in_one_order(opened, rows, reading.read_as.date_order)
    lines = AddedLines(opened, reading, rows)
    twins = [x.file for x in opened.added_files if x.file and x.file["sha256"] == digest]
    if choice == "add" and any(x.get("choice") == "add" for x in twins) and lines.all_look_known():
        raise Conflict("This very file has been added already.", code="no_new_rows")
    first_digest = Version.open(opened.session, old.id, 1).dataset.sha256
    overlap = lines.overlap(choice, was_sent_before=bool(twins) or digest == first_digest)

    given = rows.records.take(overlap.rows[rows.records.rows] != NO_ROW)
    unsaved_count = overlap.conflicting_count
    if reading.read_as.tool == OWN_TOOL:
        # The labels that a download came with would pass for a second opinion that always agrees.
        known, places = np.unique(overlap.rows[given.rows], return_inverse=True)
        unchanged = opened.labels_given(known).settled(known)[places] == given.labels
        given, unsaved_count = given.take(~unchanged), unsaved_count + int(unchanged.sum())
    labellers = [given.labellers[place] for place in given.given_by.tolist()]
    entries = Entries(overlap.rows[given.rows], labellers, given.labels.astype(np.intp))
    known_count, new_count = int(overlap.known.sum()), int((~overlap.known).sum())
    if new_count and later.lacks_targets and not old.target:
        raise InvalidInput(
            "The dataset's rows are each about a target, and this file's rows have none.",
            "For a row for each name that a text mentions, give $each_target. Or give the "
            "$target_column, or one $target. To add them with no target, set $each_target to none.",
            code="added_rows_lack_targets",
            field="each_target",
        )
    new_rows = rows.take(np.flatnonzero(~overlap.known)) if known_count else rows
    new = NextVersion(opened, entries, new_rows if new_count else None, digest, from_file=True)
    if not new.changes_anything:
        raise Conflict(
            "The dataset has all these rows and labels already. A stored row keeps its text and "
            "cells, so a file that corrects another can be added only once that is taken back.",
            code="no_new_rows",
        )
    if old.total_count + new_count > max_rows:
        raise TooLarge(
            f"The dataset would have {old.total_count + new_count:,} rows. The limit is "
            f"{max_rows:,}.",
            field="file",
        )
    added = AddedFile(
        name=default_name(reading),
        first_index=old.next_index,
        row_count=new_count,
        known_count=known_count,
        labelled_at_random=reading.labelled_at_random,
        skipped=reading.skipped,
        read_as=reading.read_as,
        sha256=digest,
    )
    counts = Counts(
        name=added.name,
        added_rows=new_count,
        known_rows=known_count + overlap.repeated_count,
        edited_rows=overlap.edited_count,
        repeated_rows=overlap.repeated_count,
        left_out_rows=reading.unmatched_count,
        unsaved_labels=unsaved_count,
        new_columns=later.new_columns,
        missing_columns=later.missing_columns,
        dropped_columns=later.dropped_columns,
        dates=dates,
        renamed_columns=later.renamed_columns,
    )
    file = added.model_dump(mode="json") | {"columns": list(rows.columns), "choice": choice}
    file["renumbered"] = overlap.renumbered
    other_cells = _other_cells(opened, rows, overlap.rows)
    return Proposal(new, counts, file, overlap.shared_rows, other_cells)


def _other_cells(opened: Version, rows: Snapshot, known: Rows) -> stored_changes.Cells:
    """Where the lines differ from their `known` rows. The first file is never taken back."""
    lines = np.flatnonzero(known >= opened.file_rows[0].stop)
    if not len(lines):
        return {}
    lines = lines[np.argsort(known[lines])]
    found: stored_changes.Cells = {}
    for name, cells in rows.columns.items():
        stored = opened.stored_cells(name, known[lines])
        compared = zip(known[lines].tolist(), lines.tolist(), stored, strict=True)
        if other := [(row, cells[line]) for row, line, cell in compared if cells[line] != cell]:
            found[name] = other
    return found


def _with_own_target(rows: Snapshot, dataset: Dataset) -> Snapshot:
    """A target that the file's rows share, and the dataset's do not, goes into each row."""
    inputs, shared = rows.inputs, tuple(dataset.target)
    if inputs.target not in ((), shared):
        inputs = replace(inputs, row_targets=inputs.targets())
    return replace(rows, inputs=replace(inputs, target=shared))
