"""The shares document: computed once, stored, and rendered by every view."""

from pydantic import Field

from sentikappa.core.dates import Unit
from sentikappa.core.intervals import SIGNIFICANCE
from sentikappa.core.results import Document, Estimate, Provenance
from sentikappa.core.shares import MOST_UNREACHED, Population
from sentikappa.datasets.description import Reviewed
from sentikappa.systems.choosing import ChosenSystem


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
        "the week from that Monday), 2024-05, 2024-Q2 or 2024."
    )


class ShareDifference(Document):
    a: dict[str, str] = Field(description="A group. Of two periods, the later.")
    b: dict[str, str]
    label: str
    difference: Estimate = Field(description="The share in `a` minus the share in `b`.")
    p_value: float | None = Field(
        description="Holm-adjusted within the label and the grouping. Null if one is not measured."
    )

    @property
    def real(self) -> bool:
        """Whether it is more than chance explains."""
        return self.p_value is not None and self.p_value < SIGNIFICANCE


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
    weighted_by: list[str] = Field(
        [], description="Columns over which a file's labels were too uneven for one random draw."
    )
    drawn_by_text: bool = Field(False, description="Whether a text's rows were sampled as one.")
    reviewed: Reviewed | None


class ShareEstimates(Document):
    shares_id: str | None = None
    dataset_id: str | None = None
    dataset_version: int | None = None
    dataset_name: str
    labels: list[str]
    ordered: bool
    by: list[str]
    period: Period | None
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
    labels_needed: list[LabelsNeeded] = Field(description="For margins not yet reached.")
    notes: list[str]
    provenance: Provenance

    @property
    def counted(self) -> bool:
        """Whether every row has a label, so that nothing is estimated."""
        return self.labelling.labelled_count == self.overall.row_count

    @property
    def measured(self) -> bool:
        """Whether labels support the overall shares."""
        return self.labelling.unreached_count <= MOST_UNREACHED * self.overall.row_count
