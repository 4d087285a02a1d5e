"""A dataset as it comes from the reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.snapshot import Snapshot
from sentikappa.datasets.audit import Audit
from sentikappa.datasets.read_as import ReadAs, Skipped


class Origin(NamedTuple):
    """Where a dataset's first rows stood in its file, among the rows that have content."""

    row_count: int
    rows: Rows


@dataclass(frozen=True)
class Reading:
    snapshot: Snapshot
    read_as: ReadAs
    skipped: Skipped
    audit: Audit
    columns: list[str]
    """All of the file's."""
    found_labels: dict[str, int]
    """The commonest labels as the file has them, before any is renamed or left out."""
    lines: Sequence[int]
    """Each row's line in its file."""
    unmatched_count: int
    """The rows that `where` left out."""
    sheets: Sequence[str] = ()
    labelled_at_random: bool = False
    origin: Origin | None = None
    """None if no row was left out."""
    name: str | None = None
    """The first file's."""

    @property
    def corpus(self) -> Corpus:
        """The labelled rows, of which there may be none."""
        return self.snapshot.corpus
