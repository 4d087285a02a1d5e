"""What the topics say: sentences, charts, tables and quotes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sentikappa.core.phrasing import counted, listed
from sentikappa.core.results import Estimate
from sentikappa.core.word_lists import mention_spans
from sentikappa.pipelines.shares.document import (
    TOPIC,
    GroupedShares,
    MentionChange,
    ShareEstimates,
    Shares,
    Topic,
)
from sentikappa.pipelines.shares.report import charts, tables
from sentikappa.pipelines.shares.report.charts import Bar, BarChart, LineChart
from sentikappa.pipelines.shares.report.sections import Section, leading_labels
from sentikappa.pipelines.shares.report.sentences import are, whole_percent
from sentikappa.report.axes import linear_axis
from sentikappa.report.tables import Column, ReportTable

_MOST_NAMED, _MOST_GROWN_BARS, _MOST_BARS, _FIRST_QUOTES = 3, 4, 6, 3
_EXCERPT, _BEFORE_MENTION = 220, 80


class Excerpt(NamedTuple):
    text: str
    source: str


@dataclass(frozen=True, eq=False)
class TopicReport:
    estimates: ShareEstimates
    sections: Sequence[Section]

    def summary(self) -> list[str]:
        """The topics that grew, then the largest, and then what no topic holds."""
        return [*self._growth(), *self._largest(), *self._left_over()]

    def chart(self) -> tuple[str, BarChart] | None:
        """With its title: the topics that grew, before and after, or else the largest."""
        nouns, bars = f"{self.estimates.noun}s", []
        if self._grown and (time := self._time):
            title = f"The topics that grew: the share of {nouns} that mention each"
            for change in self._grown[:_MOST_GROWN_BARS]:
                for period, tone in ((change.b, "middle"), (change.a, "low")):
                    name = f"{change.topic}, {time.period({'': period})}"
                    bars.append(Bar(name, _exact(self._mentions(change.topic, period)), tone))
        else:
            title = f"The share of {nouns} that mention each topic"
            for name in self._by_size[:_MOST_BARS]:
                bars.append(Bar(name, _exact(self._whole[name].share_of_rows or 0), "middle"))
        return (title, BarChart(bars, linear_axis(x.share.high for x in bars))) if bars else None

    def first_quotes(self) -> list[Excerpt]:
        """A few different ones, from the topics that the summary leads with."""
        by_name = {topic.name: topic for topic in self.estimates.topics}
        names = [x.topic for x in self._grown] or self._by_size
        ranked = sorted(
            (turn, place, name)
            for place, name in enumerate(names)
            for turn in range(len(by_name[name].quotes))
        )
        found: dict[int, Excerpt] = {}
        for turn, _, name in ranked:
            found.setdefault(by_name[name].quotes[turn].index, self.quotes(by_name[name])[turn])
            if len(found) == _FIRST_QUOTES:
                break
        return list(found.values())

    def quotes(self, topic: Topic) -> list[Excerpt]:
        return [
            Excerpt(excerpt(x.text, topic.words), f"{topic.name}, row {x.index + 1:,}")
            for x in topic.quotes
        ]

    def table(self) -> ReportTable:
        label, nouns = self._label, f"{self.estimates.noun}s"
        columns = [
            Column("Topic"),
            Column("Words"),
            Column("Mentions", "number", 0),
            Column(f"Of all {nouns}", "share"),
            tables.ShareColumn(f"Of them, {label}", "estimate"),
            Column(f"Against the other {nouns}"),
        ]
        against_rest = {
            x.a[TOPIC]: "more" if (x.difference.value or 0) > 0 else "fewer"
            for section in self.sections
            if section.of_topics and not section.unit
            for x in section.differences
            if x.label == label and x.real
        }
        rows = []
        for topic in self.estimates.topics:
            cells: list[object] = [0, 0, Estimate(), None]
            if group := self._whole.get(topic.name):
                share = tables.supported(group.shares[label], group.measured)
                verdict = against_rest.get(topic.name, "no clear gap") if group.measured else None
                cells = [group.row_count, group.share_of_rows, share, verdict]
            rows.append([topic.name, ", ".join(topic.words), *cells])
        return ReportTable("topics", "Topics, with 95% intervals", columns, rows)

    def lines(self) -> list[LineChart]:
        """The largest topics' mentions over time."""
        if (time := self._time) is None or len(time.groups) < 2:
            return []
        real = {(x.topic, x.a) for x in self.estimates.mention_changes if x.real}
        names = list(dict.fromkeys([*(x.topic for x in self._grown), *self._by_size]))
        series = {
            name: [
                charts.Reading(
                    period,
                    _exact(self._mentions(name, period)),
                    x.row_count,
                    (name, period) in real,
                )
                for x, period in zip(time.groups, time.periods, strict=True)
            ]
            for name in names[: charts.MOST_SERIES]
        }
        axis = linear_axis(
            x.share.high for readings in series.values() for x in readings if x.share
        )
        return [charts.line_chart(name, "middle", x, time, axis) for name, x in series.items()]

    def about_points(self) -> str:
        return charts.about_points(self._time) if self._time else ""

    def changes(self) -> ReportTable:
        """Only those that chance does not explain."""
        real = [x for x in self.estimates.mention_changes if x.real]
        title = "Real changes in mentions, in points, with Holm-adjusted p-values"
        if len(real) > tables.MOST_ROWS:
            title += f": the clearest {tables.MOST_ROWS} of {len(real):,}"
            real = sorted(real, key=lambda x: x.p_value)[: tables.MOST_ROWS]
        columns = [*map(Column, ("Topic", "From", "To")), tables.PointsColumn("Change", "estimate")]
        rows = [[x.topic, x.b, x.a, x.difference, x.p_value] for x in real]
        return ReportTable("mentions", title, [*columns, Column("p", "p")], rows, folded=True)

    def _growth(self) -> Iterator[str]:
        if (time := self._time) is None or not self.estimates.mention_changes:
            return
        if not self._grown:
            yield f"No topic grew from one {time.unit} to the next by more than chance explains."
            return
        first, *others = self._grown[:_MOST_NAMED]
        moves = [f"of “{first.topic}” rose {self._move(first)} of the {self.estimates.noun}s"]
        moves += [f"of “{x.topic}” {self._move(x)}" for x in others]
        if more := len(self._grown) - len(moves):
            moves.append(f"of {more} more")
        before, after = (time.when({"": x}) for x in (first.b, first.a))
        yield f"From {before} to {after}, mentions {listed(moves)}."

    def _move(self, change: MentionChange) -> str:
        before, after = (self._mentions(change.topic, x) for x in (change.b, change.a))
        return f"from {whole_percent(before)} to {whole_percent(after)}"

    def _largest(self) -> Iterator[str]:
        names, noun = self._by_size[:_MOST_NAMED], self.estimates.noun
        topics_are = "topic is" if len(names) == 1 else "topics are"
        if not names:
            yield f"No {noun} mentions any of the topics."
        elif self._has_label_counts:
            parts = [f"“{x}” ({self._part_of_label(self._whole[x])})" for x in names]
            among = f"Among the {noun}s that {are(self._label)}"
            yield f"{among}, the largest {topics_are} {listed(parts)}."
        else:
            parts = [f"“{x}” ({counted(self._whole[x].row_count, noun)})" for x in names]
            yield f"The most mentioned {topics_are} {listed(parts)}."

    def _left_over(self) -> Iterator[str]:
        rest, noun = self.estimates.without_topics, self.estimates.noun
        if rest is None or not self._whole:
            return
        words = "Their commonest words"
        if self._has_label_counts and rest.measured:
            part = self._part_of_label(rest)
            sentence = f"Of the {noun}s that {are(self._label)}, {part} have no topic."
        else:
            share = whole_percent(rest.row_count / self.estimates.overall.row_count)
            sentence = f"Of all {noun}s, {share} have no topic."
            words += ", leaning to those that seem negative" if self._has_lowest else ""
        yield f"{sentence} {words}: {', '.join(rest.words)}." if rest.words else sentence

    def _part_of_label(self, group: Shares) -> str:
        part = whole_percent(
            min(self._label_count(group) / self._label_count(self.estimates.overall), 1)
        )
        return part if self.estimates.counted or not part[0].isdigit() else f"about {part}"

    def _label_count(self, group: Shares) -> float:
        return group.row_count * (group.shares[self._label].value or 0)

    @cached_property
    def _has_label_counts(self) -> bool:
        """Whether labels say how many of the leading label's texts the largest topics have."""
        largest = sorted(self._whole.values(), key=lambda x: -x.row_count)[:_MOST_NAMED]
        measured = self.estimates.measured and all(x.measured for x in largest)
        return (
            measured
            and self._has_lowest
            and any(map(self._label_count, largest))
            and self._label_count(self.estimates.overall) > 0
        )

    @property
    def _has_lowest(self) -> bool:
        """Labels such as emotions have none, and then topics are not about any one label."""
        return self.estimates.ordered or self._label == "negative"

    @cached_property
    def _by_size(self) -> list[str]:
        groups = self._whole
        if self._has_label_counts:
            measured = [x for x in groups if groups[x].measured and self._label_count(groups[x])]
            return sorted(measured, key=lambda name: -self._label_count(groups[name]))
        return sorted(groups, key=lambda name: -groups[name].row_count)

    @cached_property
    def _grown(self) -> list[MentionChange]:
        """Those of one step: the newest if any grew then, or else one in which the label rose."""
        by_period = defaultdict(list)
        for change in self.estimates.mention_changes:
            if change.real and (change.difference.value or 0) > 0:
                by_period[change.a].append(change)
        if (time := self._time) is None or not by_period:
            return []
        rises = {
            [*x.a.values()][-1]
            for x in time.differences
            if x.real and x.label == self._label and (x.difference.value or 0) > 0
        }
        period = max(by_period, key=lambda x: (x == time.periods[-1], x in rises, x))
        return sorted(by_period[period], key=lambda x: -(x.difference.value or 0))

    def _mentions(self, topic: str, period: str) -> float:
        return self._by_period.get((topic, period), 0)

    @cached_property
    def _by_period(self) -> dict[tuple[str, ...], float]:
        timed = [x for x in self.sections if x.of_topics and x.unit]
        return {tuple(x.group.values()): x.share_of_rows or 0 for y in timed for x in y.groups}

    @cached_property
    def _whole(self) -> dict[str, GroupedShares]:
        plain = [x for x in self.sections if x.of_topics and not x.unit]
        return {x.group[TOPIC]: x for section in plain for x in section.groups}

    @cached_property
    def _time(self) -> Section | None:
        """All rows by period."""
        return next((x for x in self.sections if x.unit and not x.columns), None)

    @cached_property
    def _label(self) -> str:
        return leading_labels(self.estimates)[0]


def excerpt(text: str, words: Sequence[str]) -> str:
    """A long text is cut to the part around its first mention."""
    text = " ".join(text.split())
    if len(text) <= _EXCERPT:
        return text
    mention = next(iter(mention_spans(text, words)), (0, 0))[0]
    start = min(max(mention - _BEFORE_MENTION, 0), len(text) - _EXCERPT)
    end = start + _EXCERPT
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")


def _exact(share: float) -> Estimate:
    return Estimate(value=share, low=share, high=share)
