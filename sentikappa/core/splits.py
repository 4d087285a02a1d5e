"""Ways to split a corpus into training and test rows, and the splits that they give."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.config import EvaluationConfig
from sentikappa.core.corpus import Corpus
from sentikappa.core.values import group_values
from sentikappa.errors import InvalidInput

_FEWEST_TEST_ROWS = 30


@dataclass(frozen=True, eq=False)
class Splits:
    """One row of each mask for each split. A row of the corpus may be on neither side."""

    train: Mask
    test: Mask
    seed: int
    interval: Literal["over_splits", "bootstrap"] = "over_splits"
    """How a trained system's score gets its interval: from its variance over the splits, or, where
    all splits test the same rows, by resampling those."""
    units: Rows | None = None
    """By row, what a bootstrap draws whole, such as the author. By default the groups of copies."""

    def __len__(self) -> int:
        return len(self.test)

    @property
    def fixed(self) -> bool:
        """Whether there is one test set, which is all that any system is scored on."""
        return self.interval == "bootstrap"

    @property
    def scored(self) -> Mask:
        """The rows that a pretrained system is scored on."""
        return np.asarray(self.test[0] if self.fixed else np.ones(self.test.shape[1], np.bool_))

    @property
    def test_to_train(self) -> float:
        return np.count_nonzero(self.test) / np.count_nonzero(self.train)

    def seed_for(self, split: int) -> int:
        """Each split has its own seed, so that no result depends on the order of the work."""
        if self.fixed and split == 0:
            return self.seed  # As a served model's fit, so that the two score the same.
        return int(np.random.SeedSequence([self.seed, split, 1]).generate_state(1)[0])


@dataclass(frozen=True)
class RepeatedHoldout:
    """Random splits, with Nadeau and Bengio's interval over them.

    `grouped` ones are stratified and keep copies of a text on one side. With `split_by`, whole
    values of that column are drawn instead, and copies of a test row are left out of training.
    """

    config: EvaluationConfig

    def split(self, corpus: Corpus, repeats: int | None = None) -> Splits:
        """The first splits are the same however many follow."""
        config, units = self.config, self._units(corpus)
        sizes = np.bincount(units)
        stratified = config.splitting == "grouped" and not config.split_by
        strata = _commonest_labels(corpus) if stratified else np.zeros(len(sizes), np.intp)
        members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
        test = np.empty((repeats or config.repeats, len(corpus)), np.bool_)
        for split in range(len(test)):
            random = np.random.default_rng([config.seed, split])
            tested = np.zeros(len(sizes), np.bool_)
            for stratum in members:
                tested[_draw(stratum, sizes, config.test_size, random)] = True
            test[split] = tested[units]
        splits = self.with_tests(corpus, test)
        if any(len(stratum) > 1 for stratum in members) and splits.train.any(1).all():
            return splits
        if config.split_by:
            raise InvalidInput(
                f"The column '{config.split_by}' cannot split the rows: it needs two or more "
                "values, with texts of their own.",
                "Name another column in $split_by.",
                code="cannot_split",
                field="split_by",
            )
        raise InvalidInput(
            "The dataset is too small to split into training and test rows: no label has two "
            "different texts.",
            "Add more rows.",
            code="cannot_split",
            field="dataset_id",
        )

    def with_tests(self, corpus: Corpus, test: Mask) -> Splits:
        """The splits that have these test rows, such as those of a stored run."""
        if not self.config.split_by:
            return Splits(~test, test, self.config.seed)
        train = np.stack([apart_from(rows, corpus.groups) for rows in test])
        return Splits(train, test, self.config.seed, units=self._units(corpus))

    def _units(self, corpus: Corpus) -> Rows:
        if not self.config.split_by:
            return _file_rows(corpus) if self.config.splitting == "random" else corpus.groups
        # A blank is an unknown author, not one more author who wrote all such rows.
        names, values = group_values(corpus.columns[self.config.split_by])
        keys = (
            names[value] or group
            for value, group in zip(values.tolist(), corpus.groups.tolist(), strict=True)
        )
        places: dict[str | int, int] = {}
        return np.array([places.setdefault(key, len(places)) for key in keys], np.intp)


@dataclass(frozen=True, eq=False)
class FixedTestSet:
    """One fit on all the other rows, with a bootstrap over the test rows."""

    test_rows: Mask
    seed: int

    def split(self, corpus: Corpus, repeats: int | None = None) -> Splits:
        """One split, whatever `repeats` is. Copies of training rows stay among the test rows."""
        return self.with_tests(corpus, self.test_rows[None])

    def with_tests(self, corpus: Corpus, test: Mask) -> Splits:
        """The splits that have these test rows, such as those of a stored run."""
        return Splits(~test, test, self.seed, "bootstrap")


Splitter: TypeAlias = RepeatedHoldout | FixedTestSet


def refuse_tiny_test_size(test_size: float, row_count: int) -> None:
    """The mean κ of many tiny test parts is not the corpus's κ: it can be far higher."""
    usual, rows = EvaluationConfig().test_size, round(test_size * row_count)
    if rows < min(_FEWEST_TEST_ROWS, round(usual * row_count)):
        least = min(usual, np.ceil(1000 * _FEWEST_TEST_ROWS / row_count) / 1000)
        raise InvalidInput(
            f"Each split would test only {rows} of the {row_count:,} rows, and scores on fewer "
            f"than {_FEWEST_TEST_ROWS} are biased.",
            f"Set $test_size to {least:g} or more.",
            code="tiny_test_size",
            field="test_size",
        )


def apart_from(rows: Mask, *groupings: Rows) -> Mask:
    """The rows that share no group with these, in any of the groupings."""
    return np.asarray(~np.any([np.isin(groups, groups[rows]) for groups in groupings], axis=0))


def _file_rows(corpus: Corpus) -> Rows:
    """A number for each row, which the rows that `each_target` made of one text share."""
    if not corpus.inputs.each_target:
        return np.arange(len(corpus))
    places: dict[str, int] = {}
    return np.array([places.setdefault(x, len(places)) for x in corpus.inputs.texts], np.intp)


def _commonest_labels(corpus: Corpus) -> Rows:
    label_count, group_count = len(corpus.scale), corpus.groups.max(initial=-1) + 1
    cells = corpus.groups * label_count + corpus.labels
    counts = np.bincount(cells, minlength=group_count * label_count)
    labels: Rows = counts.reshape(group_count, label_count).argmax(1)
    return labels


def _draw(stratum: Rows, sizes: Rows, share: float, random: np.random.Generator) -> Rows:
    """Groups that hold about `share` of the stratum's rows, leaving one on each side if it can."""
    if len(stratum) == 1:
        return stratum[: int(random.random() < share)]
    order = random.permutation(stratum)
    ends = np.cumsum(sizes[order])
    count = np.searchsorted(ends - sizes[order] / 2, share * ends[-1])
    return order[: min(max(count, 1), len(order) - 1)]
