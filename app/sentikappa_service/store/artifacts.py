"""The documents and arrays that belong to a job."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sa
from sqlalchemy.orm import Session

from sentikappa.errors import NotFound
from sentikappa_service.store.database import upsert
from sentikappa_service.store.tables import Artifact


def put(session: Session, job_id: str, artifacts: Mapping[str, bytes]) -> None:
    insert = upsert(session, Artifact)
    replace = insert.on_conflict_do_update(
        index_elements=[Artifact.job_id, Artifact.name], set_={"data": insert.excluded.data}
    )
    for name, data in artifacts.items():
        session.execute(replace, {"job_id": job_id, "name": name, "data": data})


def get(session: Session, job_id: str, name: str) -> bytes:
    data = session.scalar(sa.select(Artifact.data).filter_by(job_id=job_id, name=name))
    if data is None:
        raise NotFound("It was deleted while it was being read.")
    return data


def existing(session: Session, job_id: str, names: Sequence[str]) -> set[str]:
    """Those of these names that the job has."""
    query = sa.select(Artifact.name).filter_by(job_id=job_id)
    batches = (names[start : start + 2_000] for start in range(0, len(names), 2_000))
    return {x for batch in batches for x in session.scalars(query.where(Artifact.name.in_(batch)))}


def delete(session: Session, job_id: str, prefix: str) -> None:
    named = Artifact.name.startswith(prefix, autoescape=True)
    session.execute(sa.delete(Artifact).where(Artifact.job_id == job_id, named))


def names(session: Session, job_id: str, prefix: str) -> list[str]:
    """What follows the prefix in each name that has it, sorted."""
    query = sa.select(Artifact.name).filter_by(job_id=job_id)
    found = session.scalars(query.where(Artifact.name.startswith(prefix, autoescape=True)))
    return sorted(name.removeprefix(prefix) for name in found)
