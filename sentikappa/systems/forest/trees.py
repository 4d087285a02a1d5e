"""A grown forest as plain arrays, and its votes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sentikappa.core.arrays import Floats
from sentikappa.systems.compiled import compiled
from sentikappa.systems.forest.growing import LEAF, Array

_FAR = np.iinfo(np.uint16).max
_TREES_AT_ONCE = 10
"""All rows go through so many trees before the next, which then fit in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Trees:
    nodes: Array
    """As `LEAF` describes them. Links to nodes count from their tree's root."""
    roots: Array
    shares: Floats
    width: int

    @classmethod
    def from_sklearn(cls, forest: Any) -> "Trees":
        """scikit-learn also puts each left child right after its parent."""
        nodes, shares, leaf_count = [], [], 0
        for tree in (estimator.tree_ for estimator in forest.estimators_):
            leaves = tree.children_left < 0
            table = np.column_stack([tree.feature, tree.threshold, tree.children_right])
            table[leaves, :2] = 0, LEAF
            table[leaves, 2] = leaf_count + np.arange(tree.n_leaves)
            leaf_count += tree.n_leaves
            nodes.append(table.astype(np.int32))
            shares.append(tree.value[leaves, 0])
        roots = np.cumsum([0, *map(len, nodes[:-1])])
        return cls(np.concatenate(nodes), roots, np.concatenate(shares), forest.n_features_in_)

    def check(self, label_count: int) -> None:
        """For trees from a file, since the kernels check no index. Raises `ValueError`."""
        nodes, roots, shares = self.nodes, self.roots, self.shares
        if not (
            (nodes.dtype.name, roots.dtype.kind, shares.dtype.name) == ("int32", "i", "float64")
            and (nodes.shape[1:], roots.ndim, shares.shape[1:]) == ((3,), 1, (label_count,))
            and roots[:1].tolist() == [0]
            and (sizes := np.diff(roots, append=len(nodes))).min() > 0
        ):
            raise ValueError("the trees have the wrong shape")
        (features, thresholds, links), firsts = nodes.T, roots.repeat(sizes)
        forward = (firsts + links > np.arange(len(nodes))) & (links < sizes.repeat(sizes))
        leads_on = np.where(
            thresholds == LEAF, (links >= 0) & (links < len(shares)), forward & (thresholds >= 0)
        )
        if not (leads_on & (features >= 0) & (features < max(self.width, 1))).all():
            raise ValueError("a tree points outside itself")

    def vote(self, starts: Array, features: Array, counts: Array) -> Floats:
        """Mean class shares for the rows of a CSR matrix, given as its three arrays.

        The feature `width` stands for any that the trees do not know.
        """
        return _vote(self.nodes, self.roots, self.shares, self._skips, starts, features, counts)

    @cached_property
    def _skips(self) -> Array:
        return _first_questions(self.nodes, self.roots, self.width)


@compiled
def _first_questions(nodes: Array, roots: Array, width: int) -> Array:
    """How far down its first chain each tree first asks about each feature.

    That chain is by far the longest, and a row can skip to the first feature that it has.
    The last line is for a row that has none.
    """
    skips = np.full((width + 1, len(roots)), _FAR, np.uint16)
    for tree, root in enumerate(roots):
        step = 0
        while step < _FAR and nodes[root + step, 1] != LEAF:
            feature = nodes[root + step, 0]
            skips[feature, tree] = min(skips[feature, tree], step)
            step += 1
        skips[width, tree] = step
    return skips


@compiled
def _vote(
    nodes: Array,
    roots: Array,
    shares: Floats,
    skips: Array,
    starts: Array,
    features: Array,
    counts: Array,
) -> Floats:
    votes = np.zeros((len(starts) - 1, shares.shape[1]))
    dense = np.zeros(len(skips), np.int32)
    skip = np.empty(_TREES_AT_ONCE, np.uint16)
    for first in range(0, len(roots), _TREES_AT_ONCE):
        tree_count = min(_TREES_AT_ONCE, len(roots) - first)
        for row in range(len(votes)):
            for tree in range(tree_count):
                skip[tree] = skips[-1, np.uint32(first + tree)]
            for i in range(starts[row], starts[row + 1]):
                feature = np.uint32(features[i])
                dense[feature] += counts[i]
                for tree in range(tree_count):
                    skip[tree] = min(skip[tree], skips[feature, np.uint32(first + tree)])
            for tree in range(tree_count):
                root = roots[first + tree]
                node = np.uint64(root + skip[tree])
                while True:
                    while dense[np.uint32(nodes[node, 0])] <= nodes[node, 1]:
                        node += np.uint64(1)
                    if nodes[node, 1] == LEAF:
                        break
                    node = np.uint64(root + nodes[node, 2])
                for label in range(shares.shape[1]):
                    votes[row, label] += shares[np.uint32(nodes[node, 2]), label]
            for i in range(starts[row], starts[row + 1]):
                dense[np.uint32(features[i])] = 0
    return votes / len(roots)
