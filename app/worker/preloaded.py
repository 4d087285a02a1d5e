"""Importing this loads and compiles what jobs and requests need, so that none has to wait."""

import gc

from app.services.jobs import runner  # noqa: F401
from app.store.tables import Base
from sentikappa.systems.registry import SYSTEMS

Base.registry.configure()
for definition in SYSTEMS.values():
    definition.warm_up()

# Or each forked job's first collection would touch, and so copy, every page that it shares.
gc.freeze()
