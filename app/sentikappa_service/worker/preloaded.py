"""Importing this loads and compiles what jobs and requests need, so that none has to wait."""

import gc

from sentikappa.systems.registry import SYSTEMS
from sentikappa_service.services.jobs import runner  # noqa: F401
from sentikappa_service.store.tables import Base

Base.registry.configure()
for definition in SYSTEMS.values():
    definition.warm_up()

# Or each forked job's first collection would touch, and so copy, every page that it shares.
gc.freeze()
