"""Stages. Every stored league becomes one stage, a round-robin."""

import secrets
from collections import Counter

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "draw",
        sa.Column("league_id", sa.Integer(), nullable=False),
        sa.Column("stage", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("basis", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["league_id"], ["league.id"], name=op.f("fk_draw_league_id")),
        sa.PrimaryKeyConstraint("league_id", "stage", "round", name=op.f("pk_draw")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "bye",
        sa.Column("league_id", sa.Integer(), nullable=False),
        sa.Column("stage", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("slot", sa.Integer(), nullable=False),
        sa.Column("entrant_id", sa.Integer(), nullable=False),
        sa.Column("bracket", sa.String(), nullable=True),
        sa.Column("group", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["entrant_id"], ["entrant.id"], name=op.f("fk_bye_entrant_id")),
        sa.ForeignKeyConstraint(["league_id"], ["league.id"], name=op.f("fk_bye_league_id")),
        sa.PrimaryKeyConstraint("league_id", "stage", "round", "slot", name=op.f("pk_bye")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_bye_entrant_id"), "bye", ["entrant_id"])
    op.create_table(
        "stage_entrant",
        sa.Column("entrant_id", sa.Integer(), nullable=False),
        sa.Column("stage", sa.Integer(), nullable=False),
        sa.Column("league_id", sa.Integer(), nullable=False),
        sa.Column("seed", sa.Integer(), nullable=False),
        sa.Column("from_group", sa.Integer(), nullable=True),
        sa.Column("status", sa.String(), server_default="entered", nullable=False),
        sa.ForeignKeyConstraint(
            ["entrant_id"], ["entrant.id"], name=op.f("fk_stage_entrant_entrant_id")
        ),
        sa.ForeignKeyConstraint(
            ["league_id"], ["league.id"], name=op.f("fk_stage_entrant_league_id")
        ),
        sa.PrimaryKeyConstraint("entrant_id", "stage", name=op.f("pk_stage_entrant")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("stage_entrant", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_stage_entrant_league_id_stage"), ["league_id", "stage"], unique=False
        )

    with op.batch_alter_table("entrant", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column("checked_in", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        batch_op.add_column(sa.Column("code", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("place", sa.Integer(), nullable=True))
        batch_op.create_index(batch_op.f("ix_entrant_code"), ["code"], unique=True)

    with op.batch_alter_table("entrant_player", schema=None) as batch_op:
        batch_op.add_column(sa.Column("guest_id", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("asked_at", sa.BigInteger(), nullable=True))
        batch_op.create_index(batch_op.f("ix_entrant_player_asked_at"), ["asked_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_entrant_player_guest_id"), ["guest_id"], unique=False)

    with op.batch_alter_table("fixture", schema=None) as batch_op:
        batch_op.add_column(sa.Column("stage", sa.Integer(), server_default="1", nullable=False))
        batch_op.add_column(sa.Column("group", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("bracket", sa.String(), nullable=True))
        batch_op.add_column(
            sa.Column("held", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        batch_op.add_column(sa.Column("slot", sa.Integer(), server_default="1", nullable=False))
        batch_op.add_column(sa.Column("table_number", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("real_cards", sa.Boolean(), nullable=True))
        batch_op.add_column(sa.Column("length", sa.Integer(), server_default="1", nullable=False))
        batch_op.add_column(sa.Column("to_win", sa.Integer(), nullable=True))
        batch_op.create_index(
            batch_op.f("ix_fixture_league_id_done"), ["league_id", "done"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_fixture_league_id_stage_round"),
            ["league_id", "stage", "round"],
            unique=False,
        )

    with op.batch_alter_table("league", schema=None) as batch_op:
        batch_op.add_column(sa.Column("draw_seed", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("stage", sa.Integer(), server_default="0", nullable=False))
        batch_op.add_column(
            sa.Column("draw_version", sa.Integer(), server_default="0", nullable=False)
        )
        batch_op.add_column(sa.Column("draw_due_at", sa.BigInteger(), nullable=True))
        batch_op.create_index(batch_op.f("ix_league_draw_due_at"), ["draw_due_at"], unique=False)

    with op.batch_alter_table("league_event", schema=None) as batch_op:
        batch_op.add_column(sa.Column("stage", sa.Integer(), nullable=True))

    _make_first_stages()
    leagues = op.get_bind().execute(sa.text("SELECT id, finished_at FROM league")).all()
    for key, finished_at in leagues:
        if finished_at is None:
            seeding = sa.text("UPDATE league SET draw_seed = :seed WHERE id = :key")
            op.get_bind().execute(seeding, {"seed": secrets.token_hex(32), "key": key})
        else:
            _keep_places(key)
    _move_totals_to_sides()


_SIDES_OF_MATCHES = """
CREATE TABLE match_side AS
SELECT "match".id AS match_id, "match".fixture_id, fixture_side.side, min(seat.place) AS place,
    min(seat.score) AS score, sum(seat.faults) AS faults
FROM "match" JOIN fixture ON fixture.id = "match".fixture_id
JOIN seat ON seat.match_id = "match".id
JOIN fixture_side
    ON fixture_side.fixture_id = fixture.id AND fixture_side.entrant_id = seat.entrant_id
WHERE "match".finished_at IS NOT NULL AND "match".fixture_match >= fixture.counts_from
    AND seat.place > 0
GROUP BY "match".id, "match".fixture_id, fixture_side.side
"""
_ADD_UP_SIDES = """
UPDATE fixture_side SET placed = sums.n, score_for = sums.score, score_against = sums.against,
    faults = sums.faulted, ahead_of_first = sums.a, ahead_of_second = sums.b,
    ahead_of_third = sums.c
FROM (
    SELECT fixture_id, side, count(*) AS n, sum(score) AS score, sum(against) AS against,
        sum(faults) AS faulted, sum(a) AS a, sum(b) AS b, sum(c) AS c
    FROM (
        SELECT own.fixture_id, own.side, own.score, own.faults, max(rival.score) AS against,
            count(*) FILTER (WHERE own.place < rival.place AND rival.side = 0) AS a,
            count(*) FILTER (WHERE own.place < rival.place AND rival.side = 1) AS b,
            count(*) FILTER (WHERE own.place < rival.place AND rival.side = 2) AS c
        FROM match_side AS own
        JOIN match_side AS rival ON rival.match_id = own.match_id AND rival.side <> own.side
        GROUP BY own.match_id, own.fixture_id, own.side, own.score, own.faults
    ) AS of_match
    GROUP BY fixture_id, side
) AS sums
WHERE sums.fixture_id = fixture_side.fixture_id AND sums.side = fixture_side.side
"""


def _move_totals_to_sides() -> None:
    scores = ("score_for", "score_against", "faults")
    for name in ("placed", *scores, "ahead_of_first", "ahead_of_second", "ahead_of_third"):
        column = sa.Column(name, sa.Integer(), server_default="0", nullable=False)
        op.add_column("fixture_side", column)
    op.execute(_SIDES_OF_MATCHES)
    op.execute(_ADD_UP_SIDES)
    op.drop_table("match_side")
    op.drop_table("meeting")
    for name in ("played", "won", *scores, "walkovers_won", "walkovers_lost"):
        op.drop_column("entrant", name)


def _make_first_stages() -> None:
    op.execute(
        "INSERT INTO stage_entrant (entrant_id, stage, league_id, status, seed) SELECT id, 1,"
        " league_id, status, row_number() OVER (PARTITION BY league_id ORDER BY position)"
        " FROM entrant WHERE id IN (SELECT entrant_id FROM fixture_side)"
    )
    op.execute(
        "INSERT INTO draw (league_id, stage, round, at_ms, basis) SELECT id, 1, 1, coalesce("
        "(SELECT min(at_ms) FROM league_event WHERE league_id = league.id AND kind = 'started'),"
        " created_at), '{}' FROM league WHERE id IN (SELECT league_id FROM fixture)"
    )
    op.execute("UPDATE fixture SET length = matches - counts_from")
    op.execute(
        "UPDATE fixture SET slot = seated.n, table_number = seated.n"
        " FROM (SELECT id, row_number() OVER"
        " (PARTITION BY league_id, round ORDER BY number, id) AS n FROM fixture) AS seated"
        " WHERE seated.id = fixture.id"
    )
    op.execute("UPDATE league SET stage = 1 WHERE id IN (SELECT league_id FROM fixture)")
    op.execute("UPDATE league_event SET stage = 1 WHERE round IS NOT NULL")


_IN_STANDINGS = (
    "SELECT id FROM entrant WHERE league_id = :key AND status IN ('entered', 'withdrawn')"
)


def _keep_places(league_key: int) -> None:
    """By matches won, head-to-head, Sonneborn-Berger and score difference, with ties shared."""
    connection, key = op.get_bind(), {"key": league_key}
    totals = f"SELECT id, won, score_for - score_against FROM entrant WHERE id IN ({_IN_STANDINGS})"
    entrants = connection.execute(sa.text(totals), key).all()
    won = {entrant: wins for entrant, wins, _ in entrants}
    head_to_head, sonneborn_berger = Counter[int](), Counter[int]()
    met = (
        f"SELECT entrant_id, rival_id, won, lost FROM meeting WHERE entrant_id IN ({_IN_STANDINGS})"
    )
    for entrant, rival, wins, losses in connection.execute(sa.text(met), key).all():
        sonneborn_berger[entrant] += wins * won.get(rival, 0)
        if won[entrant] == won.get(rival):
            head_to_head[entrant] += wins - losses
    merits = {e: (wins, head_to_head[e], sonneborn_berger[e], lead) for e, wins, lead in entrants}
    best_first = sorted(merits.values(), reverse=True)
    for entrant, merit in merits.items():
        connection.execute(
            sa.text("UPDATE entrant SET place = :place WHERE id = :key"),
            {"place": best_first.index(merit) + 1, "key": entrant},
        )
