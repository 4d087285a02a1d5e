"""The rows that `test_where` sets aside to test on."""

import numpy as np

from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.conditions import Condition
from sentikappa.core.config import EvaluationConfig
from sentikappa.core.corpus import Corpus
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.sources.columns import find_column
from sentikappa.pipelines.sources.datasets import DatasetSource


def condition_of(test_where: str, dataset: DatasetSource) -> Condition:
    """The condition, with its column as the dataset spells it."""
    columns = dataset.description.columns
    given = Condition.parse(test_where, "test_where", columns)
    column = find_column(given.column, columns, "test_where")
    return Condition(column, given.operator, given.value, "test_where")


def tested_rows(protocol: EvaluationConfig, dataset: DatasetSource) -> tuple[Corpus, Mask]:
    """The labelled rows, and which of them meet `test_where`. Refuses it if none does."""
    condition = condition_of(protocol.test_where or "", dataset)
    corpus = dataset.corpus(dataset.labelled_rows, [*protocol.columns, condition.column])
    cells = corpus.columns[condition.column]
    matches = condition.matches(cells, protocol.date_order)
    if not matches.any():
        raise condition.nothing_matches(cells, protocol.date_order, "labelled row")
    return corpus, matches


def untested_rows(protocol: EvaluationConfig, dataset: DatasetSource, rows: Rows) -> Rows:
    """Of these unlabelled rows, those that `test_where` does not put on the test side."""
    if protocol.test_where is None:
        return rows
    condition = condition_of(protocol.test_where, dataset)
    # With the labelled rows, whose cells may settle how a date is read.
    both = np.concatenate([rows, dataset.labelled_rows])
    cells = dataset.corpus(both, [condition.column]).columns[condition.column]
    return rows[~condition.matches(cells, protocol.date_order)[: len(rows)]]


def check_tested_rows(
    protocol: EvaluationConfig, dataset: DatasetSource, *, is_training: bool
) -> None:
    """Refuses, before the job starts, a condition that leaves no rows to test or to train on."""
    if tested_rows(protocol, dataset)[1].all() and is_training:
        raise InvalidInput(
            "No labelled row is left to train on: they all meet the condition.",
            "Check $test_where.",
            code="cannot_split",
            field="test_where",
        )
