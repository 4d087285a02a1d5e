"""Corpora side by side: how far training leads on each, and on each group of them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from pydantic import Field
from scipy import special

from sentikappa.core.agreement import SYMBOLS, MetricName
from sentikappa.core.findings import Effect, Findings, adjust
from sentikappa.core.intervals import SIGNIFICANCE
from sentikappa.core.phrasing import figure, listed, unsigned
from sentikappa.core.results import Decision, Document, Estimate, Results
from sentikappa.core.systems import Kind
from sentikappa.core.verdict import Ranking
from sentikappa.report.wording import unusual_settings
from sentikappa.studies.leaders import ONE_KIND


class SystemKappas(Document):
    name: str
    kind: Kind
    kappa: Estimate
    weighted_kappa: Estimate
    quadratic_kappa: Estimate
    penalized_kappa: Estimate


class CorpusColumn(Document):
    experiment_id: str | None
    dataset_id: str | None
    dataset_version: int | None = None
    name: str = Field(description="The dataset's.")
    title: str | None = Field(None, description="The experiment's.")
    group: str | None
    row_count: int
    data_sha256: str
    metric: MetricName
    differences: list[str] = Field(
        [], description="How the run differs from the default, in words."
    )
    systems: list[SystemKappas]
    trained: str | None = Field(description="The leading trained system.")
    pretrained: str | None = Field(description="The leading pretrained system.")
    gap: Estimate = Field(description="Trained − pretrained, on `metric`.")
    decision: Decision | None


class Group(Document):
    name: str
    corpora: int = Field(description="How many of its corpora have a gap.")
    metric: MetricName | None = Field(description="Null where its experiments differ in this.")
    gap: Estimate = Field(
        description="The mean of their gaps. The interval is about these corpora, not others."
    )


class GroupDifference(Document):
    a: str
    b: str
    difference: Effect = Field(
        description="a's gap − b's, by Welch's test with each corpus as one observation. So it "
        "is about further corpora of these kinds, and needs two or more in each."
    )


class SideBySide(Findings):
    corpora: list[CorpusColumn]
    groups: list[Group]
    group_differences: list[GroupDifference]


def column(name: str, group: str | None, results: Results) -> CorpusColumn:
    ranking = Ranking.of(results)
    trained, pretrained = ranking.leader("trained"), ranking.leader("pretrained")
    gap = Estimate(reason=ONE_KIND)
    if trained and pretrained:
        gap = Estimate(**dict(ranking.gap(trained, pretrained)))
    return CorpusColumn(
        experiment_id=results.experiment_id,
        dataset_id=results.dataset_id,
        dataset_version=results.dataset_version,
        name=name,
        group=group,
        row_count=results.row_count,
        data_sha256=results.provenance.data_sha256,
        metric=results.protocol.metric,
        differences=unusual_settings(results),
        systems=[SystemKappas.model_validate(system.model_dump()) for system in results.systems],
        trained=trained,
        pretrained=pretrained,
        gap=gap,
        decision=results.verdict.decision,
    )


def side_by_side(corpora: list[CorpusColumn]) -> SideBySide:
    members: dict[str, list[CorpusColumn]] = defaultdict(list)
    for corpus in corpora:
        if corpus.group is not None:
            members[corpus.group] += [] if corpus.gap.value is None else [corpus]
    groups = [
        Group(
            name=name,
            corpora=len(found),
            metric=found[0].metric if len({x.metric for x in found}) == 1 else None,
            gap=_mean_gap(found),
        )
        for name, found in members.items()
    ]
    differences = [
        GroupDifference(a=a, b=b, difference=_welch(members[a], members[b]))
        for a, b in combinations(members, 2)
    ]
    adjust(pair.difference for pair in differences)
    return SideBySide(
        corpora=corpora,
        groups=groups,
        group_differences=differences,
        findings=_findings(corpora, groups, differences),
        evidence=any(pair.difference.sign for pair in differences),
    )


def _unpoolable(corpora: Sequence[CorpusColumn]) -> str | None:
    if not corpora:
        return "No experiment of the group has a gap."
    if len({corpus.metric for corpus in corpora}) > 1:
        return "The experiments rest on different metrics. Run them with the same one."
    hashes = {corpus.data_sha256 for corpus in corpora}
    datasets = {corpus.dataset_id or corpus.data_sha256 for corpus in corpora}
    if min(len(hashes), len(datasets)) < len(corpora):
        return "Two of the experiments are on the same rows, which would count twice."
    return None


def _mean_gap(corpora: Sequence[CorpusColumn]) -> Estimate:
    if reason := _unpoolable(corpora):
        return Estimate(reason=reason)
    gaps = [corpus.gap for corpus in corpora]
    value = float(np.mean([gap.value or 0 for gap in gaps]))
    widths = [x.high - x.low for x in gaps if x.high is not None and x.low is not None]
    if len(widths) < len(gaps):
        return Estimate(value=value, reason="No interval: one of the gaps has none.")
    margin = float(np.linalg.norm(widths)) / 2 / len(gaps)
    return Estimate(value=value, low=value - margin, high=value + margin)


def _welch(a: list[CorpusColumn], b: list[CorpusColumn]) -> Effect:
    if reason := _unpoolable(a) or _unpoolable(b) or _unpoolable(a + b):
        return Effect(reason=reason)
    sides = [np.array([corpus.gap.value for corpus in side]) for side in (a, b)]
    value, counts = sides[0].mean() - sides[1].mean(), np.array([len(a), len(b)])
    if counts.min() < 2:
        return Effect(value=value, reason="No interval: each group needs two or more corpora.")
    variances = np.array([side.var(ddof=1) for side in sides]) / counts
    if (error := np.sqrt(variances.sum())) < 1e-12:
        return Effect(value=value, reason="No interval: the gaps do not vary within the groups.")
    freedom = error**4 / (variances**2 / (counts - 1)).sum()
    margin = special.stdtrit(freedom, 1 - SIGNIFICANCE / 2) * error
    p_value = 2 * special.stdtr(freedom, -abs(value) / error)
    return Effect(value=value, low=value - margin, high=value + margin, p_value=p_value)


def _findings(
    corpora: list[CorpusColumn], groups: list[Group], differences: list[GroupDifference]
) -> list[str]:
    findings = [_tally([corpus.decision for corpus in corpora])]
    findings += [
        _mean_lead(group.name, group.gap, group.metric)
        for group in groups
        if group.metric and group.gap.value is not None
    ]
    findings += [
        f"Against pretrained systems, training fares {'worse' if x.sign < 0 else 'better'} on "
        f"“{pair.a}” corpora than on “{pair.b}” ones, by {figure(unsigned(x))}."
        for pair in differences
        if (x := pair.difference).sign
    ]
    if differences and all(pair.difference.p_value is None for pair in differences):
        findings.append(f"The groups could not be compared. {differences[0].difference.reason}")
    elif differences and not any(pair.difference.sign for pair in differences):
        findings.append("No evidence that the gap depends on the group.")
    return findings


def _mean_lead(group: str, gap: Estimate, metric: MetricName) -> str:
    side, lead = "pretrained" if (gap.value or 0) < 0 else "trained", unsigned(gap)
    doubt = "" if (lead.low or 0) > 0 else ", which may be chance"
    return (
        f"In the group “{group}”, {side} systems lead in {SYMBOLS[metric]} by an average of "
        f"{figure(lead)}{doubt}."
    )


def _tally(decisions: list[Decision | None]) -> str:
    counts = [
        f"training wins {decisions.count('train')}",
        f"a pretrained system wins {decisions.count('pretrained')}",
    ]
    if undecided := decisions.count("undecided"):
        counts.append(f"{undecided} {'is' if undecided == 1 else 'are'} undecided")
    if one_sided := decisions.count(None):
        counts.append(f"{one_sided} scored only one kind of system")
    return f"Of {len(decisions)} experiment{'s' * (len(decisions) != 1)}, {listed(counts)}."
