"""Stored models, loaded and asked about new texts."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Lock

from pydantic import Field

from app.services import systems
from app.services.context import AppContext
from app.services.jobs import jobs
from app.services.models import models
from app.services.models.plans import ModelPlan
from app.settings import Settings
from app.store.artifacts import unpack_arrays
from app.store.jobs import successful_run
from app.store.tables import Job
from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.corpus import Texts
from sentikappa.core.metering import MeteredSystem
from sentikappa.core.results import Document
from sentikappa.core.scale import Scale
from sentikappa.core.systems import PretrainedSystem, TrainedSystem
from sentikappa.errors import Conflict, InvalidInput, advising, redirecting
from sentikappa.evaluation import building
from sentikappa.models.predictor import Predictor, PretrainedAnswers, TrainedAnswers
from sentikappa.reading.options import split_list
from sentikappa.schemas import Request

_MOST_MODELS = 32
_MOST_BYTES = 512 * 2**20
_QUICK_SYSTEMS = ("linear", "random_forest", "vader", "textblob")
_FEW_TEXTS, _FEW_CHARACTERS = 10, 2_000

Target = str | list[str] | None


class NewTexts(Request):
    texts: list[str] = Field(max_length=systems.MOST_TEXTS, fail_fast=True)
    targets: list[Target] | None = Field(
        None,
        max_length=systems.MOST_TEXTS,
        description="For a model with `takes_targets`: what each text is about, as a name or a "
        "list of aliases.",
    )
    target: Target = Field(None, description="Or one for all texts, as comma-separated aliases.")


class Prediction(Document):
    label: str | None = Field(description="Null where the system gave no answer.")
    probabilities: dict[str, float] | None = Field(
        description="By label. Null for a pretrained system, and where there is no answer."
    )
    reason: str | None = Field(description="Why there is no answer.")


class Predictions(Document):
    predictions: list[Prediction]


@dataclass(frozen=True, eq=False)
class Loaded:
    plan: ModelPlan
    predictor: Predictor
    meter: MeteredSystem | None
    size: int
    """In bytes, of its arrays."""


def load(context: AppContext, job: Job, max_calls: int | None = None) -> Loaded:
    plan, size = ModelPlan(**job.plan), 0
    if models.training(context, job.id).format_version != models.FORMAT_VERSION:
        raise Conflict(
            "Another version of sentikappa stored this model, in a form that this one cannot "
            "read. POST /models trains it again."
        )
    # Paid answers about new texts go with the dataset in a purge. Their embeddings are not kept.
    system_context = replace(context.for_systems(plan.language, job.dataset_id), vectors=None)
    system = models.build(plan, system_context, max_calls).runner
    answers: TrainedAnswers | PretrainedAnswers
    if isinstance(system, TrainedSystem):
        arrays = unpack_arrays(jobs.artifact(context, job.id, "arrays"))
        answers, size = TrainedAnswers(system.load(arrays)), sum(x.nbytes for x in arrays.values())
    else:
        assert isinstance(system, PretrainedSystem)
        answers = PretrainedAnswers(system)
    predictor = Predictor(answers, Scale(tuple(plan.labels)), plan.protocol)
    return Loaded(plan, predictor, system if isinstance(system, MeteredSystem) else None, size)


def is_metered(context: AppContext, plan: ModelPlan) -> bool:
    system = building.build(plan.chosen, context.for_systems(plan.language)).runner
    return isinstance(system, MeteredSystem)


class ModelCache:
    """The models that this process used last, so that a request need not load one."""

    def __init__(
        self, context: AppContext, most_models: int = _MOST_MODELS, most_bytes: int = _MOST_BYTES
    ) -> None:
        self.context = context
        self._most_models, self._most_bytes = most_models, most_bytes
        self._held: OrderedDict[str, tuple[str, Loaded]] = OrderedDict()
        self._changing, self._loading = Lock(), Lock()

    def held(self, id: str) -> Loaded | None:
        """The database is asked every time: another process may have deleted the model, or have
        made another under the same id, which a repeated Idempotency-Key allows."""
        run = successful_run(self.context.database, id)
        return self._find(id, run)

    def get(self, id: str) -> Loaded:
        if loaded := self.held(id):
            return loaded
        job = jobs.succeeded(self.context, models.KIND, id)
        # One at a time, or a burst of requests would hold a copy each.
        with self._loading:
            return self._find(id, job.workflow_id) or self._keep(job, load(self.context, job))

    def _find(self, id: str, run: str | None) -> Loaded | None:
        with self._changing:
            held = self._held.pop(id, None)
            if held is None or held[0] != run:
                return None
            self._held[id] = held
            return held[1]

    def _keep(self, job: Job, loaded: Loaded) -> Loaded:
        with self._changing:
            held = self._held
            held[job.id] = job.workflow_id, loaded
            while len(held) > self._most_models or (
                len(held) > 1 and sum(kept.size for _, kept in held.values()) > self._most_bytes
            ):
                held.popitem(last=False)
        return loaded


@redirecting("systems", to=None)
@advising("too_many_calls", "Send fewer $texts, or score them as a file.", field="texts")
def predict(model_cache: ModelCache, id: str, request: NewTexts) -> Predictions:
    return _answer(model_cache.get(id), request, model_cache.context.settings)


def predict_at_once(model_cache: ModelCache, id: str, request: NewTexts) -> Predictions | None:
    """The same, if it is so little work, with no waiting, that it needs no thread."""
    texts = request.texts
    small = len(texts) <= _FEW_TEXTS and sum(map(len, texts)) <= _FEW_CHARACTERS
    loaded = model_cache.held(id) if small and model_cache.context.database.is_sqlite else None
    if loaded is None or loaded.plan.system not in _QUICK_SYSTEMS:
        return None
    return _answer(loaded, request, model_cache.context.settings)


def _answer(loaded: Loaded, request: NewTexts, settings: Settings) -> Predictions:
    plan, names = loaded.plan, loaded.plan.labels
    systems.check_lengths(request.texts, settings)
    if not request.texts:
        return Predictions(predictions=[])
    inputs = as_inputs(plan, request.texts, _targets(plan, request))
    labels, probabilities, reasons = loaded.predictor.predict(inputs)
    shares = None if probabilities is None else probabilities.tolist()
    return Predictions(
        predictions=[
            Prediction(
                label=None if label == UNANSWERED else names[label],
                probabilities=None
                if shares is None or row in reasons
                else dict(zip(names, shares[row], strict=True)),
                reason=reasons.get(row),
            )
            for row, label in enumerate(labels.tolist())
        ]
    )


def as_inputs(plan: ModelPlan, texts: Sequence[str], targets: Sequence[tuple[str, ...]]) -> Texts:
    """New texts, in the shape that the dataset's own had."""
    own = targets if plan.takes_targets else None
    return Texts(texts, own, tuple(plan.target), plan.language)


