"""Asks from the event loop whether a model still exists, while that model answers.

For one short text, a thread or a wait for Postgres would each take longer than the prediction.
Sending the query through libpq lets the two overlap. With a thread in its place, a `linear` model
was served only 1.5 times as fast as scikit-learn's.
"""

import asyncio
from collections.abc import Callable
from threading import current_thread, main_thread
from typing import TYPE_CHECKING, TypeVar

from sentikappa_service.store.database import Database
from sentikappa_service.store.jobs import successful_run

if TYPE_CHECKING:
    from psycopg import AsyncConnection
    from psycopg.pq.abc import PGconn

T = TypeVar("T")

_QUERY = b"SELECT 1 FROM jobs WHERE id = $1 AND workflow_id = $2 AND status = 'succeeded'"


class ModelCheck:
    def __init__(self, database: Database) -> None:
        self._database, self._busy = database, False
        self._connection: AsyncConnection | None = None

    async def if_current(self, id: str, run: str, work: Callable[[], T]) -> T | None:
        """What `work` gives, if the job still has this `successful_run`. On None, ask in a thread.

        `work` may be done in vain, so it must be quick and change nothing.
        """
        if self._database.is_sqlite:
            return work() if successful_run(self._database, id) == run else None
        # A large request has an event loop of its own, on another thread.
        if self._busy or current_thread() is not main_thread():
            return None
        import psycopg

        self._busy, connection, self._connection = True, self._connection, None
        try:
            connection = connection or await self._connect()
            connection.pgconn.send_query_params(_QUERY, [id.encode(), run.encode()])
            try:
                made = work()
            finally:
                found = await _row_count(connection.pgconn)
                self._connection = connection
            return made if found else None
        except psycopg.Error:
            return None
        finally:
            self._busy = False
            if connection and not self._connection:
                await connection.close()

    async def _connect(self) -> "AsyncConnection":
        from psycopg import AsyncConnection

        engine = self._database.engine
        arguments = engine.dialect.create_connect_args(engine.url)[1]
        return await AsyncConnection.connect(**{**arguments, "connect_timeout": 5})


async def _row_count(connection: "PGconn") -> int:
    """Of the query that was sent. One that failed has no rows."""
    loop, socket = asyncio.get_running_loop(), connection.socket
    readable, count = asyncio.Event(), 0
    connection.consume_input()
    while True:
        while connection.is_busy():
            readable.clear()
            loop.add_reader(socket, readable.set)
            try:
                await readable.wait()
            finally:
                loop.remove_reader(socket)
            connection.consume_input()
        if (result := connection.get_result()) is None:
            return count
        count += result.ntuples
