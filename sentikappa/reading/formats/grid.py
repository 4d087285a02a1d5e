"""From rows of cells, as delimited text and sheets give them, to a table: where its header is."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from sentikappa.core.labels import is_number, label_key
from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput
from sentikappa.reading.formats.tools import survey_header
from sentikappa.reading.options import FileOptions
from sentikappa.reading.tables.names import (
    LONGEST_NAME,
    NO_VALUE,
    is_known_name,
    is_plain_name,
    looks_like_label,
)
from sentikappa.reading.tables.table import Row, Table, check_shape, first_rows

ABOVE_HEADER = "above the header"
_HEADER_WITHIN, _MOST_TITLES = 200, 10


def grid_table(
    rows: Callable[[], Iterator[Row]], read_as: ReadAs, options: FileOptions, byte_count: int
) -> Table:
    start = options.header_row or 0
    top = first_rows(row for row in rows() if row[0] >= start)
    if start and (not top or top[0][0] != start):
        cause = f"No row starts on line {start:,}."
        raise InvalidInput(cause, "Check $header_row.", field="header_row")
    if not top:
        raise InvalidInput("The file is empty.", field="file")

    skipped: list[tuple[str, int]] = []
    header: Sequence[str] = ()
    second_row: Sequence[str] = ()
    header_line = last_header_line = 0
    if options.header_row != 0 and (survey := survey_header([cells for _, cells in top[:3]])):
        read_as = read_as.model_copy(update={"tool": survey.tool})
        header, header_line, last_header_line = survey.names, top[0][0], top[survey.height - 1][0]
        second_row = survey.other_names
        skipped = [("further header row", line) for line, _ in top[1 : survey.height]]
    elif options.header_row != 0:
        place, above = (0, []) if start else _HeaderSearch(top, options, read_as.delimiter).run()
        skipped = [(ABOVE_HEADER, line) for line in above]
        if place is not None:
            header_line, header = top[place]
            last_header_line = header_line
    body = [cells for line, cells in top if line > last_header_line]
    # In delimited text, a cell past the last column is a piece of a text that was cut in two.
    delimiter = read_as.delimiter
    if delimiter is None:
        width = max(map(len, [header, *body]))
    else:
        header = ["", *header] if _has_row_names(len(header), body) else header
        width = len(header) or Counter(map(len, body)).most_common(1)[0][0]
    columns = [name.strip() or str(at) for at, name in enumerate(_padded(header, width), 1)]

    def even_rows() -> Iterator[Row]:
        uneven = 0
        for line, cells in rows():
            if line <= last_header_line:
                continue
            if len(cells) != width:
                if delimiter is not None and _overflows(cells, width):
                    raise _too_many_cells(line, len(cells), width, delimiter)
                uneven += 1
                check_shape(width, uneven, byte_count)
                cells = _padded(cells, width)
            yield line, cells

    read_as = read_as.model_copy(update={"header_row": header_line})
    counts = Counter(second_row)
    pairs = zip(second_row, columns, strict=False)
    other_names = {name: column for name, column in pairs if name.strip() and counts[name] == 1}
    return Table(read_as, columns, even_rows, skipped=skipped, other_names=other_names)


def _has_row_names(width: int, body: list[Sequence[str]]) -> bool:
    """R writes each row's name before it, under no header."""
    return (
        all(len(cells) == width + 1 > 1 and not cells[1].startswith(" ") for cells in body)
        and len({cells[0] for cells in body if " " not in cells[0]}) == len(body) > 1
        and any(cells[-1] for cells in body)
    )


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _is_cut_prose(cells: Sequence[str]) -> bool:
    return (
        len(cells) > 1
        and all(cell.startswith(" ") for cell in cells[1:] if cell)
        and any(cells[1:])
    )


def _padded(cells: Sequence[str], width: int) -> Sequence[str]:
    return [*cells[:width], *[""] * (width - len(cells))]


def _overflows(cells: Sequence[str], width: int) -> bool:
    """Spare delimiters at a line's end are harmless, unless a cell reads like a clause cut off."""
    if len(cells) < width:
        return False
    return bool(_filled(cells[width:])) or any(
        cell.startswith(" ") and cell.strip() for cell in cells[1:width]
    )


def _too_many_cells(line: int, found: int, width: int, delimiter: str) -> InvalidInput:
    return InvalidInput(
        f"Line {line:,} has {found} cells where the table has {width} columns. A text that holds "
        f"{delimiter!r} must stand in double quotes.",
        "If that is not the file's delimiter, give $delimiter.",
        code="too_many_cells",
        field="delimiter",
        line=line,
    )


def unsure_header(line: int, cell: str) -> InvalidInput:
    return InvalidInput(
        f"Line {line:,}, with '{cell[:LONGEST_NAME]}', may be a header or a row.",
        f"Set $header_row to {line}, or to 0 if the file has no header.",
        code="unsure_header",
        field="header_row",
        line=line,
    )


