"""A pretrained system that scores each text with a word list."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pydantic import Field

from sentikappa.core.corpus import Question
from sentikappa.core.systems import Advance, Answer
from sentikappa.systems.definition import Options
from sentikappa.systems.parallel import map_in_processes

_PIECE = re.compile(r".{1,10000}(?!\S)|.{1,10000}", re.DOTALL)
_STRAIGHT = str.maketrans(
    {**dict.fromkeys("‘’ʼ´′＇", "'"), **dict.fromkeys("“”„", '"'), "…": "..."}
)
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-z]{4,6});")
_BACKTICK_IN_A_WORD = re.compile(r"(?<=\w)`(?=\w)")


class LexiconOptions(Options):
    straighten_quotes: bool = Field(
        True,
        description="Reads apostrophes and quotes that are curly, or HTML entities such as "
        "`&#39;`, as straight ones. The libraries do not, and so miss the negation in "
        "“don’t like”. The thesis preset turns it off.",
    )


def straightened(text: str) -> str:
    """With the ASCII punctuation that the word lists know, where a phone or HTML has its own."""
    if "&" in text:
        text = _ENTITY.sub(_quote_of_entity, text)
    if not text.isascii():
        text = text.translate(_STRAIGHT)
    return _BACKTICK_IN_A_WORD.sub("'", text) if "`" in text else text


def _quote_of_entity(entity: re.Match[str]) -> str:
    meant = html.unescape(f"&{entity[1]};").translate(_STRAIGHT)
    return meant if meant in ("'", '"') else entity[0]


def pieces(text: str) -> list[str]:
    """A text in runs of whole words. Some of the libraries' rules take quadratic time."""
    return [text] if len(text) <= 10_000 else _PIECE.findall(text)


@dataclass(frozen=True)
class Lexicon:
    score: Callable[[str], float]
    threshold: float
    """A score of zero, or nearer to zero than this, is neutral."""
    straighten_quotes: bool = False

    def answer(self, questions: Sequence[Question], advance: Advance) -> list[Answer]:
        answers: list[Answer] = []
        texts = [question.text for question in questions]
        if self.straighten_quotes:
            texts = [*map(straightened, texts)]
        for scores in map_in_processes(lambda part: [*map(self.score, part)], texts):
            answers += map(self._answer, scores)
            advance(len(scores))
        return answers

    def _answer(self, score: float) -> Answer:
        sign = (score > 0) - (score < 0)
        return Answer(sign if abs(score) >= self.threshold else 0, score)
