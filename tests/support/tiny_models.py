"""Hugging Face model folders small enough to make on the spot, and marks for the slow tests."""

import os

import pytest

from sentikappa.systems.language_models.classifier import missing_extra

REAL_MODELS = os.environ.get("TEST_REAL_MODELS") == "1"

needs_real_models = pytest.mark.skipif(
    not REAL_MODELS, reason="set TEST_REAL_MODELS=1 to download and run the real models"
)
needs_transformers = pytest.mark.skipif(
    not REAL_MODELS or missing_extra() is not None,
    reason="set TEST_REAL_MODELS=1, with the extra `transformers`, to run PyTorch",
)

WINDOW = 96
_SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
_WORDS = (
    "the sentiment toward of this text is negative neutral positive good bad fine acme zenith "
    "number . 0 1 2 3 4 5 6 7 8 9"
)


def tiny_model(folder, labels, *, head=True):
    """A seeded, untrained BERT whose weights are large enough for texts to differ."""
    import torch
    from transformers import BertConfig, BertForSequenceClassification, BertModel

    vocabulary = _SPECIAL + _WORDS.split()
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=WINDOW + 2,
        initializer_range=0.5,
        id2label=dict(enumerate(labels)),
        label2id={label: number for number, label in enumerate(labels)},
    )
    torch.manual_seed(0)
    (BertForSequenceClassification if head else BertModel)(config).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    return folder
