"""Another tool's predictions for a dataset, which experiments take as a pretrained system."""

from datetime import datetime
from typing import Literal

import numpy as np
from pydantic import Field

from app.core.arrays import UNANSWERED
from app.core.results import Document
from app.errors import Conflict, InvalidInput, NotFound
from app.evaluation.contenders import Contender, GivenAnswers
from app.reading import PredictionOptions, Upload, read_predictions
from app.services.contract import Page, Window
from app.services.datasets import corpus
from app.services.plans import UPLOADED
from app.services.runtime import Runtime
from app.services.systems import ChosenSystem
from app.store import datasets, tables
from app.store.database import Session


class UploadedPredictions(Document):
    name: str
    system: str = Field(description="What to put in an experiment's `systems`.")
    dataset_id: str
    created_at: datetime
    answered: int = Field(description="Rows that have a prediction.")
    as_polarity: bool = Field(description="Polarity words, rather than the dataset's own labels.")
    matched_by: Literal["id", "position"]
    label_column: str | None = Field(None, description="The column that the answers came from.")


def create(
    runtime: Runtime, dataset_id: str, name: str, file: Upload, options: PredictionOptions
) -> UploadedPredictions:
    """Sending the same predictions again changes nothing."""
    read = read_predictions(file, corpus(runtime, dataset_id), options, runtime.settings)
    description = {
        "answered": int(np.count_nonzero(read.labels != UNANSWERED)),
        "as_polarity": read.as_polarity,
        "matched_by": read.matched_by,
        "label_column": read.column,
    }
    with runtime.database.write() as session:
        datasets.get(session, dataset_id, hold=True)
        datasets.add_predictions(session, dataset_id, name, description, read.labels.tobytes())
        stored = datasets.predictions(session, dataset_id)[name]
        if (stored.labels, stored.description) != (read.labels.tobytes(), description):
            raise Conflict(
                f"The dataset has other predictions named '{name}'. Choose another `name`, or "
                "delete those first.",
                field="name",
            )
        return _view(stored)


def listed(runtime: Runtime, dataset_id: str, window: Window) -> Page[UploadedPredictions]:
    with runtime.database.read() as session:
        found = list(datasets.predictions(session, datasets.get(session, dataset_id).id).values())
    return Page(items=[_view(stored) for stored in found[window.span]], total=len(found))


def get(runtime: Runtime, dataset_id: str, name: str) -> UploadedPredictions:
    with runtime.database.read() as session:
        return _view(_named(session, dataset_id, name))


def delete(runtime: Runtime, dataset_id: str, name: str) -> None:
    """Finished experiments keep their own copy."""
    with runtime.database.write() as session:
        session.delete(_named(session, dataset_id, name))


def contender(runtime: Runtime, dataset_id: str, chosen: ChosenSystem) -> Contender:
    with runtime.database.read() as session:
        try:
            stored = _named(session, dataset_id, chosen.system.removeprefix(UPLOADED))
        except NotFound as error:
            raise InvalidInput(error.detail, field="systems") from None
        given = GivenAnswers(np.frombuffer(stored.labels, np.int8), _view(stored).as_polarity)
    return Contender(chosen.name, chosen.system, "pretrained", given)


def _named(session: Session, dataset_id: str, name: str) -> tables.UploadedPredictions:
    found = datasets.predictions(session, datasets.get(session, dataset_id).id)
    if name not in found:
        raise NotFound(
            f"The dataset has no uploaded predictions named '{name[:50]}'. It has: "
            f"{', '.join(found) or 'none'}. POST /datasets/{{id}}/predictions adds some."
        )
    return found[name]


def _view(stored: tables.UploadedPredictions) -> UploadedPredictions:
    return UploadedPredictions(
        name=stored.name,
        system=UPLOADED + stored.name,
        dataset_id=stored.dataset_id,
        created_at=stored.created_at,
        **stored.description,
    )
