"""Local systems with their default options, without a database."""

from app.services.systems import build
from app.settings import Settings
from sentikappa.systems.choosing import SystemSpec, choose
from sentikappa.systems.definition import SystemContext


def contenders(*names):
    context = SystemContext(Settings(_env_file=None), "en", answers=None, pacer=None)
    return [build(choose(SystemSpec(name=name), "en", "systems"), context) for name in names]
