"""Columns of cells that take little more memory than their characters."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from typing import overload

_BLOCK_ROWS = 250


class PackedColumn(Sequence[str]):
    """Holds a block of cells as one string. A string of its own would cost each cell 57 bytes."""

    def __init__(self) -> None:
        self._blocks: list[tuple[str, array[int]]] = []
        self._length = 0

    def add_block(self, cells: Sequence[str]) -> None:
        """Every block but the last must be full."""
        self._blocks.append(("".join(cells), array("I", accumulate(map(len, cells), initial=0))))
        self._length += len(cells)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(_unpacked, self._blocks))

    @overload
    def __getitem__(self, rows: int) -> str: ...
    @overload
    def __getitem__(self, rows: slice) -> list[str]: ...
    def __getitem__(self, rows: int | slice) -> str | list[str]:
        picked = range(self._length)[rows]
        if isinstance(picked, int):
            (text, ends), place = self._blocks[picked // _BLOCK_ROWS], picked % _BLOCK_ROWS
            return text[ends[place] : ends[place + 1]]
        if picked.step != 1:
            return [self[row] for row in picked]
        first, skip = divmod(picked.start, _BLOCK_ROWS)
        blocks = self._blocks[first : -(-picked.stop // _BLOCK_ROWS)]
        return [*chain.from_iterable(map(_unpacked, blocks))][skip : skip + len(picked)]


def _unpacked(block: tuple[str, Sequence[int]]) -> list[str]:
    text, ends = block
    return [text[start:end] for start, end in pairwise(ends)]


class Packer:
    """Takes rows, and gives the columns at some positions."""

    def __init__(self, positions: Sequence[int]) -> None:
        self._columns = {position: PackedColumn() for position in positions}
        self._rows: list[Sequence[str]] = []

    def extend(self, rows: Iterable[Sequence[str]]) -> None:
        for row in rows if self._columns else ():
            self._rows.append(row)
            if len(self._rows) == _BLOCK_ROWS:
                self._pack()

    def finish(self) -> dict[int, PackedColumn]:
        self._pack()
        return self._columns

    def _pack(self) -> None:
        for position, column in self._columns.items():
            column.add_block([*map(itemgetter(position), self._rows)])
        self._rows.clear()
