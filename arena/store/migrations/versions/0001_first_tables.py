"""First tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "player",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("public_id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_player")),
        sa.UniqueConstraint("public_id", name=op.f("uq_player_public_id")),
    )
    op.create_table(
        "process",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("host", sa.String(), nullable=False),
        sa.Column("pid", sa.Integer(), nullable=False),
        sa.Column("serves_site", sa.Boolean(), nullable=False),
        sa.Column("runs_matches", sa.Boolean(), nullable=False),
        sa.Column("relay", sa.String(), nullable=True),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_process")),
    )
    op.create_table(
        "pulse",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("mended_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pulse")),
    )
    op.create_table(
        "site_switch",
        sa.Column("name", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_site_switch")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "api_token",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("public_id", sa.String(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("used_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["player_id"], ["player.id"], name=op.f("fk_api_token_player_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_api_token")),
        sa.UniqueConstraint("digest", name=op.f("uq_api_token_digest")),
        sa.UniqueConstraint("public_id", name=op.f("uq_api_token_public_id")),
    )
    with op.batch_alter_table("api_token", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_api_token_player_id"), ["player_id"], unique=False)

    op.create_table(
        "bot",
        sa.Column("player_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=False),
        sa.Column("name_key", sa.String(), nullable=False),
        sa.Column("address", sa.String(), nullable=True),
        sa.Column("address_proved", sa.Boolean(), nullable=False),
        sa.Column("secret", sa.String(), nullable=False),
        sa.Column("token_hash", sa.String(), nullable=True),
        sa.Column("relay", sa.String(), nullable=True),
        sa.Column("relay_stream", sa.String(), nullable=True),
        sa.Column("version", sa.String(), nullable=True),
        sa.Column("variants", sa.String(), nullable=False),
        sa.Column("round_trip_ms", sa.Integer(), nullable=True),
        sa.Column("checks_secret", sa.Boolean(), nullable=True),
        sa.Column("passed", sa.Boolean(), nullable=False),
        sa.Column("report", sa.String(), nullable=True),
        sa.Column("checked_at", sa.BigInteger(), nullable=True),
        sa.Column("check_asked", sa.Boolean(), nullable=False),
        sa.Column("check_due_at", sa.BigInteger(), nullable=True),
        sa.Column("down_since", sa.BigInteger(), nullable=True),
        sa.Column("down_cause", sa.String(), nullable=True),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("open_to_challenges", sa.Boolean(), nullable=False),
        sa.Column("max_at_once", sa.Integer(), nullable=False),
        sa.Column("max_per_day", sa.Integer(), nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("matches_that_day", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("retired_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["owner_id"], ["player.id"], name=op.f("fk_bot_owner_id")),
        sa.ForeignKeyConstraint(["player_id"], ["player.id"], name=op.f("fk_bot_player_id")),
        sa.PrimaryKeyConstraint("player_id", name=op.f("pk_bot")),
        sa.UniqueConstraint("name_key", name=op.f("uq_bot_name_key")),
        sa.UniqueConstraint("token_hash", name=op.f("uq_bot_token_hash")),
    )
    with op.batch_alter_table("bot", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_bot_check_due_at"), ["check_due_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_bot_owner_id"), ["owner_id"], unique=False)

    op.create_table(
        "browser_session",
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["player_id"], ["player.id"], name=op.f("fk_browser_session_player_id")
        ),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_browser_session")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("browser_session", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_browser_session_expires_at"), ["expires_at"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_browser_session_player_id"), ["player_id"], unique=False
        )

    op.create_table(
        "calendar",
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("secret", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["player_id"], ["player.id"], name=op.f("fk_calendar_player_id")),
        sa.PrimaryKeyConstraint("player_id", name=op.f("pk_calendar")),
        sa.UniqueConstraint("secret", name=op.f("uq_calendar_secret")),
    )
    op.create_table(
        "call_ticket",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("bot", sa.String(), nullable=False),
        sa.Column("process_id", sa.String(), nullable=False),
        sa.Column("whole", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["process_id"],
            ["process.id"],
            name=op.f("fk_call_ticket_process_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_call_ticket")),
    )
    with op.batch_alter_table("call_ticket", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_call_ticket_bot_id"), ["bot", "id"], unique=False)

    op.create_table(
        "card_table",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("public_id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("code", sa.String(), nullable=True),
        sa.Column("host_id", sa.Integer(), nullable=True),
        sa.Column("variant", sa.String(), nullable=False),
        sa.Column("level", sa.String(), nullable=False),
        sa.Column("rival_id", sa.Integer(), nullable=True),
        sa.Column("turn_ms", sa.Integer(), nullable=True),
        sa.Column("listed", sa.Boolean(), nullable=False),
        sa.Column("gathering", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("active_at", sa.BigInteger(), nullable=False),
        sa.Column("closed_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["host_id"], ["player.id"], name=op.f("fk_card_table_host_id")),
        sa.ForeignKeyConstraint(["rival_id"], ["player.id"], name=op.f("fk_card_table_rival_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_card_table")),
        sa.UniqueConstraint("code", name=op.f("uq_card_table_code")),
        sa.UniqueConstraint("public_id", name=op.f("uq_card_table_public_id")),
    )
    with op.batch_alter_table("card_table", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_card_table_closed_at_active_at"),
            ["closed_at", "active_at"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_card_table_host_id_closed_at"), ["host_id", "closed_at"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_card_table_host_id_kind_active_at"),
            ["host_id", "kind", "active_at"],
            unique=False,
        )

    op.create_table(
        "figure",
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("game", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["player_id"], ["player.id"], name=op.f("fk_figure_player_id")),
        sa.PrimaryKeyConstraint("player_id", "game", "name", name=op.f("pk_figure")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "ladder",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("variant", sa.String(), nullable=False),
        sa.Column("pinned_id", sa.Integer(), nullable=False),
        sa.Column("opened_at", sa.BigInteger(), nullable=False),
        sa.Column("paired_at", sa.BigInteger(), nullable=False),
        sa.Column("rated_matches", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["pinned_id"], ["player.id"], name=op.f("fk_ladder_pinned_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ladder")),
        sa.UniqueConstraint("variant", name=op.f("uq_ladder_variant")),
    )
    op.create_table(
        "league",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("slug", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("variant", sa.String(), nullable=False),
        sa.Column("terms", sa.String(), nullable=False),
        sa.Column("organiser_id", sa.Integer(), nullable=True),
        sa.Column("visibility", sa.String(), server_default="public", nullable=False),
        sa.Column("taking_entries", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("entries_close_at", sa.BigInteger(), nullable=True),
        sa.Column("paused_at", sa.BigInteger(), nullable=True),
        sa.Column("matches_total", sa.BigInteger(), nullable=False),
        sa.Column("matches_finished", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("finished_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["organiser_id"], ["player.id"], name=op.f("fk_league_organiser_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_league")),
        sa.UniqueConstraint("slug", name=op.f("uq_league_slug")),
    )
    with op.batch_alter_table("league", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_league_entries_close_at"), ["entries_close_at"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_league_organiser_id"), ["organiser_id"], unique=False)

    op.create_table(
        "one_time_link",
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("purpose", sa.String(), nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=True),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["player_id"], ["player.id"], name=op.f("fk_one_time_link_player_id")
        ),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_one_time_link")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("one_time_link", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_one_time_link_player_id"), ["player_id"], unique=False)

    op.create_table(
        "owners_day",
        sa.Column("lower_id", sa.Integer(), nullable=False),
        sa.Column("higher_id", sa.Integer(), nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("matches", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["higher_id"], ["player.id"], name=op.f("fk_owners_day_higher_id")),
        sa.ForeignKeyConstraint(["lower_id"], ["player.id"], name=op.f("fk_owners_day_lower_id")),
        sa.PrimaryKeyConstraint("lower_id", "higher_id", name=op.f("pk_owners_day")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("owners_day", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_owners_day_day_matches"), ["day", "matches"], unique=False
        )

    op.create_table(
        "person",
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("name_key", sa.String(), nullable=False),
        sa.Column("likeness", sa.String(), nullable=False),
        sa.Column("claim", sa.String(), nullable=True),
        sa.Column("password_hash", sa.String(), nullable=True),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("on_trial", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
        sa.Column("suspended_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["player_id"], ["player.id"], name=op.f("fk_person_player_id")),
        sa.PrimaryKeyConstraint("player_id", name=op.f("pk_person")),
        sa.UniqueConstraint("claim", name=op.f("uq_person_claim")),
    )
    with op.batch_alter_table("person", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_person_likeness"), ["likeness"], unique=False)
        batch_op.create_index(batch_op.f("ix_person_name_key"), ["name_key"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_person_on_trial_seen_at"), ["on_trial", "seen_at"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_person_role"), ["role"], unique=False)

    op.create_table(
        "tally",
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("game", sa.String(), nullable=False),
        sa.Column("against", sa.String(), nullable=False),
        sa.Column("played", sa.Integer(), nullable=False),
        sa.Column("won", sa.Integer(), nullable=False),
        sa.Column("won_at", sa.BigInteger(), nullable=False),
        sa.Column("streak", sa.Integer(), nullable=False),
        sa.Column("best_streak", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["player_id"], ["player.id"], name=op.f("fk_tally_player_id")),
        sa.PrimaryKeyConstraint("player_id", "game", "against", name=op.f("pk_tally")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("tally", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_tally_game_against_won_won_at"),
            ["game", "against", "won", "won_at"],
            unique=False,
        )

    op.create_table(
        "bot_result",
        sa.Column("bot_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("variant", sa.String(), nullable=False),
        sa.Column("opponent", sa.String(), nullable=False),
        sa.Column("played", sa.Integer(), nullable=False),
        sa.Column("won", sa.Integer(), nullable=False),
        sa.Column("last_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["bot_id"], ["bot.player_id"], name=op.f("fk_bot_result_bot_id")),
        sa.PrimaryKeyConstraint(
            "bot_id", "version", "variant", "opponent", name=op.f("pk_bot_result")
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "chair",
        sa.Column("table_id", sa.Integer(), nullable=False),
        sa.Column("seat", sa.Integer(), nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("wants_rematch", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["player_id"], ["player.id"], name=op.f("fk_chair_player_id")),
        sa.ForeignKeyConstraint(["table_id"], ["card_table.id"], name=op.f("fk_chair_table_id")),
        sa.PrimaryKeyConstraint("table_id", "seat", name=op.f("pk_chair")),
        sa.UniqueConstraint("player_id", "table_id", name=op.f("uq_chair_player_id_table_id")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "chat_line",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("public_id", sa.String(), nullable=False),
        sa.Column("table_id", sa.Integer(), nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("text", sa.String(), nullable=True),
        sa.Column("phrase", sa.String(), nullable=True),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["player_id"], ["player.id"], name=op.f("fk_chat_line_player_id")),
        sa.ForeignKeyConstraint(
            ["table_id"], ["card_table.id"], name=op.f("fk_chat_line_table_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_chat_line")),
        sa.UniqueConstraint("table_id", "public_id", name=op.f("uq_chat_line_table_id_public_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("chat_line", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_chat_line_player_id"), ["player_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_chat_line_table_id_id"), ["table_id", "id"], unique=False
        )

    op.create_table(
        "entrant",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("public_id", sa.String(), nullable=False),
        sa.Column("league_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("status", sa.String(), server_default="entered", nullable=False),
        sa.Column("one_owner", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("played", sa.Integer(), nullable=False),
        sa.Column("won", sa.Integer(), nullable=False),
        sa.Column("score_for", sa.Integer(), nullable=False),
        sa.Column("score_against", sa.Integer(), nullable=False),
        sa.Column("faults", sa.Integer(), nullable=False),
        sa.Column("walkovers_won", sa.Integer(), server_default="0", nullable=False),
        sa.Column("walkovers_lost", sa.Integer(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(["league_id"], ["league.id"], name=op.f("fk_entrant_league_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_entrant")),
        sa.UniqueConstraint("league_id", "position", name=op.f("uq_entrant_league_id_position")),
        sa.UniqueConstraint("public_id", name=op.f("uq_entrant_public_id")),
    )
    op.create_table(
        "fixture",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("league_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), server_default="0", nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("leg", sa.Integer(), nullable=False),
        sa.Column("matches", sa.Integer(), nullable=False),
        sa.Column("started", sa.Integer(), nullable=False),
        sa.Column("counts_from", sa.Integer(), server_default="0", nullable=False),
        sa.Column("unplayed", sa.Integer(), server_default="0", nullable=False),
        sa.Column("settled_by", sa.String(), nullable=True),
        sa.Column("done", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("opens_at", sa.BigInteger(), nullable=True),
        sa.Column("closes_at", sa.BigInteger(), nullable=True),
        sa.Column("set_at", sa.BigInteger(), nullable=True),
        sa.Column("due_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["league_id"], ["league.id"], name=op.f("fk_fixture_league_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_fixture")),
    )
    with op.batch_alter_table("fixture", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_fixture_due_at"), ["due_at"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_fixture_league_id_number"), ["league_id", "number"], unique=False
        )

    op.create_table(
        "listener",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_id", sa.Integer(), nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("voice_id", sa.String(), nullable=True),
        sa.Column("muted", sa.Boolean(), nullable=False),
        sa.Column("speaking", sa.Boolean(), nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["player_id"], ["player.id"], name=op.f("fk_listener_player_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["table_id"], ["card_table.id"], name=op.f("fk_listener_table_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_listener")),
        sa.UniqueConstraint("table_id", "voice_id", name=op.f("uq_listener_table_id_voice_id")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "ranked_search",
        sa.Column("player_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("since", sa.BigInteger(), nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["ladder_id"], ["ladder.id"], name=op.f("fk_ranked_search_ladder_id")
        ),
        sa.ForeignKeyConstraint(
            ["player_id"], ["player.id"], name=op.f("fk_ranked_search_player_id")
        ),
        sa.PrimaryKeyConstraint("player_id", name=op.f("pk_ranked_search")),
    )
    op.create_table(
        "rating",
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("enrolled", sa.Boolean(), nullable=False),
        sa.Column("played", sa.Integer(), nullable=False),
        sa.Column("won", sa.Integer(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.Column("experience", sa.Double(), nullable=False),
        sa.Column("variance", sa.Double(), nullable=False),
        sa.Column("unanchored", sa.Double(), nullable=False),
        sa.Column("run", sa.Integer(), nullable=False),
        sa.Column("version", sa.String(), nullable=True),
        sa.Column("restarted_at", sa.BigInteger(), nullable=True),
        sa.Column("is_person", sa.Boolean(), nullable=False),
        sa.Column("is_pinned", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladder.id"], name=op.f("fk_rating_ladder_id")),
        sa.ForeignKeyConstraint(["player_id"], ["player.id"], name=op.f("fk_rating_player_id")),
        sa.PrimaryKeyConstraint("player_id", "ladder_id", name=op.f("pk_rating")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("rating", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_rating_ladder_id_enrolled_is_person_value"),
            ["ladder_id", "enrolled", "is_person", "value"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_rating_ladder_id_enrolled_value"),
            ["ladder_id", "enrolled", "value"],
            unique=False,
        )

    op.create_table(
        "rivalry",
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("rival_id", sa.Integer(), nullable=False),
        sa.Column("played", sa.Integer(), nullable=False),
        sa.Column("won", sa.Integer(), nullable=False),
        sa.Column("lost", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladder.id"], name=op.f("fk_rivalry_ladder_id")),
        sa.ForeignKeyConstraint(["player_id"], ["player.id"], name=op.f("fk_rivalry_player_id")),
        sa.ForeignKeyConstraint(["rival_id"], ["player.id"], name=op.f("fk_rivalry_rival_id")),
        sa.PrimaryKeyConstraint("player_id", "ladder_id", "rival_id", name=op.f("pk_rivalry")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("rivalry", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_rivalry_player_id_ladder_id_played"),
            ["player_id", "ladder_id", "played"],
            unique=False,
        )

    op.create_table(
        "voice_signal",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_id", sa.Integer(), nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("from_voice", sa.String(), nullable=False),
        sa.Column("to_voice", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["player_id"], ["player.id"], name=op.f("fk_voice_signal_player_id")
        ),
        sa.ForeignKeyConstraint(
            ["table_id"], ["card_table.id"], name=op.f("fk_voice_signal_table_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_voice_signal")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("voice_signal", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_voice_signal_table_id_id"), ["table_id", "id"], unique=False
        )

    op.create_table(
        "entrant_player",
        sa.Column("entrant_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=True),
        sa.Column("invitation", sa.String(), nullable=True),
        sa.Column("roster_name", sa.String(), nullable=True),
        sa.Column("outside_id", sa.String(), nullable=True),
        sa.Column("locked_version", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["entrant_id"], ["entrant.id"], name=op.f("fk_entrant_player_entrant_id")
        ),
        sa.ForeignKeyConstraint(
            ["player_id"], ["player.id"], name=op.f("fk_entrant_player_player_id")
        ),
        sa.PrimaryKeyConstraint("entrant_id", "position", name=op.f("pk_entrant_player")),
        sa.UniqueConstraint("invitation", name=op.f("uq_entrant_player_invitation")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("entrant_player", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_entrant_player_player_id"), ["player_id"], unique=False
        )

    op.create_table(
        "fixture_ready",
        sa.Column("fixture_id", sa.Integer(), nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fixture_id"], ["fixture.id"], name=op.f("fk_fixture_ready_fixture_id")
        ),
        sa.ForeignKeyConstraint(
            ["player_id"], ["player.id"], name=op.f("fk_fixture_ready_player_id")
        ),
        sa.PrimaryKeyConstraint("fixture_id", "player_id", name=op.f("pk_fixture_ready")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "fixture_side",
        sa.Column("fixture_id", sa.Integer(), nullable=False),
        sa.Column("side", sa.Integer(), nullable=False),
        sa.Column("entrant_id", sa.Integer(), nullable=False),
        sa.Column("played", sa.Integer(), server_default="0", nullable=False),
        sa.Column("won", sa.Integer(), server_default="0", nullable=False),
        sa.Column("awarded", sa.Integer(), server_default="0", nullable=False),
        sa.Column("came", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("proposed_at", sa.BigInteger(), nullable=True),
        sa.Column("absence", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["entrant_id"], ["entrant.id"], name=op.f("fk_fixture_side_entrant_id")
        ),
        sa.ForeignKeyConstraint(
            ["fixture_id"], ["fixture.id"], name=op.f("fk_fixture_side_fixture_id")
        ),
        sa.PrimaryKeyConstraint("fixture_id", "side", name=op.f("pk_fixture_side")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("fixture_side", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_fixture_side_entrant_id"), ["entrant_id"], unique=False
        )

    op.create_table(
        "league_event",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("league_id", sa.Integer(), nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("once", sa.String(), nullable=True),
        sa.Column("actor_id", sa.Integer(), nullable=True),
        sa.Column("round", sa.Integer(), nullable=True),
        sa.Column("fixture_id", sa.Integer(), nullable=True),
        sa.Column("entrant_id", sa.Integer(), nullable=True),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("detail", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["actor_id"], ["player.id"], name=op.f("fk_league_event_actor_id")),
        sa.ForeignKeyConstraint(
            ["entrant_id"], ["entrant.id"], name=op.f("fk_league_event_entrant_id")
        ),
        sa.ForeignKeyConstraint(
            ["fixture_id"], ["fixture.id"], name=op.f("fk_league_event_fixture_id")
        ),
        sa.ForeignKeyConstraint(
            ["league_id"], ["league.id"], name=op.f("fk_league_event_league_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_league_event")),
        sa.UniqueConstraint("league_id", "once", name=op.f("uq_league_event_league_id_once")),
    )
    with op.batch_alter_table("league_event", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_league_event_league_id_id"), ["league_id", "id"], unique=False
        )

    op.create_table(
        "match",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("public_id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), server_default="league", nullable=False),
        sa.Column("variant", sa.String(), nullable=False),
        sa.Column("rules", sa.Integer(), nullable=False),
        sa.Column("seed", sa.LargeBinary(), nullable=False),
        sa.Column("bot_turn_ms", sa.Integer(), nullable=False),
        sa.Column("league_id", sa.Integer(), nullable=True),
        sa.Column("fixture_id", sa.Integer(), nullable=True),
        sa.Column("fixture_match", sa.Integer(), nullable=True),
        sa.Column("table_id", sa.Integer(), nullable=True),
        sa.Column("person_turn_ms", sa.Integer(), nullable=True),
        sa.Column("stand_in", sa.String(), nullable=True),
        sa.Column("listed", sa.Boolean(), server_default=sa.true(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("queued", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        sa.Column("resumed_at", sa.BigInteger(), nullable=False),
        sa.Column("finished_at", sa.BigInteger(), nullable=True),
        sa.Column("ended", sa.String(), nullable=True),
        sa.Column("winner", sa.Integer(), nullable=True),
        sa.Column("left_seat", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["fixture_id"], ["fixture.id"], name=op.f("fk_match_fixture_id")),
        sa.ForeignKeyConstraint(["league_id"], ["league.id"], name=op.f("fk_match_league_id")),
        sa.ForeignKeyConstraint(["table_id"], ["card_table.id"], name=op.f("fk_match_table_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_match")),
        sa.UniqueConstraint(
            "fixture_id", "fixture_match", name=op.f("uq_match_fixture_id_fixture_match")
        ),
        sa.UniqueConstraint("public_id", name=op.f("uq_match_public_id")),
    )
    with op.batch_alter_table("match", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_match_finished_at"), ["finished_at"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_match_league_id_finished_at"), ["league_id", "finished_at"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_match_league_id_id"), ["league_id", "id"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_match_listed_id"), ["listed", "id"], unique=False)
        batch_op.create_index(batch_op.f("ix_match_table_id_id"), ["table_id", "id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_match_variant_listed_id"), ["variant", "listed", "id"], unique=False
        )

    op.create_table(
        "meeting",
        sa.Column("entrant_id", sa.Integer(), nullable=False),
        sa.Column("rival_id", sa.Integer(), nullable=False),
        sa.Column("played", sa.Integer(), nullable=False),
        sa.Column("won", sa.Integer(), nullable=False),
        sa.Column("lost", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["entrant_id"], ["entrant.id"], name=op.f("fk_meeting_entrant_id")),
        sa.ForeignKeyConstraint(["rival_id"], ["entrant.id"], name=op.f("fk_meeting_rival_id")),
        sa.PrimaryKeyConstraint("entrant_id", "rival_id", name=op.f("pk_meeting")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "achievement",
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("match_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["match_id"], ["match.id"], name=op.f("fk_achievement_match_id")),
        sa.ForeignKeyConstraint(
            ["player_id"], ["player.id"], name=op.f("fk_achievement_player_id")
        ),
        sa.PrimaryKeyConstraint("player_id", "name", name=op.f("pk_achievement")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "bot_fault",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("bot_id", sa.Integer(), nullable=False),
        sa.Column("match_id", sa.Integer(), nullable=False),
        sa.Column("entry", sa.Integer(), nullable=False),
        sa.Column("hand", sa.Integer(), nullable=False),
        sa.Column("action", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["bot_id"], ["bot.player_id"], name=op.f("fk_bot_fault_bot_id")),
        sa.ForeignKeyConstraint(["match_id"], ["match.id"], name=op.f("fk_bot_fault_match_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_bot_fault")),
    )
    with op.batch_alter_table("bot_fault", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_bot_fault_bot_id_id"), ["bot_id", "id"], unique=False)

    op.create_table(
        "career_match",
        sa.Column("match_id", sa.Integer(), nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["match_id"], ["match.id"], name=op.f("fk_career_match_match_id")),
        sa.ForeignKeyConstraint(
            ["player_id"], ["player.id"], name=op.f("fk_career_match_player_id")
        ),
        sa.PrimaryKeyConstraint("match_id", "player_id", name=op.f("pk_career_match")),
        sa.UniqueConstraint("player_id", "number", name=op.f("uq_career_match_player_id_number")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "entry",
        sa.Column("match_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=True),
        sa.Column("seat", sa.Integer(), nullable=False),
        sa.Column("elapsed_ms", sa.BigInteger(), nullable=False),
        sa.Column("action", sa.String(), nullable=True),
        sa.Column("took_ms", sa.Integer(), nullable=True),
        sa.Column("fault", sa.String(), nullable=True),
        sa.Column("note", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["match_id"], ["match.id"], name=op.f("fk_entry_match_id")),
        sa.PrimaryKeyConstraint("match_id", "number", name=op.f("pk_entry")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "ranked_match",
        sa.Column("match_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=True),
        sa.Column("unrated", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["ladder_id"], ["ladder.id"], name=op.f("fk_ranked_match_ladder_id")
        ),
        sa.ForeignKeyConstraint(["match_id"], ["match.id"], name=op.f("fk_ranked_match_match_id")),
        sa.PrimaryKeyConstraint("match_id", name=op.f("pk_ranked_match")),
        sa.UniqueConstraint("ladder_id", "number", name=op.f("uq_ranked_match_ladder_id_number")),
    )
    op.create_table(
        "rating_change",
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("match_id", sa.Integer(), nullable=False),
        sa.Column("before", sa.Double(), nullable=False),
        sa.Column("after", sa.Double(), nullable=False),
        sa.Column("k", sa.Double(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("expected", sa.Double(), nullable=False),
        sa.Column("margin", sa.Double(), nullable=False),
        sa.Column("provisional", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["ladder_id"], ["ladder.id"], name=op.f("fk_rating_change_ladder_id")
        ),
        sa.ForeignKeyConstraint(["match_id"], ["match.id"], name=op.f("fk_rating_change_match_id")),
        sa.ForeignKeyConstraint(
            ["player_id"], ["player.id"], name=op.f("fk_rating_change_player_id")
        ),
        sa.PrimaryKeyConstraint("player_id", "ladder_id", "number", name=op.f("pk_rating_change")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("rating_change", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_rating_change_match_id"), ["match_id"], unique=False)

    op.create_table(
        "seat",
        sa.Column("match_id", sa.Integer(), nullable=False),
        sa.Column("seat", sa.Integer(), nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("entrant_id", sa.Integer(), nullable=True),
        sa.Column("variant", sa.String(), nullable=False),
        sa.Column("listed", sa.Boolean(), nullable=False),
        sa.Column("version", sa.String(), nullable=True),
        sa.Column("luck", sa.BigInteger(), nullable=False),
        sa.Column("score", sa.Integer(), nullable=True),
        sa.Column("place", sa.Integer(), nullable=True),
        sa.Column("faults", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["entrant_id"], ["entrant.id"], name=op.f("fk_seat_entrant_id")),
        sa.ForeignKeyConstraint(["match_id"], ["match.id"], name=op.f("fk_seat_match_id")),
        sa.ForeignKeyConstraint(["player_id"], ["player.id"], name=op.f("fk_seat_player_id")),
        sa.PrimaryKeyConstraint("match_id", "seat", name=op.f("pk_seat")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("seat", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_seat_player_id_entrant_id_match_id"),
            ["player_id", "entrant_id", "match_id"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_seat_player_id_listed_match_id"),
            ["player_id", "listed", "match_id"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_seat_player_id_match_id"), ["player_id", "match_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_seat_player_id_variant_listed_match_id"),
            ["player_id", "variant", "listed", "match_id"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_seat_player_id_variant_match_id"),
            ["player_id", "variant", "match_id"],
            unique=False,
        )

    op.create_table(
        "set_aside",
        sa.Column("match_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("cause", sa.String(), nullable=False),
        sa.Column("log", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["match_id"], ["match.id"], name=op.f("fk_set_aside_match_id")),
        sa.PrimaryKeyConstraint("match_id", name=op.f("pk_set_aside")),
    )
