"""Stored models, loaded and asked about new texts."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import NamedTuple, TypeVar

from cachetools import LRUCache
from pydantic import Field

from sentikappa.core.results import Document
from sentikappa.core.systems import Advance
from sentikappa.errors import NotFound
from sentikappa.pipelines.models import predictions
from sentikappa.pipelines.models.predictions import (
    LabelPrediction,
    NewTexts,
    Target,
    TargetPrediction,
)
from sentikappa.pipelines.models.predictor import Predictor
from sentikappa.systems.asking import Configured
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.models import models
from sentikappa_service.services.prediction_pool import PredictionTask
from sentikappa_service.services.systems import MOST_TEXTS
from sentikappa_service.store.database import Database
from sentikappa_service.store.jobs import successful_run
from sentikappa_service.store.model_check import ModelCheck
from sentikappa_service.store.tables import Job

_MOST_MODELS = 32
_MOST_BYTES = 512 * 2**20

T = TypeVar("T")


class PredictRequest(NewTexts):
    texts: list[str] = Field(max_length=MOST_TEXTS)
    targets: list[Target] | None = Field(
        None,
        max_length=MOST_TEXTS,
        description=NewTexts.model_fields["targets"].description,
    )


class Predictions(Document):
    predictions: list[LabelPrediction]


class TargetPredictions(Document):
    """The answer to a request with `each_target`."""

    predictions: list[TargetPrediction]
    without_target_count: int = Field(description="Texts that mention no name, and so have none.")


def load(context: AppContext, job: Job) -> Predictor:
    # Paid answers about new texts go with the dataset in a purge.
    saved = models.read(context, job)
    return Predictor(saved, context.for_systems(saved.info.language, job.dataset_id))


class ServedModel(NamedTuple):
    """A stored model that this process has loaded."""

    id: str
    run: str
    """Tells it from any other model that had, or will have, its id."""
    predictor: Predictor
    systems: Sequence[Configured]
    database: Database

    def task(self, texts: Sequence[str], run: Callable[[Advance], T]) -> PredictionTask[T]:
        """Work with this model, which stops if the model is deleted."""
        return PredictionTask(run, self.systems, texts, self._require_stored)

    def _require_stored(self) -> None:
        if successful_run(self.database, self.id) != self.run:
            raise NotFound("The model was deleted while it was answering.")


class ModelCache:
    """The models that this process used last, so that a request need not load one.

    The database is asked every time: another process may have deleted a model, or have made
    another under the same id, which a repeated Idempotency-Key allows.
    """

    def __init__(
        self, context: AppContext, most_models: int = _MOST_MODELS, most_bytes: int = _MOST_BYTES
    ) -> None:
        def size(model: ServedModel) -> int:
            """A small model takes its share of the room, and a huge one still fits, alone."""
            own = sum(array.nbytes for array in model.predictor.saved.arrays.values())
            return min(max(own, most_bytes // most_models), most_bytes)

        self.context = context
        self._held = LRUCache[str, ServedModel](most_bytes, getsizeof=size)
        self._changing, self._loading = Lock(), Lock()
        self.check = ModelCheck(context.database)

    def loaded(self, id: str) -> ServedModel | None:
        """The model, if it is loaded. Use `check` to learn whether it is still stored."""
        with self._changing:
            return self._held.get(id)

    def held(self, id: str) -> ServedModel | None:
        """The model, if it is loaded and still stored."""
        return self._find(id, successful_run(self.context.database, id))

    def get(self, id: str) -> ServedModel:
        """Loads the model if need be. Raises unless it has succeeded."""
        if model := self.held(id):
            return model
        job = jobs.succeeded(self.context, models.KIND, id)
        # One at a time, or a burst of requests would hold a copy each.
        with self._loading:
            return self._find(id, job.workflow_id) or self._load(job)

    def _find(self, id: str, run: str | None) -> ServedModel | None:
        with self._changing:
            model = self._held.get(id)
            if model is not None and model.run != run:
                del self._held[id]
                return None
            return model

    def _load(self, job: Job) -> ServedModel:
        predictor = load(self.context, job)
        systems, database = predictor.plan.involved, self.context.database
        model = ServedModel(job.id, job.workflow_id, predictor, systems, database)
        with self._changing:
            self._held[job.id] = model
        return model


def predict(model: ServedModel, request: NewTexts) -> PredictionTask[Predictions]:
    def run(advance: Advance) -> Predictions:
        return Predictions(predictions=predictions.predict(model.predictor, request, advance))

    return model.task(request.texts, run)


def predict_targets(model: ServedModel, request: NewTexts) -> PredictionTask[TargetPredictions]:
    """For a request with `each_target`."""
    pairs = predictions.mentioned_targets(model.predictor, request, MOST_TEXTS)
    without_target_count = len(request.texts) - len({place for place, _ in pairs})

    def run(advance: Advance) -> TargetPredictions:
        found = predictions.predict_targets(model.predictor, request, pairs, advance)
        return TargetPredictions(predictions=found, without_target_count=without_target_count)

    return model.task([request.texts[place] for place, _ in pairs], run)
