"""Postgres as hosts offer it: behind a pooler, and with a role of few rights."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from sentikappa.errors import CannotStart
from sentikappa_service.services.context import AppContext
from sentikappa_service.settings import Settings
from tests.support.calls import experiment, ok, upload
from tests.support.corpora import jargon
from tests.support.postgres import PG_CTL, PGBOUNCER, Postgres
from tests.support.service import Service

pytestmark = pytest.mark.skipif(PG_CTL is None, reason="PostgreSQL is not installed")


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


def test_a_role_that_cannot_create_a_schema_is_told_what_to_do(postgres):
    def start():
        url = postgres.url.replace("postgres@", "modest@").removesuffix("postgres") + "shared"
        return AppContext.migrated(Settings(_env_file=None, database_url=url)).queue

    with psycopg.connect(postgres.url, autocommit=True) as admin:
        admin.execute("CREATE ROLE modest LOGIN")
        admin.execute("CREATE DATABASE shared")
    with psycopg.connect(postgres.url, dbname="shared", autocommit=True) as admin:
        admin.execute("GRANT CREATE ON SCHEMA public TO modest")
        with pytest.raises(CannotStart, match=r"permission denied.*CREATE SCHEMA dbos"):
            start()
        admin.execute("CREATE SCHEMA dbos AUTHORIZATION modest")
    assert start()


@pytest.mark.skipif(PGBOUNCER is None, reason="PgBouncer is not installed")
def test_it_works_through_a_pooler_in_transaction_mode(postgres, tmp_path):
    with postgres.pooled() as url:
        service = Service(tmp_path, SENTIKAPPA_DATABASE_URL=url).start()
        try:
            client = service.client
            dataset = upload(client, jargon(100))
            with ThreadPoolExecutor(8) as pool:
                run = pool.submit(experiment, client, dataset, systems=["linear"], repeats=2)
                paths = [f"/datasets/{dataset['id']}", "/experiments", "/health"] * 60
                assert all(map(ok, pool.map(client.get, paths)))
            assert run.result()["systems"]
        finally:
            service.stop()
    assert '"level": "error"' not in service.log
