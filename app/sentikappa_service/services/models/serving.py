"""Stored models, loaded and asked about new texts."""

from collections import OrderedDict
from threading import Lock
from typing import NamedTuple

from pydantic import Field

from sentikappa.core.results import Document
from sentikappa.pipelines.models import predictions
from sentikappa.pipelines.models.predictions import LabelPrediction, NewTexts, Target
from sentikappa.pipelines.models.predictor import Predictor
from sentikappa.systems.choosing import QUICK_SYSTEMS
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.models import models
from sentikappa_service.services.systems import MOST_TEXTS
from sentikappa_service.store.jobs import successful_run
from sentikappa_service.store.model_check import ModelCheck
from sentikappa_service.store.tables import Job

_MOST_MODELS = 32
_MOST_BYTES = 512 * 2**20
_FEW_TEXTS, _FEW_CHARACTERS = 10, 2_000


class PredictRequest(NewTexts):
    texts: list[str] = Field(max_length=MOST_TEXTS)
    targets: list[Target] | None = Field(
        None,
        max_length=MOST_TEXTS,
        description=NewTexts.model_fields["targets"].description,
    )


class Predictions(Document):
    predictions: list[LabelPrediction]


def load(context: AppContext, job: Job, max_calls: int | None = None) -> Predictor:
    # Paid answers about new texts go with the dataset in a purge.
    saved = models.read(context, job)
    return Predictor(saved, context.for_systems(saved.info.language, job.dataset_id), max_calls)


class _Held(NamedTuple):
    run: str
    predictor: Predictor
    size: int
    """In bytes, of its arrays."""


class ModelCache:
    """The models that this process used last, so that a request need not load one.

    The database is asked every time: another process may have deleted a model, or have made
    another under the same id, which a repeated Idempotency-Key allows.
    """

    def __init__(
        self, context: AppContext, most_models: int = _MOST_MODELS, most_bytes: int = _MOST_BYTES
    ) -> None:
        self.context = context
        self._most_models, self._most_bytes = most_models, most_bytes
        self._held: OrderedDict[str, _Held] = OrderedDict()
        self._check = ModelCheck(context.database)
        self._changing, self._loading = Lock(), Lock()

    def held(self, id: str) -> Predictor | None:
        return self._find(id, successful_run(self.context.database, id))

    async def predict_at_once(self, id: str, request: NewTexts) -> Predictions | None:
        """On the event loop, if it is so little work that it needs no thread."""
        held, texts = self._held.get(id), request.texts
        few = len(texts) <= _FEW_TEXTS and sum(map(len, texts)) <= _FEW_CHARACTERS
        if not (few and held and held.predictor.plan.system in QUICK_SYSTEMS):
            return None
        self._find(id, held.run)  # Marks it as used last.
        return await self._check.if_current(id, held.run, lambda: _answer(held.predictor, request))

    def get(self, id: str) -> Predictor:
        if predictor := self.held(id):
            return predictor
        job = jobs.succeeded(self.context, models.KIND, id)
        # One at a time, or a burst of requests would hold a copy each.
        with self._loading:
            return self._find(id, job.workflow_id) or self._keep(job, load(self.context, job))

    def _find(self, id: str, run: str | None) -> Predictor | None:
        with self._changing:
            held = self._held.pop(id, None)
            if held is None or held.run != run:
                return None
            self._held[id] = held
            return held.predictor

    def _keep(self, job: Job, predictor: Predictor) -> Predictor:
        size = sum(array.nbytes for array in predictor.saved.arrays.values())
        with self._changing:
            held = self._held
            held[job.id] = _Held(job.workflow_id, predictor, size)
            while len(held) > self._most_models or (
                len(held) > 1 and sum(kept.size for kept in held.values()) > self._most_bytes
            ):
                held.popitem(last=False)
        return predictor


def predict(model_cache: ModelCache, id: str, request: NewTexts) -> Predictions:
    return _answer(model_cache.get(id), request)


def _answer(predictor: Predictor, request: NewTexts) -> Predictions:
    return Predictions(predictions=predictions.predict(predictor, request))
