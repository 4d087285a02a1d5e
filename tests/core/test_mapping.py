import numpy as np
import pytest

from sentikappa.core.mapping import answers_to_labels, as_three_way, to_labels
from sentikappa.core.polarity import grouping, sides_beside_labels
from sentikappa.core.scale import Scale
from sentikappa.core.systems import Answer

SCORES = np.array([-1, -0.5, -0.02, 0, 0.02, 0.2, 0.6, 1, np.nan])
POLARITIES = np.array([-1, -1, 0, 0, 0, 1, 1, 1, np.nan])


def scale(size):
    return Scale(tuple(map(str, range(size))))


@pytest.mark.parametrize(
    ("size", "labels", "mapping"),
    [
        (2, [0, 0, 0, 0, 1, 1, 1, 1, -1], "sign"),
        (3, [0, 0, 1, 1, 1, 2, 2, 2, -1], "polarity"),
        (4, [0, 1, 1, 2, 2, 2, 3, 3, -1], "equal_bands"),
        (5, [0, 1, 2, 2, 2, 3, 4, 4, -1], "equal_bands"),
    ],
)
def test_scores_become_labels(size, labels, mapping):
    found, used = to_labels(POLARITIES, SCORES, scale(size))
    assert (found.tolist(), used) == (labels, mapping)


@pytest.mark.parametrize(("size", "labels"), [(2, [0, 0, 1]), (4, [0, 1, 3]), (5, [0, 2, 4])])
def test_without_scores_neutral_is_the_middle_label_or_the_one_below(size, labels):
    assert to_labels(np.array([-1.0, 0, 1]), np.full(3, np.nan), scale(size))[0].tolist() == labels


def test_an_answers_own_label_wins_over_its_score():
    mapped = answers_to_labels([Answer(1, 0.99, label=3), Answer(None, reason="refused")], scale(5))
    assert (mapped.labels.tolist(), mapped.mapping) == ([3, -1], "asked")
    assert mapped.reasons == {1: "refused"}


def test_no_opinion_is_marked_only_where_the_scale_has_no_room_for_it():
    answers = [Answer(0, 0.0), Answer(0, 0.02), Answer(None)]
    assert answers_to_labels(answers, scale(2)).no_opinion.tolist() == [True, False, False]
    assert not answers_to_labels(answers, scale(3)).no_opinion.any()


def test_a_polarity_is_no_answer_where_labels_have_no_order():
    emotions = Scale(("anger", "fear", "joy"), ordered=False)
    assert answers_to_labels([Answer(1), Answer(0, label=1)], emotions).labels.tolist() == [-1, 1]


@pytest.mark.parametrize(
    ("labels", "given", "three_way"),
    [
        ("very negative,negative,neutral,positive,very positive", [1, 2, 3, -1], [0, 1, 2, -1]),
        ("very negative,negative,neutral,positive,very positive", [1, 2, 4], None),
        ("-2,-1,0,1,2", [1, 2, 3], [0, 1, 2]),
        ("1,2,3,4,5", [1, 2, 3], None),
        ("negative,neutral,positive", [0, 1, 2], None),
    ],
)
def test_answers_that_say_only_a_polarity_are_known_as_such(labels, given, three_way):
    found = as_three_way(np.array(given, np.int8), Scale(tuple(labels.split(","))))
    assert three_way == (None if found is None else found.tolist())


@pytest.mark.parametrize(
    ("labels", "grouped"),
    [
        ("0,1", "negative = 0; positive = 1"),
        ("1,2,3,4", "negative = 1, 2; positive = 3, 4"),
        ("1,2,3,4,5", "negative = 1, 2; neutral = 3; positive = 4, 5"),
        ("-1,0,1,2", "negative = -1; neutral = 0; positive = 1, 2"),
        ("neutral,good,very good", "neutral = neutral; positive = good, very good"),
        ("bad,ok,good,great", "negative = bad; neutral = ok; positive = good, great"),
        ("1,0,-1", "negative = 1; neutral = 0; positive = -1"),
        ("meh,good,wow", "negative = meh; positive = good, wow"),
        ("good,great,wow", "negative = good; neutral = great; positive = wow"),
        ("bad,mixed,ok,good", "negative = bad; neutral = mixed, ok; positive = good"),
        ("bad,ok,mixed,good", "negative = bad; neutral = ok, mixed; positive = good"),
        ("-1,0,mixed,1", "negative = -1; neutral = 0, mixed; positive = 1"),
        ("vile,bad,ok,good", "negative = vile, bad; neutral = ok; positive = good"),
        ("bad,good,fab,great", "negative = bad; positive = good, fab, great"),
        ("bad,meh,ok,nice,good", "negative = bad, meh; neutral = ok; positive = nice, good"),
        ("good,mixed,ok,bad", "negative = good, mixed; positive = ok, bad"),
    ],
)
def test_a_scale_collapses_by_meaning_where_it_has_one_and_else_by_position(labels, grouped):
    assert grouping(Scale(tuple(labels.split(",")))) == grouped


@pytest.mark.parametrize(
    ("labels", "sides"),
    [("bad,mixed,ok,good", [-1, -1, 1, 1]), ("bad,ok,good,great", [-1, 0, 1, 1])],
)
def test_the_sides_that_stored_hybrid_models_weigh_stay_as_they_are(labels, sides):
    assert sides_beside_labels(Scale(tuple(labels.split(",")))) == sides
