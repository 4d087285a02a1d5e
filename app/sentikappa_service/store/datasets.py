"""Datasets, their versions, their names, and the predictions added to them."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from sentikappa.errors import NotFound
from sentikappa_service.store.database import upsert
from sentikappa_service.store.paging import page
from sentikappa_service.store.tables import (
    Dataset,
    DatasetVersion,
    Job,
    UploadedPredictions,
    now,
)

_DOWNLOADS_NOTED = 20


def add(session: Session, id: str, description: dict[str, Any], origin: bytes | None) -> bool:
    """False, with nothing written, if the id is taken."""
    insert = upsert(session, Dataset).values(
        id=id, description=description, origin=origin, created_at=now()
    )
    return session.scalar(insert.on_conflict_do_nothing().returning(Dataset.id)) is not None


def get(session: Session, id: str, *, hold: bool = False, change: bool = False) -> Dataset:
    """Until the transaction ends, `hold` keeps the dataset from being deleted, and `change` keeps
    others from changing it too."""
    lock = {"read": not change, "key_share": True} if hold or change else None
    dataset = session.get(Dataset, id, with_for_update=lock) if id.isalnum() else None
    if dataset is None:
        raise NotFound(
            "No dataset has this id.",
            "GET /datasets lists them.",
            code="no_dataset",
            field="dataset_id",
        )
    return dataset


def lock(session: Session, id: str) -> str:
    """Waits for those that hold the dataset, and lets no other begin."""
    session.refresh(get(session, id), with_for_update=True)
    return id


def newest(session: Session, limit: int, offset: int) -> tuple[list[Dataset], int]:
    query = sa.select(Dataset).order_by(Dataset.created_at.desc(), Dataset.id)
    return page(session, query, limit, offset)


def tested_on(session: Session, id: str) -> list[Job]:
    """The experiments of other datasets that had this one as their test set, oldest first."""
    test_set = Job.plan["protocol"]["test_dataset_id"].as_string()
    query = sa.select(Job).where(test_set == id, Job.parent_id.is_(None))
    return list(session.scalars(query.order_by(Job.created_at)))


def delete(session: Session, id: str) -> None:
    """Experiments that were tested on it go too, since their studies quote its texts."""
    experiments = [job.id for job in tested_on(session, lock(session, id))]
    session.execute(sa.delete(Job).where(Job.id.in_(experiments)))
    session.execute(sa.delete(Dataset).where(Dataset.id == id))


def version(session: Session, id: str, number: int) -> DatasetVersion:
    found = session.get(DatasetVersion, (id, number))
    if found is None:
        raise NotFound(f"The dataset has no version {number}.", code="no_version")
    return found


def add_version(
    session: Session, id: str, number: int, description: dict[str, Any], records: bytes
) -> None:
    entry = {"dataset_id": id, "version": number, "description": description, "records": records}
    session.execute(sa.insert(DatasetVersion), entry)
    session.execute(sa.update(Dataset).filter_by(id=id).values(version=number))


def later_names(stored: Dataset, kind: str, version: int) -> list[str | None]:
    """The names of one kind that came after version 1. One that this version lacks is None."""
    return [
        name if since <= version and (until is None or version < until) else None
        for name, since, until in (stored.later_names or {}).get(kind, [])
    ]


def add_names(session: Session, id: str, version: int, **names: list[str]) -> None:
    """Gives places to the names, by their kind, that this version brings."""
    if any(names.values()):
        stored = get(session, id)
        later = stored.later_names or {}
        stored.later_names = {
            kind: [*later.get(kind, []), *([name, version, None] for name in new)]
            for kind, new in names.items()
        }


def take_back_names(session: Session, id: str, version: int, **names: set[str]) -> None:
    """From this version on, these names, by their kind, are gone. Their places stay taken."""
    stored = get(session, id)
    stored.later_names = {
        kind: [
            [name, since, until or (version if name in names[kind] else None)]
            for name, since, until in later
        ]
        for kind, later in (stored.later_names or {}).items()
    }


def downloaded_versions(session: Session, id: str) -> list[int]:
    """The last few versions whose rows went out as a spreadsheet."""
    return get(session, id).downloaded_versions or []


def note_download(session: Session, id: str, version: int) -> None:
    stored = get(session, id, change=True)
    others = [number for number in stored.downloaded_versions or [] if number != version]
    stored.downloaded_versions = [*others, version][-_DOWNLOADS_NOTED:]


def add_predictions(
    session: Session, dataset_id: str, name: str, description: dict[str, Any], labels: bytes
) -> None:
    """If the name is taken, nothing is written."""
    insert = upsert(session, UploadedPredictions).values(
        dataset_id=dataset_id, name=name, description=description, labels=labels, created_at=now()
    )
    session.execute(insert.on_conflict_do_nothing())


def predictions(session: Session, dataset_id: str) -> dict[str, UploadedPredictions]:
    query = sa.select(UploadedPredictions).filter_by(dataset_id=dataset_id)
    return {row.name: row for row in session.scalars(query.order_by(UploadedPredictions.name))}
