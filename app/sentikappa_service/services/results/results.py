"""A finished experiment's results, which its own pages and the models made from it both read."""

from sentikappa.core.results import Results
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import jobs

EXPERIMENT = "experiment"
"""The kind of job that has them."""


def experiment_results(context: AppContext, id: str) -> Results:
    jobs.succeeded(context, EXPERIMENT, id)
    return Results.model_validate_json(jobs.artifact(context, id, "results"))
