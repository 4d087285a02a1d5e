"""Which rows train and which test, repeat by repeat."""

from dataclasses import dataclass

import numpy as np

from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.config import EvaluationConfig
from sentikappa.core.corpus import Corpus
from sentikappa.errors import InvalidInput


@dataclass(frozen=True, eq=False)
class Splits:
    """One row of each mask for each split. A row of the corpus may be on neither side."""

    train: Mask
    test: Mask
    seed: int

    def __len__(self) -> int:
        return len(self.test)

    @property
    def test_to_train(self) -> float:
        return np.count_nonzero(self.test) / np.count_nonzero(self.train)

    def seed_for(self, split: int) -> int:
        """Each split has its own seed, so that no result depends on the order of the work."""
        return int(np.random.SeedSequence([self.seed, split, 1]).generate_state(1)[0])


def make_splits(corpus: Corpus, protocol: EvaluationConfig) -> Splits:
    """The first splits are the same however many follow."""
    if protocol.splitting == "random":
        groups, strata = np.arange(len(corpus)), np.zeros(len(corpus), np.intp)
    else:
        groups, strata = corpus.groups, _commonest_labels(corpus)
    sizes = np.bincount(groups)
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    if not any(len(stratum) > 1 for stratum in members):
        raise InvalidInput(
            "The dataset is too small to split into training and test rows: "
            "no label has two different texts. Upload more rows.",
            field="dataset_id",
        )
    test = np.empty((protocol.repeats, len(corpus)), np.bool_)
    for split in range(protocol.repeats):
        random = np.random.default_rng([protocol.seed, split])
        tested = np.zeros(len(sizes), np.bool_)
        for stratum in members:
            tested[_draw(stratum, sizes, protocol.test_size, random)] = True
        test[split] = tested[groups]
    return Splits(~test, test, protocol.seed)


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
