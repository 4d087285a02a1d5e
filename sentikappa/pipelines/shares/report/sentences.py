"""What the shares say, in plain words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sentikappa.core.phrasing import counted, listed, shortened
from sentikappa.core.results import Estimate
from sentikappa.pipelines.shares.document import ShareDifference, ShareEstimates, Shares
from sentikappa.pipelines.shares.report.sections import Section, leading_labels, sections

_MOST_FINDINGS = 6
_MOST_NAMED = 3
_VAGUE = 0.25
"""A share whose interval is wider than this is not headlined as one figure."""


def whole_percent(share: float | None) -> str:
    """Rounding never turns some into none, or most into all."""
    share = share or 0
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def points(difference: float | None) -> str:
    """A difference of shares, such as +12."""
    return f"{100 * (difference or 0):+z.0f}".replace("-", "−")


def headline(estimates: ShareEstimates) -> str:
    if estimates.measured:
        summary = _share_of(estimates.overall, estimates)
        return summary[0].upper() + summary[1:]
    if (time := _measured_lately(estimates)) is None:
        return "The shares are not measured yet"
    return f"In {time.when(time.groups[-1].group)}, {_share_of(time.groups[-1], estimates)}"


def _measured_lately(estimates: ShareEstimates) -> Section | None:
    """All rows by period, if the newest period is measured."""
    timed = (x for x in sections(estimates) if x.unit and not x.columns)
    return next((x for x in timed if x.groups[-1].measured), None)


def _share_of(group: Shares, estimates: ShareEstimates) -> str:
    label = leading_labels(estimates)[0]
    share = group.shares[label]
    if estimates.counted or share.low == share.high:
        return f"{whole_percent(share.value)} of the {estimates.noun}s {are(label)}"
    if (share.high or 0) - (share.low or 0) > _VAGUE:
        return f"{_between(share)} of the {estimates.noun}s {are(label)}"
    return f"about {whole_percent(share.value)} of the {estimates.noun}s {are(label)}"


def _between(share: Estimate) -> str:
    return f"between {whole_percent(share.low)} and {whole_percent(share.high)}"


def opening(estimates: ShareEstimates) -> str:
    overall, labelling, label = estimates.overall, estimates.labelling, leading_labels(estimates)[0]
    share, texts = overall.shares[label], counted(overall.row_count, estimates.noun)
    between = _between(share)
    if not labelling.labelled_count:
        return f"None of the {texts} has a label. Label a random sample to measure their shares."
    if not estimates.measured and (time := _measured_lately(estimates)):
        newest = time.groups[-1].shares[label]
        likely = f"That share is likely {_between(newest)}. " if newest.low != newest.high else ""
        return (
            f"{likely}The shares of all {texts} are not measured yet, since "
            f"{labelling.unreached_count:,} have no label, and no random sample covers them."
        )
    if not estimates.measured:
        return (
            f"Of the {texts}, {labelling.unreached_count:,} have no label, and no random sample "
            f"covers them. All that the labels show is that {between} {are(label)}. Label a "
            "random sample before you quote a share."
        )
    wider = estimates.population == "wider"
    if estimates.counted:
        all_labelled = f"All {texts} have a label, so their shares are counted, not estimated."
        if wider:
            return f"{all_labelled} Among all texts like them, the share is likely {between}."
        return all_labelled
    among = "all texts like these" if wider else f"all {texts}"
    sentences = [f"Among {among}, the share is likely {between}."]
    if labelling.random_count:
        model = ", and on a model whose errors they correct" if estimates.system else ""
        drawn = counted(labelling.random_count, "label")
        sentences.append(f"That rests on {drawn} drawn at random{model}.")
    if overall.worth >= 1.1 * overall.sampled_count > 0:
        # Plain labels gain on `worth` as they use up the rows, so then it is put another way.
        narrower = whole_percent(1 - (overall.sampled_count / overall.worth) ** 0.5)
        sentences.append(
            f"With the model, {overall.sampled_count:,} labels say as much as about "
            f"{overall.worth:,} would alone."
            if overall.worth < overall.row_count / 5
            else f"The model makes the ranges about {narrower} narrower than the labels alone."
        )
    return " ".join(sentences)


def net(estimates: ShareEstimates) -> str | None:
    """The net share, where the labels have an order and the shares are measured."""
    found = estimates.overall.net
    if found is None or not estimates.measured:
        return None
    lowest, highest = estimates.labels[0], estimates.labels[-1]
    bounds = "" if found.low == found.high else f" ({points(found.low)} to {points(found.high)})"
    return (
        f"The net share, {_named(highest)} minus {_named(lowest)}, is {points(found.value)} "
        f"points{bounds}."
    )


def dates(estimates: ShareEstimates) -> list[str]:
    """Where the dates came from, so that a wrong column or a wrong reading shows."""
    period, first, last = estimates.period, estimates.first_date, estimates.last_date
    if not (period and first and last):
        return []
    span = f"{first.day} {first:%b %Y} to {last.day} {last:%b %Y}"
    return [f"The dates are from “{shortened(period.column, 60)}”, {span}."]


def over_time(sections: Sequence[Section], labels: Sequence[str]) -> list[str]:
    """The clearest change, and what the latest period brought."""
    found = []
    for section in (x for x in sections if x.unit and not x.columns):
        found += [*_latest_step(section, labels), *_not_measured(section)]
        # With two periods, the latest step is the only one.
        if not found or len(section.groups) != 2 or any(x.real for x in section.differences):
            found += _comparisons(section, labels)[:1]
    return list(dict.fromkeys(found))


def between_groups(sections: Sequence[Section], labels: Sequence[str]) -> list[str]:
    """The first finding of each column."""
    plain = [x for x in sections if len(x.columns) == 1 and not x.unit and not x.of_topics]
    return [line for x in plain for line in [*_not_measured(x), *_comparisons(x, labels)[:1]]]


def findings(section: Section, labels: Sequence[str]) -> list[str]:
    """Which groups are not measured, and how the others differ."""
    return [*_not_measured(section), *_comparisons(section, labels)]


def _not_measured(section: Section) -> Iterator[str]:
    missing = [x.group for x in section.groups if not x.measured]
    if not missing:
        return
    if not section.measured:
        yield f"By {section.title}, the shares are not measured yet."
        return
    if len(missing) > _MOST_NAMED or (section.unit and section.columns):
        kind = "periods" if section.unit and not section.columns else "groups"
        which = f"By {section.title}, {len(missing):,} of the {len(section.groups):,} {kind}"
    else:
        which = listed(section.when(x) if section.unit else section.name(x) for x in missing)
        which = which[0].upper() + which[1:] if section.unit else which
    verb, whose = ("is", "its") if len(missing) == 1 else ("are", "their")
    cause = f"too few of {whose} {section.noun}s were labelled at random"
    yield f"{which} {verb} not measured yet: {cause}."


def _latest_step(section: Section, labels: Sequence[str]) -> Iterator[str]:
    """Readers ask about the newest period first, whether or not it changed."""
    if not section.unit:
        return
    newest = [x for x in section.differences if x.a == section.groups[-1].group]
    step = next((x for x in newest if x.label == labels[0] and x.p_value is not None), None)
    if step and step.real:
        yield from _changes(section, [x for x in newest if x.real], labels)
    elif step:
        before, after = (whole_percent(section.share(x, step.label)) for x in (step.b, step.a))
        low, high = step.difference.low or 0, step.difference.high or 0
        # The interval is not adjusted, so it can exclude 0 where the test does not.
        strict = f", but p = {step.p_value:.2f} by the stricter test" if low * high > 0 else ""
        yield (
            f"From {section.when(step.b)} to {section.when(step.a)}, {_named(step.label)} went "
            f"from {before} to {after}, which may be chance (a change of "
            f"{points(low)} to {points(high)} points{strict})."
        )


def _comparisons(section: Section, labels: Sequence[str]) -> list[str]:
    """The differences that chance does not explain, the clearest first, or that there are none."""
    tested = [x for x in section.differences if x.p_value is not None]
    if not tested:
        if len(section.measured) < len(section.groups):
            return []
        if section.unit and len(section.periods) == 1:
            only = section.when(section.groups[0].group)
            return [f"All the dates are in {only}, so there is no other {section.unit} to compare."]
        return [f"By {section.title}, too few groups have enough labels to be compared."]
    real = [x for x in tested if x.real]
    if not real:
        what = f"change from one {section.unit} to the next" if section.unit else "difference"
        scope = f"By {section.title}"
        if len(section.measured) < len(section.groups):
            scope += ", among those that are measured"
        return [
            f"{scope}, no {what} is more than chance explains. There may still be one that these "
            "texts and labels are too few to show."
        ]
    real.sort(key=lambda x: (x.label != labels[0], x.p_value))
    found = list(_changes(section, real, labels) if section.unit else _gaps(section, real, labels))
    if len(found) > _MOST_FINDINGS:
        found[_MOST_FINDINGS:] = [
            f"{len(found) - _MOST_FINDINGS:,} more are in the table of the report."
        ]
    return found


def _changes(section: Section, real: list[ShareDifference], labels: Sequence[str]) -> Iterator[str]:
    by_step = defaultdict(list)
    for change in real:
        by_step[tuple(change.a.values())].append(change)
    for changes in by_step.values():
        later, earlier = changes[0].a, changes[0].b
        moves = [
            f"{_named(x.label)} {'rose' if (x.difference.value or 0) > 0 else 'fell'} from "
            f"{whole_percent(section.share(earlier, x.label))} to "
            f"{whole_percent(section.share(later, x.label))}"
            for x in sorted(changes, key=lambda x: labels.index(x.label))
        ]
        start = f"For {section.name(later)}, from" if section.columns else "From"
        yield f"{start} {section.when(earlier)} to {section.when(later)}, {listed(moves)}."


def _gaps(section: Section, real: list[ShareDifference], labels: Sequence[str]) -> Iterator[str]:
    for label in labels:
        if gaps := [x for x in real if x.label == label]:
            widest = max(gaps, key=lambda x: abs(x.difference.value or 0))
            lower, higher = (
                f"{section.name(group)} ({whole_percent(section.share(group, label))})"
                for group in sorted([widest.a, widest.b], key=lambda x: section.share(x, label))
            )
            pairs = len(section.differences) // len(labels)
            others = f" Of the {pairs:,} pairs, {len(gaps):,} differ." if len(gaps) > 1 else ""
            yield f"More {section.noun}s {are(label)} for {higher} than for {lower}.{others}"


def _named(label: str) -> str:
    return label if label[:1].isalpha() else f"the label {label}"


def are(label: str) -> str:
    """What follows "the texts", such as `are negative`."""
    polarity = label.endswith(("negative", "neutral", "positive"))
    return f"are {label}" if polarity else f"have the label “{label}”"
