"""Tells a form letter to which people add a passage of their own from a long footer.

Both are a stock phrase beside a text. But a letter's phrase gives the label away, so a system that
has learnt it from one signer would score on all the others.
"""

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Labels, Mask, Rows
from sentikappa.core.copies.groups import NO_LETTER, Copies, in_order_of_appearance

_MOST_OTHER_LABELS = 0.2
_TIMES_RARER = 3
_CHANCE = 0.001


def with_form_letters(copies: Copies, labels: Labels) -> Rows:
    """The groups of copies, joined where they share a phrase that gives their label away."""
    groups, letters = copies
    labelled = labels != UNANSWERED
    if (letters[labelled] == NO_LETTER).all():
        return groups
    # The last line, where NO_LETTER points, counts the texts that have none.
    counts = np.zeros((letters.max() + 2, labels.max() + 1), np.intp)
    np.add.at(counts, (letters[labelled], labels[labelled]), 1)
    rows = np.flatnonzero(_give_label_away(counts)[letters] & (letters != NO_LETTER))
    joined = np.arange(groups.max() + 1)
    joined[groups[rows]] = len(joined) + letters[rows]
    return in_order_of_appearance(joined[groups])


def _give_label_away(counts: Rows) -> Mask:
    """For each line of label counts, whether one label is far commoner there than elsewhere."""
    from scipy.special import bdtr  # Slow to import.

    sizes, commonest = counts.sum(1), counts.argmax(1)
    others = sizes - counts.max(1)
    sizes_elsewhere = counts.sum() - sizes
    others_elsewhere = counts.sum() - counts.sum(0)[commonest] - others
    share_elsewhere = others_elsewhere / np.maximum(sizes_elsewhere, 1)
    most = np.minimum(_MOST_OTHER_LABELS, share_elsewhere / _TIMES_RARER) * sizes
    return np.asarray((others <= most) & (bdtr(others, sizes, share_elsewhere) < _CHANCE))
