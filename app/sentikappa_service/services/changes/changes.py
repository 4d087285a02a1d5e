"""The one way in which a file changes a dataset: it is read, matched, shown, then applied whole."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, TypeAlias

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import Rows
from sentikappa.core.results import Document
from sentikappa.datasets.read_as import ReadAs
from sentikappa.reading.contents.earlier_files import EarlierFile, EarlierFiles
from sentikappa_service.services.changes.date_order import AddedDates
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.next_version import NextVersion
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.services.schemas import Page, Window
from sentikappa_service.store import batches, changes, datasets, tables
from sentikappa_service.store.blocks import SKIPPED


class Counts(Document):
    """What a file does to a dataset."""

    name: str = Field(description="The file's.")
    added_rows: int = 0
    known_rows: int = Field(0, description="The file's rows that the dataset had already.")
    edited_rows: int = Field(
        0, description="Known rows that have another text in the file. The stored text stays."
    )
    repeated_rows: int = Field(
        0,
        description="Known rows that were added all the same: they have no id, and are few enough "
        "to be new texts that repeat old ones.",
    )
    left_out_rows: int = Field(0, description="Rows that `where` left out.")
    new_labels: int = Field(0, description="On rows that their labeller had not labelled.")
    changed_labels: int = Field(0, description="Labels that replace another of their labeller's.")
    changed_by_labeller: dict[str, int] = Field({}, description="Whose labels those replace.")
    unsaved_labels: int = Field(
        0,
        description="Labels that a download came with; and in added rows, those on lines that "
        "repeat a known row with another label.",
    )
    labellers: list[str] = Field([], description="Who gave the file's labels.")
    skipped_blanks: int = Field(0, description="Blanks in a batch's sheet that count as skips.")
    waiting_blanks: int = Field(0, description="Blanks in a batch's sheet that stay waiting.")
    new_columns: list[str] = Field([], description="Columns that no earlier file had.")
    missing_columns: list[str] = Field([], description="Columns of earlier files that it lacks.")
    dropped_columns: list[str] = Field([], description="Its columns that are not stored.")
    dates: list[AddedDates] = Field([], description="How each of its columns of dates was read.")
    renamed_columns: dict[str, str] = Field(
        {}, description="Its headers that are other names for the dataset's columns, with those."
    )


class Change(Counts):
    """An added file or a returned sheet."""

    id: str | None = Field(description="Null if nothing was stored.")
    kind: Literal["rows", "labels"]
    version: int | None = Field(description="The dataset's version that it made.")
    created_at: datetime | None


Approval: TypeAlias = Callable[[Counts], bool]
"""Is shown what a file would do, just before it does, and says whether to go on."""


@dataclass(frozen=True, eq=False)
class Proposal:
    """A file that has been matched to a dataset's newest version."""

    next_version: NextVersion
    counts: Counts
    """Apart from those of its labels, which follow from `next_version`."""
    added_file: dict[str, Any] | None = None
    """Of added rows: where they start, and how the file was read."""
    known_rows: Rows = field(default_factory=lambda: np.empty(0, np.intp))
    """The rows that the file has too, which must outlast taking back the file that added them."""
    other_cells: changes.Cells = field(default_factory=dict)
    """What those rows would then have in place of their stored cells."""


def apply(
    context: AppContext,
    dataset_id: str,
    change_id: str,
    propose: Callable[[Version], Proposal],
    *,
    dry_run: bool = False,
    approve: Approval | None = None,
) -> tuple[Proposal, Change]:
    """Matches a file to the newest version, and stores all that it changes or nothing.

    Args:
        context: The service.
        dataset_id: The dataset to change.
        change_id: The id that the change is to have.
        propose: Matches the file. It raises whatever refuses it.
        dry_run: Whether to stop once it is matched.
        approve: If it says no, this is a dry run after all.
    """
    with context.database.read() if dry_run else context.database.write() as session:
        opened = (Version.open if dry_run else Version.to_change)(session, dataset_id)
        proposal = propose(opened)
        new = proposal.next_version
        counts = proposal.counts.model_copy(update=_label_counts(new))
        kind: Literal["rows", "labels"] = "labels" if proposal.added_file is None else "rows"
        if dry_run or not new.changes_anything or (approve and not approve(counts)):
            shown = Change(**dict(counts), id=None, kind=kind, version=None, created_at=None)
            return proposal, shown
        new.store()
        stored = tables.Change(
            dataset_id=dataset_id,
            version=new.dataset.version,
            id=change_id,
            kind=kind,
            created_at=tables.now(),
            description=counts.model_dump(mode="json"),
            file=proposal.added_file,
            known_rows=batches.pack_rows(proposal.known_rows),
            other_cells=changes.pack_cells(proposal.other_cells),
        )
        session.add(stored)
        return proposal, view(stored)


def get(context: AppContext, dataset_id: str, id: str) -> Change:
    with context.database.read() as session:
        return view(changes.get(session, datasets.get(session, dataset_id).id, id))


def newest(context: AppContext, dataset_id: str, window: Window) -> Page[Change]:
    """Those that have not been taken back."""
    with context.database.read() as session:
        id = datasets.get(session, dataset_id).id
        found, total = changes.newest(session, id, window.page_size, window.offset)
        return Page(items=[view(stored) for stored in found], total=total)


def view(stored: tables.Change) -> Change:
    known = {name: getattr(stored, name) for name in ("id", "kind", "version", "created_at")}
    return Change.model_validate(stored.description | known)


def earlier_files(context: AppContext, dataset_id: str) -> EarlierFiles:
    """What the dataset's files have settled about their columns and labels."""
    with context.database.read() as session:
        first = Version.open(session, dataset_id, 1).dataset
        files = [EarlierFile(first.read_as, first.columns, first.dropped_columns)]
        for added in Version.open(session, dataset_id).added_files:
            file, dropped = added.file or {}, added.description.get("dropped_columns", [])
            renamed = added.description.get("renamed_columns", {})
            files.append(EarlierFile(ReadAs(**file["read_as"]), file["columns"], dropped, renamed))
    return EarlierFiles(first.scale, first.language, files)


def _label_counts(new: NextVersion) -> dict[str, Any]:
    given = new.is_news & (new.sent["label"] >= 0)
    changed = given & (new.replaced["label"] >= 0)
    whose, counts = np.unique(new.sent["labeller"][changed], return_counts=True)
    labellers = np.union1d(new.sent["labeller"], new.added_records["labeller"]).tolist()
    return {
        "new_labels": int((given & ~changed).sum()) + len(new.added_records),
        "changed_labels": int(changed.sum()),
        "changed_by_labeller": {
            new.labellers[place]: count
            for place, count in zip(whose.tolist(), counts.tolist(), strict=True)
        },
        "labellers": [new.labellers[place] for place in labellers],
        "skipped_blanks": int((new.is_news & (new.sent["label"] == SKIPPED)).sum()),
    }
