"""What an experiment says about how well a model will do."""

from pydantic import Field

from app.services.context import AppContext
from app.services.experiments import experiments
from app.store import artifacts, jobs
from sentikappa.core.config import EvaluationConfig
from sentikappa.core.results import (
    Document,
    Estimate,
    KappaEstimate,
    PenalizedEstimate,
    Results,
    SystemResult,
)
from sentikappa.experiments.plans import Plan
from sentikappa.systems.choosing import ChosenSystem

_MOST_EXPERIMENTS = 10_000
_SCORES = {
    "coverage",
    "kappa",
    "weighted_kappa",
    "quadratic_kappa",
    "penalized_kappa",
    "accuracy",
    "macro_f1",
}


class Expectation(Document):
    experiment_id: str | None
    coverage: float = Field(description="The share of rows that the system answered.")
    kappa: KappaEstimate
    weighted_kappa: KappaEstimate
    quadratic_kappa: KappaEstimate
    penalized_kappa: PenalizedEstimate
    accuracy: Estimate
    macro_f1: Estimate
    caveats: list[str]


def expectation(results: Results, system: SystemResult) -> Expectation:
    caveats = []
    if system.kind == "trained" and results.protocol.splitting == "random":
        caveats.append(
            "The experiment's random splits let duplicates reach both sides, so new texts may "
            "score lower."
        )
    scores = system.model_dump(include=_SCORES)
    return Expectation(experiment_id=results.experiment_id, caveats=caveats, **scores)


def newest_expectation(
    context: AppContext,
    dataset_id: str,
    chosen: ChosenSystem,
    model: str | None,
    protocol: EvaluationConfig,
) -> Expectation | None:
    """From an experiment that kept duplicates apart and prepared its texts the same way."""
    with context.database.read() as session:
        finished, _ = jobs.newest(
            session,
            experiments.KIND,
            _MOST_EXPERIMENTS,
            0,
            dataset_id=dataset_id,
            status="succeeded",
        )
        for job in finished:
            if (name := _name_in(Plan(**job.plan), chosen, protocol)) is None:
                continue
            results = Results.model_validate_json(artifacts.get(session, job.id, "results"))
            system = next(system for system in results.systems if system.name == name)
            same_gaps = system.coverage == 1 or results.protocol.unanswered == protocol.unanswered
            if same_gaps and system.model == model:
                return expectation(results, system)
    return None


def _name_in(plan: Plan, chosen: ChosenSystem, protocol: EvaluationConfig) -> str | None:
    if plan.protocol.splitting != "grouped" or _reading(plan.protocol) != _reading(protocol):
        return None
    same = (x.name for x in plan.systems if _identity(x) == _identity(chosen))
    return next(same, None)


def _reading(protocol: EvaluationConfig) -> object:
    return protocol.scale, set(protocol.strip), protocol.preset


def _identity(chosen: ChosenSystem) -> object:
    """A cap on calls changes no answer."""
    return chosen.system, chosen.with_cap(0).options
