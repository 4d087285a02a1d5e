"""What a user may ask of an experiment."""

from typing import Annotated

from pydantic import Field

from sentikappa.core.agreement import MetricName
from sentikappa.core.config import Element, Preset, ScaleChoice, Splitting, Unanswered
from sentikappa.core.dates import DateOrder
from sentikappa.errors import InvalidInput
from sentikappa.schemas import Id, Name, Request
from sentikappa.studies.registry import STUDIES
from sentikappa.systems.choosing import SystemChoice

SliceBy = Annotated[
    list[Id], Field(max_length=10, description="Columns that the study `slices` also groups by.")
]


class ExperimentOptions(Request):
    systems: list[SystemChoice] | None = Field(
        None,
        min_length=1,
        max_length=16,
        description="Names, or objects with a `name` and options. Also `uploaded:NAME`, "
        "`column:NAME` and `model:ID`. By default random_forest, linear, hybrid, vader, textblob "
        "and zero_shot. A paid or remote system runs only if you name it.",
    )
    preset: Preset | None = Field(
        None,
        description="`quick` leaves out the language models: no download, and about a second. "
        "`thesis` is the protocol of Blanco Morago (2021), with Watson where that is configured. "
        "Fields given beside it win.",
    )
    repeats: int | None = Field(
        None, ge=1, description="How many splits. By default 30, or 10 above 5,000 rows."
    )
    test_size: float = Field(
        0.4, gt=0, lt=1, description="The share of rows that each split tests."
    )
    seed: int = Field(0, ge=0, lt=2**63, description="The same seed gives the same numbers.")
    metric: MetricName | None = Field(
        None,
        description="What the verdict rests on. By default weighted_kappa, or kappa for labels "
        "with no order.",
    )
    unanswered: Unanswered = Field(
        "exclude", description="Leave a system's unanswered rows out, or count them as neutral."
    )
    scale: ScaleChoice = Field(
        "native", description="`polarity` collapses the labels to negative, neutral and positive."
    )
    strip: list[Element] = Field([], description="Elements to remove before any system reads.")
    splitting: Splitting | None = Field(
        None,
        description="By default `grouped`: stratified, with copies kept on one side. "
        "`random` is neither, and flatters trained systems.",
    )
    test_where: str | None = Field(
        None,
        max_length=1_000,
        description="`column=value`, or a range of numbers or dates such as `date>=2024-05-01`: "
        "test on these rows, and train once on the others.",
    )
    split_by: Id | None = Field(
        None, description="A column, such as the author, whose values stay on one side of a split."
    )
    baseline: Name | None = Field(
        None,
        description="One of the systems, such as the one that you want to replace. With `margin`, "
        "each other system's `no_worse` says whether it is as good.",
    )
    margin: float | None = Field(
        None,
        ge=0,
        le=1,
        description="The loss in the metric, against `baseline`, that you would accept, such as "
        "0.05.",
    )
    analyses: list[str] = Field([], description="Studies to run as well, by name, or `all`.")
    slice_by: SliceBy = Field([])
    date_column: Id | None = Field(
        None, description="What `robustness` orders the rows by. By default the first with dates."
    )
    date_order: DateOrder | None = Field(
        None, description="How to read 03/04/2024, if no other date in the column settles it."
    )


def study_names(asked: list[str]) -> list[str]:
    """In the registry's order, each once."""
    for name in asked:
        if name != "all" and name not in STUDIES:
            raise InvalidInput(
                f"There is no study '{name[:50]}'.",
                f"$analyses takes {', '.join(STUDIES)} or all.",
                code="unknown_study",
                field="analyses",
            )
    return [name for name in STUDIES if name in asked or "all" in asked]
