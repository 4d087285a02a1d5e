"""How well a model may be expected to do on new texts."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from sentikappa.core.agreement import MetricName
from sentikappa.core.results import (
    Caveats,
    Document,
    Estimate,
    KappaEstimate,
    PenalizedEstimate,
    Results,
    Statement,
    SystemResult,
)
from sentikappa.core.verdict import LEAST_COVERAGE
from sentikappa.report.sentences import for_programs

SCORES = {"kappa", "weighted_kappa", "quadratic_kappa", "penalized_kappa", "accuracy", "macro_f1"}


class ConfidenceLevel(Document):
    min_confidence: float
    coverage: float = Field(description="The share of texts that still get a label.")
    accuracy: Estimate = Field(description="Among those texts.")


class ExpectedScores(Caveats):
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

    def unflattered(self) -> Self:
        """Without the scores of a system that answered so few rows that it chose its own test."""
        if self.coverage >= LEAST_COVERAGE:
            return self
        withheld = {"reason": f"It answered only {self.coverage:.0%} of the rows, too few to tell."}
        return self.model_validate(dict(self) | dict.fromkeys(SCORES, withheld))


def expected_from(results: Results, system: SystemResult) -> ExpectedScores:
    """What an experiment measured for one of its systems."""
    verdict, own = results.verdict, list(_own_caveats(results, system))
    expected = ExpectedScores(
        experiment_id=results.experiment_id,
        metric=results.protocol.metric,
        coverage=system.coverage,
        **system.model_dump(include=SCORES),
    )
    if verdict.summary_statements:
        expected.caveat_statements = own + [
            caveat
            for caveat in verdict.caveat_statements
            if caveat.facts.get("system", system.name) == system.name
        ]
        expected.caveats = for_programs(expected.caveat_statements)
    else:  # An experiment from before 0.3.0 has only its sentences.
        expected.caveats = [*for_programs(own), *verdict.caveats]
        expected.with_titles = verdict.with_titles
    return expected


def _own_caveats(results: Results, system: SystemResult) -> Iterator[Statement]:
    protocol, on_all_rows = results.protocol, system.score_on_all_rows
    if system.kind == "trained" and protocol.splitting == "random" and not results.test_set:
        yield Statement.of("scores_of_random_splits")
    if system.coverage < 1 and protocol.unanswered == "exclude" and on_all_rows is not None:
        metric = protocol.metric
        yield Statement.of("scores_of_answered_rows", metric=metric, on_all_rows=on_all_rows)
    if system.zero_share:
        yield Statement.of("no_opinion_scored_as_lower", share=system.zero_share)
