"""Brings the schema up to date."""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from sentikappa.errors import CannotStart, StorageFull, Unavailable
from sentikappa_service.store.database import Database

_PACKAGE = Path(__file__).resolve().parents[1]
_MIGRATION_LOCK = 0x5E_471_CA_99A


def alembic_config(connection: sa.Connection) -> Config:
    # A wheel carries the scripts inside the package; a checkout has them at its top.
    folder = _PACKAGE / "migrations"
    folder = folder if folder.is_dir() else _PACKAGE.parents[1] / "migrations"
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def migrate(database: Database) -> None:
    """Safe to call from several processes at once: one migrates while the others wait."""
    try:
        with database.write() as session:
            if not database.is_sqlite:
                session.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            command.upgrade(alembic_config(session.connection()), "head")
    except (Unavailable, StorageFull, sa.exc.DatabaseError) as error:
        cause = getattr(error if isinstance(error, sa.exc.DBAPIError) else error.__cause__, "orig")  # noqa: B009
        raise CannotStart(f"The database {database.url} cannot be opened: {cause}") from error
    except CommandError as error:
        raise CannotStart(
            f"The database was last opened by a newer sentikappa ({error}).", "Upgrade this one."
        ) from error
