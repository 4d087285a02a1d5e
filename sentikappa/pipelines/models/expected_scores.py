"""How well a model may be expected to do on new texts."""

from typing import Self

from pydantic import Field

from sentikappa.core.agreement import SYMBOLS, MetricName
from sentikappa.core.results import (
    Document,
    Estimate,
    KappaEstimate,
    PenalizedEstimate,
    Results,
    SystemResult,
)
from sentikappa.core.verdict import LEAST_COVERAGE

SCORES = {"kappa", "weighted_kappa", "quadratic_kappa", "penalized_kappa", "accuracy", "macro_f1"}


class ConfidenceLevel(Document):
    min_confidence: float
    coverage: float = Field(description="The share of texts that still get a label.")
    accuracy: Estimate = Field(description="Among those texts.")


class ExpectedScores(Document):
    experiment_id: str | None = Field(description="Null for the model's own cross-validation.")
    metric: MetricName | None = Field(None, description="What the experiment's verdict rests on.")
    coverage: float = Field(description="The share of rows that the system answered.")
    kappa: KappaEstimate
    weighted_kappa: KappaEstimate
    quadratic_kappa: KappaEstimate
    penalized_kappa: PenalizedEstimate
    accuracy: Estimate
    macro_f1: Estimate
    by_confidence: list[ConfidenceLevel] = Field(
        [], description="How accuracy rises as a trained model answers fewer texts."
    )
    caveats: list[str]
    with_titles: dict[str, str] = Field(
        {}, description="The verdict's sentences, as pages word them."
    )

    def unflattered(self) -> Self:
        """Without the scores of a system that answered so few rows that it chose its own test."""
        if self.coverage >= LEAST_COVERAGE:
            return self
        withheld = {"reason": f"It answered only {self.coverage:.0%} of the rows, too few to tell."}
        return self.model_validate(dict(self) | dict.fromkeys(SCORES, withheld))


def expected_from(results: Results, system: SystemResult) -> ExpectedScores:
    """What an experiment measured for one of its systems."""
    caveats, scores = [], system.model_dump(include=SCORES)
    if system.kind == "trained" and results.protocol.splitting == "random":
        caveats.append(
            "The experiment's random splits let duplicates reach both sides, so new texts may "
            "score lower."
        )
    on_all = system.score_on_all_rows
    if system.coverage < 1 and results.protocol.unanswered == "exclude" and on_all is not None:
        caveats.append(
            "The scores are of the rows that it answered. With a guess for each of the others, "
            f"its {SYMBOLS[results.protocol.metric]} was {on_all:z.2f}."
        )
    if system.zero_share:
        caveats.append(
            f"It found no opinion in {system.zero_share:.0%} of the texts. These scores count "
            "them as the lower label, where the model gives them none."
        )
    return ExpectedScores(
        experiment_id=results.experiment_id,
        metric=results.protocol.metric,
        coverage=system.coverage,
        caveats=[*caveats, *results.verdict.caveats],
        with_titles=results.verdict.with_titles,
        **scores,
    )
