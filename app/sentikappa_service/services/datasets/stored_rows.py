"""A stored dataset's rows, as the lines of a later file are matched to them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.reading.matching.rows import RowNames
from sentikappa.reading.tables.names import plain_id
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.store import row_index


@dataclass(frozen=True)
class StoredRows:
    opened: Version
    id_column: str | None = None
    """One of the other columns, whose cells stand in for the ids."""

    @property
    def all_have_ids(self) -> bool:
        dataset = self.opened.dataset
        if self.id_column is not None:
            return all(self.opened.column(self.id_column, self.opened.all_rows))
        return row_index.id_count(self.opened.session, dataset.id) == dataset.next_index

    def names(self, rows: Rows) -> RowNames:
        inputs, ids = self.opened.texts(rows)
        if self.id_column is not None:
            ids = [cell.strip() for cell in self.opened.column(self.id_column, rows)]
        return RowNames.of(inputs, ids)

    def rows_with_ids(self, ids: Sequence[str]) -> Rows:
        if not ids:
            return np.empty(0, np.intp)
        if self.id_column is not None:
            wanted, rows = set(map(plain_id, ids)), self.opened.all_rows
            cells = self.opened.column(self.id_column, rows)
            return rows[np.array([plain_id(cell.strip()) in wanted for cell in cells], np.bool_)]
        rows = row_index.rows_with_ids(self.opened.session, self.opened.dataset.id, ids)
        return rows[self.opened.has_rows(rows)]

    def rows_with_text_keys(self, keys: Collection[str]) -> Rows:
        rows = row_index.rows_with_text_keys(self.opened.session, self.opened.dataset.id, keys)
        return rows[self.opened.has_rows(rows)]
