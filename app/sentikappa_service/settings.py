"""The service's settings: the library's, and those of the server and workers."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, field_validator

from sentikappa import settings


class Settings(settings.Settings):
    api_key: SecretStr | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    root_path: str = Field("", pattern=r"^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*/?$")
    """The sub-path under which a proxy serves it."""
    max_paid_requests: PositiveInt = 100
    predictions_at_once: PositiveInt = 2

    # Workers
    max_queued_jobs: PositiveInt = 1_000
    jobs_at_once: PositiveInt = 2
    waiting_jobs_at_once: PositiveInt = 4
    heartbeat_seconds: PositiveFloat = 5

    @field_validator("root_path")
    @classmethod
    def _without_last_slash(cls, path: str) -> str:
        return path.removesuffix("/")

    @property
    def silence_seconds(self) -> float:
        """A worker that is silent for this long is taken for dead."""
        return 6 * self.heartbeat_seconds
