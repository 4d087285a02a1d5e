import numpy as np
import pytest

import sentikappa
from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.scale import Scale

LABELS = ("negative", "neutral", "positive")


def words(random, count):
    return " ".join(f"w{number}" for number in random.integers(0, 5_000, count))


def groups_of(texts, labels):
    return Corpus(Texts(texts), np.array(labels, np.int8), Scale(LABELS)).groups.tolist()


def campaign(random, others, letters, signers, passage):
    """Texts with random labels, and then letters whose signers each add a passage."""
    texts = [words(random, 12) for _ in range(others)]
    for letter in [words(random, 76) for _ in range(letters)]:
        texts += [f"{letter} {words(random, passage)}" for _ in range(signers)]
    return texts, [*random.integers(0, 3, others), *np.repeat(np.arange(letters) % 3, signers)]


@pytest.mark.parametrize(("others", "letters"), [(600, 6), (0, 6), (30, 1)])
@pytest.mark.parametrize("signers", [15, 25, 200])
@pytest.mark.parametrize("passage", [2, 20, 35])
def test_a_letter_with_a_personal_passage_is_one_group(others, letters, signers, passage):
    texts, labels = campaign(np.random.default_rng(0), others, letters, signers, passage)
    expected = [*range(others), *np.repeat(range(others, others + letters), signers)]
    assert groups_of(texts, labels) == expected


def test_signers_who_add_much_and_those_who_add_nothing_are_one_group():
    random = np.random.default_rng(0)
    texts, labels = campaign(random, 200, 0, 0, 0)
    letter = words(random, 76)
    texts += [f"{letter} {words(random, count)}" for count in [*[2] * 50, 20, 30, 40]]
    assert groups_of(texts, [*labels, *[0] * 53]) == [*range(200), *[200] * 53]


def test_a_few_wrong_or_missing_labels_leave_a_letter_whole():
    texts, labels = campaign(np.random.default_rng(0), 100, 1, 100, 25)
    labels[100:110], labels[110:150] = [1, 2, 1, 2, 1, *[0] * 5], [UNANSWERED] * 40
    assert groups_of(texts, labels) == [*range(100), *[100] * 100]


@pytest.mark.parametrize(
    ("with_footer", "without"),
    [
        ([0.4, 0.3, 0.3], [0.4, 0.3, 0.3]),
        ([0.7, 0.2, 0.1], [0.3, 0.3, 0.4]),
        ([0.95, 0.03, 0.02], [0.93, 0.04, 0.03]),
        ([1, 0, 0], [1, 0, 0]),
    ],
)
def test_a_footer_that_does_not_give_the_label_away_joins_nothing(with_footer, without):
    random = np.random.default_rng(0)
    texts, _ = campaign(random, 600, 1, 400, 20)
    labels = [*random.choice(3, 600, p=without), *random.choice(3, 400, p=with_footer)]
    assert groups_of(texts, labels) == [*range(1_000)]
    assert groups_of(texts, [UNANSWERED] * 1_000) == [*range(1_000)]


def test_a_corpus_of_two_forms_can_still_be_split():
    texts, labels = campaign(np.random.default_rng(0), 0, 2, 50, 20)
    assert groups_of(texts, labels) == [*range(100)]


def test_letters_do_not_make_random_labels_look_learnable():
    texts, labels = campaign(np.random.default_rng(0), 600, 6, 60, 25)
    rows = [{"text": x, "label": LABELS[y]} for x, y in zip(texts, labels, strict=True)]
    results = sentikappa.compare(rows, systems=["linear"], repeats=5)
    assert results.systems[0].kappa.value < 0.1
