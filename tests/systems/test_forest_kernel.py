"""The kernel is scikit-learn's algorithm."""

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from sentikappa.systems.forest.counts import CountMatrix
from sentikappa.systems.forest.estimator import CountForestClassifier
from sentikappa.systems.forest.growing import LEAF, _below, _hypergeometric, _leaps
from sentikappa.systems.forest.trees import Trees
from tests.support.shared import needs_corpora, thesis_corpus
from tests.support.systems import build


def sparse_counts(seed, height=120, width=15, label_count=3):
    random = np.random.default_rng(seed)
    counts = random.integers(1, 6, (height, width)) * (random.random((height, width)) < 0.2)
    return counts, random.integers(0, label_count, height)


def whole_tree(counts, labels, seed=0):
    """One tree that sees every row and every feature."""
    options = {"max_features": counts.shape[1], "bootstrap": False, "random_state": seed}
    return CountForestClassifier(1, **options).fit(counts, labels)


def nested(trees, node=0):
    feature, threshold, link = trees.nodes[node].tolist()
    if threshold == LEAF:
        return trees.shares[link].round(12).tolist()
    return feature, threshold, nested(trees, node + 1), nested(trees, link)


def impurity(labels, goes_right):
    sides = np.bincount(labels[goes_right]), np.bincount(labels[~goes_right])
    return sum(side.sum() - (side**2).sum() / side.sum() for side in sides)


@pytest.mark.parametrize("seed", range(8))
def test_every_split_is_as_good_as_scikit_learns_best(seed):
    counts, labels = sparse_counts(seed, label_count=2 + seed % 4)
    trees = whole_tree(counts, labels, seed).trees_
    waiting = [(0, counts, labels)]
    while waiting:
        node, counts, labels = waiting.pop()
        feature, threshold, link = trees.nodes[node]
        stump = DecisionTreeClassifier(max_depth=1, random_state=0).fit(counts, labels)
        assert (threshold == LEAF) == (stump.get_depth() == 0)
        if threshold == LEAF:
            shares = np.bincount(labels, minlength=trees.shares.shape[1]) / len(labels)
            assert trees.shares[link] == pytest.approx(shares)
            continue
        right = counts[:, feature] > threshold
        assert impurity(labels, right) == pytest.approx(impurity(labels, stump.apply(counts) == 2))
        waiting += [
            (link, counts[right], labels[right]),
            (node + 1, counts[~right], labels[~right]),
        ]


@pytest.mark.parametrize("seed", range(4))
def test_without_randomness_or_ties_the_tree_is_the_same(seed):
    # Each of 64 patterns has many rows and its own mix of labels, so no two splits are as good.
    random = np.random.default_rng(seed)
    patterns = random.integers(0, 4, (20_000, 3))
    chances = random.dirichlet([2, 2, 2], (4, 4, 4))[tuple(patterns.T)]
    labels = random.multinomial(1, chances).argmax(axis=1)
    counts = np.array([0, 1, 4, 9])[patterns]
    ours = whole_tree(counts, labels)
    theirs = RandomForestClassifier(1, max_features=None, bootstrap=False).fit(counts, labels)
    assert len(ours.trees_.nodes) == 2 * 64 - 1
    assert nested(ours.trees_) == nested(Trees.from_sklearn(theirs))
    unseen = random.integers(0, 12, (500, 3))
    assert ours.predict_proba(unseen) == pytest.approx(theirs.predict_proba(unseen))


def test_scikit_learns_trees_vote_the_same_here():
    counts, labels = sparse_counts(0, height=400, width=60)
    theirs = RandomForestClassifier(20, random_state=0).fit(counts[:200], labels[:200])
    rows = sparse.csr_array(counts)
    arrays = rows.indptr.astype(np.int64), rows.indices, rows.data.astype(np.int32)
    votes = Trees.from_sklearn(theirs).vote(*arrays)
    assert votes == pytest.approx(theirs.predict_proba(counts))


def test_features_are_drawn_as_scikit_learn_draws_them():
    # Six features of falling worth among 30 constant ones: the root shows which were drawn.
    labels = np.arange(40) % 2
    counts = np.zeros((40, 36), int)
    for feature in range(6):
        counts[1 : 40 - 6 * feature : 2, feature] = 1
    options = {"n_estimators": 1500, "bootstrap": False, "random_state": 0}
    ours = CountForestClassifier(**options).fit(counts, labels).trees_
    theirs = Trees.from_sklearn(RandomForestClassifier(**options).fit(counts, labels))
    roots = [np.bincount(trees.nodes[trees.roots, 0]) for trees in (ours, theirs)]
    assert stats.chi2_contingency(roots).pvalue > 0.01
    assert stats.chisquare(roots[0]).pvalue < 1e-6


