"""Hand-ins, and leagues that are played elsewhere and published."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "hand_in",
        sa.Column("entrant_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("ending", sa.String(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("sha256", sa.String(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["entrant_id"], ["entrant.id"], name=op.f("fk_hand_in_entrant_id")),
        sa.ForeignKeyConstraint(["player_id"], ["player.id"], name=op.f("fk_hand_in_player_id")),
        sa.PrimaryKeyConstraint("entrant_id", name=op.f("pk_hand_in")),
    )
    with op.batch_alter_table("hand_in", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_hand_in_player_id"), ["player_id"], unique=False)

    with op.batch_alter_table("league", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column("played_elsewhere", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
