"""A stopped job goes back to its form, as that was filled in or as its request would fill it."""

import json
from contextlib import suppress
from dataclasses import replace

from starlette.datastructures import FormData

from sentikappa.errors import NotFound, SentikappaError
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import jobs
from sentikappa_service.web import plan_entries
from sentikappa_service.web.rendering import FormState

_ARTIFACT = "form"
_WITHOUT_A_FORM = "The last run failed. Any of its options that this form lacks are left out here."


def as_artifacts(form: FormData) -> dict[str, bytes]:
    """The form's entries, to be stored with its job. An agreement to a price is not kept."""
    entries = [(name, x) for name, x in form.multi_items() if isinstance(x, str)]
    kept = [(name, value) for name, value in entries if name != "fingerprint"]
    return {_ARTIFACT: json.dumps(kept).encode()}


def form_of(context: AppContext, job_id: str) -> FormData:
    """It is empty for a job that no form started."""
    with suppress(NotFound):
        entries = json.loads(jobs.artifact(context, job_id, _ARTIFACT))
        return FormData([(name, value) for name, value in entries])
    return FormData()


def refilled(
    context: AppContext, blank: FormState, kind: str, job_id: str | None
) -> FormState | None:
    """The form of that job, with its failure as the refusal. None if there is no such job."""
    try:
        job = jobs.get(context, kind, job_id or "")
    except NotFound:
        return None
    values, refusal = form_of(context, job.id), None
    if failure := job.failure:
        cause = f"{'The last run failed.' if values else _WITHOUT_A_FORM} {failure['cause']}"
        refusal = SentikappaError(
            cause, failure["advice"], code=failure["code"], field=failure["field"]
        )
    return replace(blank, values=values or plan_entries.of_job(context, job), refusal=refusal)
