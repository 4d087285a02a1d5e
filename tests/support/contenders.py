"""Local systems with their default options, without a database."""

from app.services.systems import SystemSpec, build, choose
from app.settings import Settings
from app.systems.definition import Context


def contenders(*names):
    context = Context(Settings(_env_file=None), "en", answers=None, pacer=None)
    return [build(choose(SystemSpec(name=name), "en", "systems"), context) for name in names]
