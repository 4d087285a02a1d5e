"""A finished experiment's results, which its own pages and the models made from it both read."""

from sentikappa.core.results import DatasetVersion, Results
from sentikappa.report.sentences import with_sentences
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.jobs import jobs

EXPERIMENT = "experiment"
"""The kind of job that has them."""


def experiment_results(context: AppContext, id: str) -> Results:
    job = jobs.succeeded(context, EXPERIMENT, id)
    results = Results.model_validate_json(jobs.artifact(context, id, "results"))
    if test_id := results.protocol.test_dataset_id:
        # Read anew, since it may have been renamed, and results before 0.3.0 do not name it.
        tested = datasets.get(context, test_id, job.plan.get("test_dataset_version") or 1)
        results.test_dataset = DatasetVersion.model_validate(tested, from_attributes=True)
    return with_sentences(results)
