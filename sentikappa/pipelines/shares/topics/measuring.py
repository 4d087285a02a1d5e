"""Each topic's mentions, how they changed, the labels of its texts, and quotes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Floats, Mask, Rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.intervals import holm
from sentikappa.core.results import Estimate
from sentikappa.core.share_differences import compare_counts
from sentikappa.core.shares import Evidence, Grouping, Population
from sentikappa.core.systems import Advance
from sentikappa.core.word_lists import WordMatcher
from sentikappa.pipelines.shares.document import (
    TOPIC,
    WITHOUT_TOPIC,
    GroupedShares,
    MentionChange,
    Quote,
    ShareDifference,
    Topic,
    WithoutTopics,
)
from sentikappa.pipelines.shares.estimates import Measured, adjusted
from sentikappa.pipelines.shares.groupings import NamedGrouping
from sentikappa.pipelines.shares.topics import negativity
from sentikappa.pipelines.shares.topics.suggesting import (
    MOST_TEXTS,
    commonest_words,
    suggest_topics,
    target_words,
)

_QUOTES, _QUOTE_CANDIDATES = 5, 300
_COMMONEST_WORDS, _TEXTS_FOR_WORDS = 8, 5_000
_STREAM = 11
"""Keeps these random numbers apart from the folds' and the sample's."""


class TopicFindings(NamedTuple):
    """The parts of the document that topics add to."""

    topics: list[Topic]
    groups: list[GroupedShares]
    differences: list[ShareDifference]
    mention_changes: list[MentionChange]
    without_topics: WithoutTopics | None


NO_TOPICS = TopicFindings([], [], [], [], None)


@dataclass(frozen=True, eq=False)
class TopicSearch:
    """All rows, with what is known of their labels."""

    rows: Corpus
    indices: Rows
    evidence: Evidence
    has_model: bool
    periods: NamedGrouping | None
    """All rows by period alone."""
    population: Population
    seed: int

    def suggest(self) -> dict[str, list[str]]:
        rows = self._different(self._shuffled, MOST_TEXTS)
        chances = self._chances(rows, negativity.negative_labels(self.rows.scale))
        inputs = self.rows.inputs.take(rows)
        return suggest_topics(inputs.texts, chances, inputs.language, target_words(inputs))

    def measure(self, word_list: Mapping[str, Sequence[str]], advance: Advance) -> TopicFindings:
        """`advance` counts the topics."""
        if not word_list:
            return NO_TOPICS
        mentions = WordMatcher(word_list).mentions(self.rows.inputs.texts)
        topics, whole, by_period = [], [], list[GroupedShares]()
        against_rest, over_time = list[ShareDifference](), list[ShareDifference]()
        for (name, words), has_it in zip(word_list.items(), mentions.T, strict=True):
            topics.append(Topic(name=name, words=list(words), quotes=self._quotes(has_it)))
            if has_it.any():
                found = self._against_rest(name, has_it)
                whole.append(next(found.groups()))
                against_rest += map(_with_rest_named, found.differences(adjust=False))
            if series := self._by_period(name, has_it):
                by_period += series.groups(self._period_sizes)
                over_time += series.differences(adjust=False)
            advance(1)
        return TopicFindings(
            topics,
            [*whole, *by_period],
            [*adjusted(against_rest), *adjusted(over_time)],
            list(self._mention_changes(list(word_list), mentions)),
            self._without_topics(np.asarray(~mentions.any(1))),
        )

    def _against_rest(self, name: str, has_it: Mask) -> Measured:
        """Topics overlap, so each is compared with the texts that lack it."""
        size = 1 if has_it.all() else 2
        grouping = Grouping((~has_it).astype(np.intp), size)
        named = NamedGrouping((TOPIC,), False, [(name,)] * size, grouping)
        return Measured.of(named, self.evidence, self.rows.scale, self.population)

    def _by_period(self, name: str, has_it: Mask) -> Measured | None:
        if self.periods is None:
            return None
        rows = np.flatnonzero(has_it & (self.periods.grouping.groups >= 0))
        if not len(rows):
            return None
        periods, groups = np.unique(self.periods.grouping.groups[rows], return_inverse=True)
        keys = [(name, *self.periods.keys[period]) for period in periods.tolist()]
        named = NamedGrouping(
            (TOPIC, *self.periods.columns), True, keys, Grouping(groups, len(keys))
        )
        return Measured.of(named, self.evidence.take(rows), self.rows.scale, self.population)

    @cached_property
    def _period_sizes(self) -> dict[str, float]:
        return self.periods.period_sizes() if self.periods else {}

    def _mention_changes(self, names: Sequence[str], mentions: Mask) -> Iterator[MentionChange]:
        if self.periods is None:
            return
        (later, earlier), keys = self.periods.pairs(), self.periods.keys
        values, (lows, highs), p_values = compare_counts(
            mentions, self.periods.grouping, self.rows.groups, later, earlier
        )
        cells = [(step, topic) for topic in range(len(names)) for step in range(len(later))]
        for cell, p_value in zip(cells, holm([p_values[x] for x in cells]), strict=True):
            yield MentionChange(
                topic=names[cell[1]],
                a=keys[later[cell[0]]][0],
                b=keys[earlier[cell[0]]][0],
                difference=Estimate(value=values[cell], low=lows[cell], high=highs[cell]),
                p_value=p_value,
            )

    def _quotes(self, has_it: Mask) -> list[Quote]:
        rows = self._different(self._shuffled[has_it[self._shuffled]], _QUOTE_CANDIDATES)
        if len(rows) and self._lowest:
            chances = self._chances(rows, self._lowest)
            # Where hardly any text is likely to have the label, the likeliest fifth will do.
            rows = rows[(chances > 0) & (chances >= min(0.5, np.quantile(chances, 0.8)))]
        texts = self.rows.inputs.texts
        return [Quote(index=self.indices[row], text=texts[row]) for row in rows[:_QUOTES].tolist()]

    def _without_topics(self, has_none: Mask) -> WithoutTopics | None:
        if not has_none.any():
            return None
        evidence = self.evidence.take(np.flatnonzero(has_none))
        shares = next(Measured.of(None, evidence, self.rows.scale, self.population).groups())
        rows = self._different(self._shuffled[has_none[self._shuffled]], _TEXTS_FOR_WORDS)
        inputs, chances = self.rows.inputs.take(rows), self._chances(rows, self._lowest)
        words = commonest_words(
            inputs.texts, chances, inputs.language, _COMMONEST_WORDS, target_words(inputs)
        )
        return WithoutTopics(**dict(shares), words=words)

    @cached_property
    def _lowest(self) -> list[int]:
        return negativity.negative_labels(self.rows.scale)[:1]

    def _chances(self, rows: Rows, wanted: Sequence[int]) -> Floats:
        """Of these rows' having one of the `wanted` labels. With none wanted, all count."""
        if not wanted:
            return np.ones(len(rows))
        labels, inputs = self.rows.labels[rows], self.rows.inputs
        found = negativity.chance_of(wanted, labels, self.evidence.probabilities[rows])
        if not self.has_model:
            unknown = labels == UNANSWERED
            found[unknown] = negativity.without_labels(
                inputs.take(rows[unknown]).texts, inputs.language
            )
        return found

    @cached_property
    def _shuffled(self) -> Rows:
        seed = np.random.SeedSequence(self.seed, spawn_key=[_STREAM])
        return np.random.default_rng(seed).permutation(len(self.rows))

    def _different(self, rows: Rows, most: int) -> Rows:
        """The first of these rows that are no copies of each other."""
        firsts = np.unique(self.rows.groups[rows], return_index=True)[1]
        return rows[np.sort(firsts)[:most]]


def _with_rest_named(difference: ShareDifference) -> ShareDifference:
    return difference.model_copy(update={"b": {WITHOUT_TOPIC: difference.a[TOPIC]}})
