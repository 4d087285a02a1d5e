"""The documents and arrays that belong to a job."""

import io
import zipfile
from collections.abc import Mapping

import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import Session

from app.store.database import upsert
from app.store.tables import Artifact
from sentikappa.core.systems import Arrays
from sentikappa.errors import NotFound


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


def names(session: Session, job_id: str, prefix: str) -> list[str]:
    """What follows the prefix in each name that has it, sorted."""
    query = sa.select(Artifact.name).filter_by(job_id=job_id)
    found = session.scalars(query.where(Artifact.name.startswith(prefix, autoescape=True)))
    return sorted(name.removeprefix(prefix) for name in found)


def pack_arrays(arrays: Arrays) -> bytes:
    """An npz file. `savez_compressed` takes five times as long for a slightly smaller one."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
    return buffer.getvalue()


def unpack_arrays(data: bytes) -> Arrays:
    return dict(np.load(io.BytesIO(data), allow_pickle=False))
