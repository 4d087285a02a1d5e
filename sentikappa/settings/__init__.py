"""Settings, from environment variables or a `.env` file in the working folder."""

from pathlib import Path
from typing import Self

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from sentikappa.errors import CannotStart
from sentikappa.settings.language_models import LanguageModelSettings
from sentikappa.settings.limits import Limits
from sentikappa.settings.providers import ProviderSettings


class Settings(BaseSettings, Limits, ProviderSettings, LanguageModelSettings):
    model_config = SettingsConfigDict(
        env_prefix="SENTIKAPPA_",
        env_file=".env",
        env_ignore_empty=True,
        extra="ignore",
        populate_by_name=True,
        hide_input_in_errors=True,
    )

    data_dir: Path = Field(default_factory=lambda: user_data_path("sentikappa"))
    database_url: SecretStr | None = None
    """The service's. The library uses it only to share paid answers."""

    @property
    def default_database_file(self) -> Path:
        return self.data_dir.resolve() / "sentikappa.db"

    @classmethod
    def from_environment(cls) -> Self:
        """Refuses a wrong value by the name of its variable."""
        try:
            return cls()
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            variable = f"SENTIKAPPA_{name.upper()}" if name in cls.model_fields else name
            raise CannotStart(f"{variable}: {first['msg']}.") from None
