"""Runs systems on a corpus and collects their predictions."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from joblib import cpu_count

from sentikappa.core.arrays import UNANSWERED, Floats, Rows
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.mapping import to_labels, zero_share
from sentikappa.core.progress import Progress
from sentikappa.core.splits import Splits
from sentikappa.core.systems import Prepared, PretrainedSystem, TrainedSystem
from sentikappa.evaluation.contenders import Contender, GivenAnswers, Outcome
from sentikappa.evaluation.threads import one_blas_thread

NO_ANSWER = "no answer"


class SystemRunner:
    """A corpus and the texts that systems see of it.

    A trained system's features are prepared once, however many sets of splits it then runs on.
    """

    def __init__(self, corpus: Corpus, inputs: Texts | None = None) -> None:
        self.corpus = corpus
        self.inputs = corpus.inputs if inputs is None else inputs
        self._prepared: dict[str, Prepared] = {}

    def run(self, contender: Contender, splits: Splits, progress: Progress) -> Outcome:
        started, runner = time.perf_counter(), contender.runner
        if isinstance(runner, GivenAnswers):
            outcome = self._take(runner)
        elif isinstance(runner, TrainedSystem):
            outcome = self._train(contender.name, runner, splits, progress)
        else:
            outcome = self._ask(contender.name, runner, progress)
        return replace(outcome, seconds=time.perf_counter() - started)

    def prepared(self, name: str, system: TrainedSystem) -> Prepared:
        if name not in self._prepared:
            self._prepared[name] = system.prepare(self.inputs)
        return self._prepared[name]

    def _train(
        self, name: str, system: TrainedSystem, splits: Splits, progress: Progress
    ) -> Outcome:
        advance = progress.stage(f"training {name}", len(splits))
        prepared = self.prepared(name, system)
        labels, label_count = self.corpus.labels, len(self.corpus.scale)
        predicted = np.full(splits.test.shape, UNANSWERED, np.int8)

        def fit_and_predict(split: int) -> None:
            train, test = np.flatnonzero(splits.train[split]), np.flatnonzero(splits.test[split])
            fit = prepared.fit(train, labels[train], label_count, splits.seed_for(split))
            predicted[split, test] = fit.predict(test).labels
            advance(1)

        with one_blas_thread(), ThreadPoolExecutor(cpu_count()) as pool:
            list(pool.map(fit_and_predict, range(len(splits))))
        gaps = np.flatnonzero((splits.test & (predicted == UNANSWERED)).any(0))
        return Outcome(predicted, reasons={NO_ANSWER: gaps} if len(gaps) else {})

    def _ask(self, name: str, system: PretrainedSystem, progress: Progress) -> Outcome:
        questions, places = self.inputs.distinct_questions()
        answers = system.answer(questions, progress.stage(f"asking {name}", len(questions)))
        polarities = np.array([answer.polarity for answer in answers], np.float64)[places]
        scores = np.array([answer.score for answer in answers], np.float64)[places]
        reasons = defaultdict(list)
        for row in np.flatnonzero(np.isnan(polarities)).tolist():
            reasons[answers[places[row]].reason or NO_ANSWER].append(row)
        by_reason = {reason: np.array(rows) for reason, rows in reasons.items()}
        return self._mapped(polarities, scores, by_reason)

    def _take(self, given: GivenAnswers) -> Outcome:
        blank = given.labels == UNANSWERED
        reasons = {"left blank in the upload": np.flatnonzero(blank)} if blank.any() else {}
        if not given.as_polarity:
            return Outcome(given.labels, reasons=reasons, mapping="labels")
        polarities = np.where(blank, np.nan, given.labels - 1.0)
        return self._mapped(polarities, np.full(len(blank), np.nan), reasons)

    def _mapped(self, polarities: Floats, scores: Floats, reasons: dict[str, Rows]) -> Outcome:
        labels, mapping = to_labels(polarities, scores, self.corpus.scale)
        zeros = zero_share(polarities, scores) if len(self.corpus.scale) == 2 else None
        return Outcome(labels, scores=scores, reasons=reasons, mapping=mapping, zero_share=zeros)
