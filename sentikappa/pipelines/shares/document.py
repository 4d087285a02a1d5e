"""The shares document: computed once, stored, and rendered by every view."""

from datetime import date

from pydantic import Field

from sentikappa.core.dates import Unit
from sentikappa.core.intervals import SIGNIFICANCE
from sentikappa.core.results import Document, Estimate, LabellerAgreement, Provenance
from sentikappa.core.shares import MOST_UNREACHED, Population
from sentikappa.datasets.description import Reviewed
from sentikappa.systems.choosing import ChosenSystem

TOPIC, WITHOUT_TOPIC = "topic", "without_topic"
"""In a `group`, the keys for the rows that mention a topic, and for the rest."""


class Period(Document):
    column: str
    unit: Unit


class Shares(Document):
    row_count: int = Field(description="All rows, labelled or not.")
    measured: bool = Field(
        True,
        description="False if no random sample covers over a tenth of the rows. The bounds then "
        "still hold, but each `value` is only a model's guess.",
    )
    sampled_count: int = Field(
        description="Labelled rows that were drawn at random, or all rows if all have a label."
    )
    worth: int = Field(
        description="What they are worth in plain random labels: `sampled_count` × (the width that "
        "they would give alone / this width)², and at most `row_count`."
    )
    shares: dict[str, Estimate] = Field(description="By label, from 0 to 1.")
    net: Estimate | None = Field(
        None, description="The highest label's share minus the lowest's. Null without an order."
    )


class GroupedShares(Shares):
    group: dict[str, str] = Field(
        description="By column, the value as it was written, or the period: 2024-05-27 (a day, or "
        "the week from that Monday), 2024-05, 2024-Q2 or 2024. A topic's has the key `topic`."
    )
    share_of_rows: float | None = Field(
        None, description="Its rows over all rows, or over those of its period. Counted."
    )


class ShareDifference(Document):
    a: dict[str, str] = Field(description="A group. Of two periods, the later.")
    b: dict[str, str] = Field(description="Beside a topic, `without_topic` names the other rows.")
    label: str
    difference: Estimate = Field(description="The share in `a` minus the share in `b`.")
    p_value: float | None = Field(
        description="Holm-adjusted within the label and the grouping. Null if one is not measured."
    )

    @property
    def real(self) -> bool:
        """Whether it is more than chance explains."""
        return self.p_value is not None and self.p_value < SIGNIFICANCE


class Quote(Document):
    index: int
    text: str


class Topic(Document):
    name: str
    words: list[str]
    quotes: list[Quote] = Field(
        description="Up to five different texts that mention it, drawn by the seed from those "
        "likely to have the lowest label."
    )


class MentionChange(Document):
    topic: str
    a: str = Field(description="A period.")
    b: str = Field(description="The one before it that has rows.")
    difference: Estimate = Field(
        description="The topic's `share_of_rows` in `a` minus that in `b`."
    )
    p_value: float = Field(description="Holm-adjusted over all topics and periods.")

    @property
    def real(self) -> bool:
        """Whether it is more than chance explains."""
        return self.p_value < SIGNIFICANCE


class WithoutTopics(Shares):
    """The rows that mention no topic."""

    words: list[str] = Field(description="The commonest in those likely to have the lowest label.")


class LabelsNeeded(Document):
    margin: float = Field(description="The wanted half-width: 0.03 is ±3 points.")
    by: str | None = Field(description="Null for the overall shares; else for each of its groups.")
    size: int | None = Field(
        description="The batch to draw, with that `by`. Null if no batch would do."
    )


class Labelling(Document):
    """Where the labels came from."""

    labelled_count: int
    random_count: int = Field(description="Drawn at random, so that they speak for other rows.")
    outside_count: int = Field(description="Labelled, but not in the sample, or not yet.")
    skipped_count: int = Field(description="Sampled, but left without a label.")
    unreached_count: int = Field(description="Unlabelled rows that no sample speaks for.")
    equal_chances: bool = Field(description="Whether all rows left to chance had the same one.")
    learnt_count: int = Field(
        0, description="Labelled rows that a stored model learnt from, and their copies."
    )
    copied_count: int = Field(0, description="Its unlabelled copies, which are unreached.")
    weighted_by: list[str] = Field(
        [], description="Columns over which a file's labels were too uneven for one random draw."
    )
    drawn_by_text: bool = Field(False, description="Whether a text's rows were sampled as one.")
    reviewed: Reviewed | None
    labellers: LabellerAgreement | None = Field(None, description="Null unless a row had two.")


class ShareEstimates(Document):
    shares_id: str | None = None
    dataset_id: str | None = None
    dataset_version: int | None = None
    dataset_name: str
    labels: list[str]
    ordered: bool
    collapsed_labels: str | None = Field(
        None, description="With `scale: polarity`, which labels each polarity stands for."
    )
    has_targets: bool = Field(False, description="Whether each row has a target of its own.")
    by: list[str]
    period: Period | None
    first_date: date | None = Field(None, description="In the period's column.")
    last_date: date | None = None
    population: Population
    system: ChosenSystem | None = Field(description="Null if no model was needed, or of use.")
    model: str | None = Field(description="The pretrained model that the system builds on.")
    seed: int
    labelling: Labelling
    overall: Shares
    groups: list[GroupedShares] = Field(
        description="For each column of `by`, for all of them together, and for each of those and "
        "the whole by period. The keys of `group` tell these groupings apart."
    )
    differences: list[ShareDifference] = Field(
        description="Between the groups of a grouping, or between neighbouring periods."
    )
    topics: list[Topic] = Field([], description="Their shares are among the `groups`.")
    mention_changes: list[MentionChange] = Field([], description="Between neighbouring periods.")
    without_topics: WithoutTopics | None = None
    labels_needed: list[LabelsNeeded] = Field(description="For margins not yet reached.")
    notes: list[str]
    provenance: Provenance

    @property
    def noun(self) -> str:
        """What a row is called. With targets, a text can have several."""
        return "row" if self.has_targets else "text"

    @property
    def word_list(self) -> dict[str, list[str]]:
        """The topics as a request takes them."""
        return {topic.name: topic.words for topic in self.topics}

    @property
    def counted(self) -> bool:
        """Whether every row has a label, so that nothing is estimated."""
        return self.labelling.labelled_count == self.overall.row_count

    @property
    def measured(self) -> bool:
        """Whether labels support the overall shares."""
        return self.labelling.unreached_count <= MOST_UNREACHED * self.overall.row_count
