import pytest

from sentikappa_service.services.context import AppContext
from sentikappa_service.settings import Settings


@pytest.fixture
def settings(database_url):
    return Settings(_env_file=None, database_url=database_url)


@pytest.fixture
def context(settings):
    context = AppContext.migrated(settings)
    yield context
    context.database.engine.dispose()
