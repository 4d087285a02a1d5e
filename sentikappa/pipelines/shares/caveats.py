"""What a reader must know before relying on shares."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from sentikappa.core.phrasing import counted
from sentikappa.core.shares import Evidence, Grouping
from sentikappa.datasets.description import Description
from sentikappa.pipelines.shares.document import Labelling
from sentikappa.pipelines.shares.estimates import Measured
from sentikappa.pipelines.shares.groupings import MOST_COMPARED

_UNLIKELY = 0.001
_FEWEST_EXPECTED = 5


def caveats(dataset: Description, labelling: Labelling, measured: Sequence[Measured]) -> list[str]:
    """`measured` has the whole dataset first."""
    return [*_of_sample(dataset, labelling, measured), *_of_groups(measured)]


def _of_sample(
    dataset: Description, labelling: Labelling, measured: Sequence[Measured]
) -> Iterator[str]:
    if labelling.random_count and (uneven := _uneven_over(measured, dataset.labelled_at_random)):
        yield (
            f"The labelled rows are spread over {uneven} too unevenly for a random sample, so the "
            "intervals may not hold. If they were picked, read the file again without declaring "
            "them random, and draw a batch. A column that informs the model must be filled in "
            "alike for labelled and unlabelled rows."
        )
    if labelling.outside_count:
        yield (
            f"{counted(labelling.outside_count, 'label')} only trained the model, being outside "
            "the random sample. A batch counts only up to its first text that is still waiting, "
            "so if one is half done, have each of its labellers catch up."
        )
    if labelling.unreached_count:
        yield (
            f"{counted(labelling.unreached_count, 'text')} could have any label, as no random "
            "sample covers them. They widen the intervals until a batch is labelled."
        )
    if labelling.skipped_count:
        yield (
            f"{counted(labelling.skipped_count, 'skipped text')} could have any label. Labelling "
            "them would narrow the intervals."
        )
    if dataset.read_as.drop_labels and dataset.unlabelled_count:
        yield (
            "Rows with a dropped label were left out, but unlabelled rows like them could not be. "
            "They count toward the other labels."
        )


def _of_groups(measured: Sequence[Measured]) -> Iterator[str]:
    for x in measured[1:]:
        named, title = x.named, " and ".join(x.named.columns)
        undated = int((named.grouping.groups < 0).sum())
        if undated and len(named.columns) == 1:
            yield f"No period has the {counted(undated, 'text')} without a date in {title}."
        if not named.timed and len(named.keys) > MOST_COMPARED:
            yield (
                f"Of the {len(named.keys):,} groups by {title}, only the {MOST_COMPARED} with the "
                "most texts are compared."
            )


def _uneven_over(measured: Sequence[Measured], declared: bool) -> str | None:
    """What shows that the sampled rows are unlike the rest, if anything does."""
    evidence = measured[0].evidence
    (rows, label_count), sureness = evidence.probabilities.shape, evidence.probabilities.max(1)
    spreads = {}
    if declared:
        spreads["the file"] = Grouping(10 * np.arange(rows) // rows, 10)
        singles = (x.named for x in measured if len(x.named.columns) == 1)
        spreads |= {named.columns[0]: named.grouping for named in singles}
    guesses = 2 * evidence.probabilities.argmax(1) + (sureness > np.median(sureness))
    spreads["the model's guesses"] = Grouping(guesses, 2 * label_count)
    level = _UNLIKELY / len(spreads)
    return next((name for name, x in spreads.items() if _evenness(evidence, x) < level), None)


def _evenness(evidence: Evidence, grouping: Grouping) -> float:
    """The p-value of the groups' sampled counts, given their rows' chances (Pearson's χ²)."""
    chances, every = evidence.inclusion[:, None], np.ones(len(evidence.labels), bool)
    surplus = grouping.sums(every, evidence.sampled[:, None] - chances)
    variances = grouping.sums(every, chances * (1 - chances))
    if not (large := variances >= _FEWEST_EXPECTED).any():
        return 1
    return float(special.chdtrc(large.sum(), (surplus[large] ** 2 / variances[large]).sum()))
