"""The remote services that may be asked, and how hard."""

from pydantic import BaseModel, Field, JsonValue, PositiveFloat, PositiveInt, SecretStr

from sentikappa.settings.lists import CommaSeparated


class ProviderSettings(BaseModel):
    # Watson, under IBM's own names
    watson_apikey: SecretStr | None = Field(
        None, validation_alias="NATURAL_LANGUAGE_UNDERSTANDING_APIKEY"
    )
    watson_url: str | None = Field(None, validation_alias="NATURAL_LANGUAGE_UNDERSTANDING_URL")
    watson_auth_url: str | None = Field(
        None, validation_alias="NATURAL_LANGUAGE_UNDERSTANDING_AUTH_URL"
    )
    watson_rate: PositiveFloat = 5

    # An OpenAI-compatible chat endpoint
    llm_url: str | None = None
    llm_api_key: SecretStr | None = None
    llm_model: str | None = None
    llm_models: CommaSeparated = Field((), validate_default=False)
    llm_parameters: dict[str, JsonValue] | None = None
    llm_rate: PositiveFloat = 10
    llm_calls_at_once: PositiveInt = 8

    # Calls to Watson and to the chat endpoint
    remote_attempts: PositiveInt = 7
    remote_timeout_seconds: PositiveFloat = 60

    @property
    def chat_models(self) -> tuple[str, ...]:
        """Those that a request may pick. The first is the default."""
        return tuple(dict.fromkeys(filter(None, (self.llm_model, *self.llm_models))))
