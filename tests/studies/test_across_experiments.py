import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from sentikappa.core.phrasing import unsigned
from sentikappa.core.results import Estimate
from sentikappa.studies.metric_study import metric_study
from sentikappa.studies.side_by_side import CorpusColumn, side_by_side


def corpus(group, gap, **fields):
    blank = dict.fromkeys(["experiment_id", "dataset_id", "trained", "pretrained", "decision"])
    usual = {"name": "x", "row_count": 9, "systems": [], "metric": "kappa"}
    estimate = Estimate(value=gap, low=gap - 0.06, high=gap + 0.06)
    own = {"group": group, "gap": estimate, "data_sha256": f"{group}{gap}"}
    return CorpusColumn(**blank | usual | own | fields)


def test_groups_differ_by_welchs_test_over_their_corpora():
    a, b = [0.30, 0.25, 0.34, 0.27], [-0.05, 0.04, -0.1]
    found = side_by_side([corpus("a", x) for x in a] + [corpus("b", x) for x in b])
    oracle, difference = stats.ttest_ind(a, b, equal_var=False), found.group_differences[0]
    assert difference.difference.p_value == pytest.approx(oracle.pvalue)
    bounds = (difference.difference.low, difference.difference.high)
    assert bounds == pytest.approx(oracle.confidence_interval())
    assert (found.groups[0].gap.low, found.groups[0].gap.high) == pytest.approx((0.26, 0.32))
    assert found.evidence


def test_one_corpus_a_group_is_no_evidence_about_the_groups():
    found = side_by_side([corpus("a", 0.5), corpus("b", -0.5), corpus(None, 0)])
    assert found.group_differences[0].difference.p_value is None
    assert found.findings[-1].startswith("The groups could not be compared")


@pytest.mark.parametrize(
    ("other", "reason"),
    [({"metric": "accuracy"}, "different metrics"), ({"data_sha256": "a0.1"}, "same rows")],
)
def test_unlike_or_repeated_experiments_are_not_pooled(other, reason):
    (group,) = side_by_side([corpus("a", 0.1), corpus("a", 0.2, **other)]).groups
    assert (group.gap.value, reason in group.gap.reason) == (None, True)


def test_the_metric_study_gives_the_known_shares():
    found = metric_study([2, 3, 5], [0, 0.99], 40_000, 100, 0)
    shares = {(x.classes, x.alpha): x.exceeds_kappa for x in found.shares}
    assert {share.value for share in shares[2, None].values()} == {0}
    assert shares[3, None]["weighted_kappa"].value == pytest.approx(0.5, abs=0.02)
    assert shares[3, None]["penalized_kappa"].value == pytest.approx(0.02, abs=0.005)
    assert 0 < shares[3, 0]["penalized_kappa"].value < 0.002
    assert shares[5, None]["penalized_kappa"].high < 0.001
    assert shares[5, 0.99]["weighted_kappa"].value is None


def test_the_metric_study_counts_as_scikit_learn_does():
    truth, predicted = np.divmod(np.arange(16), 4)

    def kappa(table, weights):
        return cohen_kappa_score(truth, predicted, sample_weight=table.ravel(), weights=weights)

    tables = np.random.default_rng([5, 4]).integers(101, size=(60, 4, 4))
    count = sum(kappa(table, "linear") > kappa(table, None) for table in tables)
    share = metric_study([4], [], 60, 100, 5).shares[0].exceeds_kappa["weighted_kappa"]
    assert share.value == count / 60
    assert (share.low, share.high) == pytest.approx(stats.binomtest(count, 60).proportion_ci())


def test_a_difference_is_turned_with_its_interval():
    turned = unsigned(Estimate(value=-0.1, low=-0.26, high=0.07))
    assert (turned.value, turned.low, turned.high) == (0.1, -0.07, 0.26)


def test_findings_count_every_experiment_and_name_the_side_ahead():
    decisions = ["undecided", "undecided", "pretrained", None]
    found = side_by_side([corpus("a", -n / 10, decision=x) for n, x in enumerate(decisions)])
    assert found.findings == [
        "Of 4 experiments, training wins 0, a pretrained system wins 1, 2 are undecided and 1 "
        "scored only one kind of system.",
        "In the group “a”, pretrained systems lead in κ by an average of 0.15 (95% interval 0.12 "
        "to 0.18).",
    ]
