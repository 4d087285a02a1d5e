"""The results document: computed once, stored, and rendered by every view."""

from typing import Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, JsonValue
from pydantic_core import to_jsonable_python

from sentikappa.core.agreement import MetricName
from sentikappa.core.config import EvaluationConfig
from sentikappa.core.systems import Kind

Decision: TypeAlias = Literal["train", "pretrained", "undecided"]
ScoreMapping: TypeAlias = Literal["polarity", "equal_bands", "sign", "labels", "asked"]


class Document(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, json_schema_serialization_defaults_required=True)


class Estimate(Document):
    """A value with its 95% interval. What is undefined is null, and `reason` says why."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    def negated(self) -> Self:
        """A difference a − b as b − a."""
        value, low, high = (x and -x for x in (self.value, self.high, self.low))
        return self.model_copy(update={"value": value, "low": low, "high": high})


class KappaEstimate(Estimate):
    band: str | None = Field(None, description="Landis and Koch's word for the value.")


class PenalizedEstimate(Estimate):
    chance: float | None = Field(None, description="The pκ of guessing with the same margins.")


class LabelScores(Document):
    label: str
    precision: float | None = Field(description="Null if the label was never predicted.")
    recall: float | None = Field(description="Null if no row has the label.")
    f1: float | None
    fbeta: float | None
    support: int | float = Field(description="Answered rows that have the label.")


class Metrics(Document):
    kappa: KappaEstimate
    weighted_kappa: KappaEstimate
    quadratic_kappa: KappaEstimate
    penalized_kappa: PenalizedEstimate
    accuracy: Estimate
    macro_f1: Estimate
    macro_precision: Estimate
    macro_recall: Estimate
    macro_fbeta: Estimate
    beta: float
    per_class: list[LabelScores]
    confusion_matrix: list[list[float]] = Field(
        description="Rows are true labels. For a trained system, the mean over the test parts."
    )

    def estimate(self, metric: MetricName) -> Estimate:
        estimate: Estimate = getattr(self, metric)
        return estimate


class SystemSummary(Document):
    name: str
    system: str = Field(description="The registered system, where `name` is the user's own.")
    kind: Kind
    options: dict[str, JsonValue]
    model: str | None = Field(
        None, description="The pretrained model behind it, if it has a choice."
    )
    method: str | None = Field(None, description="Such as a chat model's prompt and parameters.")
    setup_digest: str | None = Field(
        None, description="Of the endpoint, the parameters and the asked models behind it, if any."
    )
    coverage: float = Field(description="The share of rows that the system answered.")
    cut_rows: int = Field(0, description="Rows too long for the system to read to the end.")
    unanswered: dict[str, int] = Field(description="The other rows, counted by reason.")
    mapping: ScoreMapping | None = Field(
        description="How a pretrained answer became a label. With `labels` the answers were "
        "uploaded as labels, and with `asked` the system was asked on the dataset's own scale."
    )
    zero_share: float | None = Field(
        description="On two labels: the share of answers that were exactly neutral, and so went "
        "to the lower label."
    )
    seconds: float


class AgainstBaseline(Document):
    """All null without a `baseline`, and for the baseline itself."""

    lead_over_baseline: Estimate | None = Field(
        None, description="This system less the baseline, on the rows that both answered."
    )
    no_worse: bool | None = Field(
        None,
        description="True if the lead's lower bound is above −`margin`, also on all rows and with "
        "any label that the texts state taken out. False if its upper bound is below −`margin`. "
        "Otherwise null.",
    )
    smallest_margin: float | None = Field(
        None, description="The smallest `margin` at which `no_worse` would be true."
    )
    labels_to_decide: int | None = Field(
        None,
        description="While `no_worse` is undecided: about how many labelled rows in all would "
        "decide it four times in five, if the true lead is as measured. With a fixed test set, "
        "test rows.",
    )


class SystemResult(AgainstBaseline, Metrics, SystemSummary):
    score_on_all_rows: float | None = Field(
        None,
        description="The verdict's metric with unanswered rows counted as neutral, or as the "
        "commonest label if labels have no order. The leader is chosen by this.",
    )


class Comparison(Document):
    a: str
    b: str
    metric: MetricName
    difference: Estimate = Field(description="a − b, on the rows that both answered.")
    p_value: float | None = Field(description="Two-sided, Holm-adjusted over all pairs.")
    difference_on_all_rows: Estimate | None = Field(
        None, description="With unanswered rows filled in. Null where both answered every row."
    )
    p_value_on_all_rows: float | None = None


class Statement(Document):
    """What a sentence says, apart from its words, which `report/sentences.py` holds."""

    code: str
    facts: dict[str, JsonValue] = Field(description="The systems and figures that it names.")

    @classmethod
    def of(cls, code: str, **facts: object) -> Self:
        return cls(code=code, facts=to_jsonable_python(facts))


class Caveats(Document):
    caveats: list[str] = []
    caveat_statements: list[Statement] = Field(
        [], description="Each caveat as a code and facts. Empty if stored before 0.3.0."
    )
    with_titles: dict[str, str] = Field(
        {}, description="The sentences again, with systems' titles in place of their names."
    )


class Verdict(Caveats):
    decision: Decision | None = Field(description="Null when only one kind of system ran.")
    best: list[str] = Field(description="The leader, then those that cannot be told from it.")
    summary: str = ""
    summary_statements: list[Statement] = Field(
        [], description="The summary as codes and facts. Empty if stored before 0.3.0."
    )
    against_baseline: list[str] = Field(
        [], description="With a `baseline`: whether each other system is no worse, best first."
    )
    baseline_statements: list[Statement] = Field([], description="Those as codes and facts.")


class Provenance(Document):
    data_sha256: str
    versions: dict[str, str]


class DatasetVersion(Document):
    name: str
    version: int
    sha256: str


class FixedTestCounts(Document):
    training_rows: int
    test_rows: int
    copies: int = Field(description="Test rows that copy a training row. They are scored too.")


class LabelInText(Document):
    """Texts that state their own label, and the run again with those words taken out."""

    rows: int
    example: str = Field(description="The commonest wording, such as `Five Stars`.")
    scores_without: dict[str, Estimate] = Field(
        description="By system, on the verdict's metric. Paid and uploaded ones are not rerun."
    )
    decision_without: Decision | None


class LabelMatch(Document):
    """How well two sets of labels for the same rows agree."""

    row_count: int = Field(description="Rows that both labelled.")
    kappa: Estimate
    weighted_kappa: Estimate
    accuracy: Estimate = Field(description="The share of those rows on which they agree.")


class LabellerPair(LabelMatch):
    a: str
    b: str


class LabellerAgreement(Document):
    labellers: list[str]
    row_count: int = Field(description="Rows with two labels or more.")
    disagreed_count: int = Field(description="Those of them whose labels differ.")
    disputed_count: int = Field(description="Those of these that `final` has not settled.")
    alpha: Estimate = Field(description="Krippendorff's α, ordinal. Null if labels have no order.")
    nominal_alpha: Estimate
    pairs: list[LabellerPair]


class Scores(Document):
    ordered: bool = Field(True, description="False for labels that have no order.")
    test_set: FixedTestCounts | None = Field(None, description="Null under repeated splits.")
    label_in_text: LabelInText | None = None
    systems: list[SystemResult]
    comparisons: list[Comparison]
    verdict: Verdict


class Setting(Document):
    format_version: Literal[1] = 1
    experiment_id: str | None = Field(description="Null where the run was not stored.")
    dataset_id: str | None
    dataset_version: int | None = Field(1, description="Null where the dataset is not stored.")
    test_dataset: DatasetVersion | None = Field(
        None, description="Where the test rows are from, if not from the dataset itself."
    )
    labels: list[str]
    protocol: EvaluationConfig
    row_count: int
    notes: list[str] = Field(description="What was left out of the run, and why.")
    provenance: Provenance
    labellers: LabellerAgreement | None = Field(
        None, description="How well the labellers agree, where some rows have several."
    )


class Results(Scores, Setting):
    def system(self, name: str) -> SystemResult:
        """The scores of the system that has this name in the run."""
        return {system.name: system for system in self.systems}[name]

    def stored_json(self) -> str:
        """Without the verdict's sentences, which are made from its statements on reading."""
        sentences = {"summary", "caveats", "against_baseline", "with_titles"}
        return self.model_dump_json(exclude={"verdict": sentences})
