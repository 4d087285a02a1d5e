"""A pretrained system whose scores are cut into labels where the training rows say."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field, JsonValue, field_validator

from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Rows
from sentikappa.core.corpus import Texts
from sentikappa.core.cuts import CutMetric, best_cuts
from sentikappa.core.scale import POLARITIES
from sentikappa.core.systems import (
    Advance,
    Arrays,
    Prediction,
    PretrainedSystem,
    TrainedSystem,
    answers_by_row,
    count_cut,
    no_progress,
)
from sentikappa.systems import asking
from sentikappa.systems.definition import Definition, Options, SystemContext
from sentikappa.systems.stored import checked


class CalibratedOptions(Options):
    system: str | dict[str, JsonValue] = Field(
        "vader",
        validate_default=True,
        description="The pretrained system: a name, or an object with a `name` and its options.",
    )
    metric: CutMetric = Field("weighted_kappa", description="What the cuts are fitted for.")

    @field_validator("system")
    @classmethod
    def _with_every_option(cls, system: JsonValue) -> dict[str, JsonValue]:
        return asking.with_every_option(system)


@dataclass(frozen=True)
class Calibrated:
    inner: PretrainedSystem
    metric: CutMetric

    def prepare(self, inputs: Texts, advance: Advance = no_progress) -> "RankedScores":
        scores = _scores(self.inner, inputs, advance)
        return RankedScores(scores, *np.unique(scores, return_inverse=True), self.metric)

    def load(self, arrays: Arrays) -> "CalibratedModel":
        cuts = checked(arrays["cuts"], None, finite=False)  # An empty end band's is infinite.
        if (cuts[1:] < cuts[:-1]).any():
            raise ValueError("the cuts do not rise")
        shares = checked(arrays["shares"], len(cuts) + 1, len(cuts) + 1)
        return CalibratedModel(self.inner, Bands(cuts, shares))

    def count_cut(self, inputs: Texts) -> int:
        return count_cut(self.inner, inputs)


@dataclass(frozen=True, eq=False)
class RankedScores:
    scores: Floats
    """By row, NaN where there is no answer."""
    distinct: Floats
    ranks: Rows
    metric: CutMetric

    def fit(self, rows: Rows, labels: Labels, label_count: int, seed: int) -> "CalibratedFit":
        answered = ~np.isnan(self.scores[rows])
        cells = self.ranks[rows[answered]] * label_count + labels[answered]
        counts = np.bincount(cells, minlength=len(self.distinct) * label_count)
        counts = counts.reshape(-1, label_count)
        # Scores that only test rows have must not move a cut.
        trained = counts.any(1)
        scores, counts = self.distinct[trained], counts[trained]
        if not answered.any():
            scores, counts = np.zeros(1), np.bincount(labels, minlength=label_count)[None]
        cuts = best_cuts(scores, counts, self.metric)
        # One more row in each band, shared out like all the others, so that none is ever certain.
        shares = np.tile(counts.sum(0) / counts.sum(), (label_count, 1))
        np.add.at(shares, cuts.searchsorted(scores), counts)
        return CalibratedFit(self.scores, Bands(cuts, shares / shares.sum(1, keepdims=True)))


@dataclass(frozen=True, eq=False)
class Bands:
    cuts: Floats
    shares: Floats
    """For each band, how its training rows were labelled."""

    def predict(self, scores: Floats) -> Prediction:
        unanswered = np.isnan(scores)
        bands = self.cuts.searchsorted(scores)
        labels = np.where(unanswered, UNANSWERED, bands).astype(np.int8)
        unknown = 1 / len(self.shares)
        return Prediction(labels, np.where(unanswered[:, None], unknown, self.shares[bands]))


@dataclass(frozen=True, eq=False)
class CalibratedFit:
    scores: Floats
    bands: Bands

    def predict(self, rows: Rows) -> Prediction:
        return self.bands.predict(self.scores[rows])

    def export(self) -> Arrays:
        return {"cuts": self.bands.cuts, "shares": self.bands.shares}


@dataclass(frozen=True, eq=False)
class CalibratedModel:
    inner: PretrainedSystem
    bands: Bands

    def predict(self, inputs: Texts, advance: Advance = no_progress) -> Prediction:
        return self.bands.predict(_scores(self.inner, inputs, advance))

    def telling_words(self, count: int) -> list[list[tuple[str, float]]]:
        """It learns cuts, not words."""
        return [[] for _ in self.bands.shares]


def _scores(system: PretrainedSystem, inputs: Texts, advance: Advance = no_progress) -> Floats:
    """The polarity stands in for a score that the system does not give."""
    scores = [
        polarity if polarity is None or score is None else score
        for polarity, score, *_ in answers_by_row(system, inputs, advance)
    ]
    return np.array(scores, np.float64)


def _inner_context(context: SystemContext) -> SystemContext:
    """It is the cuts that make labels of the scores, so the system is asked for polarities."""
    return replace(context, scale=POLARITIES)


def _build(options: CalibratedOptions, context: SystemContext) -> TrainedSystem:
    inner = asking.build_asked("calibrated", options.system, _inner_context(context))
    return Calibrated(inner, options.metric)


CALIBRATED = Definition(
    name="calibrated",
    kind="trained",
    reads_target=False,
    description="A pretrained system's scores, cut into labels where the training rows agree best.",
    options=CalibratedOptions,
    build=_build,
    model=lambda options, context: asking.model_of(options.system, context),
    method=lambda options, context: asking.method_of(options.system, _inner_context(context)),
    summary="A pretrained system's scores, with the borders between labels fitted to your rows.",
    needs_order=True,
    asks=lambda options: [options.system],
    asking_context=_inner_context,
)
