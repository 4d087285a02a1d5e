"""How far a batch has got, which follows from the records made since it was drawn."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.results import Document
from sentikappa.core.sampling import EVERYONE, assign
from sentikappa.core.snapshot import FINAL
from sentikappa.errors import InvalidInput
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.store import batches, tables
from sentikappa_service.store.blocks import SKIPPED, Records
from sentikappa_service.store.database import Session

Kind: TypeAlias = Literal["sample", "disputes", "review"]


class Counts(Document):
    size: int
    labelled_count: int
    skipped_count: int
    waiting_count: int = Field(description="In a closed batch, none.")


@dataclass(frozen=True)
class Share:
    """One labeller's rows of a batch, or everyone's, in the batch's order."""

    rows: Rows
    labelled: Mask
    skipped: Mask
    waiting: Mask

    @property
    def left(self) -> Rows:
        """In the order to label: a skipped row is offered again at the end."""
        return np.concatenate([self.rows[self.waiting], self.rows[self.skipped]])

    @property
    def counts(self) -> Counts:
        return Counts(
            size=len(self.rows),
            labelled_count=int(self.labelled.sum()),
            skipped_count=int(self.skipped.sum()),
            waiting_count=int(self.waiting.sum()),
        )


@dataclass(frozen=True)
class Progress:
    opened: Version
    batch: tables.Batch
    until: int | None = None
    """Only records up to this version count. By default, all of `opened` do."""

    @classmethod
    def open(cls, session: Session, batch_id: str) -> "Progress":
        batch = batches.get(session, batch_id)
        return cls(Version.open(session, batch.dataset_id), batch)

    @property
    def rows(self) -> Rows:
        """As they were drawn, with any that have been taken back since."""
        return batches.unpack_rows(self.batch.rows)

    @property
    def labellers(self) -> list[str]:
        """Empty if anyone may label."""
        return list(self.batch.request["labellers"])

    def share(self, labeller: str | None = None) -> Share:
        """A row that is meant for several is done, for each, only by their own label or skip."""
        rows = self.rows
        labelled, skipped = self._marks(None)
        offered = (labelled | skipped) | (self.batch.closed_version is None)
        mine = np.ones(len(rows), np.bool_)
        if labeller is not None and self.labellers:
            owners = assign(len(rows), len(self.labellers), self.batch.request["overlap"])
            shared = owners == EVERYONE
            mine = shared | (owners == self._place(labeller))
            labelled, skipped = np.where(shared, self._marks(labeller), (labelled, skipped))
        mine = mine & self.opened.has_rows(rows)
        waiting = offered & ~labelled & ~skipped
        return Share(rows[mine], labelled[mine], skipped[mine], waiting[mine])

    @cached_property
    def _records(self) -> Records:
        until = self.until or self.opened.dataset.version
        return self.opened.records_between(self.batch.version, until)

    def _marks(self, labeller: str | None) -> tuple[Mask, Mask]:
        """Which rows this labeller, or anyone, has labelled; and which they have only skipped."""
        records = self._records
        labeller = labeller if self.batch.request["kind"] == "sample" else FINAL
        if labeller is not None:
            known = self.opened.labellers
            records = records[records["labeller"] == find_name(labeller, known)]
        labelled = np.isin(self.rows, records["row"][records["label"] >= 0])
        return labelled, ~labelled & np.isin(self.rows, records["row"][records["label"] == SKIPPED])

    def _place(self, labeller: str) -> int:
        if (place := find_name(labeller, self.labellers)) is None:
            raise InvalidInput(
                f"This batch is for {', '.join(self.labellers)}, and not for '{labeller}'.",
                code="unknown_labeller",
                field="labeller",
                candidates=self.labellers,
            )
        return place


def find_name(name: str, names: list[str]) -> int | None:
    """Case does not count: one person must not become two who agree perfectly."""
    if name in names:
        return names.index(name)
    return next((at for at, x in enumerate(names) if x.casefold() == name.casefold()), None)
