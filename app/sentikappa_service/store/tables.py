"""The schema. Everything derived from a dataset hangs from it, and goes when it is deleted."""

from datetime import UTC, datetime
from typing import Any, ClassVar, Literal, TypeAlias

from sqlalchemy import JSON, DateTime, Dialect, Double, ForeignKey, MetaData, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

Status: TypeAlias = Literal["queued", "running", "succeeded", "failed", "cancelled"]
ACTIVE: tuple[Status, ...] = ("queued", "running")


def now() -> datetime:
    return datetime.now(UTC)


class _Moment(TypeDecorator[datetime]):
    """Stored as UTC without a zone, which SQLite and Postgres treat alike."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        Status: Text,
        float: Double,
        datetime: _Moment,
        dict[str, Any]: JSON,
    }


def _owner(table: str) -> ForeignKey:
    return ForeignKey(f"{table}.id", ondelete="CASCADE")


class Dataset(Base):
    __tablename__ = "datasets"

    id: Mapped[str] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)
    description: Mapped[dict[str, Any]]
    """As it was at version 1, apart from its name and group."""
    version: Mapped[int] = mapped_column(server_default="1")
    origin: Mapped[bytes | None] = mapped_column(deferred=True)
    """Where some of the first file's rows were left out: its length, then each kept row's place."""
    later_names: Mapped[dict[str, Any] | None]
    """The `labellers` and `columns` that came after version 1, in the order of their places. Each
    is its name, the version that brought it, and the version that took it back or null."""
    downloaded_versions: Mapped[list[int] | None] = mapped_column(JSON, deferred=True)
    """The last few whose rows went out as a spreadsheet, which may come back with corrections."""


class DatasetVersion(Base):
    """One change to a dataset. Version 1 has no entry."""

    __tablename__ = "dataset_versions"

    dataset_id: Mapped[str] = mapped_column(_owner("datasets"), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    description: Mapped[dict[str, Any]]
    """The members of the description that change."""
    records: Mapped[bytes] = mapped_column(deferred=True)
    """The labels, withdrawals and skips that it gave to existing rows."""
    audit: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    """Made when it is first asked for."""


class Change(Base):
    """A file that made a version: added `rows`, or a returned sheet of `labels`."""

    __tablename__ = "changes"

    dataset_id: Mapped[str] = mapped_column(_owner("datasets"), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str]
    kind: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    description: Mapped[dict[str, Any]]
    """Its name and its counts."""
    file: Mapped[dict[str, Any] | None]
    """Of added rows: where they start, and how the file was read."""
    known_rows: Mapped[bytes | None] = mapped_column(deferred=True)
    """The earlier rows that the file had too. Null where 0.2.0 only counted them."""
    other_cells: Mapped[bytes | None] = mapped_column(deferred=True)
    """Its cells for those rows, where they differ. They count if a row's own file is taken back."""
    taken_back_version: Mapped[int | None]
    """From this version on, its records do not count, and the rows that only it had are gone."""


