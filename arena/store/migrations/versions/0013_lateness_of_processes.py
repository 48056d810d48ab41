"""How late each process runs, for the others to know."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    with op.batch_alter_table("process", schema=None) as batch_op:
        batch_op.add_column(sa.Column("late_ms", sa.Integer(), server_default="0", nullable=False))
        batch_op.add_column(sa.Column("owed_ms", sa.Integer(), server_default="0", nullable=False))
