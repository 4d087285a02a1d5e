"""The methods paragraph for shares. Each sentence appears only if the run did what it says."""

from collections.abc import Iterator

from sentikappa.core.phrasing import counted, figure, listed
from sentikappa.core.results import LabellerAgreement
from sentikappa.evaluation.titles import title_of
from sentikappa.pipelines.shares.cross_prediction import FOLDS
from sentikappa.pipelines.shares.document import TOPIC, ShareEstimates
from sentikappa.systems.choosing import ChosenSystem


def methods(estimates: ShareEstimates) -> str:
    if not estimates.labelling.labelled_count:
        return " ".join([*_without_labels(estimates), *_topics(estimates), _software(estimates)])
    return " ".join(
        [*_labels(estimates), *_model(estimates), *_topics(estimates), *_inference(estimates)]
    )


def _without_labels(estimates: ShareEstimates) -> Iterator[str]:
    yield (
        f"None of the {counted(estimates.overall.row_count, estimates.noun)} from "
        f"“{estimates.dataset_name}” had a label, so we measured no label's share."
    )


def _labels(estimates: ShareEstimates) -> Iterator[str]:
    labelling, period = estimates.labelling, estimates.period
    groupings = [*estimates.by, *([f"{period.unit} (column “{period.column}”)"] if period else [])]
    yield (
        f"We measured the share of each label ({', '.join(estimates.labels)}) among "
        f"{counted(estimates.overall.row_count, estimates.noun)} from “{estimates.dataset_name}”"
        + (f", overall and by {listed(groupings)}." if groupings else ".")
    )
    if estimates.has_targets:
        yield "A row is a text with one of its targets."
    if estimates.collapsed_labels:
        yield f"The labels were grouped by polarity ({estimates.collapsed_labels})."
    if estimates.counted:
        yield f"Every {estimates.noun} had a label."
    else:
        if labelling.random_count:
            chances = "equal probability"
            if not labelling.equal_chances:
                chances = "known, unequal probabilities and weighted by their inverse"
            drawn = counted(labelling.random_count, estimates.noun)
            yield f"We labelled a random sample of {drawn}, drawn with {chances}."
        if labelling.weighted_by:
            yield f"The sample was post-stratified by {listed(labelling.weighted_by)}."
        if labelling.drawn_by_text:
            yield "A text's rows and copies had been sampled together, and count as one cluster."
        if others := labelling.labelled_count - labelling.random_count:
            yield f"A further {counted(others, 'label')} stood for no other text."
        if open_count := labelling.skipped_count + labelling.unreached_count:
            yield (
                f"The bounds allow any label for {counted(open_count, 'text')} that had been "
                "skipped or that the sample did not cover."
            )
    if labelling.labellers:
        yield from _labellers(labelling.labellers, estimates)
    if reviewed := labelling.reviewed:
        yield (
            f"A review of {counted(reviewed.row_count, 'text')}, chosen partly by a model's "
            f"disagreement, changed {counted(reviewed.changed, 'label')}."
        )


def _labellers(agreement: LabellerAgreement, estimates: ShareEstimates) -> Iterator[str]:
    ordinal = f"ordinal α {figure(agreement.alpha)} and " if estimates.ordered else ""
    own_scale = ", on the labels as they were given" if estimates.collapsed_labels else ""
    yield (
        f"On the {counted(agreement.row_count, estimates.noun)} with two labels or more, the "
        f"{len(agreement.labellers)} labellers reached Krippendorff's {ordinal}nominal α "
        f"{figure(agreement.nominal_alpha)}{own_scale}."
    )
    if not agreement.disagreed_count:
        yield "They disagreed on none."
        return
    ways = []
    if settled := agreement.disagreed_count - agreement.disputed_count:
        ways.append(f"a final label settled {settled:,}")
    if agreement.disputed_count:
        ways.append(
            f"{agreement.disputed_count:,} took the most frequent label, with ties broken at random"
        )
    yield f"They disagreed on {agreement.disagreed_count:,}: {listed(ways)}."


def _topics(estimates: ShareEstimates) -> Iterator[str]:
    if estimates.topics:
        yield (
            f"A text mentions a topic if it has one of that topic's words "
            f"({counted(len(estimates.topics), 'topic')}). Mentions were counted on all texts."
        )
    if any(TOPIC in x.a and x.p_value is not None for x in estimates.differences):
        yield "Each topic's labels were compared with those of the texts that lack it."
    if estimates.mention_changes:
        yield (
            "Changes in mentions have Newcombe's score intervals, with a text's rows and copies as "
            "one cluster, and p-values adjusted by Holm's method over all topics and periods."
        )


def _model(estimates: ShareEstimates) -> Iterator[str]:
    if (system := estimates.system) is None:
        if estimates.labelling.random_count and not estimates.counted:
            yield "A share is the weighted mean of the sample, with Wilson's 95% interval."
        return
    yield _stored(estimates) if system.reference.origin == "model" else _trained(estimates, system)
    yield (
        "A share is the mean probability plus the mean error on the sample: the difference "
        "estimator (Särndal, Swensson and Wretman, 1992), also known as prediction-powered "
        "inference, which does not rely on the model being right. The 95% intervals are Wilson's, "
        "on the effective sample size."
    )


def _trained(estimates: ShareEstimates, system: ChosenSystem) -> str:
    asked = [x.definition.name for x in system.involved[1:]]
    asked += map(str, system.learns_from_given)
    parts = [f"built on {estimates.model}"] if estimates.model else []
    parts += [f"informed by {listed(map(title_of, asked))}"] if asked else []
    return (
        f"Each text's label probabilities were cross-predicted in {FOLDS} folds (Zrnic and Candès, "
        f"2024) by the classifier {', '.join([system.system, *parts])}, and calibrated "
        "out of fold" + (" and by group." if estimates.by or estimates.period else ".")
    )


def _stored(estimates: ShareEstimates) -> str:
    built = f", built on {estimates.model}," if estimates.model else ""
    sentence = (
        f"Each text's label probabilities came from a classifier{built} that had been trained "
        "earlier, and were recalibrated on the sample out of fold."
    )
    if learnt := estimates.labelling.learnt_count:
        sentence += (
            f" The {counted(learnt, 'labelled text')} that it had learnt from, or that copied "
            "those, were left out of the sample."
        )
    return sentence


def _inference(estimates: ShareEstimates) -> Iterator[str]:
    if estimates.population == "wider":
        yield (
            "The 95% intervals treat the texts as a random sample of a wider population, in which "
            "a text's rows and copies are one cluster."
        )
    else:
        yield "The shares describe these texts, not a wider population."
    if estimates.differences:
        yield (
            "Differences between groups and between neighbouring periods treat the texts as "
            "draws from a wider population, with a text's rows and copies as one cluster. They "
            "have Newcombe's score intervals on the effective sizes (Kish, 1965), and two-sided "
            "p-values adjusted by Holm's method within each label and grouping."
        )
    yield "The labels were taken as correct."
    yield _software(estimates)


def _software(estimates: ShareEstimates) -> str:
    version = estimates.provenance.versions["sentikappa"]
    return f"We used sentikappa {version}, with seed {estimates.seed}."
