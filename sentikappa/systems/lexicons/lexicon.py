"""A pretrained system that scores each text with a word list."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sentikappa.core.corpus import Question
from sentikappa.core.systems import Advance, Answer
from sentikappa.systems.parallel import in_parts

_PIECE = re.compile(r".{1,10000}(?!\S)|.{1,10000}", re.DOTALL)


def pieces(text: str) -> list[str]:
    """A text in runs of whole words. Some of the libraries' rules take quadratic time."""
    return [text] if len(text) <= 10_000 else _PIECE.findall(text)


@dataclass(frozen=True)
class Lexicon:
    score: Callable[[str], float]
    threshold: float
    """A score of zero, or nearer to zero than this, is neutral."""

    def answer(self, questions: Sequence[Question], advance: Advance) -> list[Answer]:
        answers: list[Answer] = []
        texts = [question.text for question in questions]
        for scores in in_parts(lambda part: [*map(self.score, part)], texts):
            answers += map(self._answer, scores)
            advance(len(scores))
        return answers

    def _answer(self, score: float) -> Answer:
        sign = (score > 0) - (score < 0)
        return Answer(sign if abs(score) >= self.threshold else 0, score)
