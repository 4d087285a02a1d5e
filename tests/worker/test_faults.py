import pytest

from tests.support.faults import run_under_faults
from tests.support.postgres import PG_CTL, Postgres


def test_one_process_on_sqlite_survives_kill_9(tmp_path):
    assert run_under_faults(tmp_path, experiments=4) == {"api": 1}


@pytest.mark.skipif(PG_CTL is None, reason="PostgreSQL is not installed")
def test_workers_on_postgres_survive_kill_9_and_a_database_crash(tmp_path):
    with Postgres() as postgres:
        struck = run_under_faults(tmp_path, experiments=32, postgres=postgres, workers=2)
    assert struck.keys() >= {"worker", "database"}
