"""Prepares only the labelled rows, for a system whose work on the others must stay small."""

from dataclasses import dataclass

from sentikappa.core.arrays import Labels, Rows
from sentikappa.core.corpus import Texts
from sentikappa.core.systems import Advance, Arrays, Fit, Prediction, Prepared, TrainedSystem


def prepare_labelled(
    system: TrainedSystem, inputs: Texts, labelled: Rows, advance: Advance
) -> Prepared:
    """As `system.prepare(inputs)`, if fits learn only from the rows `labelled`, which ascend.

    Every row, labelled or not, is then predicted as a stored model predicts a new text. `advance`
    counts the labelled rows.
    """
    return _LabelledOnly(system, inputs, labelled, system.prepare(inputs.take(labelled), advance))


@dataclass(frozen=True, eq=False)
class _LabelledOnly:
    system: TrainedSystem
    inputs: Texts
    labelled: Rows
    features: Prepared

    def fit(self, rows: Rows, labels: Labels, label_count: int, seed: int) -> "_StoredFit":
        fit = self.features.fit(self.labelled.searchsorted(rows), labels, label_count, seed)
        return _StoredFit(self, fit)


@dataclass(frozen=True, eq=False)
class _StoredFit:
    corpus: _LabelledOnly
    fit: Fit

    def predict(self, rows: Rows) -> Prediction:
        return self.corpus.system.load(self.export()).predict(self.corpus.inputs.take(rows))

    def export(self) -> Arrays:
        return self.fit.export()
