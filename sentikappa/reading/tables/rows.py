"""What a row's cells mean, the limits on them, and the account of rows that are left out."""

from functools import lru_cache

from sentikappa.errors import InvalidInput
from sentikappa.reading.options import split_list
from sentikappa.reading.tables.table import parse_cell
from sentikappa.reading.upload import check_row_count
from sentikappa.settings import Settings

_LONGEST_NAME = 1_000


def check_row(number: int, line: int, text: str, settings: Settings) -> None:
    check_row_count(number, settings)
    if len(text) > settings.max_text_characters:
        raise InvalidInput(
            f"The text on line {line:,} has {len(text):,} characters; the limit is "
            f"{settings.max_text_characters:,}.",
            field="file",
            line=line,
        )


def row_id(cell: str, line: int) -> str | None:
    if len(cell) > _LONGEST_NAME:
        cause = f"The id on line {line:,} has over {_LONGEST_NAME:,} characters."
        raise InvalidInput(cause, "Check $id_column.", field="id_column", line=line)
    return cell.strip() or None


@lru_cache(maxsize=1024)
def aliases(cell: str) -> tuple[str, ...]:
    """A target cell is one name, commas and all, or a JSON list of names."""
    if len(cell) > _LONGEST_NAME:
        cause = f"A target has over {_LONGEST_NAME:,} characters."
        raise InvalidInput(cause, "Check $target_column.", field="target_column")
    listed = parse_cell(cell)
    return split_list(listed if isinstance(listed, list) else [cell])
