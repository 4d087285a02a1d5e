"""An entailment model that reads "TEXT | The sentiment toward TARGET is negative".

Its output is `zero_shot`'s answer, and its hidden states are `hybrid`'s features. The pass that
`zero_shot` makes leaves those features in the cache, so that a comparison reads each text once.
"""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from sentikappa.core.arrays import Floats
from sentikappa.core.corpus import Question, Texts
from sentikappa.core.systems import Advance, VectorCache
from sentikappa.core.word_lists import mention_spans
from sentikappa.errors import InvalidInput, UpstreamFailure
from sentikappa.systems.definition import Options
from sentikappa.systems.language_models.catalogue import ModelSource
from sentikappa.systems.language_models.classifier import CHARACTERS_READ
from sentikappa.systems.language_models.deberta import Deberta, Pass, Singles, is_deberta_v3
from sentikappa.systems.language_models.encoding import (
    ByProduct,
    Vectors,
    cached_vectors,
    readable,
)
from sentikappa.systems.language_models.fetching import (
    SAFETENSORS,
    checksum,
    model_folder,
    reading_model,
)
from sentikappa.systems.mentions import find_mentions

Template: TypeAlias = Annotated[str, Field(max_length=200)]
"""A hypothesis, in which `{about}` stands for "toward TARGET" or else "of this text"."""
Pool: TypeAlias = Literal["text", "hypothesis", "target"]

SENTIMENTS = ("The sentiment {about} is negative.", "The sentiment {about} is positive.")

_UNTARGETED = "of this text"
_TARGET_CHARACTERS = 60
_TOKENS_A_CHARACTER = 2
"""No text of any language needs more."""
_SHARE_BEFORE_MENTION = 0.25
"""Of a window that is moved to hold a mention."""


class Pooling(Options):
    """Which hidden states describe a text."""

    hypotheses: tuple[Template, ...] = Field(SENTIMENTS[:1], min_length=1, max_length=2)
    """Each takes a pass."""
    layers: tuple[int, int, int] = (6, 8, 12)
    """In twelfths of the model's depth: the first layer, and the last of each of two groups that
    are averaged. The top layer alone is too specialised."""
    pools: tuple[Pool, ...] = Field(("text", "hypothesis", "target"), min_length=1, max_length=3)
    """The tokens that are averaged. `target` is those of its mentions, or else the whole text."""

    @field_validator("layers")
    @classmethod
    def _rising(cls, layers: tuple[int, int, int]) -> tuple[int, int, int]:
        if not 6 <= layers[0] <= layers[1] < layers[2] <= 12:
            raise ValueError("The layers must rise from at least 6 to at most 12")
        return layers

    @property
    def parts(self) -> list[Pool]:
        """What follows the log-odds in a vector, in parts of equal width."""
        repeats = {"hypothesis": len(self.hypotheses)}
        return [pool for pool in self.pools for _ in range(repeats.get(pool, 1))]


