"""When a sample is given up because the model can tell its rows from the others."""

import numpy as np
import pytest

from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.sampling import Sample
from sentikappa.core.scale import Scale
from sentikappa.pipelines.shares.evidence import gather_evidence


@pytest.mark.parametrize(
    "declared_random, reads_given_answers, sampled_count",
    [(False, False, 100), (True, False, 0), (False, True, 0)],
)
def test_only_a_sample_in_doubt_is_tested(declared_random, reads_given_answers, sampled_count):
    drawn = np.arange(400) % 4 == 0
    labels = np.where(drawn, np.arange(400) // 4 % 2, UNANSWERED)
    rows = Corpus(Texts([f"text {n}" for n in range(400)]), labels, Scale(("bad", "good")))
    telling = np.where(drawn[:, None], [0.9, 0.1], [0.4, 0.6])
    evidence = gather_evidence(
        rows,
        Sample.of_file(drawn, at_random=True),
        [],
        lambda sample, clusters: telling,
        declared_random,
        reads_given_answers=reads_given_answers,
    ).evidence
    assert np.count_nonzero(evidence.inclusion[drawn] == 0.25) == sampled_count
