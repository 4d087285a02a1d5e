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
_FACTOR, _OFFSET = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
_ONE = np.uint64(1)
"""Indices are kept unsigned, which spares each look-up a test for a negative one."""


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
def _below(state: Any, bound: Any) -> tuple[Any, int]:
    """A step of Knuth's MMIX generator, and a number below `bound`."""
    state = state * _FACTOR + _OFFSET
    return state, np.int64(_scaled(state, bound))  # type: ignore[return-value]


@inlined
def _scaled(state: Any, bound: Any) -> Any:
    """A number below `bound`, from the state's high half."""
    return (state >> np.uint64(32)) * np.uint64(np.uint32(bound)) >> np.uint64(32)


@inlined
def _leaps(most: int) -> Array:
    """The factors, and the offsets, that take the generator 0 to `most` steps at once."""
    leaps = np.empty((2, most + 1), np.uint64)
    leaps[0, 0], leaps[1, 0] = 1, 0
    for steps in range(most):
        leaps[0, steps + 1] = leaps[0, steps] * _FACTOR
        leaps[1, steps + 1] = leaps[1, steps] * _FACTOR + _OFFSET
    return leaps


@inlined
def _hypergeometric(
    state: Any, population: int, marked: int, draws: int, leaps: Array, picks: Array
) -> tuple[Any, int]:
    """How many of the draws, made without replacement, are marked. Symmetric in those two.

    A draw hits if its pick is below the number of marked items left. The picks do not depend on
    each other, so the processor makes several at a time, and mostly they settle the count.
    """
    most, steps = max(marked, draws), np.uint64(min(marked, draws))
    possible = certain = 0
    for step in range(steps):
        later = state * leaps[0, step + _ONE] + leaps[1, step + _ONE]
        picks[step] = pick = np.uint32(_scaled(later, np.uint64(population) - step))
        possible += int(pick < most)
    for step in range(steps):
        certain += picks[step] + possible <= most
    left = most - possible
    if certain < possible:
        left = most
        for step in range(steps):
            left -= int(picks[step] < left)
    return state * leaps[0, steps] + leaps[1, steps], most - left


@inlined
def _purest(splits: Array, count: Any, tally: Array, classes: Array, total: int) -> Any:
    """The place of the first of these splits that has the lowest Gini impurity."""
    best, best_purity = np.uint64(0), -1.0
    for place in range(count):
        level = splits[place, 0]
        inside = outside = 0
        for label in range(np.uint64(len(classes))):
            share: Any = np.int64(tally[level, np.uint64(_CLASSES) + label])
            inside += share * share
            outside += (classes[label] - share) ** 2
        having = tally[level, _WEIGHT]
        purity = inside / having + outside / (total - having)
        best += np.uint64(purity > best_purity) * (place - best)
        best_purity = max(best_purity, purity)
    return best


def weights_for(row_count: int) -> Array:
    """Room for the rows' weights. The tally takes its type, and a small one fits the cache."""
    return np.empty(row_count, np.uint16 if row_count < 2**16 else np.uint32)


@compiled
def grow(
    levels: Levels,
    labels: Array,
    weights: Array,
    class_count: int,
    tree_count: int,
    draws: int,
    bootstrap: bool,
    seed: np.uint64,
) -> tuple[Array, Array, Array]:
    """All trees' nodes end to end, where each tree starts, and the leaves' class shares.

    One long function, since passing its arrays to smaller ones costs more than most nodes do.
    The inner loops count and multiply where an `if` would be natural, because the processor cannot
    predict a branch that hangs on a random draw.
    """
    higher, starts, entry_levels, holder_starts, holders = levels
    row_count, width = len(labels), len(higher) - 1
    no_level = higher[-1]  # which no row has
    tally = np.zeros((no_level + 1, _CLASSES + class_count), weights.dtype)
    second_levels = np.empty(width, np.uint32)
    for index in range(width):
        second_levels[index] = higher[index] if higher[index] < higher[index + 1] else no_level
    splits = np.empty((no_level + 1, 3), np.uint32)  # to choose from: level, feature and threshold
    leaps, picks = _leaps(draws), np.empty(draws, np.uint32)
    candidates = np.empty(no_level + 1, np.uint32)  # the features not yet known to be constant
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
                    found += np.uint64(tally[level, _WEIGHT] == 0)
                    tally[level, _WEIGHT] += weight
                    tally[level, column] += weight
                entries += starts[row + 1] - starts[row]
            # Of the levels that its rows have, the features are the chain's candidates.
            features_found = np.uint64(0)
            for place in range(found):
                level = candidates[features_found] = candidates[place]
                features_found += np.uint64(level < width)
            candidate_count: Any = np.int64(features_found)

            while classes[largest] < total:
                # scikit-learn draws among all features, constant ones too, and goes on until
                # one is not constant. Only the draws that land on candidates need making.
                state, quota = _hypergeometric(state, width, candidate_count, draws, leaps, picks)
                undrawn = kept = np.uint64(candidate_count)
                split_count = np.uint64(0)
                while undrawn and (quota > 0 or not split_count):
                    quota -= 1
                    state, pick = _below(state, undrawn)
                    undrawn -= _ONE
                    feature = candidates[np.uint64(pick)]
                    candidates[np.uint64(pick)] = candidates[undrawn]
                    # Each split is written down, and counts only if it has rows on both sides.
                    earlier, having = split_count, tally[feature, _WEIGHT]
                    if not tally[second_levels[feature], _WEIGHT]:
                        splits[split_count, 0] = splits[split_count, 1] = feature
                        splits[split_count, 2] = 0
                        split_count += np.uint64((having > 0) & (having < total))
                    else:
                        level, count, lower = feature, 1, 0
                        while having:
                            above = np.uint32(higher[feature] + count - 1)
                            beyond = tally[above, _WEIGHT] * (above < higher[feature + 1])
                            if beyond < having:  # some row has exactly this count
                                splits[split_count, 0], splits[split_count, 1] = level, feature
                                splits[split_count, 2] = (lower + count) // 2
                                split_count += np.uint64(having < total)
                                lower = count
                            level, having, count = above, np.uint32(beyond), count + 1
                    # A constant feature gives its place to the last candidate.
                    constant = np.uint64(split_count == earlier)
                    kept -= constant
                    candidates[undrawn] = feature
                    candidates[undrawn] = candidates[undrawn + constant * (kept - undrawn)]
                candidate_count = np.int64(kept)
                if not split_count:
                    break

                best = _purest(splits, split_count, tally, classes, total)
                best_level = splits[best, 0]
                nodes[node, 0], nodes[node, 1] = splits[best, 1], splits[best, 2]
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
        level = entry_levels[entry]
        tally[level, _WEIGHT] -= weight
        tally[level, column] -= weight
