"""Settings, from environment variables or a `.env` file in the working folder."""

from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, JsonValue, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


def _split_at_commas(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


CommaSeparated = Annotated[
    tuple[str, ...], NoDecode, BeforeValidator(_split_at_commas), Field(min_length=1)
]


class Settings(BaseSettings):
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
    api_key: SecretStr | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    # Limits
    max_request_bytes: PositiveInt = 256 * 2**20
    max_rows: PositiveInt = 2_000_000
    max_text_characters: PositiveInt = 1_000_000
    max_labels: int = Field(11, ge=2, le=100)
    max_repeats: PositiveInt = 10_000
    max_row_repeats: PositiveInt = 200_000_000
    max_queued_jobs: PositiveInt = 1_000

    # Workers
    jobs_at_once: PositiveInt = 2
    heartbeat_seconds: PositiveFloat = 5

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
    llm_parameters: dict[str, JsonValue] = {"temperature": 0, "max_tokens": 512}
    llm_rate: PositiveFloat = 10
    llm_calls_at_once: PositiveInt = 8

    # Calls to Watson and to the chat endpoint
    remote_attempts: PositiveInt = 7
    remote_timeout_seconds: PositiveFloat = 60

    # The sentence encoders of `hybrid`, as Hugging Face names or folders
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    multilingual_embedding_model: str = (
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    )

    # The Hugging Face models that may load, as names or folders; the first is the default
    transformer_models: CommaSeparated = (
        "nlptown/bert-base-multilingual-uncased-sentiment",
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    )
    zero_shot_models: CommaSeparated = (
        "MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
        "cross-encoder/nli-MiniLM2-L6-H768",
        "facebook/bart-large-mnli",
    )

    @property
    def silence_seconds(self) -> float:
        """A worker that is silent for this long is taken for dead."""
        return 6 * self.heartbeat_seconds
