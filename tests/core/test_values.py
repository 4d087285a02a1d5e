"""One rule says when two cells hold the same value."""

import random

import pytest

from sentikappa.core.labels import encode
from sentikappa.core.values import group_values, value_key


@pytest.mark.parametrize(
    "spellings",
    [
        ["Old Mill", "OLD MILL", " old  mill ", "Old\tMill", "Old\u00a0Mill", "Old Mill."],
        ["Caf\u00e9", "Cafe\u0301", "CAF\u00c9", "\ufeffCaf\u00e9\u200b", "Caf\u00e9 ."],
        ["\uff21\uff22\uff23", "abc"],
        ["Straße", "STRASSE"],
        ["İzmir", "izmir", "IZMIR"],
        ["Diyarbakır", "DİYARBAKIR"],
        ["Σύρος", "ΣΎΡΟΣ"],
        ["King\u2019s Arms", "King's arms"],
        ["North\u2013East", "north-east"],
        ["東京。", "東京"],
        ["5", "5.0", " 5.00", "5."],
        ["", " ", "\u00a0", "\u200b"],
    ],
)
def test_spellings_of_one_value_have_one_key(spellings):
    assert len(set(map(value_key, spellings))) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1.10", "1.1"),
        ("007", "7"),
        ("año", "ano"),
        (".", ""),
        ("wait...", "wait"),
        ("A+", "A"),
        ("-1", "1"),
        ("1 2", "12"),
    ],
)
def test_different_values_stay_apart(one, other):
    assert value_key(one) != value_key(other)


def test_a_group_takes_its_commonest_spelling_whatever_the_order():
    cells = ["QUAY", "Quay ", "Quay", "quay.", "mill", "MILL", "Mill", " ", "", "ALDER"]
    wanted = {"q": "Quay", "m": "Mill", "": "", "a": "ALDER"}
    for seed in range(10):
        random.Random(seed).shuffle(cells)
        for names, places in (group_values(cells), group_values(cells).in_alphabetical_order()):
            assert [names[at] for at in places] == [wanted[x.strip().lower()[:1]] for x in cells]
        assert names == ["", "ALDER", "Mill", "Quay"]


@pytest.mark.parametrize("labels", [None, ["don't care", "mäßig"]])
def test_labels_ignore_what_values_ignore(labels):
    values = [
        "Don't care",
        "don't care",
        "\u200bDON\u2019T\u00a0 CARE.",
        "mäßig",
        "Mäßig",
        "MÄSSIG",
    ]
    scale, places = encode(values, labels, max_labels=11, ordered=False)
    assert scale.labels == ("don't care", "mäßig")
    assert places.tolist() == [0, 0, 0, 1, 1, 1]
