"""The language models that may run on this machine, each a folder, `NAME` or `NAME@REVISION`."""

from pydantic import BaseModel

from sentikappa.settings.lists import CommaSeparated


class LanguageModelSettings(BaseModel):
    # The DeBERTa-v3 entailment models of `hybrid` and `zero_shot`, in place of the built-in ones
    entailment_model: str | None = None
    multilingual_entailment_model: str | None = None

    # Sentence encoders, which `hybrid` reads with where no entailment model is set above
    embedding_model: str | None = None
    multilingual_embedding_model: str | None = None

    # The models that a request may choose; the first that reads the language is the default
    transformer_models: CommaSeparated = (
        "nlptown/bert-base-multilingual-uncased-sentiment",
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    )
    zero_shot_models: CommaSeparated | None = None
