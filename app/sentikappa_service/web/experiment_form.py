"""The systems that the form offers for a dataset, and the request that its controls make."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from starlette.datastructures import FormData

from sentikappa.core.phrasing import counted
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.titles import title_of
from sentikappa.pipelines.experiments.options import ExperimentOptions
from sentikappa.pipelines.experiments.plans import make_plan
from sentikappa.schemas import validated
from sentikappa.systems.choosing import misfit
from sentikappa.systems.references import SystemReference
from sentikappa.systems.registry import SYSTEMS
from sentikappa.systems.remote.llm import LLM
from sentikappa_service.services import systems
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import uploaded_predictions
from sentikappa_service.services.datasets.datasets import Dataset
from sentikappa_service.services.experiments.experiments import ExperimentRequest
from sentikappa_service.services.experiments.sources import stored_sources
from sentikappa_service.services.schemas import Window
from sentikappa_service.settings import Settings
from sentikappa_service.web import answer_meanings
from sentikappa_service.web.forms import condition, filled, texts_of
from sentikappa_service.web.listings import paged_models

_AS_TYPED = (
    *("metric", "repeats", "test_size", "seed", "scale", "unanswered"),
    *("split_by", "test_dataset_id", "date_order"),
)
_LISTS = ("analyses", "strip", "slice_by")
_MOST_MODELS = 20


class Offer(NamedTuple):
    key: str
    """What its box sends."""
    spec: dict[str, Any]
    """The system as a request names it."""
    title: str
    kind: str
    summary: str
    caution: str | None = None
    obstacle: str | None = None
    """Why it cannot run on this dataset."""
    by_default: bool = False
    prominent: bool = False
    learns_from_others: bool = False


@dataclass(frozen=True)
class Choices:
    """The form as it stands."""

    dataset_id: str
    form: FormData
    offers: list[Offer]
    usual: list[str]
    """The systems that would run under its preset if the request named none."""

    @cached_property
    def ticked(self) -> list[Offer]:
        """A system that the form had no box for yet is as it would be in a new form."""
        sent = set(texts_of(self.form, "systems"))
        seen = set(texts_of(self.form, "offered") or (x.key for x in self.offers if sent))
        return [x for x in self.offers if x.key in sent or (x.by_default and x.key not in seen)]

    @property
    def learnable(self) -> list[Offer]:
        """The ticked systems whose answers a ticked learner could also learn from."""
        if not any(offer.learns_from_others for offer in self.ticked):
            return []
        pretrained = [offer for offer in self.ticked if offer.kind == "pretrained"]
        return [x for x in pretrained if SystemReference.parse(x.key).origin != "model"]

    @property
    def learnable_options(self) -> list[tuple[str, str]]:
        return [(offer.key, offer.title) for offer in self.learnable]

    @property
    def baseline_options(self) -> list[tuple[str, str]]:
        titles = {offer.key: offer.title for offer in self.ticked}
        names = [spec.get("as", spec["name"]) for spec in self._specs]
        return [(name, titles.get(name) or title_of(name)) for name in names]

    @property
    def _specs(self) -> list[dict[str, Any]]:
        """The chosen systems, as a request names them."""
        specs = [offer.spec for offer in self.ticked]
        for column in texts_of(self.form, "answer_columns"):
            meanings = answer_meanings.options(self.form, column)
            specs.append({"name": str(SystemReference("column", column)), **meanings})
        if asked := [x for x in self.learnable if x.key in self.form.getlist("informed_by")]:
            specs += [_informed(x, asked) for x in self.ticked if x.learns_from_others]
        return specs

    def request(self) -> ExperimentRequest:
        form, specs = self.form, self._specs
        if not specs:
            raise InvalidInput("Tick at least one system.", field="systems")
        fields = filled(form, *_AS_TYPED) | {name: texts_of(form, name) for name in _LISTS}
        fields |= {"dataset_id": self.dataset_id, "preset": _preset(form)}
        if form.get("baseline"):
            fields |= filled(form, "baseline", "margin")
        if test_where := condition(form, "test_column", "test_where"):
            fields["test_where"] = test_where
        elif form.get("test_column"):
            raise InvalidInput("Choose the value that marks the test rows.", field="test_where")
        # Left unnamed, the usual systems give way to the quick ones if a model cannot be fetched.
        usual = [{"name": name} for name in self.usual]
        if len(specs) != len(usual) or any(spec not in usual for spec in specs):
            fields["systems"] = specs
        return validated(ExperimentRequest, fields)


def read(context: AppContext, dataset: Dataset, form: FormData) -> Choices:
    options = validated(ExperimentOptions, {"preset": _preset(form), "repeats": 1})
    usual = [x.name for x in make_plan(options, stored_sources(context, dataset.id, None)).systems]
    return Choices(dataset.id, form, _offers(context, dataset, usual), usual)


def _preset(form: FormData) -> str | None:
    return "thesis" if form.get("thesis") else str(form.get("preset", "")) or None


def _offers(context: AppContext, dataset: Dataset, usual: list[str]) -> list[Offer]:
    found = [
        offer
        for system in systems.catalogue(context.settings)
        for offer in _of_registry(system, dataset, system.name in usual, context.settings)
    ]
    for given in uploaded_predictions.listed(context, dataset.id, Window()).items:
        summary = f"Your file of answers to {counted(given.answered, 'row')}."
        offer = Offer(given.system, {"name": given.system}, given.name, "pretrained", summary)
        found.append(offer._replace(by_default=True, prominent=True))
    for model, source in paged_models(context, Window(limit=_MOST_MODELS)).items:
        if model.status == "succeeded":
            title, name = (
                f"Your model {model.title or title_of(model.name)}",
                str(SystemReference("model", model.id)),
            )
            summary = f"Made for “{source.name}” on {model.created_at:%d %b %Y}."
            caution = " ".join(
                f"It rests on {title_of(definition.name)}. {definition.caution}"
                for definition, _ in model.involved
                if definition.is_remote
            )
            found.append(Offer(name, {"name": name}, title, "pretrained", summary, caution or None))
    return found


def _of_registry(
    system: systems.SystemInfo, dataset: Dataset, usual: bool, settings: Settings
) -> list[Offer]:
    """One offer, or one for each of the models that the operator lists for it."""
    definition = SYSTEMS[system.name]
    obstacle = None if system.available else "Whoever runs this service has not set it up."
    if fault := misfit(definition, dataset.language, dataset.ordered):
        obstacle = f"It {fault}."
    offer = Offer(
        system.name,
        {"name": system.name},
        title_of(system.name),
        system.kind,
        definition.summary or definition.description,
        definition.caution,
        obstacle,
        by_default=usual,
        # A paid system is available only because the operator has set it up.
        prominent=not obstacle and (usual or system.default or definition.caution is not None),
        learns_from_others="informed_by" in system.options,
    )
    models = settings.chat_models if definition is LLM else ()
    if len(models) < 2:
        return [offer]
    return [
        offer._replace(
            key=f"{system.name} {model}",
            spec={"name": system.name, "model": model, "as": model},
            title=f"{offer.title}: {model}",
        )
        for model in models
    ]


def _informed(learner: Offer, asked: list[Offer]) -> dict[str, Any]:
    unnamed = [{key: x for key, x in offer.spec.items() if key != "as"} for offer in asked]
    return learner.spec | {
        "as": f"{learner.title} with {' and '.join(offer.title for offer in asked)}"[:100],
        "informed_by": [spec if len(spec) > 1 else spec["name"] for spec in unnamed],
    }
