"""What a user may ask of a batch."""

from typing import Annotated, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, model_validator

from sentikappa.core.dates import DateOrder
from sentikappa.core.values import value_key
from sentikappa.pipelines.shares.plans import AskedPeriod
from sentikappa.schemas import Id, Request
from sentikappa_service.services.labels.labels import Labeller

Kind: TypeAlias = Literal["sample", "second_opinion", "disputes", "review"]

MOST_ROWS = 100_000
SETTLING_KINDS = ("disputes", "review")
"""The kinds that the labeller `final` answers."""

_DEFAULT_OVERLAP = 0.2


def smallest_size(group_count: int) -> int:
    """Of a batch by so many groups. It takes two labels for a group to show its own spread."""
    return 2 * group_count if group_count > 1 else 1


class BatchRequest(Request):
    size: int = Field(ge=1, le=MOST_ROWS, description="How many rows; fewer if fewer are left.")
    by: Annotated[list[str], BeforeValidator(lambda x: [x] if isinstance(x, str) else x or [])] = (
        Field([], max_length=10, description="Columns whose groups are to be sampled equally.")
    )
    period: AskedPeriod = Field(
        None, description="To sample equally from each day, week, month, quarter or year."
    )
    date_order: DateOrder | None = Field(
        None, description="How to read 03/04/2024, if no other date in the column settles it."
    )
    labellers: Annotated[list[Labeller], BeforeValidator(lambda x: x or [])] = Field(
        [], max_length=100, description="Who shares the rows out. By default, anyone may label."
    )
    overlap: float | None = Field(
        None,
        ge=0,
        description="The share of the rows that go to all `labellers`, to measure their "
        "agreement: 0.2 by default, and 1 for all. Above 1, it is a number of rows.",
    )
    kind: Kind = Field(
        "sample",
        description="`second_opinion` takes random labelled rows, for someone who has not labelled "
        "them. `disputes` takes the disputed rows. `review` takes those that an experiment's model "
        "most firmly contradicts, mixed with random ones. The labeller `final` answers those two.",
    )
    experiment_id: Id | None = Field(None, description="For a `review`.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        overlap = self.overlap or 0
        if len(set(map(value_key, self.labellers))) < len(self.labellers):
            raise ValueError("A labeller is named twice")
        if overlap and len(self.labellers) < 2:
            raise ValueError("An overlap needs two labellers or more")
        if overlap > self.size or (overlap > 1 and not float(overlap).is_integer()):
            raise ValueError("The overlap must be a share up to 1, or a number of the batch's rows")
        if self.kind != "sample" and (self.by or self.period):
            raise ValueError("Groups and periods are only for a sample")
        if self.kind in SETTLING_KINDS and self.labellers:
            raise ValueError("Labellers are only for a sample or a second opinion")
        if (self.kind == "review") != (self.experiment_id is not None):
            raise ValueError("A review, and only a review, needs an experiment")
        return self

    @property
    def shared(self) -> float:
        """The share of the rows that go to all labellers."""
        if self.overlap is None:
            return _DEFAULT_OVERLAP if len(self.labellers) > 1 else 0
        return self.overlap / self.size if self.overlap > 1 else self.overlap