class _HeaderSearch:
    """Tells the header from titles above and rows below, by names and by what columns hold."""

    def __init__(self, top: list[Row], options: FileOptions, delimiter: str | None) -> None:
        self.top, self.delimiter = top, delimiter
        self.given = {
            name.strip().lower() for name in options.named_columns() if not name.isdigit()
        }
        self.labels = options.named_labels()
        self.values: dict[int, Counter[str]] = {}
        for _, cells in top:
            for position, cell in enumerate(cells):
                if cell.strip():
                    self.values.setdefault(position, Counter())[cell.strip()] += 1
        self.kinds = {position: self._usual_kind(seen) for position, seen in self.values.items()}

    def run(self) -> tuple[int | None, list[int]]:
        """The header's place among the top rows, and the lines above it that look like rows."""
        rows = [cells for _, cells in self.top[:_HEADER_WITHIN]]
        if len(self.values) == 1:
            name = "".join(rows[0]).strip()
            return (0 if is_plain_name(name) or name.lower() in self.given else None), []
        is_data = [self._is_data(cells) for cells in rows]
        first_data = is_data.index(True) if True in is_data else len(rows)
        titles = self._cut_titles(rows, is_data) if self.delimiter else 0
        names = [0] * titles + [self._names(cells) for cells in rows[titles:]]
        # Short texts such as "bad review" look like names, so below a row it takes plainer ones.
        named = [
            place
            for place, cells in enumerate(rows)
            if (place < first_data and names[place] and (_filled(cells) > 1 or not cells[0]))
            or (place == first_data - 1 and len(cells) > 1 and is_plain_name(cells[0]))
            or (names[place] > 1 and sum(map(is_plain_name, cells)) > (place > 0))
            if place >= titles
        ]
        if named:
            nearest = [place for place in named if place <= first_data] or named
            place = max(nearest, key=lambda x: (names[x], sum(map(is_plain_name, rows[x])), -x))
            return place, [self.top[above][0] for above in range(place) if is_data[above]]
        if _numbers_the_columns(rows[0]):
            return 0, []
        if first_data < len(rows):
            return self._unnamed_header(rows[:first_data]), []
        if titles:
            raise unsure_header(self.top[titles][0], rows[titles][0])
        return None, []

    def _cut_titles(self, rows: list[Sequence[str]], is_data: list[bool]) -> int:
        """How many first lines are titles that only look like cells, as `Guest survey; May` does.

        Such a line stands above the table's first full line, which is no row of data. It has fewer
        cells than the table, or spaces after its delimiters where the table has none.
        """
        width = Counter(map(len, rows)).most_common(1)[0][0]
        is_spaced = 2 * sum(map(_is_cut_prose, rows)) > len(rows)
        for place, cells in enumerate(rows[:_MOST_TITLES]):
            is_cut = any(_filled(above) > 1 for above in rows[:place])
            if len(cells) > 1 and all(map(is_plain_name, cells)):
                return place if is_cut and not any(is_data[:place]) else 0
            if len(cells) == width and (is_spaced or not _is_cut_prose(cells)):
                is_header = _filled(cells) >= max(2, width - 1) and not is_data[place]
                has_names = self._names(cells) > 0 or True in is_data or _is_cut_prose(rows[0])
                return place if is_header and is_cut and has_names else 0
        return 0

    def _unnamed_header(self, rows: list[Sequence[str]]) -> int | None:
        """The last row before the data that has something else on top of a column of labels."""
        telling = [position for position, kind in self.kinds.items() if kind is not None]
        for place in reversed(range(len(rows))):
            cells = rows[place]
            odd = [cells[at] for at in telling if at < len(cells) and cells[at].strip()]
            if not odd or _filled(cells) < 2 or cells[0].startswith("# "):
                continue
            lengths = [len(cell.split()) for cell in cells]
            if max(lengths) <= 2 or any("?" in cell or len(cell.split()) > 2 for cell in odd):
                return place
            raise unsure_header(self.top[place][0], odd[0])
        return None

    def _names(self, cells: Sequence[str]) -> int:
        return sum(is_known_name(cell) or cell.strip().lower() in self.given for cell in cells)

    def _kind(self, value: str) -> str | None:
        if len(value) > LONGEST_NAME:
            return None
        if is_number(label_key(value)):
            return "number"
        return "label" if looks_like_label(value, self.labels) else None

    def _usual_kind(self, seen: Counter[str]) -> str | None:
        commonest = seen.most_common(30)
        kinds: Counter[str | None] = Counter()
        for value, count in commonest:
            repeats = count > 1 and len(seen) <= len(commonest) and len(value.split()) <= 2
            kinds[self._kind(value) or ("category" if repeats else None)] += count
        return max(kinds, key=lambda kind: (kinds[kind], kind is not None))

    def _is_data(self, cells: Sequence[str]) -> bool:
        for position, cell in enumerate(cells):
            value, usual = cell.strip(), self.kinds.get(position)
            if not value or usual is None:
                continue
            kind = self._kind(value)
            if (
                value.lower() in NO_VALUE
                or kind == usual
                or (kind == "label" and usual == "category")
            ):
                return True
            if self.values[position][value] > 1 and not is_known_name(value):
                return True
        return False


def _numbers_the_columns(cells: Sequence[str]) -> bool:
    """The header that pandas writes for columns without names."""
    numbers = list(cells[1:] if cells[0] == "" else cells)
    return len(cells) > 1 and numbers == [str(number) for number in range(len(numbers))]
