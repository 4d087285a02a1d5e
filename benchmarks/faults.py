"""200 experiments on Postgres with three workers, under kill -9 and database crashes.

Labels are saved and shares computed meanwhile. Give a number of experiments for a shorter run.
"""

import sys
import tempfile
import time
from pathlib import Path

from tests.support.faults import run_under_faults
from tests.support.postgres import Postgres

EXPERIMENTS = int(sys.argv[1]) if sys.argv[1:] else 200

if __name__ == "__main__":
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres:
        struck = run_under_faults(Path(folder), EXPERIMENTS, postgres, workers=3, rounds=10)
    print(
        f"{EXPERIMENTS} experiments, and the shares and labels beside them, each ended with one "
        "result, equal to an undisturbed run's, "
        f"in {time.monotonic() - started:.0f} s. Faults while jobs were running: {dict(struck)}"
    )
