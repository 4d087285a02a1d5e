"""Logs as one JSON object a line, with the ids of the request or job in hand."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
job_id: ContextVar[str | None] = ContextVar("job_id", default=None)

log = logging.getLogger("sentikappa")


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": request_id.get(),
            "job_id": job_id.get(),
            **getattr(record, "facts", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            entry["error"] = type(error).__name__
            entry["stack"] = "".join(traceback.format_tb(error.__traceback__))
            # An exception's message can quote a user's text.
            if log.isEnabledFor(logging.DEBUG):
                entry["error_message"] = str(error)
        return json.dumps({key: value for key, value in entry.items() if value is not None})


def configure_logs(level: str) -> None:
    """Libraries only report warnings: their other messages hold URLs, headers and bodies."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("dbos").handlers = [handler]
    log.setLevel(level.upper())
