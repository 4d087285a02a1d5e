"""The sketches by which a model file knows its training texts."""

import numpy as np
import pytest

from sentikappa.core.copies import sketch_texts

FOOTER = "This message is confidential and is meant only for the person to whom it was sent"


def made_up(seed, count=500, shortest=12):
    random = np.random.default_rng(seed)
    lengths = random.integers(shortest, shortest + 10, count)
    return [" ".join(f"word{x}" for x in random.integers(2_000, size=size)) for size in lengths]


def test_the_hashes_that_saved_models_hold_never_change():
    sketches = sketch_texts(["The bus was late.", "@ann #", "遅い"])
    assert sketches.keys.tolist() == [192763073, 287921786, 362659283]
    sketches = sketch_texts(["The bus was late again today, and then it broke down."])
    assert sketches.openings.tolist() == [848953958]
    assert sketches.minima[0, :8].tolist() == [220, 223, 0, 93, 34, 142, 76, 172]


def test_copies_are_known_wherever_they_stand():
    texts = ["The bus was early.", "RT @ann the BUS was late!", ":(", ":)", "late"]
    known = sketch_texts(["The bus was late.", ":)", "early"]).knows(texts)
    assert known.tolist() == [False, True, False, True, False]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: f"{text} Sent from my iPhone",
        lambda text: f"{FOOTER}. {text}",
        lambda text: text[:-3],
        lambda text: " ".join(text.split()[:-3]),
        lambda text: " ".join(["another", *text.split()[1:]]),
    ],
)
def test_near_copies_are_known_and_other_texts_are_not(change):
    sketches = sketch_texts(made_up(0))
    assert sketches.knows([*map(change, made_up(0))]).mean() >= 0.99
    assert not sketches.knows([*map(change, made_up(1))]).any()


def test_a_short_text_is_known_with_a_signature():
    texts = made_up(0, shortest=5)
    assert sketch_texts(texts).knows([f"{text} Sent from my iPhone" for text in texts]).all()


@pytest.mark.parametrize("count", [1, 500])
def test_a_shared_footer_makes_no_copy(count):
    sketches = sketch_texts([f"{text}. {FOOTER}" for text in made_up(0, shortest=8)])
    assert not sketches.knows([f"{text}. {FOOTER}" for text in made_up(1, count, 8)]).any()
    assert sketches.knows(made_up(0, shortest=8)).all()


def test_a_text_takes_42_bytes():
    assert sum(array.nbytes for array in sketch_texts(made_up(0) * 2)) == 42 * 500
