"""A target that a long text first mentions after the entailment model's window."""

import numpy as np
import pytest

from sentikappa.core.corpus import Texts
from tests.support.systems import ask, build
from tests.support.tiny_encoder import WINDOW, tiny_environment

OPINION = "acme was great"
ROOM = WINDOW - len(["the", "sentiment", "toward", "acme", "is", "negative", "."]) - 3


def read(system, texts, follows_mention=True):
    """What the entailment model makes of each text."""
    built = build(system, tiny_environment(), architecture={"follows_mention": follows_mention})
    if system == "zero_shot":
        return [answer.score for answer in ask(built, texts, "acme")]
    blocks = built.prepare(Texts(texts, target=("acme",))).blocks[:-1]
    return np.hstack([block.vectors[block.places] for block in blocks]).tolist()


@pytest.mark.parametrize("system", ["hybrid", "zero_shot"])
def test_the_window_moves_to_a_late_mention(system):
    late = [f"{'table ' * count}{OPINION}" for count in (ROOM, 500, 5_000)]
    late.append(f"https://t.co/acme {late[1]}")
    window = "table " * (WINDOW // 4) + OPINION
    assert read(system, late) == read(system, [window] * len(late), False)
    assert read(system, late[:1], False) == read(system, ["table " * ROOM + "acme was bad"], False)


@pytest.mark.parametrize("system", ["hybrid", "zero_shot"])
def test_other_texts_are_read_from_their_start(system):
    texts = [OPINION, "table " * (ROOM - 1) + OPINION, f"{OPINION} table " * 99, "table " * 500]
    assert read(system, texts) == read(system, texts, False)
