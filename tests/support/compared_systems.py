"""Local systems with their default options, without a database."""

from sentikappa.systems.choosing import SystemSpec, choose
from sentikappa.systems.definition import SystemContext
from sentikappa_service.services.systems import build
from sentikappa_service.settings import Settings


def compared_systems(*names):
    context = SystemContext(Settings(_env_file=None), "en", answers=None, pacer=None)
    return [build(choose(SystemSpec(name=name), "en", "systems"), context) for name in names]
