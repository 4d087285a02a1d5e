"""A batch stores whose each of its rows is, now that rows are dealt out by chance."""

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_EVERYONE = -1

_batches = sa.table(
    "batches",
    sa.column("id", sa.Text()),
    sa.column("request", sa.JSON()),
    sa.column("rows", sa.LargeBinary()),
    sa.column("owners", sa.LargeBinary()),
)


def upgrade() -> None:
    op.add_column("batches", sa.Column("owners", sa.LargeBinary()))
    connection = op.get_bind()
    stored = sa.select(_batches.c.id, _batches.c.request, sa.func.length(_batches.c.rows))
    for id, request, byte_count in connection.execute(stored).all():
        if request["labellers"]:
            owners = _dealt_in_turn(byte_count // 4, len(request["labellers"]), request["overlap"])
            connection.execute(sa.update(_batches).filter_by(id=id).values(owners=owners))


def _dealt_in_turn(size: int, labeller_count: int, overlap: float) -> bytes:
    """As the stored batches were handed out, so that everyone keeps their rows."""
    shared = np.diff(-(-np.arange(size + 1) * round(overlap * size) // size)) > 0
    owners = np.where(shared, _EVERYONE, (np.cumsum(~shared) - 1) % labeller_count)
    return owners.astype("<i4").tobytes()
