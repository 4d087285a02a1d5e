"""The largest input that is taken."""

from pydantic import BaseModel, Field, PositiveInt


class Limits(BaseModel):
    max_request_bytes: PositiveInt = 256 * 2**20
    max_rows: PositiveInt = 2_000_000
    max_text_characters: PositiveInt = 1_000_000
    max_labels: int = Field(11, ge=2, le=100)
    max_repeats: PositiveInt = 10_000
    max_row_repeats: PositiveInt = 200_000_000
    max_work: PositiveInt = 20_000_000_000
    """Of one experiment: rows × repeats × trees, or what costs as much, over all its systems."""