@pytest.mark.parametrize("marked", [0, 1, 7, 30, 59, 60])
def test_drawing_many_at_once_gives_what_drawing_one_by_one_does(marked):
    leaps, picks = _leaps(8), np.empty(8, np.uint32)
    for seed in np.random.SeedSequence(0).generate_state(300, np.uint64):
        state, left = seed, max(marked, 8)
        for drawn in range(min(marked, 8)):
            state, pick = _below(np.uint64(state), 60 - drawn)
            left -= pick < left
        assert _hypergeometric(seed, 60, marked, 8, leaps, picks) == (state, max(marked, 8) - left)


def test_rows_and_columns_are_taken_as_numpy_takes_them():
    counts, _ = sparse_counts(0)
    rows, kept = np.array([5, 0, 119, 5]), np.array([1, 2, 9])
    taken = CountMatrix.of(counts).take(rows).with_columns(kept)
    assert np.array_equal(taken.to_scipy().toarray(), counts[rows][:, kept])


@pytest.mark.parametrize("height", [2**16 - 1, 2**16])
def test_a_feature_that_every_row_has_does_not_overflow_the_tally(height):
    labels = np.arange(height) % 2
    trees = whole_tree(1 + labels[:, None], labels).trees_
    assert nested(trees) == (0, 1, [1, 0], [0, 1])


def depths_and_leaf_counts(trees):
    for nodes in np.split(trees.nodes, trees.roots[1:]):
        depths = np.zeros(len(nodes), int)
        splits = np.flatnonzero(nodes[:, 1] != LEAF)
        for node in splits:
            depths[[node + 1, nodes[node, 2]]] = depths[node] + 1
        yield depths.max(), len(nodes) - len(splits)


@needs_corpora
@pytest.mark.parametrize(("name", "recipe"), [("trump-2020", "thesis"), ("biden-2020", "default")])
def test_kappa_depth_and_leaf_count_are_distributed_alike(name, recipe):
    corpus = thesis_corpus(name)
    train, test = np.split(np.random.default_rng(0).permutation(len(corpus)), [600])
    samples = []
    for engine in ("native", "sklearn"):
        system = build("random_forest", trees=10, engine=engine, recipe=recipe)
        prepared = system.prepare(corpus.inputs)
        fits = [prepared.fit(train, corpus.labels[train], 3, seed) for seed in range(30)]
        kappas = [cohen_kappa_score(corpus.labels[test], fit.predict(test).labels) for fit in fits]
        forests = [system.load(fit.export()).trees for fit in fits]
        shapes = [shape for trees in forests for shape in depths_and_leaf_counts(trees)]
        samples.append([kappas, *np.transpose(shapes)])
    for ours, theirs in zip(*samples, strict=True):
        assert stats.ks_2samp(ours, theirs).pvalue > 0.01


def test_it_behaves_as_an_estimator():
    counts, labels = sparse_counts(0)
    names = np.array(["low", "middle", "top"])[labels]
    forest = CountForestClassifier(random_state=3).fit(counts, names)
    assert np.mean(forest.predict(counts) == names) > 0.9
    assert cross_val_predict(make_pipeline(forest), counts, names, cv=2).shape == names.shape
    again = clone(forest).fit(sparse.coo_matrix(counts), names)
    assert np.array_equal(again.predict_proba(counts), forest.predict_proba(counts))
    other = clone(forest).set_params(random_state=4).fit(counts, names)
    assert not np.array_equal(other.predict_proba(counts), forest.predict_proba(counts))


def test_it_refuses_what_the_kernel_cannot_read():
    counts, labels = sparse_counts(0)
    for wrong in (counts / 2, -counts, counts[1:], counts[:, :0]):
        with pytest.raises(ValueError, match=r"counts|Cannot fit"):
            CountForestClassifier().fit(wrong, labels)
    with pytest.raises(ValueError, match="15 features"):
        CountForestClassifier().fit(counts, labels).predict(np.hstack([counts, counts]))
