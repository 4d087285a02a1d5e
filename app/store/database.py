"""Connections and transactions, and the little that differs between SQLite and Postgres."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session as Session

from app.settings import Settings
from app.store.tables import Base
from sentikappa.errors import CannotStart, StorageFull, Unavailable

_POSTGRES_DISK_FULL = "53100"


class Database:
    def __init__(self, settings: Settings) -> None:
        self.url = _url(settings)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        engine = partial(
            sa.create_engine,
            self.url,
            hide_parameters=True,
            pool_pre_ping=not self.is_sqlite,
            max_overflow=-1 if self.is_sqlite else 10,
            connect_args={"timeout": 60} if self.is_sqlite else {"connect_timeout": 5},
        )
        self.engine, self._bare = engine(), engine(isolation_level="AUTOCOMMIT")
        self._writer = self.engine.execution_options(writing=True)
        if self.is_sqlite:
            sa.event.listen(self.engine, "connect", _configure_sqlite)
            sa.event.listen(self.engine, "begin", _begin_sqlite)

    def read(self) -> AbstractContextManager[Session]:
        return _transaction(self.engine)

    def write(self) -> AbstractContextManager[Session]:
        """Commits on leaving the block."""
        return _transaction(self._writer)

    @contextmanager
    def deleting(self) -> Iterator[Session]:
        with self.write() as session:
            yield session
        self.forget_deleted()

    def scalar(self, query: sa.Select[Any], **values: object) -> Any:
        """One value, without a session or a transaction, which would cost more than the query."""
        with _explained(), self._bare.connect() as connection:
            return connection.scalar(query, values)

    def ping(self) -> None:
        with self.read() as session:
            session.execute(sa.select(1))

    def forget_deleted(self) -> None:
        """Empty SQLite's log, which still holds copies of deleted rows."""
        if self.is_sqlite:
            connection = self.engine.raw_connection()
            connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
            connection.close()


def upsert(session: Session, table: type[Base]) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that takes an ON CONFLICT clause."""
    return sqlite.insert(table) if on_sqlite(session) else postgresql.insert(table)


def clock(session: Session) -> sa.ColumnElement[float]:
    """Seconds by the database's clock, the only one that all workers share."""
    if on_sqlite(session):
        return sa.literal_column("((julianday('now') - 2440587.5) * 86400)", sa.Double)
    return sa.literal_column("extract(epoch from clock_timestamp())::float8", sa.Double)


def on_sqlite(session: Session) -> bool:
    return session.get_bind().dialect.name == "sqlite"


@contextmanager
def _transaction(engine: sa.Engine) -> Iterator[Session]:
    with _explained(), Session(engine, expire_on_commit=False) as session, session.begin():
        yield session


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError) as error:
        cause = getattr(error, "orig", None)
        if getattr(cause, "sqlstate", None) == _POSTGRES_DISK_FULL or (
            getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        ):
            raise StorageFull(
                "The database's disk is full. Nothing was changed. Free some space and try again."
            ) from error
        raise Unavailable("The database cannot be reached just now. Try again shortly.") from error


def _url(settings: Settings) -> sa.URL:
    if settings.database_url is None:
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise CannotStart(f"SENTIKAPPA_DATA_DIR cannot be used: {error}") from error
        return sa.URL.create("sqlite", database=str(settings.data_dir.resolve() / "sentikappa.db"))
    wrong = CannotStart("SENTIKAPPA_DATABASE_URL must be postgresql://… or sqlite:///FILE.")
    try:
        url = sa.make_url(settings.database_url.get_secret_value())
    except (sa.exc.ArgumentError, ValueError):
        raise wrong from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise wrong
    return url


def _configure_sqlite(connection: sqlite3.Connection, record: Any) -> None:
    connection.isolation_level = None  # The driver's own BEGIN comes too late; see below.
    for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: sa.Connection) -> None:
    # A writer that began as a reader would fail at once, not wait, when another is writing.
    writing = connection.get_execution_options().get("writing")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
