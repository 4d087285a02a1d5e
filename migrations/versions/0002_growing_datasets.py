"""Datasets gain versions, other columns, label records and batches; jobs, queues and budgets."""

import json
import struct
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _upgrade_datasets()
    _upgrade_jobs()


def _upgrade_jobs() -> None:
    op.add_column("jobs", _required("queue", sa.Text(), server_default="jobs"))
    op.add_column("jobs", sa.Column("failure", sa.JSON()))
    _create(
        "call_budgets",
        ["job_id", "account"],
        _required("account", sa.Text()),
        _required("tries_left", sa.Integer()),
        owner=("job_id", "jobs"),
    )
    op.add_column("cached_answers", sa.Column("label", sa.Integer()))
    # These held no answer, and kept their texts from ever being asked again.
    op.execute(
        "DELETE FROM cached_answers WHERE system = 'llm' AND reason IN ("
        "'the reply is not a label', 'the reply reached its token limit without a label', "
        "'the text is too long for the model')"
    )


def _upgrade_datasets() -> None:
    op.add_column("datasets", _required("version", sa.Integer(), server_default="1"))
    op.add_column("datasets", sa.Column("origin", sa.LargeBinary()))
    _create(
        "dataset_versions",
        ["dataset_id", "version"],
        _required("version", sa.Integer()),
        _required("created_at", sa.DateTime()),
        _required("description", sa.JSON()),
        _required("records", sa.LargeBinary()),
        sa.Column("audit", sa.JSON()),
    )
    _create(
        "added_files",
        ["dataset_id", "version"],
        _required("version", sa.Integer()),
        _required("key", sa.Text()),
        _required("description", sa.JSON()),
    )
    _create(
        "field_blocks",
        ["dataset_id", "place", "number"],
        _required("place", sa.Integer()),
        _required("number", sa.Integer()),
        _required("cells", sa.LargeBinary()),
    )
    label_blocks = _create(
        "label_blocks",
        ["dataset_id", "number"],
        _required("number", sa.Integer()),
        _required("records", sa.LargeBinary()),
    )
    _create(
        "batches",
        ["id"],
        _required("id", sa.Text()),
        _required("created_at", sa.DateTime()),
        _required("version", sa.Integer()),
        sa.Column("closed_version", sa.Integer()),
        _required("request", sa.JSON()),
        _required("rows", sa.LargeBinary()),
        sa.Column("draw", sa.LargeBinary()),
    )
    op.create_index(op.f("ix_batches_dataset_id"), "batches", ["dataset_id"])
    _create(
        "claims",
        ["batch_id", "labeller"],
        _required("labeller", sa.Text()),
        _required("rows", sa.LargeBinary()),
        _required("claimed_at", sa.DateTime()),
        owner=("batch_id", "batches"),
    )
    _copy_labels(label_blocks)


def _required(name: str, kind: sa.types.TypeEngine[Any], **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _create(
    name: str,
    key: list[str],
    *columns: sa.Column[Any],
    owner: tuple[str, str] = ("dataset_id", "datasets"),
) -> sa.Table:
    column, table = owner
    return op.create_table(
        name,
        _required(column, sa.Text()),
        *columns,
        sa.ForeignKeyConstraint(
            [column], [f"{table}.id"], name=op.f(f"fk_{name}_{column}"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{name}")),
    )


def _copy_labels(label_blocks: sa.Table) -> None:
    """Each row's label becomes a record: the row, the first labeller, the label, version 1."""
    connection = op.get_bind()
    one = sa.text(
        "SELECT columns FROM row_blocks WHERE dataset_id = :dataset_id AND number = :number"
    )
    for key in connection.execute(sa.text("SELECT dataset_id, number FROM row_blocks")).all():
        labels = json.loads(connection.scalar(one, key._asdict()))["labels"]
        rows = enumerate(labels, key.number * 1_000)
        records = b"".join(struct.pack("<4i", row, 0, label, 1) for row, label in rows)
        connection.execute(sa.insert(label_blocks), key._asdict() | {"records": records})
