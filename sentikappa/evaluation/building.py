"""Turns a chosen system into a contender."""

from sentikappa.core.metering import MeteredSystem
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.contenders import Contender
from sentikappa.systems.choosing import ChosenSystem
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.registry import SYSTEMS


def build(chosen: ChosenSystem, context: SystemContext) -> Contender:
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
    return Contender(
        chosen.name,
        chosen.system,
        definition.kind,
        runner,
        chosen.options,
        definition.lexicon,
        definition.model(options, context),
        definition.method(options, context),
    )