class _Input(NamedTuple):
    """All that the network is given of a question."""

    premise: str
    hypotheses: tuple[str, ...]
    mentions: tuple[tuple[int, int], ...]
    """Where the premise names the target."""

    @classmethod
    def of(cls, question: Question, templates: Sequence[str]) -> "_Input":
        premise, *hypotheses = statements(question, templates)
        return cls(premise, tuple(hypotheses), tuple(mention_spans(premise, question.aliases)))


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
        self._building = Lock()
        self._built: Deberta | None = None
        with reading_model(source):
            self._tokenizer = Tokenizer.from_file(str(vocabulary))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A "[SEP]" in a text is text.
        self._start, self._separator = self._tokenizer.encode("").ids
        self.checksum = checksum(self._weights, vocabulary)

    def features(
        self,
        questions: Sequence[Question],
        pooling: Pooling,
        cache: VectorCache | None,
        advance: Advance,
    ) -> Vectors:
        """For each question the log-odds of each hypothesis, then `pooling.parts`."""

        def describe(given: _Input) -> Vectors:
            passes = [
                self._run(given, hypothesis, pooling.pools) for hypothesis in given.hypotheses
            ]
            return self._describe([one for one, _ in passes], pooling)

        return cached_vectors(
            questions,
            lambda question: _Input.of(question, pooling.hypotheses),
            lambda step, threads: threads.map(describe, step),
            width=len(pooling.hypotheses) + 2 * len(pooling.parts) * self._config["hidden_size"],
            namespace=self._namespace(pooling),
            task={
                "source": list(self._source),
                "pooling": pooling.model_dump(mode="json", include=set(Pooling.model_fields)),
            },
            cache=cache,
            advance=advance,
        )

    def log_odds(
        self,
        questions: Sequence[Question],
        templates: tuple[str, ...],
        cache: VectorCache | None,
        advance: Advance,
        *,
        shared_pass: bool = False,
    ) -> Floats:
        """For each question and template, the log-odds that the text entails the hypothesis.

        With `shared_pass`, the text is read only with the first hypothesis, and each other one is
        a branch of that pass.
        """
        pooling = Pooling(hypotheses=templates[:1]) if shared_pass else None

        def separately(given: _Input) -> Vectors:
            logits = [self._run(given, one, ["text"])[0].logits for one in given.hypotheses]
            return np.array([self._log_odds(one) for one in logits], np.float16)

        def together(given: _Input) -> tuple[Vectors, Vectors]:
            assert pooling is not None
            first, length = self._run(given, given.hypotheses[0], pooling.pools)
            branches = ([self._start, *self._ending(one)] for one in given.hypotheses[1:])
            logits = [first.logits, *(self._network().branch(first, length, x) for x in branches)]
            odds = np.array([self._log_odds(one) for one in logits], np.float16)
            return odds, self._describe([first], pooling)

        features: list[ByProduct] = []

        def encode(step: list[_Input], threads: ThreadPoolExecutor) -> Iterator[Vectors]:
            if pooling is None:
                yield from threads.map(separately, step)
                return
            for given, (odds, vector) in zip(step, threads.map(together, step), strict=True):
                seen = given._replace(hypotheses=given.hypotheses[:1])
                features.append((self._namespace(pooling), seen, vector))
                yield odds

        return cached_vectors(
            questions,
            lambda question: _Input.of(question, templates),
            encode,
            width=len(templates),
            task={
                "source": list(self._source),
                "templates": list(templates),
                "shared_pass": shared_pass,
            },
            by_products=features,
            namespace=f"{self.checksum} log-odds {shared_pass}",
            cache=cache,
            advance=advance,
        ).astype(np.float64)

    def count_cut(self, inputs: Texts, templates: Sequence[str] = SENTIMENTS) -> int:
        def is_cut(question: Question) -> bool:
            premise, *hypotheses = statements(question, templates)
            longest = max(hypotheses, key=len)
            if _TOKENS_A_CHARACTER * len(premise + longest) < self._window:
                return False
            return len(self._tokens(premise)) + len(self._tokens(longest)) + 3 > self._window

        return sum(len(x.text) > CHARACTERS_READ or is_cut(x) for x in inputs.questions())

    def with_mentions_in_view(
        self, questions: Sequence[Question], templates: Sequence[str]
    ) -> list[Question]:
        """A text that would be cut before it mentions its target begins shortly before that."""
        return [self._with_mention_in_view(question, templates) for question in questions]

    def word_embeddings(self) -> tuple[dict[str, int], NDArray[Any]]:
        """The number of each token, and the vectors that the network starts from."""
        return self._tokenizer.get_vocab(), self._network().word_embeddings

    def _namespace(self, pooling: Pooling) -> str:
        return f"{self.checksum} {pooling.layers} {pooling.pools}"

    def _with_mention_in_view(self, question: Question, templates: Sequence[str]) -> Question:
        if not question.aliases:
            return question
        text = readable(question.text)
        spans = mention_spans(text, question.aliases)
        mention = spans[0][0] if spans else 0
        # A hypothesis takes at most half of the window.
        is_early = _TOKENS_A_CHARACTER * mention < self._window // 2 - 4
        if is_early or self._reads_mention(_Input.of(question, templates)):
            return question
        earliest = max(mention - CHARACTERS_READ // 2, 0)
        before = self._tokenizer.encode(text[earliest:mention], add_special_tokens=False)
        kept = before.offsets[-int(_SHARE_BEFORE_MENTION * self._window) :]
        start = earliest + kept[0][0] if kept else mention
        return question._replace(text=text[start:].lstrip())

    def _reads_mention(self, given: _Input) -> bool:
        """Whether the pass of any hypothesis gets as far as the first mention."""
        if not given.mentions:
            return False
        room = self._room(min(map(self._ending, given.hypotheses), key=len))
        offsets = self._tokenizer.encode(given.premise, add_special_tokens=False).offsets
        return len(offsets) <= room or offsets[room - 1][1] > given.mentions[0][0]

    def _room(self, ending: Sequence[int]) -> int:
        """For the premise's tokens."""
        return self._window - len(ending) - 2

    def _run(self, given: _Input, hypothesis: str, pools: Sequence[Pool]) -> tuple[Pass, int]:
        """One pass, and how many of its tokens come before the hypothesis."""
        ending = self._ending(hypothesis)
        premise = self._tokenizer.encode(given.premise, add_special_tokens=False)
        room = self._room(ending)
        tokens = [self._start, *premise.ids[:room], self._separator, *ending]
        in_text = np.arange(len(tokens)) < len(tokens) - len(ending)
        in_target = np.zeros_like(in_text)
        starts, ends = np.reshape(premise.offsets[:room], (-1, 2)).T
        for start, end in given.mentions:
            in_target[1 : len(starts) + 1] |= (starts < end) & (ends > start)
        members = {
            "text": in_text,
            "hypothesis": ~in_text,
            "target": in_target if in_target.any() else in_text,
        }
        weights = np.array([members[pool] / members[pool].sum() for pool in pools], np.float32)
        return self._network().run(tokens, weights), len(tokens) - len(ending)

    def _describe(self, passes: Sequence[Pass], pooling: Pooling) -> Vectors:
        """Each hypothesis keeps its own states. Those of the text are averaged over the passes."""
        states = np.array([one.states for one in passes])
        first, middle, last = (layer * states.shape[1] // 12 for layer in pooling.layers)
        groups = states[:, first - 1 : middle], states[:, middle:last]
        by_pool = np.stack([group.mean(axis=1) for group in groups], 1).transpose(2, 0, 1, 3)
        parts = [
            means if pool == "hypothesis" else means.mean(axis=0)
            for pool, means in zip(pooling.pools, by_pool, strict=True)
        ]
        odds = [self._log_odds(one.logits) for one in passes]
        return np.concatenate([odds, *parts], None, dtype=np.float16)

    def _log_odds(self, logits: Singles) -> np.float32:
        others = np.logaddexp.reduce(np.delete(logits, self._entailment))
        return np.float32(logits[self._entailment] - others)

    def _ending(self, hypothesis: str) -> list[int]:
        return [*self._tokens(hypothesis)[: self._window // 2], self._separator]

    def _tokens(self, text: str) -> list[int]:
        numbers: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return numbers

    def _network(self) -> Deberta:
        with self._building, reading_model(self._source):
            self._built = self._built or Deberta(self._config, self._weights)
            return self._built


def _files(source: ModelSource) -> tuple[Path, Path]:
    folder = model_folder(source, SAFETENSORS)
    return folder / "model.safetensors", folder / "tokenizer.json"


def _config(source: ModelSource) -> dict[str, Any]:
    file = model_folder(source, SAFETENSORS) / "config.json"
    with reading_model(source):
        return dict(json.loads(file.read_bytes()))


open_entailment_encoder = lru_cache(maxsize=2)(EntailmentEncoder)
