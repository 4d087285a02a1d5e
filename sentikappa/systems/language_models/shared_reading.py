"""Reading texts into a cache for another process, from the `task` that an encoder described."""

import json
from collections.abc import Mapping
from typing import Any

from sentikappa.core.corpus import Question
from sentikappa.core.systems import VectorCache, no_progress
from sentikappa.systems.language_models.catalogue import ModelSource
from sentikappa.systems.language_models.entailment import Pooling, open_entailment_encoder
from sentikappa.systems.language_models.sentence_encoder import open_sentence_encoder


def read_chunk(task: Mapping[str, Any], chunk: bytes, cache: VectorCache) -> None:
    """If this machine's model has other contents, so have the keys: its vectors are never used."""
    questions = [Question(text, tuple(aliases)) for text, aliases in json.loads(chunk)]
    source = ModelSource(*task["source"])
    if "quantised" in task:
        open_sentence_encoder(source, task["quantised"]).features(questions, cache, no_progress)
    elif "pooling" in task:
        pooling = Pooling(**task["pooling"])
        open_entailment_encoder(source).features(questions, pooling, cache, no_progress)
    else:
        open_entailment_encoder(source).log_odds(
            questions, tuple(task["templates"]), cache, no_progress, shared_pass=task["shared_pass"]
        )
