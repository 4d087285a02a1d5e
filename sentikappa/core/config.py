"""How an experiment splits its rows and what its verdict rests on."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from sentikappa.core.agreement import MetricName
from sentikappa.core.dates import DateOrder

Element: TypeAlias = Literal["hashtags", "mentions", "urls"]
Preset: TypeAlias = Literal["thesis", "quick"]
Unanswered: TypeAlias = Literal["exclude", "neutral"]
ScaleChoice: TypeAlias = Literal["native", "polarity"]
Splitting: TypeAlias = Literal["grouped", "random"]

_MANY_ROWS = 5_000


class EvaluationConfig(BaseModel, frozen=True):
    repeats: int = 30
    test_size: float = 0.4
    seed: int = 0
    metric: MetricName = "weighted_kappa"
    unanswered: Unanswered = "exclude"
    scale: ScaleChoice = "native"
    strip: list[Element] = []
    splitting: Splitting = Field(
        "grouped",
        description="`grouped` is stratified, with duplicates on one side; `random` is neither.",
    )
    preset: Preset | None = None
    test_where: str | None = Field(None, description="The condition that the test rows meet.")
    test_dataset_id: str | None = Field(None, description="The dataset that is the test set.")
    split_by: str | None = Field(None, description="A column whose values stay on one side.")
    slice_by: list[str] = Field([], description="Columns that the study `slices` also groups by.")
    date_column: str | None = Field(None, description="What `robustness` orders the rows by.")
    baseline: str | None = Field(None, description="The system that the others should match.")
    margin: float | None = Field(None, description="The loss against it that is acceptable.")
    date_order: DateOrder | None = Field(None, description="How to read dates such as 03/04/2024.")

    @property
    def has_fixed_test_set(self) -> bool:
        return self.test_where is not None or self.test_dataset_id is not None

    @property
    def columns(self) -> list[str]:
        """Those that the splits and the studies read from `Corpus.columns`."""
        return list(dict.fromkeys(filter(None, [self.split_by, self.date_column, *self.slice_by])))


def default_config(
    row_count: int, ordered: bool = True, preset: Preset | None = None
) -> EvaluationConfig:
    """What an experiment does when its request says no more than the preset."""
    if preset == "thesis":
        return EvaluationConfig(
            repeats=1_000, metric="penalized_kappa", splitting="random", preset=preset
        )
    return EvaluationConfig(
        repeats=30 if row_count <= _MANY_ROWS else 10,
        metric="weighted_kappa" if ordered else "kappa",
        preset=preset,
    )
