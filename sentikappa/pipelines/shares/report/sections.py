"""The document's groups, sorted back into their groupings, and what people call them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from sentikappa.core.dates import Unit, named_period_start
from sentikappa.core.phrasing import listed, shortened
from sentikappa.pipelines.shares.document import (
    TOPIC,
    GroupedShares,
    ShareDifference,
    ShareEstimates,
)

_LONGEST_NAME = 60


@dataclass(frozen=True, eq=False)
class Section:
    """One grouping."""

    columns: tuple[str, ...]
    """Without the period's."""
    unit: Unit | None
    groups: list[GroupedShares]
    differences: list[ShareDifference]
    noun: str
    """What a row is called."""
    of_topics: bool

    @property
    def title(self) -> str:
        names = [shortened(column, _LONGEST_NAME) for column in self.columns]
        return listed([*names, *filter(None, [self.unit])])

    def name(self, group: Mapping[str, str]) -> str:
        """Such as `Delta, business`, whatever the period."""
        return ", ".join(
            shortened(group[x].strip() or "(blank)", _LONGEST_NAME) for x in self.columns
        )

    def start(self, group: Mapping[str, str]) -> date:
        """The first day of the group's period."""
        return named_period_start([*group.values()][-1])

    def period(self, group: Mapping[str, str]) -> str:
        """Such as `May 2024` or `27 May 2024`."""
        start = self.start(group)
        if self.unit in ("day", "week"):
            return f"{start.day} {start:%b %Y}"
        return f"{start:%b %Y}" if self.unit == "month" else [*group.values()][-1]

    def when(self, group: Mapping[str, str]) -> str:
        """The period as it stands in a sentence."""
        return f"the week of {self.period(group)}" if self.unit == "week" else self.period(group)

    @cached_property
    def periods(self) -> list[str]:
        """Their names in the document, in order."""
        return sorted({[*x.group.values()][-1] for x in self.groups})

    @cached_property
    def measured(self) -> list[GroupedShares]:
        return [x for x in self.groups if x.measured]

    def share(self, group: Mapping[str, str], label: str) -> float:
        return self._by_values[tuple(group.values())].shares[label].value or 0

    @cached_property
    def _by_values(self) -> dict[tuple[str, ...], GroupedShares]:
        return {tuple(x.group.values()): x for x in self.groups}


def sections(estimates: ShareEstimates) -> list[Section]:
    groups, differences = defaultdict(list), defaultdict(list)
    for shares in estimates.groups:
        groups[tuple(shares.group)].append(shares)
    for difference in estimates.differences:
        differences[tuple(difference.a)].append(difference)
    found = []
    for columns, members in groups.items():
        period = estimates.period
        unit = period.unit if period and columns[-1] == period.column else None
        plain, of_topics = (
            columns[:-1] if unit else columns,
            bool(estimates.topics) and TOPIC in columns,
        )
        found.append(Section(plain, unit, members, differences[columns], estimates.noun, of_topics))
    return found


def leading_labels(estimates: ShareEstimates) -> list[str]:
    """The labels by how much readers care: the lowest, which most are after, then the commonest."""
    shares = estimates.overall.shares
    lowest = estimates.labels[0] if estimates.ordered else "negative"
    return sorted(shares, key=lambda label: (label != lowest, -(shares[label].value or 0)))
