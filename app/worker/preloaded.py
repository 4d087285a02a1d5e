"""Imported once by the process that jobs are forked from, so that every job starts warm."""

import gc

from app.services import performing  # noqa: F401
from app.systems.registry import SYSTEMS

for definition in SYSTEMS.values():
    definition.warm_up()

# Or each job's first collection would touch, and so copy, every page that it shares.
gc.freeze()
