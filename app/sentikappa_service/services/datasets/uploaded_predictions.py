"""Another tool's predictions for a dataset, which experiments take as a pretrained system."""

from datetime import datetime
from typing import Literal

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import UNANSWERED, Rows
from sentikappa.core.results import Document
from sentikappa.errors import Conflict, InvalidInput, NotFound
from sentikappa.evaluation.compared_systems import GivenAnswers
from sentikappa.reading import PredictionOptions, Upload, id_columns, read_answers
from sentikappa.reading.matching.answer_columns import COMPARED_ROWS
from sentikappa.systems.references import SystemReference
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.datasets import all_rows, corpus, origin, snapshot
from sentikappa_service.services.datasets.datasets import get as get_dataset
from sentikappa_service.services.schemas import Page, Window
from sentikappa_service.store import datasets, tables
from sentikappa_service.store.database import Session


class UploadedPredictions(Document):
    name: str
    system: str = Field(description="What to put in an experiment's `systems`.")
    dataset_id: str
    created_at: datetime
    answered: int = Field(description="Rows that have a prediction.")
    as_polarity: bool = Field(description="Polarity words, rather than the dataset's own labels.")
    matched_by: Literal["id", "text", "position"]
    label_column: str | None = Field(None, description="The column that the answers came from.")
    cuts: list[float] | None = Field(None, description="Where its scores were cut into labels.")


def create(
    context: AppContext, dataset_id: str, name: str, file: Upload, options: PredictionOptions
) -> UploadedPredictions:
    """Sending the same predictions again changes nothing."""
    dataset = get_dataset(context, dataset_id)
    first = all_rows(context, dataset_id, dataset.version)[:COMPARED_ROWS]
    columns = id_columns(
        corpus(context, dataset_id, first, dataset.version, dataset.columns).columns
    )
    rows = snapshot(context, dataset_id, dataset.version, columns)
    first_file = origin(context, dataset_id)
    read = read_answers(file, rows, options, context.settings, first_file, dataset.read_as)
    by_index = np.full(dataset.next_index, UNANSWERED, np.int8)
    by_index[rows.indices] = read.labels
    description: dict[str, object] = {
        "answered": int(np.count_nonzero(read.labels != UNANSWERED)),
        "as_polarity": read.as_polarity,
        "matched_by": read.matched_by,
        "label_column": read.column,
    }
    if options.cuts:
        description["cuts"] = options.cuts
    with context.database.write() as session:
        datasets.get(session, dataset_id, hold=True)
        datasets.add_predictions(session, dataset_id, name, description, by_index.tobytes())
        stored = datasets.predictions(session, dataset_id)[name]
        if (stored.labels, stored.description) != (by_index.tobytes(), description):
            raise Conflict(
                f"The dataset has other predictions named '{name}'.",
                "Choose another $name, or delete those first.",
                code="name_taken",
                field="name",
            )
        return _view(stored)


def listed(context: AppContext, dataset_id: str, window: Window) -> Page[UploadedPredictions]:
    with context.database.read() as session:
        found = list(datasets.predictions(session, datasets.get(session, dataset_id).id).values())
    return Page(items=[_view(stored) for stored in found[window.span]], total=len(found))


def get(context: AppContext, dataset_id: str, name: str) -> UploadedPredictions:
    with context.database.read() as session:
        return _view(_named(session, dataset_id, name))


def delete(context: AppContext, dataset_id: str, name: str) -> None:
    """Finished experiments keep their own copy."""
    with context.database.write() as session:
        session.delete(_named(session, dataset_id, name))


def given_answers(context: AppContext, dataset_id: str, name: str, rows: Rows) -> GivenAnswers:
    """For the rows at these indices. A row that was added after the upload has none."""
    with context.database.read() as session:
        try:
            stored = _named(session, dataset_id, name)
        except NotFound as error:
            raise InvalidInput(
                error.cause, error.advice, code=error.code, field="systems"
            ) from None
        labels = np.append(np.frombuffer(stored.labels, np.int8), np.int8(UNANSWERED))
    about = _view(stored)
    by_position = about.matched_by == "position"
    return GivenAnswers(labels.take(rows, mode="clip"), about.as_polarity, by_position=by_position)


def _named(session: Session, dataset_id: str, name: str) -> tables.UploadedPredictions:
    found = datasets.predictions(session, datasets.get(session, dataset_id).id)
    if name not in found:
        raise NotFound(
            f"The dataset has no uploaded predictions named '{name[:50]}'. It has: "
            f"{', '.join(found) or 'none'}.",
            "POST /datasets/{id}/predictions adds some.",
            code="no_uploaded_predictions",
        )
    return found[name]


def _view(stored: tables.UploadedPredictions) -> UploadedPredictions:
    return UploadedPredictions(
        name=stored.name,
        system=str(SystemReference("uploaded", stored.name)),
        dataset_id=stored.dataset_id,
        created_at=stored.created_at,
        **stored.description,
    )
