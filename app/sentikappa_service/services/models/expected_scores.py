"""Finding the experiment that says how well a model will do."""

from sentikappa.core.config import EvaluationConfig
from sentikappa.core.results import Results
from sentikappa.pipelines.experiments.plans import Plan
from sentikappa.pipelines.models.expected_scores import ExpectedScores, expected_from
from sentikappa.pipelines.models.plans import ModelPlan
from sentikappa.systems.choosing import ChosenSystem
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.results.results import EXPERIMENT
from sentikappa_service.store import artifacts, jobs

_MOST_EXPERIMENTS = 10_000


def newest_expected(context: AppContext, dataset_id: str, plan: ModelPlan) -> ExpectedScores | None:
    """From an experiment on the same labels that kept duplicates apart and read texts alike."""
    with context.database.read() as session:
        finished, _ = jobs.newest(
            session,
            EXPERIMENT,
            _MOST_EXPERIMENTS,
            0,
            dataset_id=dataset_id,
            status="succeeded",
        )
        for job in finished:
            if job.plan.get("dataset_version", 1) != plan.dataset_version:
                continue
            if (name := _name_in(Plan(**job.plan), plan)) is None:
                continue
            results = Results.model_validate_json(artifacts.get(session, job.id, "results"))
            # A system whose model could not be fetched is in the plan, but did not run.
            if (system := next((x for x in results.systems if x.name == name), None)) is None:
                continue
            same_gaps = system.coverage == 1 or results.protocol.unanswered == plan.unanswered
            if same_gaps and plan.rests_on(system.model, system.setup_digest):
                return expected_from(results, system)
    return None


def _name_in(experiment: Plan, model: ModelPlan) -> str | None:
    protocol = experiment.protocol
    if protocol.splitting != "grouped" or _reading(protocol) != _reading(model.protocol):
        return None
    if protocol.test_dataset_id is not None:
        return None
    same = (x.name for x in experiment.systems if _identity(x) == _identity(model.chosen))
    return next(same, None)


def _reading(protocol: EvaluationConfig) -> object:
    return protocol.scale, set(protocol.strip), protocol.preset == "thesis"


def _identity(chosen: ChosenSystem) -> object:
    """A cap on calls changes no answer."""
    return chosen.system, chosen.with_cap(0).options
