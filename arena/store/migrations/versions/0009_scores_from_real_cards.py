"""Scores from real cards, reports of them, and assistants."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "assistant",
        sa.Column("league_id", sa.Integer(), nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["league_id"], ["league.id"], name=op.f("fk_assistant_league_id")),
        sa.ForeignKeyConstraint(["player_id"], ["player.id"], name=op.f("fk_assistant_player_id")),
        sa.PrimaryKeyConstraint("league_id", "player_id", name=op.f("pk_assistant")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("assistant", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_assistant_player_id"), ["player_id"], unique=False)

    op.create_table(
        "room_score",
        sa.Column("fixture_id", sa.Integer(), nullable=False),
        sa.Column("fixture_match", sa.Integer(), nullable=False),
        sa.Column("scores", sa.String(), nullable=False),
        sa.Column("stopped", sa.Boolean(), nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fixture_id"], ["fixture.id"], name=op.f("fk_room_score_fixture_id")
        ),
        sa.PrimaryKeyConstraint("fixture_id", "fixture_match", name=op.f("pk_room_score")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "score_report",
        sa.Column("fixture_id", sa.Integer(), nullable=False),
        sa.Column("side", sa.Integer(), nullable=False),
        sa.Column("fixture_match", sa.Integer(), nullable=False),
        sa.Column("scores", sa.String(), nullable=False),
        sa.Column("stopped", sa.Boolean(), nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fixture_id"], ["fixture.id"], name=op.f("fk_score_report_fixture_id")
        ),
        sa.ForeignKeyConstraint(
            ["player_id"], ["player.id"], name=op.f("fk_score_report_player_id")
        ),
        sa.PrimaryKeyConstraint("fixture_id", "side", name=op.f("pk_score_report")),
        sqlite_with_rowid=False,
    )
