"""Grows scikit-learn's random trees on sparse counts, without visiting the zeros.

A count c is expanded into the *levels* "at least 1" to "at least c", so that every split asks
whether a row has one level. Trees on text are lopsided: a split peels a few rows off, and the rest
go on. A node and its line of "has not" children form a *chain*. Class weights by level are counted
once for a chain, and each split only subtracts the rows that it peels off.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sentikappa.systems.compiled import compiled, inlined

Array: TypeAlias = NDArray[Any]

LEAF = -1
"""A node is (feature, threshold, link). Rows with a count above the threshold go to the node
`link`, the others to the next node. A leaf has this threshold, and links to its class shares."""

# Columns of the tally, which has a row for each level. A column for each class follows.
_WEIGHT, _CLASSES = 0, 1


class Levels(NamedTuple):
    """Level f is "feature f at least once"; its higher ones are `higher[f]` to `higher[f + 1]`."""

    higher: Array
    starts: Array
    """Where each row's entries start."""
    entry_levels: Array
    holder_starts: Array
    holders: Array
    """The same entries by level, as rows."""


@compiled
def expand(starts: Array, features: Array, counts: Array, width: int) -> Levels:
    """From the three arrays of a CSR matrix."""
    higher = np.zeros(width + 1, np.int64)
    for i in range(len(features)):
        higher[features[i] + 1] = max(higher[features[i] + 1], counts[i] - 1)
    higher[0] = width
    higher = np.cumsum(higher)
    level_starts = np.zeros(len(starts), np.uint64)
    entry_levels = np.empty(counts.sum(), np.uint32)
    entry = 0
    for row in range(len(starts) - 1):
        for i in range(starts[row], starts[row + 1]):
            for step in range(counts[i]):
                entry_levels[entry] = higher[features[i]] + step - 1 if step else features[i]
                entry += 1
        level_starts[row + 1] = entry
    # A counting sort: each start is first one place late, and filling moves it home.
    holder_starts, holders = np.zeros(higher[-1] + 2, np.uint64), np.empty_like(entry_levels)
    for level in entry_levels:
        holder_starts[level + 2] += np.uint64(1)
    holder_starts = np.cumsum(holder_starts)
    for row in range(len(starts) - 1):
        for level in entry_levels[level_starts[row] : level_starts[row + 1]]:
            holders[holder_starts[level + 1]] = row
            holder_starts[level + 1] += np.uint64(1)
    return Levels(higher, level_starts, entry_levels, holder_starts, holders)


