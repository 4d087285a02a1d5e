"""What the texts are like: readability, hashtags, mentions and links, and misspellings."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field
from scipy import special

from sentikappa.core.arrays import Floats, Rows
from sentikappa.core.config import Element
from sentikappa.core.elements import ELEMENT_NAMES, MARKS, count_elements
from sentikappa.core.findings import Findings
from sentikappa.core.intervals import SIGNIFICANCE, effective_groups
from sentikappa.core.phrasing import percent
from sentikappa.core.progress import Progress
from sentikappa.core.results import Document, Estimate
from sentikappa.evaluation.run import Run
from sentikappa.report.blocks import Block
from sentikappa.report.dot_charts import Dot, dot_chart
from sentikappa.report.tables import Column, ReportTable
from sentikappa.studies import reading_ease
from sentikappa.studies.definition import Study
from sentikappa.studies.traits import ENGLISH_ONLY, traits_of

_ELEMENTS = ELEMENT_NAMES | {"all": "any of the three"}
_MEASURES = {
    "flesch_reading_ease": "Flesch reading ease (higher is easier)",
    "dale_chall": "Dale–Chall (higher is harder)",
    "consensus_grade": "US school grade",
}


class Readability(Document):
    """Means over the texts that have words."""

    flesch_reading_ease: Estimate = Field(description="Higher is easier; 60 to 70 is plain.")
    dale_chall: Estimate = Field(description="Higher is harder; 9 and above is college level.")
    consensus_grade: Estimate = Field(description="The US school grade of most of eight formulas.")


class ElementUse(Document):
    element: Literal[Element, "all"]
    per_text: Estimate
    share_of_texts: float


class TextProfile(Findings):
    name: Literal["text_profile"] = "text_profile"
    language: str
    words_per_text: Estimate = Field(description="Runs of characters between spaces.")
    with_elements: Readability
    without_elements: Readability
    elements: list[ElementUse]
    misspelled_share: Estimate = Field(
        description="A text's share of words that the dictionary lacks, elements aside. Names and "
        "slang count too."
    )


def study(run: Run, progress: Progress) -> TextProfile:
    advance = progress.stage("profiling the texts", 3)
    traits, groups = traits_of(run.system_runner.inputs), run.corpus.groups

    def use(name: Literal[Element, "all"], counts: Floats) -> ElementUse:
        share = float((counts > 0).mean())
        return ElementUse(element=name, per_text=_mean(counts, groups, 0), share_of_texts=share)

    def readability(ease: reading_ease.Ease) -> Readability:
        return Readability(**{name: _mean(x, groups) for name, x in ease._asdict().items()})

    elements = [use(element, count_elements(traits.texts, [element])) for element in MARKS]
    elements.append(use("all", count_elements(traits.texts, MARKS)))
    advance(1)
    misspelled = Estimate(reason=ENGLISH_ONLY)
    whole = bare = Readability(**dict.fromkeys(Readability.model_fields, misspelled))
    if traits.english:
        whole = bare = readability(traits.bare_ease)
        advance(1)
        if elements[-1].share_of_texts:
            whole = readability(reading_ease.ease(traits.texts))
        misspelled = _mean(traits.misspelled, groups, 0, 1)
    profile = TextProfile(
        language=run.system_runner.inputs.language,
        words_per_text=_mean(traits.lengths, groups, 0),
        with_elements=whole,
        without_elements=bare,
        elements=elements,
        misspelled_share=misspelled,
        findings=[],
    )
    profile.findings = [_elements(profile), _language(profile)]
    return profile


def _mean(values: Floats, groups: Rows, least: float = -np.inf, most: float = np.inf) -> Estimate:
    """The mean over rows, with a t interval in which a group of duplicates is one observation."""
    known = ~np.isnan(values)
    if not known.any():
        return Estimate(reason="No text has a word to measure.")
    mean = float(values[known].mean())
    deviations = np.bincount(groups[known], values[known] - mean)
    if np.abs(deviations).max() < 1e-9:
        return Estimate(value=mean, reason="No interval: the value does not vary.")
    freedom = max(effective_groups(groups[known]) - 1, 1)
    error = np.sqrt((1 + 1 / freedom) * (deviations**2).sum()) / known.sum()
    margin = special.stdtrit(freedom, 1 - SIGNIFICANCE / 2) * error
    return Estimate(value=mean, low=max(mean - margin, least), high=min(mean + margin, most))


def _elements(profile: TextProfile) -> str:
    opening = f"A text has {profile.words_per_text.value:,.0f} words on average"
    if not profile.elements[-1].share_of_texts:
        return f"{opening}, and none has a hashtag, a mention or a link."
    hashtags, mentions, urls, _ = (percent(use.share_of_texts) for use in profile.elements)
    return f"{opening}; {hashtags} of rows have a hashtag, {mentions} a mention and {urls} a link."


def _language(profile: TextProfile) -> str:
    ease, misspelled = profile.without_elements.flesch_reading_ease, profile.misspelled_share
    if ease.value is None or misspelled.value is None:
        return f"Readability and spelling were not measured. {ease.reason or misspelled.reason}"
    with_them = ""
    if profile.elements[-1].share_of_texts:
        whole = profile.with_elements.flesch_reading_ease
        with_them = f" without those elements and {whole.value:z.0f} with them"
    return (
        f"Flesch reading ease (higher is easier) is {ease.value:z.0f}{with_them}, and "
        f"{misspelled.value:.1%} of a text's words are not in the dictionary."
    )


def show(found: TextProfile) -> Iterator[Block]:
    yield dot_chart(
        (
            Dot(_ELEMENTS[x.element], x.per_text, aside=f"in {percent(x.share_of_texts)} of rows")
            for x in found.elements
        ),
        "Hashtags, mentions and links per text",
    )
    yield ReportTable(
        "readability",
        "Readability, with and without hashtags, mentions and links",
        [Column("Measure"), Column("With", "estimate", 1), Column("Without", "estimate", 1)],
        [
            [title, getattr(found.with_elements, name), getattr(found.without_elements, name)]
            for name, title in _MEASURES.items()
        ],
    )
    yield ReportTable(
        "elements",
        "Hashtags, mentions and links",
        [Column("Element"), Column("Per text", "estimate"), Column("Rows with any", "share")],
        [[_ELEMENTS[x.element], x.per_text, x.share_of_texts] for x in found.elements],
        folded=True,
    )
    yield ReportTable(
        "words",
        "Length and spelling",
        [Column("Words per text", "estimate", 1), Column("Share not in dictionary", "estimate")],
        [[found.words_per_text, found.misspelled_share]],
        folded=True,
    )


TEXT_PROFILE = Study(
    name="text_profile",
    title="What are the texts like?",
    descriptive=True,
    description="Readability, hashtags, mentions and links per text, and misspellings.",
    document=TextProfile,
    run=study,
    show=show,
    cost=0.2,
    runs_systems=False,
)
