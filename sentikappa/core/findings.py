"""The documents that studies give: computed once, stored, and rendered by every view."""

from typing import Literal, TypeAlias

from pydantic import Field

from sentikappa.core.agreement import MetricName
from sentikappa.core.config import Element
from sentikappa.core.intervals import SIGNIFICANCE
from sentikappa.core.results import Document, Estimate
from sentikappa.core.systems import Kind


class Findings(Document):
    findings: list[str] = Field(description="What the numbers show, in plain words.")
    evidence: bool = Field(False, description="Whether any finding is more than chance explains.")
    caveats: list[str] = Field([], description="What the verdict should mention.")
    reason: str | None = Field(None, description="Why the study has no numbers, if it has none.")


class Effect(Estimate):
    """A difference. Its interval stands alone; its p-value allows for the study's other tests."""

    p_value: float | None = Field(None, description="Two-sided against 0, Holm-adjusted.")

    @property
    def sign(self) -> int:
        """1 or −1 where chance does not explain the difference, else 0."""
        if self.value is None or self.p_value is None or self.p_value >= SIGNIFICANCE:
            return 0
        return 1 if self.value > 0 else -1


class LeaderComparison(Findings):
    """A study of the leading system of each kind."""

    metric: MetricName
    trained: str | None = Field(description="The leading trained system, if any has a score.")
    pretrained: str | None = Field(description="The leading pretrained system, likewise.")


class Standing(Document):
    """The two leaders on some rows."""

    rows: int = Field(description="How many rows were scored.")
    trained: Estimate
    pretrained: Estimate
    lead: Effect = Field(description="Trained − pretrained.")


class CurvePoint(Document):
    size: int = Field(description="Training rows.")
    share: float = Field(description="Of the corpus.")
    train: Estimate
    test: Estimate


class Curve(Document):
    system: str
    points: list[CurvePoint]
    gain: Effect = Field(description="Of the last point over the one with about half its rows.")
    rising: bool | None = Field(description="False is no evidence of a rise; null is no test.")


class Level(Document):
    system: str
    score: Estimate


class BreakEven(Document):
    trained: str
    pretrained: str
    status: Literal["passes", "undecided", "behind"] = Field(description="At the largest size.")
    labels: Estimate = Field(
        description="Training rows at which the trained system draws level for good. Never "
        "extrapolated: what lies outside the sizes tried is null, and `reason` says on which side. "
        "Unless `status` is `passes`, the crossing may be chance."
    )
    lead: Effect = Field(description="Trained − pretrained at the largest size.")

    @property
    def passes(self) -> bool:
        """Otherwise any crossing of the curves may be chance, and no view shows `labels`."""
        return self.status == "passes"


class LearningCurve(Findings):
    name: Literal["learning_curve"] = "learning_curve"
    metric: MetricName
    repeats: int = 0
    curves: list[Curve] = Field([])
    levels: list[Level] = Field([], description="The pretrained systems.")
    break_even: list[BreakEven] = Field([])


class AblatedSystem(Document):
    system: str
    kind: Kind
    score: Estimate = Field(description="Without the elements.")
    change: Effect = Field(description="Without − with.")


class Removal(Document):
    removed: Literal[Element, "all"]
    rows_changed: int
    systems: list[AblatedSystem]
    lead: Estimate = Field(description="Trained − pretrained, without the elements.")
    lead_change: Effect = Field(description="Without − with.")


class Ablation(LeaderComparison):
    name: Literal["ablation"] = "ablation"
    repeats: int
    lead: Estimate = Field(description="Trained − pretrained, with nothing removed.")
    removals: list[Removal]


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


class Slice(Standing):
    by: Literal[Element, "readability", "misspelling", "length", "target"]
    slice: str
    contrast: Effect = Field(description="The lead here − the lead on all other rows.")


class Slices(LeaderComparison):
    name: Literal["slices"] = "slices"
    slices: list[Slice] = Field([])
    left_out: dict[str, str] = Field({}, description="Ways of slicing that do not apply, and why.")


CheckName: TypeAlias = Literal["later_rows", "unseen_targets", "no_shared_phrases"]


class Check(Standing):
    check: CheckName
    change: Effect = Field(
        description="In the lead, or without a pretrained system in the trained score. Against the "
        "usual splits; for `no_shared_phrases`, against the test rows that do share one."
    )
    against: Standing | None = Field(description="What `change` is measured from.")
    reason: str | None = Field(None, description="Why the check was not made.")


class Robustness(LeaderComparison):
    name: Literal["robustness"] = "robustness"
    usual: Standing | None = Field(None, description="Under the experiment's own splits.")
    checks: list[Check] = Field([])


class Example(Document):
    index: int = Field(description="The row's position in the dataset.")
    text: str = Field(description="Shortened.")
    label: str = Field(description="The true label, which the trained system gave too.")
    pretrained_label: str


class Term(Document):
    term: str
    texts: int = Field(description="Texts that hold it, copies and near copies aside.")
    pull: float = Field(description="Their mean label, from −1 to 1, less that of the corpus.")
    everyday: float | None = Field(description="VADER's score of the term alone. English only.")
    surprise: float = Field(
        description="Their mean label less that of texts which the pretrained system reads alike. "
        "Being picked from many terms, it tends to be overstated."
    )
    p_value: float = Field(description="An upper bound, Holm-adjusted over all terms tested.")
    established: bool = Field(description="Whether p < .05. The other terms are only leads.")
    examples: list[Example] = Field(
        description="Held-out rows that the trained system got right and the pretrained one wrong."
    )


class ContextTerms(LeaderComparison):
    name: Literal["context"] = "context"
    terms_tested: int
    terms: list[Term] = Field(description="Strongest first.")


AnyFindings: TypeAlias = LearningCurve | Ablation | TextProfile | Slices | Robustness | ContextTerms
