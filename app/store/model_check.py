"""Asks from the event loop whether a model still exists.

For one short text, handing the question to a thread would take longer than the prediction.
"""

from threading import current_thread, main_thread
from typing import TYPE_CHECKING

from app.store.database import Database
from app.store.jobs import successful_run

if TYPE_CHECKING:
    from psycopg import AsyncConnection

_QUERY = "SELECT 1 FROM jobs WHERE id = %s AND workflow_id = %s AND status = 'succeeded'"


class ModelCheck:
    def __init__(self, database: Database) -> None:
        self._database, self._busy = database, False
        self._connection: AsyncConnection | None = None

    async def confirms(self, id: str, run: str) -> bool:
        """True only if the job still has this `successful_run`. On False, ask in a thread."""
        if self._database.is_sqlite:
            return successful_run(self._database, id) == run
        # A large request has an event loop of its own, on another thread.
        if self._busy or current_thread() is not main_thread():
            return False
        import psycopg

        self._busy = True
        try:
            if self._connection is None or self._connection.closed:
                engine = self._database.engine
                arguments = engine.dialect.create_connect_args(engine.url)[1]
                self._connection = await psycopg.AsyncConnection.connect(
                    **{**arguments, "connect_timeout": 5}, autocommit=True, prepare_threshold=None
                )
            return (await self._connection.execute(_QUERY, (id, run))).rowcount == 1
        except psycopg.Error:
            return False
        finally:
            self._busy = False
