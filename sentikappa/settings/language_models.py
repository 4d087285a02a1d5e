"""The language models that may run on this machine."""

from pydantic import BaseModel

from sentikappa.settings.lists import CommaSeparated


class LanguageModelSettings(BaseModel):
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
