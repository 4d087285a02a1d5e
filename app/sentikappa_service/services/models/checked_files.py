"""The dataset that a scored file becomes to be checked, and how the model's labels fare there."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import UNANSWERED, Labels, Mask, Rows
from sentikappa.core.labellers import match_labels
from sentikappa.core.results import LabelMatch
from sentikappa.datasets.description import Naming
from sentikappa.datasets.read_as import NO_TEXT, Skipped, SkipReason
from sentikappa.errors import NotFound, StorageFull
from sentikappa.pipelines.models.plans import ModelPlan
from sentikappa.pipelines.models.scoring import TableDescription
from sentikappa.pipelines.shares.sample_checks import with_seen_chances
from sentikappa.reading import JsonRows, read_rows
from sentikappa.reading.options import JsonRow
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.versions import Dataset, Version
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.labels.sample import sample_of
from sentikappa_service.services.models import models
from sentikappa_service.services.models.referenced import referenced_model
from sentikappa_service.services.models.scored_rows import label_cells, rows_to_label
from sentikappa_service.services.schemas import new_id
from sentikappa_service.store import artifacts
from sentikappa_service.store import jobs as stored_jobs
from sentikappa_service.store.tables import Job

_MODEL_LABELS, _LEARNT = "labels by index", "learnt by index"
_MOST_WITHOUT_A_CHANCE = 0.1


class Checked(LabelMatch):
    """How well the model's labels match those that people have given the same rows."""

    row_count: int = Field(description="Rows that have a label from both.")
    unanswered_count: int = Field(description="Labelled rows to which the model gave no label.")
    whole_file: LabelMatch | None = Field(
        description="The same for all rows that the model labelled, from the random sample alone, "
        "with each row weighted by its chance of being drawn. It differs where batches were drawn "
        "by groups, or rows were labelled by choice. Null while over a tenth had no chance."
    )


class CheckResult(NamedTuple):
    checked: Checked | None = None
    learnt_count: int = 0


def find_dataset(context: AppContext, scoring: Job) -> Dataset | None:
    """The dataset of the scoring's file, if it has been made and not deleted."""
    with suppress(NotFound):
        return datasets.get(context, new_id("dataset", _key(context, scoring)))
    return None


def make_dataset(context: AppContext, scoring: Job) -> Dataset:
    """The file's rows, without the model's labels, on its scale and about its target."""
    if known := find_dataset(context, scoring):
        return known
    table, model = TableDescription(**scoring.plan), _model_plan(context, scoring)
    word_list = table.read_as.each_target or model.each_target
    body = JsonRows(
        rows=[],
        language=model.language,
        target=None if word_list else list(model.target),
        each_target=word_list,
    )
    body = body.model_copy(update={"rows": _JsonRows(context, scoring, table)})
    reading = read_rows(body, context.settings, scale=model.label_scale)
    # So that a later file is read as this one was.
    read_as = table.read_as.model_copy(update={"each_target": reading.read_as.each_target})
    blank_count = table.row_count - table.without_target_count - len(reading.snapshot)
    reasons = [SkipReason(reason=NO_TEXT, count=blank_count)] if blank_count > 0 else []
    skipped = Skipped(count=sum(x.count for x in reasons), reasons=reasons)
    reading = replace(reading, name=scoring.plan["name"], read_as=read_as, skipped=skipped)
    return datasets.create(context, reading, Naming(), _key(context, scoring))


