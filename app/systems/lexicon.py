"""A pretrained system that scores each text with a word list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from app.core.corpus import Question
from app.core.systems import Advance, Answer

CHARACTERS_READ = 10_000
_TEXTS_A_STEP = 200


@dataclass(frozen=True)
class Lexicon:
    score: Callable[[str], float]
    threshold: float
    """A score of zero, or nearer to zero than this, is neutral."""

    def answer(self, questions: Sequence[Question], advance: Advance) -> list[Answer]:
        answers: list[Answer] = []
        waiting = iter(questions)
        while step := list(islice(waiting, _TEXTS_A_STEP)):
            answers += [self._answer(question.text) for question in step]
            advance(len(step))
        return answers

    def _answer(self, text: str) -> Answer:
        score = self.score(text)
        sign = (score > 0) - (score < 0)
        return Answer(sign if abs(score) >= self.threshold else 0, score)
