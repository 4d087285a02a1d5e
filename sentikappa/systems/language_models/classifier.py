"""Any Hugging Face sequence classifier, run by PyTorch on the CPU."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from importlib.util import find_spec
from threading import Lock

import numpy as np

from sentikappa.core.arrays import Floats, Rows
from sentikappa.core.corpus import Question, Texts
from sentikappa.core.systems import Advance, Answer
from sentikappa.errors import InvalidInput
from sentikappa.systems.language_models.catalogue import ModelSource
from sentikappa.systems.language_models.fetching import SAFETENSORS, model_folder

CHARACTERS_READ = 10_000
EMPTY = Answer(None, reason="the text is empty")
_LONGEST_WINDOW = 512
_TOKENS_A_BATCH = 1024
_QUESTIONS_A_STEP = 128
_SCORE_DIGITS = 4  # Beyond these, a score depends on what else is in its batch.


def missing_extra(settings: object = None) -> str | None:
    """What to install before a `Classifier` can load."""
    if find_spec("torch") and find_spec("transformers"):
        return None
    return "In the checkout, with the service's own pip, run: pip install '.[transformers]'."


class Classifier:
    def __init__(self, source: ModelSource) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        entry, folder = source.entry, model_folder(source, SAFETENSORS)
        safely = {"local_files_only": True, "trust_remote_code": False}
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(
                folder, split_special_tokens=True, **safely
            )
            model, loading = AutoModelForSequenceClassification.from_pretrained(
                folder,
                use_safetensors=True,
                attn_implementation="eager",  # Else a model's config can name one to download.
                output_loading_info=True,
                **safely,
            )
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise InvalidInput(
                f"The model {entry} does not load as a text classifier without code of its own: "
                f"{cause}",
                "Choose another as $model.",
                code="model_unsuitable",
                field="model",
            ) from error
        # The library fills missing weights at random, and makes up an empty vocabulary.
        tokenizer = self._tokenizer
        if loading["missing_keys"] or len(tokenizer) <= len(tokenizer.all_special_tokens):
            raise InvalidInput(
                f"The model {entry} lacks a trained classification head or its vocabulary, so its "
                "answers would be random.",
                "Choose a fine-tuned classifier as $model.",
                code="model_unsuitable",
                field="model",
            )
        self._model = model.float().eval()
        self._tokenizing = Lock()
        # RoBERTa and its kin keep two positions for themselves.
        positions = getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW + 2)
        stated = tokenizer.model_max_length
        self._window = min(stated if stated <= positions else positions - 2, _LONGEST_WINDOW)
        self.labels: list[str] = [label for _, label in sorted(model.config.id2label.items())]

    def probabilities(
        self, texts: Sequence[str], hypotheses: Sequence[str] | None, advance: Advance
    ) -> Floats:
        """A row for each text. One that is too long gets its windows' mean, weighted by length."""
        import torch

        with self._tokenizing:
            windows = self._tokenizer(
                _encodable(texts),
                hypotheses and _encodable(hypotheses),
                truncation="only_first",
                max_length=self._window,
                return_overflowing_tokens=True,
            )
        owners = np.array(windows.pop("overflow_to_sample_mapping"))
        lengths = np.array([len(tokens) for tokens in windows["input_ids"]])
        sums = np.zeros((len(texts), len(self.labels)))
        for batch in _batches(lengths):
            columns = {name: [values[i] for i in batch] for name, values in windows.items()}
            inputs = self._tokenizer.pad(columns, return_tensors="pt", verbose=False)
            with torch.inference_mode():
                found = self._model(**inputs).logits.double().softmax(-1).numpy()
            np.add.at(sums, owners[batch], found * lengths[batch, None])
            advance(0)
        sums /= sums.sum(axis=1, keepdims=True)
        return sums


load_classifier = lru_cache(maxsize=2)(Classifier)


def count_cut(inputs: Texts) -> int:
    """How many of these rows a `Classifier` does not read to the end."""
    return sum(len(text) > CHARACTERS_READ for text in inputs.texts)


def answer_by_length(
    questions: Sequence[Question],
    shares: Callable[[list[Question]], Floats],
    positions: Floats,
    advance: Advance,
) -> list[Answer]:
    """Ask about texts of like length together, which wastes little on padding.

    `shares` gives a probability for each of the labels, which lie at `positions` in [−1, 1].
    The polarity is the likeliest side, and the score is the expected position.
    """
    answers = [EMPTY] * len(questions)
    rows = [row for row, question in enumerate(questions) if question.text.strip()]
    rows.sort(key=lambda row: (len(questions[row].text), questions[row]))
    advance(len(questions) - len(rows))
    sides = np.sign(positions)[:, None] == np.array([-1, 0, 1])
    for start in range(0, len(rows), _QUESTIONS_A_STEP):
        step = rows[start : start + _QUESTIONS_A_STEP]
        for row, found in zip(step, shares([questions[row] for row in step]), strict=True):
            score = round(float(found @ positions), _SCORE_DIGITS)
            answers[row] = Answer(int((found @ sides).argmax()) - 1, score)
        advance(len(step))
    return answers


def _batches(lengths: Rows) -> Iterator[list[int]]:
    batch: list[int] = []
    for window in np.argsort(lengths, kind="stable").tolist():
        if batch and (len(batch) + 1) * lengths[window] > _TOKENS_A_BATCH:
            yield batch
            batch = []
        batch.append(window)
    yield batch


def _encodable(texts: Sequence[str]) -> list[str]:
    """Tokenizers refuse the lone surrogates that JSON can carry."""
    return [text[:CHARACTERS_READ].encode(errors="replace").decode() for text in texts]
