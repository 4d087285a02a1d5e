"""Plans, results and models state how their systems read a text, in place of old defaults."""

import json

import sqlalchemy as sa
from alembic import op

from sentikappa.npz import pack_arrays, unpack_arrays
from sentikappa.systems.upgrades import upgrade_arrays, upgrade_document

revision = "0004"
down_revision = "0003"

_DOCUMENTS_WITH_SYSTEMS = ("results", "estimates")

_jobs = sa.table(
    "jobs", sa.column("id", sa.Text()), sa.column("kind", sa.Text()), sa.column("plan", sa.JSON())
)
_artifacts = sa.table(
    "artifacts",
    sa.column("job_id", sa.Text()),
    sa.column("name", sa.Text()),
    sa.column("data", sa.LargeBinary()),
)


def upgrade() -> None:
    database = op.get_bind()
    for job_id, kind, plan in database.execute(sa.select(_jobs)).all():
        if (upgraded := upgrade_document(plan)) != plan:
            database.execute(_jobs.update().filter_by(id=job_id).values(plan=upgraded))
        for name in _DOCUMENTS_WITH_SYSTEMS:
            if data := _read(job_id, name):
                _write(job_id, name, json.dumps(upgrade_document(json.loads(data))).encode())
        if kind == "model" and plan["system"] == "hybrid" and (data := _read(job_id, "arrays")):
            arrays = unpack_arrays(data)
            if (complete := upgrade_arrays("hybrid", arrays)) is not arrays:
                _write(job_id, "arrays", pack_arrays(complete))


def _read(job_id: str, name: str) -> bytes | None:
    query = sa.select(_artifacts.c.data).filter_by(job_id=job_id, name=name)
    data: bytes | None = op.get_bind().scalar(query)
    return data


def _write(job_id: str, name: str, data: bytes) -> None:
    op.get_bind().execute(_artifacts.update().filter_by(job_id=job_id, name=name).values(data=data))
