"""Topics while someone is still writing them: quick answers from a sample of the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Floats
from sentikappa.core.corpus import Corpus
from sentikappa.core.systems import TrainedSystem
from sentikappa.core.word_lists import WordMatcher
from sentikappa.evaluation.building import build
from sentikappa.pipelines.shares.plans import QUICKEST, choose_trained
from sentikappa.pipelines.shares.report.topics import excerpt
from sentikappa.pipelines.shares.suggestions import spread_rows
from sentikappa.pipelines.shares.topics import negativity
from sentikappa.pipelines.shares.topics.suggesting import MOST_TEXTS, suggest_topics, target_words
from sentikappa.pipelines.sources.datasets import DatasetSource
from sentikappa.systems.choosing import SystemSpec
from sentikappa.systems.definition import SystemContext

_MOST_TO_LEARN, _FEWEST_TO_LEARN = 3_000, 50
_EXAMPLES = 2


class Mentions(NamedTuple):
    row_count: int
    is_exact: bool
    """False if it was scaled up from a sample."""
    examples: list[str]


def count_mentions(
    source: DatasetSource, word_list: Mapping[str, Sequence[str]]
) -> dict[str, Mentions]:
    texts = source.corpus(spread_rows(source.all_rows, MOST_TEXTS)).inputs.texts
    total, found = source.description.total_count, {}
    mentions = WordMatcher(word_list).mentions(texts)
    for (name, words), has_it in zip(word_list.items(), mentions.T, strict=True):
        different = list(dict.fromkeys(texts[row] for row in np.flatnonzero(has_it).tolist()))
        examples = different[:: max(len(different) // _EXAMPLES, 1)][:_EXAMPLES]
        count = round(int(has_it.sum()) * total / len(texts))
        found[name] = Mentions(count, len(texts) == total, [excerpt(x, words) for x in examples])
    return found


def draft_topics(source: DatasetSource, context: SystemContext) -> dict[str, list[str]]:
    """Suggestions without a measurement: a quick model says which texts are likely negative."""
    labelled = source.labelled_rows[:: 1 + len(source.labelled_rows) // _MOST_TO_LEARN]
    rows = source.corpus(np.union1d(spread_rows(source.all_rows, MOST_TEXTS), labelled))
    rows = rows.take(rows.first_rows)
    inputs = rows.inputs
    chances = _negativity(rows, source, context)
    return suggest_topics(inputs.texts, chances, inputs.language, target_words(inputs))


def _negativity(rows: Corpus, source: DatasetSource, context: SystemContext) -> Floats | None:
    wanted, known = (
        negativity.negative_labels(rows.scale),
        np.flatnonzero(rows.labels != UNANSWERED),
    )
    if not wanted:
        return None
    if len(known) == len(rows):
        return np.isin(rows.labels, wanted).astype(np.float64)
    if len(known) < _FEWEST_TO_LEARN or len(np.unique(rows.labels[known])) < 2:
        return negativity.without_labels(rows.inputs.texts, rows.inputs.language)
    chosen = choose_trained(SystemSpec(name=QUICKEST), source.description)
    system = build(chosen, replace(context, scale=rows.scale, balanced=False)).runner
    assert isinstance(system, TrainedSystem)
    fit = system.prepare(rows.inputs).fit(known, rows.labels[known], len(rows.scale), seed=0)
    return negativity.chance_of(
        wanted, rows.labels, fit.predict(np.arange(len(rows))).probabilities
    )
