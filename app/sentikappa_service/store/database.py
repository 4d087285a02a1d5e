"""Connections and transactions, and the little that differs between SQLite and Postgres."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session as Session

from sentikappa.errors import CannotStart, InvalidInput, StorageFull, Unavailable
from sentikappa_service.settings import Settings
from sentikappa_service.store.sqlite_file import SqliteFile
from sentikappa_service.store.tables import Base, Vector

_POSTGRES_DISK_FULL = "53100"
_SQLITE_WAIT_SECONDS = 60
_DELETE_LOCK = 0x5E_471_CA_DE1
_LOG_LIMIT = f"journal_size_limit={16 * 2**20}"
"""Or SQLite's log would keep the size of the largest write."""
_FAILURES = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError)


class Database:
    def __init__(self, settings: Settings) -> None:
        self.url = _url(settings)
        self.file = _file(self.url)
        self.is_sqlite = self.file is not None
        waiting = {"timeout": _SQLITE_WAIT_SECONDS} if self.is_sqlite else {"connect_timeout": 5}
        engine = partial(
            sa.create_engine,
            self.url,
            hide_parameters=True,
            pool_pre_ping=not self.is_sqlite,
            max_overflow=-1 if self.is_sqlite else 10,
            connect_args=waiting,
        )
        self.engine, self._bare = engine(), engine(isolation_level="AUTOCOMMIT")
        self._writer = self.engine.execution_options(writing=True)
        if self.file:
            self.file.keep_private()
            sa.event.listen(self.engine, "connect", _configure_sqlite)
            sa.event.listen(self.engine, "begin", _begin_sqlite)

    def read(self) -> AbstractContextManager[Session]:
        return self._transaction(self.engine)

    def write(self) -> AbstractContextManager[Session]:
        """Commits on leaving the block."""
        return self._transaction(self._writer)

    def delete(self, statements: Callable[[Session], object]) -> None:
        """Runs a delete so that it works on a full disk, and leaves no copy in a SQLite file.

        `statements` may be called more than once.
        """
        try:
            with self.write() as session:
                if not self.is_sqlite:
                    # In turn: two purges at once would each leave the answers to the other.
                    session.execute(sa.select(sa.func.pg_advisory_xact_lock(_DELETE_LOCK)))
                statements(session)
        except StorageFull:
            if self.file is None:
                raise
            self._delete_without_room(self.file, statements)
        if self.file:
            self.file.empty_log()
            self.file.hold_reserve()

    def scalar(self, query: sa.Select[Any], **values: object) -> Any:
        """One value, without a session or a transaction, which would cost more than the query."""
        with self._explained(), self._bare.connect() as connection:
            return connection.scalar(query, values)

    def ping(self) -> None:
        self.scalar(sa.select(1))

    def _delete_without_room(
        self, file: SqliteFile, statements: Callable[[Session], object]
    ) -> None:
        """Overwriting deleted rows needs as much log as they take, so it follows in steps."""

        def unlink_rows() -> None:
            with self.write() as session:
                driver: Any = session.connection().connection.driver_connection
                driver.execute("PRAGMA secure_delete=FAST")
                try:
                    statements(session)
                finally:
                    driver.execute("PRAGMA secure_delete=ON")

        file.free_reserve()
        with self._explained():
            try:
                unlink_rows()
            except StorageFull:
                # Embeddings are too many small rows for one step, and can be computed again.
                file.drop_rows(Vector.__tablename__)
                unlink_rows()
            file.clear_free_pages()

    @contextmanager
    def _transaction(self, engine: sa.Engine) -> Iterator[Session]:
        with self._explained(), Session(engine, expire_on_commit=False) as session, session.begin():
            yield session

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (*_FAILURES, sqlite3.OperationalError) as error:
            cause = getattr(error, "orig", error)
            if (
                getattr(cause, "sqlstate", None) == _POSTGRES_DISK_FULL
                or getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
                or (self.file and self.file.disk_is_full)
            ):
                if self.file:
                    self.file.empty_log()  # It holds the room that the failed write took.
                advice = "Delete a dataset or free some space, and try again."
                raise StorageFull("The database's disk is full.", advice) from error
            away = "The database cannot be reached just now."
            raise Unavailable(away, "Try again shortly.") from error


def back_up(settings: Settings, out: Path) -> None:
    """Changes nothing in the database, not even its schema."""
    if (file := _file(_url(settings))) is None:
        raise InvalidInput("The database is on Postgres.", "Back it up with pg_dump.")
    file.back_up(out)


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


def _file(url: sa.URL) -> SqliteFile | None:
    return SqliteFile(Path(url.database or "")) if url.get_backend_name() == "sqlite" else None


def _url(settings: Settings) -> sa.URL:
    if settings.database_url is None:
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise CannotStart(f"SENTIKAPPA_DATA_DIR cannot be used: {error}") from error
        return sa.URL.create("sqlite", database=str(settings.default_database_file))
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


@sa.event.listens_for(sa.Engine, "do_connect")
def _prepare_no_statements(
    dialect: sa.Dialect, record: Any, arguments: Any, keywords: dict[str, Any]
) -> None:
    """A pooler such as PgBouncer loses them. This reaches the queue's own engines too."""
    if dialect.driver == "psycopg":
        keywords["prepare_threshold"] = None


def _configure_sqlite(connection: sqlite3.Connection, record: Any) -> None:
    connection.isolation_level = None  # The driver's own BEGIN comes too late; see below.
    if not connection.execute("PRAGMA page_count").fetchone()[0]:
        connection.execute("PRAGMA auto_vacuum=INCREMENTAL")  # Only a new file can be told.
    _switch_to_wal(connection)
    for pragma in ("foreign_keys=ON", "secure_delete=ON", _LOG_LIMIT):
        connection.execute(f"PRAGMA {pragma}")


def _switch_to_wal(connection: sqlite3.Connection) -> None:
    """Of two processes that switch a new file at once, SQLite fails one and does not wait."""
    deadline = time.monotonic() + _SQLITE_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _begin_sqlite(connection: sa.Connection) -> None:
    # A writer that began as a reader would fail at once, not wait, when another is writing.
    writing = connection.get_execution_options().get("writing")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
