"""Runs systems on a corpus and collects their predictions."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Mask, Rows
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.mapping import NO_ANSWER, answers_to_labels
from sentikappa.core.progress import Progress
from sentikappa.core.splits import Splits
from sentikappa.core.systems import Answer, Prepared, PretrainedSystem, TrainedSystem
from sentikappa.evaluation.compared_systems import ComparedSystem, GivenAnswers, Outcome
from sentikappa.evaluation.folds import Fold, fit_on_folds


class SystemRunner:
    """A corpus and the texts that systems see of it.

    A trained system's features are prepared once, however many sets of splits it then runs on.
    With `test_rows`, pretrained systems are asked about those rows alone.
    """

    def __init__(
        self, corpus: Corpus, inputs: Texts | None = None, test_rows: Mask | None = None
    ) -> None:
        self.corpus, self.test_rows = corpus, test_rows
        self.inputs = corpus.inputs if inputs is None else inputs
        self._asked = np.arange(len(corpus)) if test_rows is None else np.flatnonzero(test_rows)
        self._prepared: dict[str, Prepared] = {}

    def run(self, system: ComparedSystem, splits: Splits, progress: Progress) -> Outcome:
        started, runner = time.perf_counter(), system.runner
        if isinstance(runner, GivenAnswers):
            outcome = self._take(runner)
        elif isinstance(runner, TrainedSystem):
            outcome = self._train(system, runner, splits, progress)
        else:
            outcome = self._ask(system, runner, progress)
        return replace(outcome, seconds=time.perf_counter() - started)

    def _train(
        self, system: ComparedSystem, runner: TrainedSystem, splits: Splits, progress: Progress
    ) -> Outcome:
        if system.name not in self._prepared:
            reading, progress = progress.parts(*((9, 1) if system.model else (0, 1)))
            advance = reading.stage(f"reading the texts for {system.title}", len(self.inputs))
            self._prepared[system.name] = runner.prepare(self.inputs, advance)
        prepared = self._prepared[system.name]
        advance = progress.stage(f"training {system.title}", len(splits))
        labels, label_count = self.corpus.labels, len(self.corpus.scale)
        predicted = np.full(splits.test.shape, UNANSWERED, np.int8)
        seeds = map(splits.seed_for, range(len(splits)))
        folds = map(Fold, splits.train, splits.test, seeds)
        fitted = fit_on_folds(prepared, labels, label_count, folds, advance)
        for split, (test, prediction) in enumerate(fitted):
            predicted[split, test] = prediction.labels
        gaps = np.flatnonzero((splits.test & (predicted == UNANSWERED)).any(0))
        return Outcome(predicted, reasons={NO_ANSWER: gaps} if len(gaps) else {})

    def _ask(self, system: ComparedSystem, runner: PretrainedSystem, progress: Progress) -> Outcome:
        inputs = self.inputs if self.test_rows is None else self.inputs.take(self._asked)
        questions, places = inputs.distinct_questions()
        advance = progress.stage(f"asking {system.title}", len(questions))
        return self._by_row(runner.answer(questions, advance), places)

    def _take(self, given: GivenAnswers) -> Outcome:
        places = given.labels[self._asked].astype(np.intp) + 1
        blank = Answer(None, reason=given.reason)
        if given.as_polarity:
            return self._by_row([blank, Answer(-1), Answer(0), Answer(1)], places)
        labels = [Answer(0, label=label) for label in range(len(self.corpus.scale))]
        return replace(self._by_row([blank, *labels], places), mapping="labels", scores=None)

    def _by_row(self, answers: Sequence[Answer], places: Rows) -> Outcome:
        """`places` are, for each row that was asked about, the position of its answer."""
        mapped = answers_to_labels(answers, self.corpus.scale)
        labels = np.full(len(self.corpus), UNANSWERED, np.int8)
        scores = np.full(len(self.corpus), np.nan)
        labels[self._asked], scores[self._asked] = mapped.labels[places], mapped.scores[places]
        reasons, answered = defaultdict(list), mapped.labels[places] != UNANSWERED
        for row, place in zip(self._asked[~answered], places[~answered].tolist(), strict=True):
            reasons[mapped.reasons[place]].append(row)
        zeros = mapped.no_opinion[places[answered]]
        return Outcome(
            labels,
            scores=scores,
            reasons={reason: np.array(rows) for reason, rows in reasons.items()},
            mapping=mapped.mapping,
            zero_share=float(zeros.mean()) if mapped.mapping == "sign" and zeros.size else None,
        )
