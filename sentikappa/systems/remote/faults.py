"""Which failures of a remote service pass, and how to quote the others safely."""

import time
from email.utils import mktime_tz, parsedate_tz

from pydantic import SecretStr

_QUOTED_CHARACTERS = 300


class TransientError(Exception):
    """The same call may work later. The message completes "The last time, it …"."""

    def __init__(self, what: str, wait: float = 0) -> None:
        super().__init__(what)
        self.wait = wait


def raise_if_transient(status: int, retry_after: str | None, rate_setting: str) -> None:
    wait = _seconds_until(retry_after or "")
    if status == 429:
        raise TransientError(f"answered 429, too many requests: lower {rate_setting}", wait)
    if status == 408 or status >= 500:
        raise TransientError(f"answered {status}", wait)


def quote(message: object, key: SecretStr | None) -> str:
    """A service's own words, on one short line and without the key, which some echo."""
    text = str(message)
    if key:
        text = text.replace(key.get_secret_value(), "[key]")
    printable = "".join(c if c.isprintable() else " " for c in text[:_QUOTED_CHARACTERS])
    return f'"{" ".join(printable.split())}"'


def _seconds_until(retry_after: str) -> float:
    """The header holds either seconds or a date."""
    if date := parsedate_tz(retry_after):
        return max(0, mktime_tz(date) - time.time())
    try:
        return max(0, float(retry_after))
    except ValueError:
        return 0
