"""Which failures of a remote service pass, which may have been billed, and how to quote them."""

import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

from pydantic import SecretStr

_QUOTED_CHARACTERS = 300
_NO_WORK_DONE = (408, 500, 503, 529)
"""The service's own word that it failed. With any other 5xx a gateway speaks for it."""


class NoLabel(NamedTuple):
    """A reply that a mended server or another setting could turn into a label. Never cached."""

    reason: str
    """Why the row is unanswered. It holds no text."""
    quoted: str
    advice: str


class FailedCall(NamedTuple):
    """A refusal, a blank or a timeout. It is the text's own fault only while others succeed."""

    reason: str
    """Why the row is then unanswered. It holds no text."""
    what: str
    """Completes "The service …"."""
    advice: str
    worth_a_second_try: bool = False
    timed_out: bool = False
    may_be_a_setting: bool = False


@dataclass(eq=False)
class TransientError(Exception):
    """The same call may work later."""

    what: str
    """Completes "The service …"."""
    billed: bool = True
    """Whether it may have been."""
    wait: float = 0
    """The pause that the service asks for, in seconds."""
    rate_limited: bool = False
    timed_out: bool = False


def raise_if_transient(status: int, wait: float, rate_setting: str) -> None:
    if status == 429:
        what = f"answered 429, too many requests: lower {rate_setting}"
        raise TransientError(what, billed=False, wait=wait, rate_limited=True)
    if status == 408 or status >= 500:
        raise TransientError(f"answered {status}", billed=status not in _NO_WORK_DONE, wait=wait)


def timed_out(seconds: float, *, billed: bool = True) -> TransientError:
    what = f"gave no reply within {seconds:g} seconds (SENTIKAPPA_REMOTE_TIMEOUT_SECONDS)"
    return TransientError(what, billed, timed_out=True)


def unreachable(error: Exception, setting: str, *, billed: bool) -> TransientError:
    what = f"gave no reply ({type(error).__name__}): check the network and {setting}"
    return TransientError(what, billed)


def quote(message: object, key: SecretStr | None) -> str:
    """A service's own words, on one short line and without the key, which some echo."""
    text = str(message)
    if key:
        text = text.replace(key.get_secret_value(), "[key]")
    printable = "".join(c if c.isprintable() else " " for c in text[:_QUOTED_CHARACTERS])
    return f'"{" ".join(printable.split())}"'


def seconds_until(retry_after: str | None) -> float:
    """The header holds either seconds or a date."""
    if date := parsedate_tz(retry_after or ""):
        return max(0, mktime_tz(date) - time.time())
    try:
        return max(0, float(retry_after or 0))
    except ValueError:
        return 0
