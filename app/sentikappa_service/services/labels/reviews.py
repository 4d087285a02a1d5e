"""Which labels deserve a second look: those that a model which never saw them contradicts."""

from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Labels, Rows
from sentikappa.core.results import Results
from sentikappa.core.verdict import Ranking
from sentikappa.errors import InvalidInput
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.services.results import stored_runs
from sentikappa_service.services.results.results import experiment_results


class Doubts(NamedTuple):
    rows: Rows
    """The most firmly contradicted first."""
    labels: Labels
    """Those that the experiment found there."""


def judge(results: Results) -> str | None:
    """The best trained system, if there is one and it was tested on the dataset's own rows."""
    trained = Ranking.of(results).ranked("trained")
    return trained[0] if trained and not results.protocol.test_dataset_id else None


def doubts(context: AppContext, dataset_id: str, experiment_id: str) -> Doubts:
    """By the best trained system: in how many of its splits, and with how many other systems."""
    results = experiment_results(context, experiment_id)
    if results.dataset_id != dataset_id or not (model := judge(results)):
        raise InvalidInput(
            "A review needs an experiment that trained a system, and tested it on this dataset.",
            code="no_held_out_model",
            field="experiment_id",
        )
    rows, truth = stored_runs.rows(context, experiment_id)
    against = {}
    for system in results.systems:
        predicted = np.atleast_2d(
            stored_runs.outcome(context, experiment_id, system.name).predicted
        )
        answered = predicted != UNANSWERED
        # Of two rows that were missed every time, the one tested more often is the firmer case.
        against[system.name] = (answered & (predicted != truth)).sum(0) / (answered.sum(0) + 0.5)
    best = against[model]
    firmest = np.argsort(-best - np.mean(list(against.values()), 0), kind="stable")
    rows = rows[firmest[best[firmest] > 0.5]]
    return Doubts(rows, datasets.corpus(context, dataset_id, rows, results.dataset_version).labels)


def choose(opened: Version, doubts: Doubts, size: int, seed: int) -> Rows:
    """Half are doubted and half are random, in no order. Rows that `final` settled are left out.

    A reviewer who knew that a model doubts every row would pull the labels toward that model.
    """
    given, random = opened.labels_given(), np.random.default_rng(seed)
    unsettled = np.setdiff1d(given.rows, given.rows[given.final])
    standing = np.isin(doubts.rows, unsettled) & (given.settled(doubts.rows) == doubts.labels)
    doubted = doubts.rows[standing][: (size + 1) // 2]
    others = random.permutation(np.setdiff1d(unsettled, doubted))
    return random.permutation(np.append(doubted, others[: min(len(doubted), size // 2)]))
