"""How an experiment splits its rows and what its verdict rests on."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from sentikappa.core.agreement import MetricName

Element: TypeAlias = Literal["hashtags", "mentions", "urls"]
Preset: TypeAlias = Literal["thesis"]
Unanswered: TypeAlias = Literal["exclude", "neutral"]
ScaleChoice: TypeAlias = Literal["native", "polarity"]
Splitting: TypeAlias = Literal["grouped", "random"]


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
