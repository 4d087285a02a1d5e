"""Tests use SQLite, or Postgres where TEST_POSTGRES_URL names a server to make databases on."""

import os
from contextlib import ExitStack, contextmanager
from uuid import uuid4

import psycopg
import pytest
import sqlalchemy as sa
from hypothesis import settings

from tests.support.service import Service

POSTGRES = os.environ.get("TEST_POSTGRES_URL")

_SETTINGS = ("SENTIKAPPA_", "NATURAL_LANGUAGE_UNDERSTANDING_")

if not os.environ.get("TEST_REAL_MODELS"):
    os.environ["HF_HUB_OFFLINE"] = "1"  # Read when the hub's client is imported.

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """Library calls see none of the developer's settings, and none of their cached answers."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_SETTINGS)]:
            patch.delenv(name)
        patch.setenv("SENTIKAPPA_DATA_DIR", str(tmp_path_factory.mktemp("library")))
        yield


@contextmanager
def _new_database(folder):
    if not POSTGRES:
        yield f"sqlite:///{folder}/test.db"
        return
    name = f"test_{uuid4().hex}"
    with psycopg.connect(POSTGRES, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        yield sa.make_url(POSTGRES).set(database=name).render_as_string(hide_password=False)
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def database_url(tmp_path):
    """An empty database."""
    with _new_database(tmp_path) as url:
        yield url


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One server with default settings, shared by all tests that need nothing else."""
    folder = tmp_path_factory.mktemp("service")
    with _new_database(folder) as url:
        running = Service(folder, SENTIKAPPA_DATABASE_URL=url).start()
        yield running
        running.stop()


@pytest.fixture(scope="session")
def client(service):
    return service.client


@contextmanager
def _starter(folder):
    with _new_database(folder) as url, ExitStack() as stack:

        def start(*arguments, **environment):
            started = Service(folder, *arguments, SENTIKAPPA_DATABASE_URL=url, **environment)
            stack.callback(started.launch().kill)
            return started.ready()

        yield start


@pytest.fixture
def start_service(tmp_path):
    """Starts servers with settings of their own, all on one new database. Each takes seconds."""
    with _starter(tmp_path) as start:
        yield start


@pytest.fixture(scope="module")
def start_module_service(tmp_path_factory):
    """The same, for a server that a whole module shares."""
    with _starter(tmp_path_factory.mktemp("module")) as start:
        yield start
