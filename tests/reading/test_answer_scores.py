"""Another tool's scores, cut into labels."""

import pytest

from sentikappa.core.scale import POLARITIES, Scale
from sentikappa.errors import InvalidInput
from sentikappa.reading import encode_answers

SCORES = ["-0.9", "-0.05", "-0,02", "0", "", "0.05", "0.61"]
STARS = Scale(tuple("12345"))


@pytest.mark.parametrize(
    ("scale", "cuts", "labels", "as_polarity"),
    [
        (POLARITIES, [-0.05, 0.05], [0, 1, 1, 1, -1, 1, 2], False),
        (POLARITIES, [0, 0], [0, 0, 0, 1, -1, 2, 2], False),
        (Scale(("bad", "good")), [0], [0, 0, 0, 0, -1, 1, 1], False),
        (STARS, [-0.6, -0.2, 0.2, 0.6], [0, 2, 2, 2, -1, 2, 4], False),
        (STARS, [-0.03, 0.03], [0, 0, 1, 1, -1, 2, 2], True),
    ],
)
def test_scores_fall_between_the_cuts(scale, cuts, labels, as_polarity):
    found, is_polarity = encode_answers(SCORES, scale, cuts=cuts)
    assert (found.tolist(), is_polarity) == (labels, as_polarity)


@pytest.mark.parametrize(
    ("cells", "scale", "suggested"),
    [
        (SCORES, POLARITIES, "-0.05, 0.05"),
        (SCORES, STARS, "-0.6, -0.2, 0.2, 0.6"),
        (["0.1", "0.4", "0.93"], Scale(("bad", "good")), "0.5"),
    ],
)
def test_cuts_are_suggested_and_never_assumed(cells, scale, suggested):
    with pytest.raises(InvalidInput) as refusal:
        encode_answers(cells, scale)
    assert (refusal.value.field, refusal.value.facts["suggested_cuts"]) == ("cuts", suggested)


@pytest.mark.parametrize(("cells", "cuts"), [(SCORES, [0]), (["0.2", "good"], [0, 0.5])])
def test_cuts_that_do_not_fit_are_refused(cells, cuts):
    with pytest.raises(InvalidInput) as refusal:
        encode_answers(cells, POLARITIES, cuts=cuts)
    assert refusal.value.field == "cuts"
