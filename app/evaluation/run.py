"""The one pipeline: a corpus, a protocol and systems give splits and predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.core.arrays import UNANSWERED, Rows
from app.core.corpus import Corpus
from app.core.elements import strip_elements
from app.core.polarity import collapse
from app.core.progress import Progress
from app.core.protocol import Protocol
from app.core.splits import Splits, make_splits
from app.evaluation.contenders import Contender, GivenAnswers, Outcome
from app.evaluation.scoreboard import Scoreboard
from app.evaluation.trial import Trial
from app.systems.thesis import has_tokens


@dataclass(frozen=True, eq=False)
class Setup:
    """A run before any work: the dataset and its systems as the protocol wants them."""

    protocol: Protocol
    trial: Trial
    contenders: Sequence[Contender]
    rows: Rows
    """For each row of the trial's corpus, its position in the dataset."""

    @property
    def corpus(self) -> Corpus:
        return self.trial.corpus


@dataclass(frozen=True, eq=False)
class Run(Setup):
    splits: Splits
    outcomes: dict[str, Outcome]
    """By contender's name, with unanswered rows left as they are."""

    @property
    def scoreboard(self) -> Scoreboard:
        return Scoreboard(self.corpus, self.splits)

    def as_scored(self, outcome: Outcome, splits: Splits | None = None) -> Outcome:
        """The outcome with the protocol's rule for unanswered rows applied."""
        if self.protocol.unanswered == "exclude":
            return outcome
        return outcome.with_neutral_gaps(self.corpus.scale, (splits or self.splits).test)


def set_up(dataset: Corpus, protocol: Protocol, contenders: Sequence[Contender]) -> Setup:
    corpus, rows = dataset, np.arange(len(dataset))
    if protocol.preset == "thesis":
        rows = np.flatnonzero([has_tokens(text) for text in dataset.inputs.texts])
        corpus = dataset.take(rows)
    if protocol.scale == "polarity":
        corpus = corpus.as_polarities()

    def aligned(contender: Contender) -> Contender:
        given = contender.runner
        if not isinstance(given, GivenAnswers):
            return contender
        labels = given.labels[rows]
        if protocol.scale == "polarity" and not given.as_polarity:
            landing = collapse(dataset.scale)[1]
            labels = np.where(labels == UNANSWERED, labels, landing[labels])
        return replace(contender, runner=GivenAnswers(labels, given.as_polarity))

    trial = Trial(corpus, strip_elements(corpus.inputs, protocol.strip))
    return Setup(protocol, trial, [aligned(contender) for contender in contenders], rows)


def execute(setup: Setup, progress: Progress) -> Run:
    splits = make_splits(setup.corpus, setup.protocol)
    # Pretrained systems go first: they are the ones that can fail on credentials or quota.
    ordered = sorted(setup.contenders, key=lambda contender: contender.kind == "trained")
    parts = progress.parts(*(1 if contender.lexicon else 4 for contender in ordered))
    outcomes = {
        contender.name: setup.trial.run(contender, splits, part)
        for contender, part in zip(ordered, parts, strict=True)
    }
    return Run(**vars(setup), splits=splits, outcomes=outcomes)
