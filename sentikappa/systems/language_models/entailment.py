"""An entailment model that reads "TEXT | The sentiment toward TARGET is negative", then positive.

Its output is `zero_shot`'s answer and its hidden states are `hybrid`'s features. Both come from the
same passes, and share one cached vector.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from sentikappa.core.arrays import Floats
from sentikappa.core.corpus import Question, Texts
from sentikappa.core.systems import Advance, VectorCache
from sentikappa.errors import InvalidInput, UpstreamFailure
from sentikappa.systems.language_models.catalogue import ModelSource
from sentikappa.systems.language_models.classifier import CHARACTERS_READ
from sentikappa.systems.language_models.deberta import Deberta, Singles, is_deberta_v3
from sentikappa.systems.language_models.encoding import Vectors, cached_vectors, readable
from sentikappa.systems.language_models.fetching import (
    SAFETENSORS,
    fingerprint,
    model_folder,
    reading_model,
)
from sentikappa.systems.mentions import find_mentions

SENTIMENTS = ("The sentiment {about} is negative.", "The sentiment {about} is positive.")
"""The hypotheses. Stored models depend on these words, and on how states are pooled below."""

_UNTARGETED = "of this text"
_TARGET_CHARACTERS = 60
_TOKENS_A_CHARACTER = 2
"""No text of any language needs more."""


def premise_and_subject(question: Question) -> tuple[str, str]:
    """The text, and "toward TARGET" or else "of this text". The target is named as the text
    names it, where it does."""
    text, mentions = find_mentions(question.text[:CHARACTERS_READ], question.aliases)
    names = mentions or question.aliases
    if not names:
        return text, _UNTARGETED
    return text, f"toward {names[0].removeprefix('@')[:_TARGET_CHARACTERS]}"


def statements(question: Question, templates: Sequence[str]) -> tuple[str, ...]:
    """The premise, then a hypothesis for each template."""
    premise, about = premise_and_subject(question)
    target = "its subject" if about == _UNTARGETED else about.removeprefix("toward ")
    filled = (x.replace("{target}", target).replace("{about}", about) for x in templates)
    return tuple(map(readable, (premise, *filled)))


def entailment_column(labels: Sequence[str], source: ModelSource) -> int:
    """Which of a model's labels says that the hypothesis follows."""
    for column, label in enumerate(labels):
        if label.lower().startswith("entail"):
            return column
    raise InvalidInput(
        f"The model {source.entry} has no label 'entailment', only {', '.join(labels)}.",
        f"Choose an entailment (NLI) model, or have {source.setting} changed.",
        code="model_unsuitable",
        field="model",
    )


def runs_natively(source: ModelSource) -> bool:
    """Whether `EntailmentEncoder` can run it. Fetches it if need be."""
    return is_deberta_v3(_config(source)) and all(file.exists() for file in _files(source))


