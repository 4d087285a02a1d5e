"""Grouping by polarity, on a scale that has a word of unknown meaning."""

import numpy as np
import pytest

import sentikappa
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.progress import Progress
from sentikappa.core.scale import Scale
from sentikappa.errors import Conflict
from sentikappa.pipelines.models.training import train
from tests.support.systems import context_for

LABELS = ("negative", "mixed", "neutral", "positive")
GIVEN = ["negative"] * 10 + ["mixed"] * 2 + ["neutral"] * 5 + ["positive"] * 3
ROWS = [{"text": f"text {x * 7} of {x}", "label": label} for x, label in enumerate(GIVEN)]


@pytest.mark.parametrize("labels", [LABELS, ("negative", "neutral", "mixed", "positive")])
def test_neutral_stays_neutral(labels):
    shares = sentikappa.shares(ROWS, labels=labels, scale="polarity", language="en").overall.shares
    found = {label: share.value for label, share in shares.items()}
    assert found == pytest.approx({"negative": 0.5, "neutral": 0.35, "positive": 0.15})


def test_a_plan_with_other_groups_is_not_trained_under_their_names():
    info = sentikappa.fit(ROWS, "linear", labels=LABELS, scale="polarity", language="en").info
    plan = type(info)(**dict(info) | {"labels": ["negative", "positive"]})
    labels = np.array([LABELS.index(label) for label in GIVEN], np.int8)
    corpus = Corpus(Texts([row["text"] for row in ROWS]), labels, Scale(LABELS))
    with pytest.raises(Conflict, match="grouped by polarity in another way"):
        train(plan, corpus, context_for(), Progress())
