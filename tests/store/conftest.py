import pytest

from app.services.runtime import Runtime
from app.settings import Settings


@pytest.fixture
def settings(database_url):
    return Settings(_env_file=None, database_url=database_url)


@pytest.fixture
def runtime(settings):
    runtime = Runtime.migrated(settings)
    yield runtime
    runtime.database.engine.dispose()
