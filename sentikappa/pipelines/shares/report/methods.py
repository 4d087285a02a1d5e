"""The methods paragraph for shares. Each sentence appears only if the run did what it says."""

from collections.abc import Iterator

from sentikappa.core.phrasing import counted, listed
from sentikappa.evaluation.titles import title_of
from sentikappa.pipelines.shares.cross_prediction import FOLDS
from sentikappa.pipelines.shares.document import ShareEstimates


def methods(estimates: ShareEstimates) -> str:
    return " ".join([*_labels(estimates), *_model(estimates), *_inference(estimates)])


def _labels(estimates: ShareEstimates) -> Iterator[str]:
    labelling, period = estimates.labelling, estimates.period
    groupings = [*estimates.by, *([f"{period.unit} (column “{period.column}”)"] if period else [])]
    yield (
        f"We measured the share of each label ({', '.join(estimates.labels)}) among "
        f"{counted(estimates.overall.row_count, 'text')} from “{estimates.dataset_name}”"
        + (f", overall and by {listed(groupings)}." if groupings else ".")
    )
    if estimates.counted:
        yield "Every text had a label."
    else:
        if labelling.random_count:
            chances = "equal probability"
            if not labelling.equal_chances:
                chances = "known, unequal probabilities and weighted by their inverse"
            drawn = counted(labelling.random_count, "text")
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
    if reviewed := labelling.reviewed:
        yield (
            f"A review of {counted(reviewed.row_count, 'text')}, chosen partly by a model's "
            f"disagreement, changed {counted(reviewed.changed, 'label')}."
        )


def _model(estimates: ShareEstimates) -> Iterator[str]:
    if (system := estimates.system) is None:
        if estimates.labelling.random_count and not estimates.counted:
            yield "A share is the weighted mean of the sample, with Wilson's 95% interval."
        return
    asked = [x.definition.name for x in system.involved[1:]]
    asked += map(str, system.learns_from_given)
    parts = [f"built on {estimates.model}"] if estimates.model else []
    parts += [f"informed by {listed(map(title_of, asked))}"] if asked else []
    yield (
        f"Each text's label probabilities were cross-predicted in {FOLDS} folds (Zrnic and Candès, "
        f"2024) by the classifier {', '.join([system.system, *parts])}, and calibrated "
        "out of fold" + (" and by group." if estimates.groups else ".")
    )
    yield (
        "A share is the mean probability plus the mean error on the sample: the difference "
        "estimator (Särndal, Swensson and Wretman, 1992), also known as prediction-powered "
        "inference, which does not rely on the model being right. The 95% intervals are Wilson's, "
        "on the effective sample size."
    )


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
    version = estimates.provenance.versions["sentikappa"]
    yield f"We used sentikappa {version}, with seed {estimates.seed}."
