"""The durable queue, as seen by those who add to it. Its entries hold ids only."""

from collections.abc import Collection

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from sentikappa.errors import CannotStart
from sentikappa_service.store.database import Database
from sentikappa_service.store.tables import Job

APPLICATION = "sentikappa"
WORKFLOW = "job"
VERSION = "1"
"""Constant, or an upgrade would strand the entries that are waiting."""


class Queue:
    def __init__(self, database: Database) -> None:
        self.url = database.url.render_as_string(hide_password=False)
        try:
            DBOS.migrate(self.url)
        except DBAPIError as error:
            raise CannotStart(
                f"The queue's tables cannot be made: {str(error.orig).splitlines()[0]}.",
                "On Postgres they go in the schema dbos. Let the role create it, with GRANT "
                "CREATE ON DATABASE, or make it with CREATE SCHEMA dbos AUTHORIZATION the_role.",
            ) from error
        self._client = DBOSClient(
            system_database_engine=database.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            retry_connection_errors=False,
        )

    def add(self, session: Session, job: Job) -> None:
        """In the transaction that writes the job, so that neither exists without the other."""
        self._client.enqueue_in_transaction(
            session,
            {
                "workflow_name": WORKFLOW,
                "queue_name": job.queue,
                "workflow_id": job.workflow_id,
                "app_version": VERSION,
            },
            job.id,
            job.workflow_id,
        )

    def open_entries(self, workflow_ids: Collection[str]) -> dict[str, str | None]:
        """Of these entries, those that the engine has not ended, each with its worker, if any."""
        found = self._client.list_workflows(
            workflow_ids=list(workflow_ids),
            status=["ENQUEUED", "PENDING"],
            load_input=False,
            load_output=False,
        )
        return {
            entry.workflow_id: entry.executor_id if entry.status == "PENDING" else None
            for entry in found
        }
