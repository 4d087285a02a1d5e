"""The service's settings: the library's, and those of the database, the server and workers."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt, SecretStr

from sentikappa import settings


class Settings(settings.Settings):
    database_url: SecretStr | None = None
    api_key: SecretStr | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    # Workers
    max_queued_jobs: PositiveInt = 1_000
    jobs_at_once: PositiveInt = 2
    heartbeat_seconds: PositiveFloat = 5

    @property
    def silence_seconds(self) -> float:
        """A worker that is silent for this long is taken for dead."""
        return 6 * self.heartbeat_seconds
