"""Builds a chosen system, ready to be compared."""

import json
from collections.abc import Sequence
from functools import partial
from hashlib import sha256

from sentikappa.billing.charges import Charge, Charging, no_charge, total_charge
from sentikappa.core.corpus import Question
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.systems.asking import Configured
from sentikappa.systems.choosing import ChosenSystem
from sentikappa.systems.definition import SystemContext


def build(
    chosen: ChosenSystem, context: SystemContext, *, is_trained: bool = False
) -> ComparedSystem:
    """Builds a system of the registry. No model is loaded and no call is made.

    With `is_trained` it has only to label, for which a student may need no language model.
    """
    own, *asked = chosen.involved
    definition, options = own
    runner = definition.build(options, context)
    needs_models = not is_trained or definition.share_read(options) > 0
    if needs_models and (reason := definition.obstacle(context.settings)):
        raise InvalidInput(
            f"{chosen.system} is not available. {reason}",
            code="system_unavailable",
            field="systems",
        )
    involved = [(own, context), *((x, definition.asking_context(context)) for x in asked)]
    chargings = [
        system.definition.charging(system.options, its_context)
        for system, its_context in involved
        if system.definition.charging
    ]
    return ComparedSystem(
        chosen.name,
        chosen.system,
        definition.kind,
        runner,
        chosen.options,
        definition.lexicon,
        definition.model(options, context),
        definition.method(options, context),
        setup_digest=_setup_digest(involved),
        involved=[own, *asked],
        charge=partial(_charge_for_all, chargings) if chargings else no_charge,
    )


def _charge_for_all(
    chargings: Sequence[Charging], questions: Sequence[Question], billed: set[str]
) -> Charge:
    return total_charge([charging(questions, billed) for charging in chargings])


def _setup_digest(involved: Sequence[tuple[Configured, SystemContext]]) -> str | None:
    setups = [system.definition.setup(system.options, context) for system, context in involved]
    models = [system.definition.model(system.options, context) for system, context in involved[1:]]
    if not any([*setups, *models]):
        return None
    return sha256(json.dumps([setups, models], sort_keys=True).encode()).hexdigest()[:32]
