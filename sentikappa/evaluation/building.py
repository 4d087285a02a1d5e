"""Builds a chosen system, ready to be compared."""

from sentikappa.billing.charges import MeteredSystem
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.systems.choosing import ChosenSystem
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.registry import SYSTEMS


def build(chosen: ChosenSystem, context: SystemContext) -> ComparedSystem:
    definition = SYSTEMS[chosen.system]
    options = definition.stored_options(chosen.options)
    runner = definition.build(options, context)
    # A metered system may need nothing that it lacks: its answers can all be in the cache.
    if not isinstance(runner, MeteredSystem) and (
        reason := definition.unavailable_reason(context.settings)
    ):
        raise InvalidInput(
            f"{chosen.system} is not available. {reason}",
            code="system_unavailable",
            field="systems",
        )
    return ComparedSystem(
        chosen.name,
        chosen.system,
        definition.kind,
        runner,
        chosen.options,
        definition.lexicon,
        definition.model(options, context),
        definition.method(options, context),
    )
