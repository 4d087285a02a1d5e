"""Reads the settings for a command."""

from pydantic import ValidationError

from app.errors import CannotStart
from app.settings import Settings


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        variable = f"SENTIKAPPA_{name.upper()}" if name in Settings.model_fields else name
        raise CannotStart(f"{variable}: {first['msg']}.") from None
