"""What the shares say, in plain words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sentikappa.core.phrasing import counted, listed
from sentikappa.pipelines.shares.document import ShareDifference, ShareEstimates
from sentikappa.pipelines.shares.report.sections import Section, leading_labels

_MOST_FINDINGS = 6
_VAGUE = 0.25
"""A share whose interval is wider than this is not headlined as one figure."""


def whole_percent(share: float | None) -> str:
    """Rounding never turns some into none, or most into all."""
    share = share or 0
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def lacks_a_sample(estimates: ShareEstimates) -> bool:
    """Whether so many rows could have any label that no share should be quoted."""
    return estimates.labelling.unreached_count > estimates.overall.row_count / 10


def headline(estimates: ShareEstimates) -> str:
    if lacks_a_sample(estimates):
        return "Label a random sample before you quote these shares"
    label = leading_labels(estimates)[0]
    share = estimates.overall.shares[label]
    if estimates.system and (share.high or 0) - (share.low or 0) > _VAGUE:
        bounds = f"{whole_percent(share.low)} and {whole_percent(share.high)}"
        return f"Between {bounds} of the texts {_are(label)}"
    about = "About " * bool(estimates.system)
    return f"{about}{whole_percent(share.value)} of the texts {_are(label)}"


def opening(estimates: ShareEstimates) -> str:
    overall, labelling, label = estimates.overall, estimates.labelling, leading_labels(estimates)[0]
    share, texts = overall.shares[label], counted(overall.row_count, "text")
    between = f"between {whole_percent(share.low)} and {whole_percent(share.high)}"
    if lacks_a_sample(estimates):
        return (
            f"Of the {texts}, {labelling.unreached_count:,} have no label, and no random sample "
            f"covers them. All that the labels show is that {between} {_are(label)}. The single "
            "figures below are a model's guess."
        )
    wider = estimates.population == "wider"
    if estimates.system is None:
        also = f" Among all texts like them, the share is likely {between}." * wider
        return f"All {texts} have a label, so their shares are counted, not estimated.{also}"
    among = "all texts like these" if wider else f"all {texts}"
    sentences = [f"Among {among}, the share is likely {between}."]
    if labelling.random_count:
        sentences.append(
            f"That rests on {counted(labelling.random_count, 'label')} drawn at random, and on a "
            "model whose errors they correct."
        )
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


def summary(sections: Sequence[Section], labels: Sequence[str]) -> list[str]:
    """The first finding of each column, and of the periods."""
    plain = [x for x in sections if len(x.columns) + bool(x.unit) == 1]
    return [findings(x, labels)[0] for x in sorted(plain, key=lambda x: not x.unit)]


def findings(section: Section, labels: Sequence[str]) -> list[str]:
    """The differences that chance does not explain, the clearest first, or that there are none."""
    real = sorted((x for x in section.differences if x.real), key=lambda x: x.p_value or 0)
    if not real:
        what = f"change from one {section.unit} to the next" if section.unit else "difference"
        if all(x.p_value is None for x in section.differences):
            return [f"By {section.title}, too few groups have enough labels to be compared."]
        return [
            f"By {section.title}, no {what} is more than chance explains. There may still be one "
            "that these texts and labels are too few to show."
        ]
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
        week = "the week of " * (section.unit == "week")
        span = f"{week}{section.period(earlier)} to {week}{section.period(later)}"
        yield f"{start} {span}, {listed(moves)}."


def _gaps(section: Section, real: list[ShareDifference], labels: Sequence[str]) -> Iterator[str]:
    for label in labels:
        if gaps := [x for x in real if x.label == label]:
            widest = max(gaps, key=lambda x: abs(x.difference.value or 0))
            lower, higher = (
                f"{section.name(group)} ({whole_percent(section.share(group, label))})"
                for group in sorted([widest.a, widest.b], key=lambda x: section.share(x, label))
            )
            pairs = len(section.differences) // len(labels)
            others = f" Of the {pairs:,} pairs, {len(gaps):,} differ." * (len(gaps) > 1)
            yield f"More texts {_are(label)} for {higher} than for {lower}.{others}"


def _named(label: str) -> str:
    return label if label[:1].isalpha() else f"the label {label}"


def _are(label: str) -> str:
    polarity = label.endswith(("negative", "neutral", "positive"))
    return f"are {label}" if polarity else f"have the label “{label}”"