class RowBlock(Base):
    """Consecutive rows as JSON columns: quick to write, and Postgres's text cannot hold NUL."""

    __tablename__ = "row_blocks"

    dataset_id: Mapped[str] = mapped_column(_owner("datasets"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    columns: Mapped[bytes]


class FieldBlock(Base):
    """One of the other columns, for the rows of a block, as a JSON list. Absent where all blank."""

    __tablename__ = "field_blocks"

    dataset_id: Mapped[str] = mapped_column(_owner("datasets"), primary_key=True)
    place: Mapped[int] = mapped_column(primary_key=True)
    """Among the dataset's `columns`."""
    number: Mapped[int] = mapped_column(primary_key=True)
    cells: Mapped[bytes]


class LabelBlock(Base):
    """Every label record of a block's rows, oldest first. It is only ever appended to."""

    __tablename__ = "label_blocks"

    dataset_id: Mapped[str] = mapped_column(_owner("datasets"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    records: Mapped[bytes]


class IdBucket(Base):
    """Some of the hashes of a dataset's ids, each with its row."""

    __tablename__ = "id_buckets"

    dataset_id: Mapped[str] = mapped_column(_owner("datasets"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    entries: Mapped[bytes]


class TextBucket(Base):
    """Some of the hashes of a dataset's texts, each with its row."""

    __tablename__ = "text_buckets"

    dataset_id: Mapped[str] = mapped_column(_owner("datasets"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    entries: Mapped[bytes]


class Batch(Base):
    """Rows to label. How far it has got follows from the records made after its `version`."""

    __tablename__ = "batches"

    id: Mapped[str] = mapped_column(primary_key=True)
    dataset_id: Mapped[str] = mapped_column(_owner("datasets"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    version: Mapped[int]
    closed_version: Mapped[int | None]
    request: Mapped[dict[str, Any]]
    rows: Mapped[bytes]
    draw: Mapped[bytes | None] = mapped_column(deferred=True)
    """For a random batch, the rest of `core.batches.Batch`."""
    owners: Mapped[bytes | None]
    """Where labellers are named: for each row, its labeller's position, or −1 for all of them."""


class Claim(Base):
    """The rows on someone's labelling screen, which others are not given for a while."""

    __tablename__ = "claims"

    batch_id: Mapped[str] = mapped_column(_owner("batches"), primary_key=True)
    labeller: Mapped[str] = mapped_column(primary_key=True)
    rows: Mapped[bytes]
    claimed_at: Mapped[datetime]


class UploadedPredictions(Base):
    __tablename__ = "uploaded_predictions"

    dataset_id: Mapped[str] = mapped_column(_owner("datasets"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    description: Mapped[dict[str, Any]]
    labels: Mapped[bytes] = mapped_column(deferred=True)


class Vector(Base):
    __tablename__ = "vectors"

    dataset_id: Mapped[str] = mapped_column(_owner("datasets"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    vector: Mapped[bytes]


class Job(Base):
    """An experiment, a model, or further work on one. The truth for status and progress."""

    __tablename__ = "jobs"

    id: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    dataset_id: Mapped[str] = mapped_column(_owner("datasets"), index=True)
    parent_id: Mapped[str | None] = mapped_column(_owner("jobs"), index=True)
    plan: Mapped[dict[str, Any]]
    status: Mapped[Status] = mapped_column(default="queued", index=True)
    fraction: Mapped[float] = mapped_column(default=0)
    stage: Mapped[str] = mapped_column(default="queued")
    error: Mapped[str | None]
    workflow_id: Mapped[str]
    """The queue's entry for the job. Entries made before it are void."""
    lease: Mapped[str | None]
    """Only the process that holds it may write to the job."""
    starts: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)
    finished_at: Mapped[datetime | None]
    queue: Mapped[str] = mapped_column(server_default="jobs")
    """Which of the queues it waits in."""
    failure: Mapped[dict[str, Any] | None]
    """`error` as data: its code, cause, advice and field."""
    title: Mapped[str | None]
    """What its user calls it."""


class WorkClaim(Base):
    """An item that a process is working on, such as a text to read or a part of a file to score."""

    __tablename__ = "work_claims"

    key: Mapped[str] = mapped_column(primary_key=True)
    lease: Mapped[str]
    """That of the job which works on it."""
    taken_at: Mapped[float]


class CallBudget(Base):
    """How many more requests that may be billed a job may send, over all its restarts."""

    __tablename__ = "call_budgets"

    job_id: Mapped[str] = mapped_column(_owner("jobs"), primary_key=True)
    account: Mapped[str] = mapped_column(primary_key=True)
    tries_left: Mapped[int]


class Artifact(Base):
    """What a job reads or makes: JSON documents and npz arrays, never pickles."""

    __tablename__ = "artifacts"

    job_id: Mapped[str] = mapped_column(_owner("jobs"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class CachedAnswer(Base):
    """Holds no text and belongs to no dataset: a paid answer may be impossible to buy again."""

    __tablename__ = "cached_answers"

    key: Mapped[str] = mapped_column(primary_key=True)
    system: Mapped[str]
    polarity: Mapped[int | None]
    score: Mapped[float | None]
    reason: Mapped[str | None]
    answered_at: Mapped[datetime] = mapped_column(default=now)
    label: Mapped[int | None]


class AnswerUse(Base):
    """Which cached answers were asked for a dataset's texts, so that a delete can purge them."""

    __tablename__ = "answer_uses"

    dataset_id: Mapped[str] = mapped_column(_owner("datasets"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True, index=True)


class Pace(Base):
    __tablename__ = "paces"

    system: Mapped[str] = mapped_column(primary_key=True)
    booked_until: Mapped[float]


class Heartbeat(Base):
    __tablename__ = "heartbeats"

    worker_id: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[float]
