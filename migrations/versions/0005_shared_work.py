"""Jobs claim the items that they work on, and a file's parts can be scored in any order."""

import json
import zlib
from itertools import accumulate

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_jobs = sa.table(
    "jobs", sa.column("id"), sa.column("kind"), sa.column("status"), sa.column("plan", sa.JSON())
)
_artifacts = sa.table(
    "artifacts",
    sa.column("job_id"),
    sa.column("name", sa.Text()),
    sa.column("data", sa.LargeBinary()),
)


def upgrade() -> None:
    op.create_table(
        "work_claims",
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("lease", sa.Text(), nullable=False),
        sa.Column("taken_at", sa.Double(), nullable=False),
    )
    unfinished = sa.select(_jobs.c.id, _jobs.c.plan).where(
        _jobs.c.kind == "scoring", _jobs.c.status != "succeeded"
    )
    for job_id, plan in op.get_bind().execute(unfinished).all():
        _upgrade_scoring(job_id, plan["part_count"])


def _upgrade_scoring(job_id: str, part_count: int) -> None:
    """Notes the row at which each part starts. Parts that were done are scored again, since their
    tallies hold no sample for the drift test. Their paid answers are cached."""
    database, own = op.get_bind(), _artifacts.c.job_id == job_id
    sizes = []
    for number in range(part_count - 1):
        part = sa.select(_artifacts.c.data).where(own, _artifacts.c.name == f"texts/{number}")
        sizes.append(len(json.loads(zlib.decompress(database.scalars(part).one()))))
    starts = json.dumps([0, *accumulate(sizes)]).encode()
    database.execute(_artifacts.insert().values(job_id=job_id, name="first_rows", data=starts))
    database.execute(_artifacts.delete().where(own, _artifacts.c.name.startswith("tally/")))
