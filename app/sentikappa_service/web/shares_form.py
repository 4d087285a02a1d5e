"""What the form for shares starts with, and the request that its controls make."""

from typing import Any

from starlette.datastructures import FormData

from sentikappa.errors import InvalidInput
from sentikappa.pipelines.shares.plans import STRONGEST
from sentikappa.pipelines.shares.suggestions import Suggestions, suggest
from sentikappa.schemas import validated
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.source import StoredDataset
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.schemas import Window
from sentikappa_service.services.shares import shares
from sentikappa_service.services.shares.shares import SharesJob, SharesRequest
from sentikappa_service.web import plan_entries, topics_form
from sentikappa_service.web.forms import filled, texts_of


def first_entries(context: AppContext, dataset_id: str, suggested: Suggestions) -> FormData:
    """The groups, period and topics of the last measurement, or else those that are suggested."""
    entries: dict[str, object] = {"by": suggested.by, "scale": "polarity"}
    entries["period"] = suggested.unit
    found, _ = jobs.newest(context, shares.KIND, Window(limit=1), dataset_id=dataset_id)
    for last in map(shares.view, found):
        entries = dict(plan_entries.of_groupings(last))
        if _took_the_suggested_period(context, last):
            # The weeks that suited one month would hide what the next month brought.
            entries["period"] = suggested.unit
    topics = plan_entries.of_topics(shares.last_topics(context, dataset_id))
    return plan_entries.as_form([*entries.items(), *topics])


def _took_the_suggested_period(context: AppContext, job: SharesJob) -> bool:
    then = StoredDataset(context, datasets.get(context, job.dataset_id, job.dataset_version))
    return (job.period.unit if job.period else None) == suggest(then).unit


def request(dataset_id: str, form: FormData) -> SharesRequest:
    fields: dict[str, Any] = filled(form, "date_order", "system", "population", "scale")
    fields["topics"] = topics_form.word_list(topics_form.sent_lines(form)) or None
    if unit := form.get("period"):
        fields["period"] = {"unit": unit, "column": form.get("period_column") or None}
    if asked := texts_of(form, "informed_by"):
        fields["system"] = {"name": fields.get("system", STRONGEST), "informed_by": asked}
    if points := str(form.get("margin", "")).strip(" ±%"):
        try:
            fields["margin"] = round(float(points.replace(",", ".")) / 100, 6)
        except ValueError:
            fields["margin"] = 0
        if not 0.001 <= fields["margin"] <= 0.5:
            raise InvalidInput("Give a number from 0.1 to 50.", field="margin")
    return validated(SharesRequest, fields | {"dataset_id": dataset_id, "by": texts_of(form, "by")})