@inlined
def _below(state: Any, bound: int) -> tuple[Any, int]:
    """A step of Knuth's MMIX generator, and a number below `bound` from its high half."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    scaled = (state >> np.uint64(32)) * np.uint64(bound)
    return state, np.int64(scaled >> np.uint64(32))  # type: ignore[return-value]


@inlined
def _hypergeometric(state: Any, population: int, marked: int, draws: int) -> tuple[Any, int]:
    """How many of the draws, made without replacement, are marked. Symmetric in those two."""
    left = most = max(marked, draws)
    for drawn in range(min(marked, draws)):
        state, pick = _below(state, population - drawn)
        left -= pick < left
    return state, most - left


@compiled
def grow(
    levels: Levels,
    labels: Array,
    class_count: int,
    tree_count: int,
    draws: int,
    bootstrap: bool,
    seed: np.uint64,
) -> tuple[Array, Array, Array]:
    """All trees' nodes end to end, where each tree starts, and the leaves' class shares.

    One long function, since passing its arrays to smaller ones costs more than most nodes do.
    """
    higher, starts, entry_levels, holder_starts, holders = levels
    row_count, width = len(labels), len(higher) - 1
    tally = np.zeros((higher[-1], _CLASSES + class_count), np.uint32)
    candidates = np.empty(width + 1, np.uint32)  # the features not yet known to be constant
    weights = np.empty(row_count, np.uint32)
    in_chain = np.zeros(row_count, np.bool_)
    waiting = np.empty(row_count + 1, np.uint32)  # a stack of the rows of chains yet to grow
    pending = np.empty((row_count, 2), np.int64)  # each such chain's place in it, and its parent
    members = np.empty(row_count, np.uint32)
    classes = np.empty(class_count, np.int64)
    nodes = np.empty((2 * row_count, 3), np.int32)
    shares = [1.0 * (i == j) for i in range(class_count) for j in range(class_count)]
    trees = []
    state = seed

    for _ in range(tree_count):
        weights[:] = not bootstrap
        for _ in range(row_count * bootstrap):
            state, pick = _below(state, row_count)
            weights[pick] += 1
        top = 0
        for index in range(row_count):
            waiting[top] = index
            top += weights[index] > 0
        pending[0, 0] = pending[0, 1] = 0
        pending_count, node = 1, 0

        while pending_count:
            pending_count -= 1
            bottom = pending[pending_count, 0]
            nodes[pending[pending_count, 1], 2] = node
            size, top = top - bottom, bottom
            classes[:] = 0
            total = 0
            for i in range(size):
                row = members[i] = waiting[bottom + i]
                classes[labels[row]] += weights[row]
                total += weights[row]
            largest = labels[members[0]]
            if classes[largest] == total:
                nodes[node, 0], nodes[node, 1], nodes[node, 2] = 0, LEAF, largest
                node += 1
                continue

            found = entries = np.uint64(0)
            for i in range(size):
                row = members[i]
                in_chain[row] = True
                weight, column = weights[row], np.uint32(_CLASSES + labels[row])
                for entry in range(starts[row], starts[row + 1]):
                    level = candidates[found] = entry_levels[entry]
                    found += np.uint64((tally[level, _WEIGHT] == 0) & (level < width))
                    tally[level, _WEIGHT] += weight
                    tally[level, column] += weight
                entries += starts[row + 1] - starts[row]
            candidate_count: Any = np.int64(found)

            while classes[largest] < total:
                # scikit-learn draws among all features, constant ones too, and goes on until
                # one is not constant. Only the draws that land on candidates need making.
                state, quota = _hypergeometric(state, width, candidate_count, draws)
                best_purity, best_level, best_feature, best_threshold = -1.0, -1, 0, 0
                undrawn = candidate_count
                while undrawn and (quota > 0 or best_level < 0):
                    quota -= 1
                    state, pick = _below(state, undrawn)
                    undrawn -= 1
                    feature = candidates[np.uint64(pick)]
                    candidates[np.uint64(pick)] = candidates[np.uint64(undrawn)]
                    candidates[np.uint64(undrawn)] = feature
                    level, having = feature, np.int64(tally[feature, _WEIGHT])
                    constant, count, lower = True, 1, 0
                    while having:
                        above = higher[feature] + count - 1
                        beyond = tally[above, _WEIGHT] if above < higher[feature + 1] else 0
                        if beyond < having:  # some row has exactly this count
                            if having < total:
                                constant = False
                                inside = outside = 0
                                for label in range(class_count):
                                    share: Any = np.int64(tally[level, _CLASSES + label])
                                    inside += share * share
                                    outside += (classes[label] - share) ** 2
                                # The largest sum of these is the lowest Gini impurity.
                                purity = inside / having + outside / (total - having)
                                if purity > best_purity:
                                    best_purity, best_level = purity, level
                                    best_feature, best_threshold = feature, (lower + count) // 2
                            lower = count
                        level, having, count = np.uint32(above), np.int64(beyond), count + 1
                    if constant:
                        candidate_count -= 1
                        candidates[undrawn] = candidates[candidate_count]
                if best_level < 0:
                    break

                nodes[node, 0], nodes[node, 1] = best_feature, best_threshold
                pending[pending_count, 0], pending[pending_count, 1] = top, node
                pending_count += 1
                node += 1
                # The rows to peel off come from the level's list or the chain's, the shorter one.
                peeled = top
                if holder_starts[best_level + 1] - holder_starts[best_level] < entries:
                    for entry in range(holder_starts[best_level], holder_starts[best_level + 1]):
                        row = waiting[np.uint64(top)] = holders[entry]
                        top += in_chain[row]
                else:
                    for i in range(size):
                        row = waiting[np.uint64(top)] = members[i]
                        has = 0
                        if in_chain[row]:
                            for entry in range(starts[row], starts[row + 1]):
                                has += entry_levels[entry] == best_level
                        top += has
                for i in range(peeled, top):
                    row = waiting[i]
                    in_chain[row] = False
                    _subtract(tally, starts, entry_levels, row, labels[row], weights[row])
                    classes[labels[row]] -= weights[row]
                    total -= weights[row]
                for label in range(class_count):
                    if classes[label] > classes[largest]:
                        largest = np.uint32(label)

            nodes[node, 0], nodes[node, 1], nodes[node, 2] = 0, LEAF, largest
            if classes[largest] < total:
                nodes[node, 2] = len(shares) // class_count
                for label in range(class_count):
                    shares.append(classes[label] / total)
            node += 1
            for i in range(size):
                row = members[i]
                if in_chain[row]:
                    in_chain[row] = False
                    _subtract(tally, starts, entry_levels, row, labels[row], weights[row])
        trees.append(nodes[:node].copy())

    roots = np.cumsum(np.array([0] + [len(tree) for tree in trees]))
    forest = np.empty((roots[-1], 3), np.int32)
    for index in range(tree_count):
        flat, offset = trees[index].ravel(), 3 * roots[index]
        target = forest.ravel()[offset : offset + len(flat)]
        for i in range(len(flat)):
            target[i] = flat[i]
    return forest, roots[:-1], np.array(shares).reshape(-1, class_count)


@inlined
def _subtract(
    tally: Array, starts: Array, entry_levels: Array, row: int, label: int, weight: int
) -> None:
    column = np.uint32(_CLASSES + label)
    for entry in range(starts[row], starts[row + 1]):
        tally[entry_levels[entry], _WEIGHT] -= weight
        tally[entry_levels[entry], column] -= weight