def refuse_targets(plan: ModelPlan, field: str) -> None:
    """Ignoring them would pass off an opinion of one thing as an opinion of another."""
    if not plan.takes_targets:
        about = f"is always about '{plan.target[0]}'" if plan.target else "reads each text whole"
        raise InvalidInput(
            f"This model {about}: its dataset's rows had no targets of their own. Leave "
            f"`{field}` out.",
            field=field,
        )


def target_missing(which: str, field: str) -> InvalidInput:
    return InvalidInput(
        f"{which} has no target, and each row that this model knows had its own. Give them in "
        f"`{field}`, or give one `target` for the texts that have none.",
        field=field,
    )


def _targets(plan: ModelPlan, request: NewTexts) -> list[tuple[str, ...]]:
    targets, count = request.targets, len(request.texts)
    if targets is not None and len(targets) != count:
        raise InvalidInput(
            f"There are {count:,} `texts` but {len(targets):,} `targets`. Give one for each.",
            field="targets",
        )
    shared = split_list(request.target)
    aliases = [
        split_list([own] if isinstance(own, str) else own) or shared
        for own in targets or [None] * count
    ]
    if any(aliases):
        refuse_targets(plan, "target" if shared else "targets")
    if plan.needs_targets and () in aliases:
        raise target_missing(f"Text {aliases.index(())}", "targets")
    return aliases