class EntailmentEncoder:
    """Safe to call from several threads. The network is built only when a text is not cached."""

    def __init__(self, source: ModelSource) -> None:
        from tokenizers import Tokenizer

        if not runs_natively(source):
            raise UpstreamFailure(
                f"The model {source.entry} is no DeBERTa-v3 with model.safetensors and "
                "tokenizer.json.",
                f"Set {source.setting} to one that is.",
                code="model_unsuitable",
                field="systems",
            )
        self._source, self._config = source, _config(source)
        self._weights, vocabulary = _files(source)
        names = self._config.get("id2label", {})
        self._entailment = entailment_column([names[x] for x in sorted(names, key=int)], source)
        self._window: int = self._config["max_position_embeddings"]
        # The last layer alone is too specialised. These are the upper half, in two groups.
        depth = self._config["num_hidden_layers"]
        self._layers = range(depth // 2, depth + 1)
        self._middle_count = 2 * depth // 3 - depth // 2 + 1
        self._building = Lock()
        self._built: Deberta | None = None
        with reading_model(source):
            self._tokenizer = Tokenizer.from_file(str(vocabulary))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A "[SEP]" in a text is text.
        self.fingerprint = fingerprint(self._weights, vocabulary)

    def features(
        self, questions: Sequence[Question], cache: VectorCache | None, advance: Advance
    ) -> Vectors:
        """For each question the log-odds of both `SENTIMENTS`, then mean hidden states: those of
        the text's tokens, and of each hypothesis's, in both groups of layers."""

        def describe(odds: Singles, states: Singles) -> Vectors:
            groups = np.split(states, [self._middle_count], axis=1)
            text, hypotheses = np.stack([x.mean(axis=1) for x in groups], 1).transpose(2, 0, 1, 3)
            return np.concatenate([odds, text.mean(axis=0), hypotheses], None, dtype=np.float16)

        width = len(SENTIMENTS) + 2 * (1 + len(SENTIMENTS)) * self._config["hidden_size"]
        return self._vectors(questions, SENTIMENTS, describe, width, cache, advance)

    def log_odds(
        self,
        questions: Sequence[Question],
        templates: tuple[str, ...],
        cache: VectorCache | None,
        advance: Advance,
    ) -> Floats:
        """For each question and template, the log-odds that the text entails the hypothesis."""
        if templates == SENTIMENTS:
            return self.features(questions, cache, advance)[:, : len(templates)].astype(np.float64)
        odds = self._vectors(
            questions, templates, lambda x, _: x.astype(np.float16), len(templates), cache, advance
        )
        return odds.astype(np.float64)

    def count_cut(self, inputs: Texts, templates: Sequence[str] = SENTIMENTS) -> int:
        def is_cut(question: Question) -> bool:
            premise, *hypotheses = statements(question, templates)
            longest = max(hypotheses, key=len)
            if _TOKENS_A_CHARACTER * len(premise + longest) < self._window:
                return False
            return len(self._tokens(premise)) + len(self._tokens(longest)) + 3 > self._window

        return sum(len(x.text) > CHARACTERS_READ or is_cut(x) for x in inputs.questions())

    def _vectors(
        self,
        questions: Sequence[Question],
        templates: Sequence[str],
        describe: Callable[[Singles, Singles], Vectors],
        width: int,
        cache: VectorCache | None,
        advance: Advance,
    ) -> Vectors:
        def encode(step: list[tuple[str, ...]], pool: ThreadPoolExecutor) -> Iterator[Vectors]:
            pairs = [(premise, one) for premise, *hypotheses in step for one in hypotheses]
            passes = pool.map(lambda pair: self._run(*pair), pairs)
            for _ in step:
                odds, states = zip(*(next(passes) for _ in templates), strict=True)
                yield describe(np.array(odds), np.array(states))

        return cached_vectors(
            questions,
            lambda question: statements(question, templates),
            encode,
            width=width,
            namespace=f"{self.fingerprint} {width}",
            cache=cache,
            advance=advance,
        )

    def _run(self, premise: str, hypothesis: str) -> tuple[np.float32, Singles]:
        """The log-odds, and by layer the mean state of the premise and of the hypothesis."""
        start, separator = self._tokenizer.encode("").ids
        second = [*self._tokens(hypothesis)[: self._window // 2], separator]
        first = [start, *self._tokens(premise)[: self._window - len(second) - 2], separator]
        pooling = np.zeros((2, len(first) + len(second)), np.float32)
        pooling[0, : len(first)], pooling[1, len(first) :] = 1 / len(first), 1 / len(second)
        logits, states = self._network().run(first + second, pooling)
        others = np.logaddexp.reduce(np.delete(logits, self._entailment))
        return logits[self._entailment] - others, states.reshape(len(self._layers), 2, -1)

    def _tokens(self, text: str) -> list[int]:
        numbers: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return numbers

    def _network(self) -> Deberta:
        with self._building, reading_model(self._source):
            self._built = self._built or Deberta(self._config, self._weights, self._layers)
            return self._built


def _files(source: ModelSource) -> tuple[Path, Path]:
    folder = model_folder(source, SAFETENSORS)
    return folder / "model.safetensors", folder / "tokenizer.json"


def _config(source: ModelSource) -> dict[str, Any]:
    file = model_folder(source, SAFETENSORS) / "config.json"
    with reading_model(source):
        return dict(json.loads(file.read_bytes()))


open_entailment_encoder = lru_cache(maxsize=2)(EntailmentEncoder)
