"""Notice of moved times."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "unseen_move",
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("league_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["league_id"], ["league.id"], name=op.f("fk_unseen_move_league_id")
        ),
        sa.ForeignKeyConstraint(
            ["player_id"], ["player.id"], name=op.f("fk_unseen_move_player_id")
        ),
        sa.PrimaryKeyConstraint("player_id", "league_id", "number", name=op.f("pk_unseen_move")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("fixture", schema=None) as batch_op:
        batch_op.add_column(sa.Column("moved_from", sa.BigInteger(), nullable=True))
        batch_op.add_column(sa.Column("fallback_at", sa.BigInteger(), nullable=True))

    with op.batch_alter_table("fixture_side", schema=None) as batch_op:
        batch_op.add_column(sa.Column("answer_by", sa.BigInteger(), nullable=True))
