"""From the ticks of a form to an experiment's request, with its cost agreed first."""

from typing import Any, NamedTuple

from pydantic import ValidationError
from starlette.datastructures import FormData

from app.services import systems
from app.services.context import AppContext
from app.services.datasets import external_predictions
from app.services.datasets.datasets import Dataset
from app.services.experiments import experiments
from app.services.experiments.experiments import Calls, Experiment, ExperimentRequest
from app.services.schemas import Window
from app.web import wording
from sentikappa.errors import InvalidInput
from sentikappa.report.wording import counted
from sentikappa.schemas import invalid_fields
from sentikappa.systems.choosing import ChosenSystem

_SETTINGS = ("metric", "repeats", "test_size", "seed", "scale", "unanswered", "preset")
_NO_CAP = 2**31


class Offer(NamedTuple):
    name: str
    kind: str
    blurb: wording.Blurb
    default: bool
    obstacle: str | None
    """Why it cannot run on this dataset."""


class Bill(NamedTuple):
    calls: list[Calls]

    @property
    def token(self) -> str:
        """The button that agrees sends this, so agreeing to one bill never pays another."""
        return ",".join(f"{each.system}:{each.new_calls}" for each in self.calls)

    def is_settled(self, form: FormData) -> bool:
        return not self.calls or form.get("agreed") == self.token


def offers(context: AppContext, dataset: Dataset) -> list[Offer]:
    found = []
    for system in systems.catalogue(context.settings):
        obstacle = system.lacks
        if system.languages is not None and dataset.language not in system.languages:
            obstacle = f"It cannot read the language “{dataset.language}”."
        blurb = wording.SYSTEMS[system.name]
        found.append(Offer(system.name, system.kind, blurb, system.default, obstacle))
    for given in external_predictions.listed(context, dataset.id, Window()).items:
        blurb = wording.Blurb(f"Your file of answers to {counted(given.answered, 'row')}.")
        found.append(Offer(given.system, "pretrained", blurb, True, None))
    return found


def start_or_bill(context: AppContext, dataset_id: str, form: FormData) -> Experiment | Bill:
    """The bill that the user agrees to stands in for `max_calls`."""
    names = list(map(str, form.getlist("systems")))
    if not names:
        raise InvalidInput("Tick at least one system.", field="systems")
    fields: dict[str, Any] = {name: form[name] for name in _SETTINGS if form.get(name)}
    fields |= {name: form.getlist(name) for name in ("analyses", "strip")}
    usual_caps = _usual_caps(context)

    def request(caps: dict[str, int]) -> ExperimentRequest:
        specs = [{"name": x, "max_calls": caps[x]} if x in caps else x for x in names]
        return _validated({**fields, "dataset_id": dataset_id, "systems": specs})

    bill = _bill(context, request(dict.fromkeys(usual_caps, _NO_CAP)))
    if not bill.is_settled(form):
        return bill
    needed = {each.system: max(each.new_calls, usual_caps[each.system]) for each in bill.calls}
    return experiments.start(context, request(needed))


def bill_for_studies(context: AppContext, experiment: Experiment, studies: list[str]) -> Bill:
    """The experiment's own answers are cached, so what is still to pay is the studies' share."""
    capped = [x for x in experiment.systems if makes_calls(x)]
    if not capped:
        return Bill([])
    specs = [{**x.options, "name": x.system, "as": x.name} for x in capped]
    fields = {"dataset_id": experiment.dataset_id, "systems": specs, "analyses": studies}
    return _bill(context, _validated(experiment.protocol.model_dump() | fields))


def makes_calls(system: ChosenSystem) -> bool:
    """Only a paid or remote system has a cap."""
    return system.with_cap(0) != system.with_cap(1)


def _usual_caps(context: AppContext) -> dict[str, int]:
    return {
        system.name: int(str(cap["default"]))
        for system in systems.catalogue(context.settings)
        if isinstance(cap := system.options.get("max_calls"), dict)
    }


def _bill(context: AppContext, request: ExperimentRequest) -> Bill:
    return Bill([each for each in experiments.quote(context, request).calls if each.new_calls])


def _validated(fields: dict[str, Any]) -> ExperimentRequest:
    try:
        return ExperimentRequest.model_validate(fields)
    except ValidationError as error:
        raise invalid_fields(error.errors()) from None
