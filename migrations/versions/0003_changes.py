"""Added files become changes that can be taken back, names are stored once, and rows indexed."""

import json
import re
import struct
from collections import defaultdict
from collections.abc import Callable
from typing import Any
from zlib import crc32

import sqlalchemy as sa
from alembic import op

from sentikappa.reading.matching.keys import text_key

revision = "0003"
down_revision = "0002"

_WHOLE_FLOAT = re.compile(r"(-?\d{1,15})[.,]00?")
_VERSIONS_AT_ONCE = 1_000

_datasets = sa.table(
    "datasets",
    sa.column("id", sa.Text()),
    sa.column("description", sa.JSON()),
    sa.column("version", sa.Integer()),
    sa.column("later_names", sa.JSON()),
)
_versions = sa.table(
    "dataset_versions",
    sa.column("dataset_id", sa.Text()),
    sa.column("version", sa.Integer()),
    sa.column("created_at", sa.DateTime()),
    sa.column("description", sa.JSON()),
)
_added_files = sa.table(
    "added_files",
    sa.column("dataset_id", sa.Text()),
    sa.column("version", sa.Integer()),
    sa.column("key", sa.Text()),
    sa.column("description", sa.JSON()),
)


def upgrade() -> None:
    op.add_column("datasets", sa.Column("later_names", sa.JSON()))
    op.add_column("datasets", sa.Column("downloaded_versions", sa.JSON()))
    changes = _create(
        "changes",
        "version",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("description", sa.JSON(), nullable=False),
        sa.Column("file", sa.JSON()),
        sa.Column("known_rows", sa.LargeBinary()),
        sa.Column("other_cells", sa.LargeBinary()),
        sa.Column("taken_back_version", sa.Integer()),
    )
    id_buckets, text_buckets = (
        _create(name, "number", sa.Column("entries", sa.LargeBinary(), nullable=False))
        for name in ("id_buckets", "text_buckets")
    )
    for dataset in op.get_bind().execute(sa.select(_datasets)).all():
        _copy_added_files(dataset, changes)
        _store_names_once(dataset)
        _index(dataset.id, "ids", _id_key, id_buckets)
        _index(dataset.id, "texts", text_key, text_buckets)
    op.drop_table("added_files")


def _create(name: str, key: str, *columns: sa.Column[Any]) -> sa.Table:
    return op.create_table(
        name,
        sa.Column("dataset_id", sa.Text(), nullable=False),
        sa.Column(key, sa.Integer(), nullable=False),
        *columns,
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name=op.f(f"fk_{name}_dataset_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("dataset_id", key, name=op.f(f"pk_{name}")),
    )


def _copy_added_files(dataset: sa.Row[Any], changes: sa.Table) -> None:
    """Which rows a file had in common with the dataset was not kept, only how many."""
    connection = op.get_bind()
    versions = sa.select(_versions).filter_by(dataset_id=dataset.id)
    for file in connection.execute(sa.select(_added_files).filter_by(dataset_id=dataset.id)).all():
        earlier = connection.execute(versions.filter_by(version=file.version - 1)).first()
        before = (earlier or dataset).description
        made = connection.execute(versions.filter_by(version=file.version)).one()
        after, added = made.description, file.description
        description = {
            "name": added["name"],
            "added_rows": added["row_count"],
            "known_rows": added["known_count"],
            "new_labels": after["row_count"] - before["row_count"],
            "new_columns": after["columns"][len(before.get("columns", [])) :],
        }
        entry = {
            "dataset_id": dataset.id,
            "version": file.version,
            "id": file.key,
            "kind": "rows",
            "created_at": made.created_at,
            "description": description,
            "file": added | {"columns": after["columns"]},
            "known_rows": None if added["known_count"] else b"",
        }
        connection.execute(sa.insert(changes), entry)


def _store_names_once(dataset: sa.Row[Any]) -> None:
    """Each version listed all labellers and columns. Now each name has the version that gave it."""
    connection = op.get_bind()
    first = {"labellers": ["file"], "columns": []} | dataset.description
    later: dict[str, list[Any]] = {"labellers": [], "columns": []}
    versions = sa.select(_versions).filter_by(dataset_id=dataset.id).order_by(_versions.c.version)
    shorten = sa.update(_versions).filter_by(dataset_id=dataset.id, version=sa.bindparam("number"))
    for start in range(2, dataset.version + 1, _VERSIONS_AT_ONCE):
        some = versions.where(_versions.c.version.between(start, start + _VERSIONS_AT_ONCE - 1))
        shortened = []
        for version in connection.execute(some).all():
            description = version.description
            for kind, names in later.items():
                new = description.pop(kind)[len(first[kind]) + len(names) :]
                names += [[name, version.version, None] for name in new]
            shortened.append({"number": version.version, "description": description})
        connection.execute(shorten, shortened)
    connection.execute(sa.update(_datasets).filter_by(id=dataset.id).values(later_names=later))


def _id_key(id: str) -> str:
    whole = _WHOLE_FLOAT.fullmatch(id)
    return whole[1] if whole else id


def _index(dataset_id: str, column: str, key: Callable[[str], str], table: sa.Table) -> None:
    connection, buckets = op.get_bind(), defaultdict[int, bytearray](bytearray)
    numbers = sa.text("SELECT number FROM row_blocks WHERE dataset_id = :id")
    one = sa.text("SELECT columns FROM row_blocks WHERE dataset_id = :id AND number = :number")
    for number in connection.scalars(numbers, {"id": dataset_id}).all():
        cells = json.loads(connection.scalar(one, {"id": dataset_id, "number": number}))[column]
        for row, cell in enumerate(cells or [], number * 1_000):
            if cell:
                hashed = crc32(key(cell).encode())
                buckets[hashed % 256] += struct.pack("<Ii", hashed, row)
    for number, entries in buckets.items():
        entry = {"dataset_id": dataset_id, "number": number, "entries": bytes(entries)}
        connection.execute(sa.insert(table), entry)
