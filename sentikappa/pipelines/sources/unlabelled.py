"""Which of a dataset's rows a system such as `distilled` may learn from without their labels."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from sentikappa.core.arrays import Floats, Rows
from sentikappa.core.config import EvaluationConfig
from sentikappa.core.copies import group_copies
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.phrasing import counted
from sentikappa.core.unlabelled import Sides, Unlabelled
from sentikappa.core.values import group_values
from sentikappa.pipelines.sources.datasets import DatasetSource
from sentikappa.systems.asking import Configured

_CANDIDATES_A_ROW = 5
"""So many are looked at for each one wanted, since repeats and copies drop out."""
_ENOUGH = 1_000
_STREAM = 0xD157
"""Keeps these random numbers apart from those of a sample or a split with the same seed."""


@dataclass(frozen=True, eq=False)
class UnlabelledRows:
    """The rows without a label that tell a system nothing of the rows it is tested on.

    Any labelled row may be held out in some split or fold, so none is a copy of one.
    """

    dataset: DatasetSource
    protocol: EvaluationConfig
    labelled: Callable[[], Corpus]
    """The rows that the system prepares, as they were written, with the column `split_by`."""
    off_test_side: Callable[[Rows], Rows] = lambda rows: rows
    """Of some of the dataset's rows, those that a fixed test set does not claim."""
    _drawn: dict[int, Unlabelled] = field(default_factory=dict)

    def draw(self, most: int) -> Unlabelled:
        if most not in self._drawn:
            self._drawn[most] = self._draw(most)
        return self._drawn[most]

    def _draw(self, most: int) -> Unlabelled:
        dataset, protocol, labelled = self.dataset, self.protocol, self.labelled()
        rows = np.setdiff1d(dataset.all_rows, dataset.labelled_rows, assume_unique=True)
        if not most or not len(rows):
            return Unlabelled(labelled.inputs.take(rows[:0]))
        rows = self.off_test_side(rows)
        columns = [protocol.split_by] if protocol.split_by else []
        candidates = dataset.corpus(rows[_random_places(rows, most, protocol.seed)], columns)
        groups = group_copies([*labelled.inputs.texts, *candidates.inputs.texts])
        is_copy = np.isin(groups[len(labelled) :], groups[: len(labelled)])
        candidates = candidates.take(np.flatnonzero(~is_copy))
        drawn = candidates.take(_first_distinct(candidates.inputs, most))
        if not protocol.split_by:
            return Unlabelled(drawn.inputs)
        cells = [*labelled.columns[protocol.split_by], *drawn.columns[protocol.split_by]]
        names, values = group_values(cells)
        # A blank is an unknown author, who is on neither side.
        is_blank = np.array([not name for name in names])[values]
        values = np.where(is_blank, -1 - np.arange(len(values)), values)
        return Unlabelled(drawn.inputs, Sides(*np.split(values, [len(labelled)])))


def lacking_unlabelled(
    systems: Iterable[Configured], draw: Callable[[int], Unlabelled]
) -> list[str]:
    """A note on each system that learns from unlabelled rows, and has too few."""
    notes = []
    for definition, options in systems:
        wanted = definition.unlabelled_rows(options)
        if wanted and (found := len(draw(wanted).inputs)) < min(wanted, _ENOUGH):
            rows = f"only {counted(found, 'unlabelled row')}" if found else "no unlabelled rows"
            notes.append(
                f"{definition.name} had {rows} to learn from, so on the texts that it does not "
                "recheck it is little better than linear. Add some thousands of rows without "
                "labels to the dataset. Copies of labelled rows, and rows of a test set, do not "
                "count."
            )
    return list(dict.fromkeys(notes))


def draw_from_all(inputs: Texts, indices: Rows, seed: int, most: int) -> Unlabelled:
    """Random rows, labelled or not. `indices` are their lasting ones.

    For shares, what a model sees of a row must not depend on whether that row is in the sample.
    """
    candidates = inputs.take(_random_places(indices, most, seed))
    return Unlabelled(candidates.take(_first_distinct(candidates, most)))


def _random_places(indices: Rows, most: int, seed: int) -> Rows:
    """A row keeps its turn as the dataset grows, so a later run finds most texts already read."""
    random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[_STREAM]))
    turns: Floats = random.random(indices.max(initial=0) + 1)[indices]
    return turns.argsort()[: _CANDIDATES_A_ROW * most]


def _first_distinct(inputs: Texts, most: int) -> Rows:
    _, places = inputs.distinct_questions()
    return np.unique(places, return_index=True)[1][:most]