def check_result(context: AppContext, scoring: Job, dataset: Dataset) -> CheckResult:
    """Nothing is checked until the model and a person have labelled the same row."""
    if scoring.status != "succeeded" or not dataset.row_count:
        return CheckResult()
    by_model = _model_labels(context, scoring, dataset)
    with context.database.read() as session:
        opened = Version.open(session, dataset.id, dataset.version)
        given, sample = opened.labels_given(), sample_of(opened)
    rows = np.unique(given.rows[given.rows < len(by_model)])  # Others were added since.
    is_learnt = _learnt_rows(context, scoring, dataset, len(by_model), rows[~sample.included[rows]])
    can_check = (by_model != UNANSWERED) & ~is_learnt
    answered, learnt_count = rows[can_check[rows]], int(is_learnt[rows].sum())
    if not len(answered):
        return CheckResult(None, learnt_count)
    match = match_labels(given.settled(answered), by_model[answered], dataset.scale)
    in_file = sample.as_sample(slice(len(by_model)))
    if is_learnt.any():  # What is left of the sample speaks for the other rows.
        in_file = with_seen_chances(in_file, is_learnt.astype(np.intp))
    sampled, chances, whole = answered[in_file.included[answered]], in_file.probabilities, None
    if len(sampled) and (chances[can_check] == 0).mean() <= _MOST_WITHOUT_A_CHANCE:
        whole = match_labels(
            given.settled(sampled), by_model[sampled], dataset.scale, chances[sampled]
        )
    unanswered_count = len(rows) - len(answered) - learnt_count
    checked = Checked(**dict(match), unanswered_count=unanswered_count, whole_file=whole)
    return CheckResult(checked, learnt_count)


def _key(context: AppContext, scoring: Job) -> str:
    """The same for any model of one dataset and scale, so that a file is labelled only once."""
    labels, file = _model_plan(context, scoring).labels, scoring.plan
    return f"scored file:{scoring.dataset_id}:{labels}:{file['sha256']}:{file.get('columns')}"


def _model_plan(context: AppContext, scoring: Job) -> ModelPlan:
    return ModelPlan(**jobs.get(context, models.KIND, scoring.plan["model_id"]).plan)


def _model_labels(context: AppContext, scoring: Job, dataset: Dataset) -> Labels:
    """By the dataset's index. They are gathered from the scored file once, and then kept."""
    with suppress(NotFound):
        return np.frombuffer(jobs.artifact(context, scoring.id, _MODEL_LABELS), np.int8)
    places = {label: place for place, label in enumerate(dataset.labels)}
    cells = label_cells(context, scoring)
    scored = np.fromiter((places.get(cell, UNANSWERED) for cell in cells), np.int8)
    labels = scored[[place for place, _ in rows_to_label(context, scoring)]]
    _keep(context, scoring, _MODEL_LABELS, labels.tobytes())
    return labels


def _learnt_rows(
    context: AppContext, scoring: Job, dataset: Dataset, count: int, by_choice: Rows
) -> Mask:
    """Of the file's `count` rows, those that the model learnt from and that cannot check it.

    A sample that was drawn after the training is fair, even where it has a text that was learnt.
    Rows that were labelled `by_choice` never are.
    """
    model = jobs.get(context, models.KIND, scoring.plan["model_id"])
    doubtful = np.full(count, model.created_at > dataset.created_at)
    doubtful[by_choice] = True
    if not doubtful.any():
        return doubtful
    try:
        learnt = np.frombuffer(jobs.artifact(context, scoring.id, _LEARNT), np.bool_)
    except NotFound:
        texts = datasets.corpus(context, dataset.id, np.arange(count), 1).inputs.texts
        learnt = ~referenced_model(context, model.id).is_unseen(texts)
        _keep(context, scoring, _LEARNT, learnt.tobytes())
    return np.asarray(doubtful & learnt)


def _keep(context: AppContext, scoring: Job, name: str, content: bytes) -> None:
    with suppress(StorageFull), context.database.write() as session:
        held = stored_jobs.get(session, scoring.id, hold=True)
        artifacts.put(session, held.id, {name: content})


@dataclass(frozen=True)
class _JsonRows:
    """Unpacked a part at a time on each pass, as a list of them all would take gigabytes."""

    context: AppContext
    scoring: Job
    table: TableDescription

    def __iter__(self) -> Iterator[JsonRow]:
        read_as = self.table.read_as
        own = read_as.text_column, read_as.id_column, read_as.target_column
        others = [(place, name) for place, name in enumerate(self.table.columns) if name not in own]
        for _, (id, text, aliases, cells) in rows_to_label(self.context, self.scoring):
            fields = {name: cells[place] for place, name in others}
            yield JsonRow(text=text, id=id, target=list(aliases) or None, fields={**fields})
