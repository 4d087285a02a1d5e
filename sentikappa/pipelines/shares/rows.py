"""Every row with its corrected values, for a regression on what the true labels would be.

This is design-based supervised learning (Egami, Hinck, Stewart and Wei 2023).
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Mask, Rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.shares import Evidence

_FIRST_COLUMNS = ("index", "id", "text", "target", "label")
_SAMPLE_COLUMNS = ("copy_group", "sampled", "inclusion_probability")


class RowEvidence(NamedTuple):
    """What a measurement knew of each row. It is stored as these arrays."""

    indices: Rows
    labels: Labels
    copies: Rows
    sampled: Mask
    inclusion: Floats
    probabilities: Floats

    @classmethod
    def of(cls, evidence: Evidence, indices: Rows) -> "RowEvidence":
        assert evidence.copies is not None
        known = evidence.sampled, evidence.inclusion, evidence.probabilities
        return cls(indices, evidence.labels, evidence.copies, *known)

    def part(self, span: slice) -> "RowEvidence":
        return RowEvidence._make(array[span] for array in self)

    @property
    def corrected(self) -> Floats:
        """p + (y − p) / π for a sampled row with a label, p for another, and NaN where π = 0."""
        truths = self.labels[:, None] == np.arange(self.probabilities.shape[1])
        inclusion = np.where(self.inclusion > 0, self.inclusion, np.nan)[:, None]
        answered = (self.sampled & (self.labels != UNANSWERED))[:, None]
        corrected = self.probabilities + answered * (truths - self.probabilities) / inclusion
        return np.asarray(np.where(answered & (inclusion == 1), truths, corrected))


def header(labels: Sequence[str], columns: Sequence[str]) -> list[str]:
    """A column of the dataset whose name is taken gets `source_` before it."""
    names = [*_FIRST_COLUMNS, *_SAMPLE_COLUMNS]
    names += [f"{kind}_{label}" for label in labels for kind in ("probability", "corrected")]
    for name in columns:
        while name in names:
            name = f"source_{name}"
        names.append(name)
    return names


def lines(rows: Corpus, known: RowEvidence, labels: Sequence[str]) -> Iterator[Sequence[object]]:
    """The cells under `header`, for these rows and what is `known` of them."""
    figures = np.dstack([known.probabilities, known.corrected]).reshape(len(rows), 2 * len(labels))
    return zip(
        known.indices.tolist(),
        rows.ids or [None] * len(rows),
        rows.inputs.texts,
        [",".join(target) or None for target in rows.inputs.targets()],
        np.array([*labels, None], object)[known.labels],
        known.copies.tolist(),
        known.sampled.tolist(),
        known.inclusion.tolist(),
        *np.where(np.isnan(figures), None, figures.astype(object)).T,  # type: ignore[call-overload]
        *rows.columns.values(),
        strict=True,
    )
