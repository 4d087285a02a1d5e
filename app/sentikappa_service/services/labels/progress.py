"""How far a batch has got, which follows from the records made since it was drawn."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.batches import EVERYONE, counted_rows
from sentikappa.core.results import Document
from sentikappa.core.snapshot import FINAL
from sentikappa.core.values import value_key
from sentikappa.errors import InvalidInput
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.services.labels.batch_requests import SETTLING_KINDS
from sentikappa_service.store import batches, blocks, tables
from sentikappa_service.store.blocks import SKIPPED, Records
from sentikappa_service.store.database import Session


class Counts(Document):
    size: int
    labelled_count: int
    skipped_count: int
    waiting_count: int = Field(description="In a closed batch, none.")


@dataclass(frozen=True)
class LabellerRows:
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
class BatchProgress:
    opened: Version
    batch: tables.Batch
    until: int | None = None
    """Only records up to this version count. By default, all of `opened` do."""

    @classmethod
    def open(cls, session: Session, batch_id: str) -> "BatchProgress":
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

    @property
    def owners(self) -> Rows:
        """For each of `rows`, its labeller's position or `EVERYONE`. All 0 if anyone may label."""
        if self.batch.owners is None:
            return np.zeros(len(self.rows), np.intp)
        return batches.unpack_rows(self.batch.owners)

    @property
    def answered(self) -> Mask:
        """For each of `rows`, whether anyone has labelled or skipped it, or it was taken back."""
        labelled, skipped = self._marks(None)
        return labelled | skipped | ~self.opened.has_rows(self.rows)

    @property
    def rows_past_a_gap(self) -> Rows:
        """Those that were labelled after one that their labeller has left unanswered."""
        labelled, _ = self._marks(None)
        return self.rows[labelled & ~counted_rows(self.owners, self.answered)]

    def at_closing(self) -> "BatchProgress":
        """As it was when a newer batch took over. If none has, as it is."""
        newest = self.opened.dataset.version
        return replace(self, until=min(self.batch.closed_version or newest, newest))

    def share(self, labeller: str | None = None) -> LabellerRows:
        """A row that is meant for several is done, for each, only by their own label or skip."""
        rows = self.rows
        labelled, skipped = self._marks(None)
        offered = (labelled | skipped) | (self.batch.closed_version is None)
        mine = self.opened.has_rows(rows)
        if labeller is not None and self.labellers:
            shared = self.owners == EVERYONE
            mine &= shared | (self.owners == self._place(labeller))
            labelled, skipped = np.where(shared, self._marks(labeller), (labelled, skipped))
        if labeller is not None and self.batch.request["kind"] == "second_opinion":
            mine &= ~np.isin(rows, self._given_by(labeller, self._first_opinions)["row"])
        waiting = offered & ~labelled & ~skipped
        return LabellerRows(rows[mine], labelled[mine], skipped[mine], waiting[mine])

    @cached_property
    def records(self) -> Records:
        """Each labeller's newest answer to its rows since it was drawn."""
        until, kind = self.until or self.opened.dataset.version, self.batch.request["kind"]
        records = self.opened.records_between(self.batch.version, until)
        records = records[np.isin(records["row"], self.rows)]
        if kind in SETTLING_KINDS:
            return self._given_by(FINAL, records)
        if kind == "second_opinion":
            firsts = blocks.record_keys(self._first_opinions)
            is_second = ~np.isin(blocks.record_keys(records), firsts)
            records = records[is_second & (records["labeller"] != self._record_place(FINAL))]
        return records

    def answers_of(self, labeller: str) -> Records:
        """Those of `records` that this labeller made."""
        return self._given_by(labeller, self.records)

    @cached_property
    def _first_opinions(self) -> Records:
        """The labels that its rows had when it was drawn."""
        history = self.opened.history(np.sort(self.rows))
        before = blocks.newest(history[history["version"] <= self.batch.version])
        return before[before["label"] >= 0]

    def _marks(self, labeller: str | None) -> tuple[Mask, Mask]:
        """Which rows this labeller, or anyone, has labelled; and which they have only skipped."""
        records = self.records if labeller is None else self.answers_of(labeller)
        labelled = np.isin(self.rows, records["row"][records["label"] >= 0])
        return labelled, ~labelled & np.isin(self.rows, records["row"][records["label"] == SKIPPED])

    def _given_by(self, labeller: str, records: Records) -> Records:
        theirs: Records = records[records["labeller"] == self._record_place(labeller)]
        return theirs

    def _record_place(self, labeller: str) -> int | None:
        return find_name(labeller, self.opened.labellers)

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
    """Case and spacing do not count: one person must not become two who agree perfectly."""
    if name in names:
        return names.index(name)
    wanted = value_key(name)
    return next((at for at, known in enumerate(names) if value_key(known) == wanted), None)
