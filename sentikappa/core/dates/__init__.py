"""Dates as people write them, and the periods that they fall in."""

from sentikappa.core.dates.columns import MOST_UNREAD, Dates, group_by_period, read_dates
from sentikappa.core.dates.days import DateOrder
from sentikappa.core.dates.finding import date_columns, holds_dates
from sentikappa.core.dates.periods import (
    UNITS,
    Moments,
    Unit,
    named_period_start,
    period_ends,
    period_name,
    period_starts,
)

__all__ = [
    "MOST_UNREAD",
    "UNITS",
    "DateOrder",
    "Dates",
    "Moments",
    "Unit",
    "date_columns",
    "group_by_period",
    "holds_dates",
    "named_period_start",
    "period_ends",
    "period_name",
    "period_starts",
    "read_dates",
]
