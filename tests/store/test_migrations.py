import multiprocessing

import pytest
import sqlalchemy as sa
from alembic import command

from sentikappa.errors import CannotStart
from sentikappa_service.services.context import AppContext
from sentikappa_service.store.migrate import alembic_config, migrate


def test_the_models_and_the_migrations_describe_one_schema(context):
    assert context.queue  # Its tables share the database, and must not count as a difference.
    with context.database.read() as session:
        command.check(alembic_config(session.connection()))


def _start(settings, together):
    together.wait()
    assert AppContext.migrated(settings).queue


def test_several_processes_may_start_at_once(settings):
    processes = multiprocessing.get_context("spawn")
    together = processes.Barrier(3)
    started = [processes.Process(target=_start, args=(settings, together)) for _ in range(3)]
    for process in started:
        process.start()
    for process in started:
        process.join()
    assert [process.exitcode for process in started] == [0, 0, 0]


def test_a_database_from_a_later_version_is_left_alone(context):
    with context.database.write() as session:
        session.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(CannotStart, match="newer sentikappa"):
        migrate(context.database)
