"""The days, weeks, months, quarters and years that moments fall in."""

from datetime import date
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Unit: TypeAlias = Literal["day", "week", "month", "quarter", "year"]
Moments: TypeAlias = NDArray[np.datetime64]

UNITS: tuple[Unit, ...] = ("day", "week", "month", "quarter", "year")


def period_starts(moments: Moments, unit: Unit) -> Moments:
    """The first day of each moment's period. Weeks start on Monday."""
    days = moments.astype("datetime64[D]")
    if unit == "week":
        return np.busday_offset(days, 0, roll="backward", weekmask="Mon")
    numpy_unit = {"day": "D", "month": "M", "quarter": "3M", "year": "Y"}[unit]
    return days.astype(f"datetime64[{numpy_unit}]").astype("datetime64[D]")


def period_ends(moments: Moments, unit: Unit) -> Moments:
    """The day after each moment's period."""
    longest = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}[unit]
    return period_starts(period_starts(moments, unit) + np.timedelta64(longest, "D"), unit)


def period_name(start: date, unit: Unit) -> str:
    """Such as `2024-05-27` for a day or the week that it starts, `2024-05`, `2024-Q2` or `2024`."""
    if unit == "quarter":
        return f"{start.year}-Q{(start.month + 2) // 3}"
    return start.isoformat()[: {"month": 7, "year": 4}.get(unit)]


def named_period_start(name: str) -> date:
    """The inverse of `period_name`."""
    year, month, day = [*name.split("-"), "1", "1"][:3]
    return date(int(year), 3 * int(month[1]) - 2 if month[0] == "Q" else int(month), int(day))
