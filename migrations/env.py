"""Alembic's entry point. The service hands in its connection, inside a transaction."""

from alembic import context

from sentikappa_service.store.tables import Base

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    # The job queue keeps its own tables in the same database.
    include_name=lambda name, kind, parents: kind != "table" or name in Base.metadata.tables,
    render_as_batch=True,
)
context.run_migrations()
