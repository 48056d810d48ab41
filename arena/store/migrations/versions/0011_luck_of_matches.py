"""Room for the luck of matches. A server measures that of older ones after it has started."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    with op.batch_alter_table("fixture_side", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column("deal_luck", sa.BigInteger(), server_default="0", nullable=False)
        )
        batch_op.add_column(
            sa.Column("luck_squares", sa.BigInteger(), server_default="0", nullable=False)
        )

    with op.batch_alter_table("match", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column("luck_edition", sa.Integer(), server_default="0", nullable=False)
        )
        batch_op.create_index(
            batch_op.f("ix_match_league_id_luck_edition"),
            ["league_id", "luck_edition"],
            unique=False,
        )

    with op.batch_alter_table("seat", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column("deal_luck", sa.Integer(), server_default="0", nullable=False)
        )
