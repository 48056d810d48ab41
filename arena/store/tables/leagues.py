"""Leagues, their entrants and fixtures, and the running totals that standings are made from."""

from sqlalchemy import BigInteger, Index, UniqueConstraint
from sqlmodel import Field, col

from arena.store.tables.base import CLUSTERED, Row, serial_key, with_default

IN_STANDINGS = ("entered", "withdrawn")
"""The statuses of entrants that have a row in their league's table."""
PLAY_OFF = "play-off"
REDRAWN = "redrawn"


class LeagueRow(Row, table=True):
    __tablename__ = "league"

    id: int = serial_key()
    slug: str = Field(unique=True)
    name: str
    variant: str
    terms: str
    """`Terms` as JSON. It holds bots' files and addresses, which are for the operator alone."""
    organiser_id: int | None = Field(default=None, foreign_key="player.id", index=True)
    """None for a league that `arena league run` plays."""
    visibility: str = with_default("public")
    taking_entries: bool = with_default(False)
    played_elsewhere: bool = with_default(False)
    """Its organiser plays it and publishes the records, so the site deals none of its matches."""
    entries_close_at: int | None = Field(default=None, sa_type=BigInteger, index=True)
    """When it starts by itself. None once it has, or could not."""
    paused_at: int | None = Field(default=None, sa_type=BigInteger)
    draw_seed: str | None = None
    """In hex, and secret until it starts. None if it finished before ties were ever drawn."""
    draw_due_at: int | None = Field(default=None, sa_type=BigInteger, index=True)
    """When the server must next see whether a round is to be drawn."""
    stage: int = with_default(0)
    """The latest that has begun."""
    draw_version: int = with_default(0)
    """Raised by whatever could change the next draw, so that one made meanwhile is thrown away."""
    matches_total: int = Field(sa_type=BigInteger)
    """Of the fixtures drawn so far."""
    matches_finished: int = 0
    """Played, or settled without play."""
    created_at: int = Field(sa_type=BigInteger)
    finished_at: int | None = Field(default=None, sa_type=BigInteger)


class EntrantRow(Row, table=True):
    __tablename__ = "entrant"
    __table_args__ = (UniqueConstraint("league_id", "position"),)

    id: int = serial_key()
    public_id: str = Field(unique=True)
    league_id: int = Field(foreign_key="league.id")
    position: int
    name: str
    """Empty for one that goes by the names of its players."""
    status: str = with_default("entered")
    """Before the start `invited`, `applied` or `entered`. After it `entered`, `withdrawn`,
    `annulled` (withdrawn with its results void), or `lapsed` if it was not entered in time."""
    one_owner: bool = with_default(False)
    """Both its seats are one owner's, who could share their cards."""
    checked_in: bool = with_default(False)
    code: str | None = Field(default=None, unique=True, index=True)
    """The secret in its QR code."""
    place: int | None = None
    """In the final ranking, once the league is over."""


class EntrantPlayerRow(Row, table=True):
    """Who fills each seat of an entrant's side: two rows in a four-player variant."""

    __tablename__ = "entrant_player"
    __table_args__ = CLUSTERED

    entrant_id: int = Field(foreign_key="entrant.id", primary_key=True)
    position: int = Field(primary_key=True)
    player_id: int | None = Field(default=None, foreign_key="player.id", index=True)
    """None until the invitation is taken up."""
    invitation: str | None = Field(default=None, unique=True)
    """Kept readable, because the organiser may need to send the link again."""
    roster_name: str | None = None
    """What the organiser knows the person as. It and `outside_id` are for the organiser alone."""
    outside_id: str | None = None
    locked_version: str | None = None
    guest_id: int | None = Field(default=None, index=True)
    """The `PlayerRow` of whoever took the seat by the entrant's QR code."""
    asked_at: int | None = Field(default=None, sa_type=BigInteger, index=True)


class FixtureRow(Row, table=True):
    __tablename__ = "fixture"
    __table_args__ = (
        Index(None, "league_id", "number"),
        Index(None, "league_id", "stage", "round"),
        Index(None, "league_id", "done"),
    )

    id: int = serial_key()
    league_id: int = Field(foreign_key="league.id")
    number: int = with_default(0)
    """In the order in which the league's fixtures were drawn, from 1."""
    stage: int = with_default(1)
    round: int
    """Within its stage."""
    leg: int
    group: int | None = None
    """From 1, in a round-robin of several groups."""
    bracket: str | None = None
    """Its part of a knock-out, or `play-off`."""
    slot: int = with_default(1)
    """Its place in its round's draw, from 1, byes included."""
    table_number: int | None = None
    """From 1 in each round."""
    real_cards: bool | None = None
    """None to go by the league's terms."""
    length: int = with_default(1)
    """How many matches its terms give it."""
    to_win: int | None = None
    """It stops when a side has won so many."""
    matches: int
    """Those sure to be needed. With `to_win`, it grows until the fixture is decided."""
    started: int = 0
    """A match gets its row only when it is dealt, so a long league costs nothing up front."""
    counts_from: int = with_default(0)
    """Earlier matches were set aside by a ruling, which raised `matches` by as many."""
    unplayed: int = with_default(0)
    """How many were settled without play, and `settled_by` how: `walkover`, `withdrawal`,
    `no-show`, `ruling` or `annulled`. One that is `redrawn` has been struck from its draw."""
    settled_by: str | None = None
    done: bool = with_default(False)
    held: bool = with_default(False)
    """It waits for the round before it to end, in a league with no set times."""
    opens_at: int | None = Field(default=None, sa_type=BigInteger)
    """With the times below, kept only for leagues on the site."""
    closes_at: int | None = Field(default=None, sa_type=BigInteger)
    set_at: int | None = Field(default=None, sa_type=BigInteger)
    """When its people are to meet. None with no people, or once that time passed with nobody."""
    moved_from: int | None = Field(default=None, sa_type=BigInteger)
    """The time that `set_at` took the place of."""
    fallback_at: int | None = Field(default=None, sa_type=BigInteger)
    """If `set_at` was given at short notice, missing it costs nothing and sets this time.
    With no people, it is the `deadline` of a window that closes at short notice."""
    due_at: int | None = Field(default=None, sa_type=BigInteger, index=True)
    """When the server must next look at it."""

    @property
    def deadline(self) -> int:
        """Until when an absent bot is waited for."""
        return max(self.closes_at or 0, self.fallback_at or 0)

    @property
    def to_deal(self) -> int:
        return self.matches - self.started - self.unplayed

    def has_opened(self, now: int) -> bool:
        return not self.held and now >= (self.opens_at or 0)

    def counts(self, fixture_match: int | None) -> bool:
        """False for a match that a ruling has set aside since it was dealt."""
        return (fixture_match or 0) >= self.counts_from


TO_DEAL = col(FixtureRow.matches) - col(FixtureRow.started) - col(FixtureRow.unplayed)
"""`FixtureRow.to_deal`, for queries."""
IN_DRAW = col(FixtureRow.settled_by).is_distinct_from(REDRAWN)
"""Leaves out the fixtures that a changed result has struck from their draw."""


class FixtureSideRow(Row, table=True):
    __tablename__ = "fixture_side"
    __table_args__ = CLUSTERED

    fixture_id: int = Field(foreign_key="fixture.id", primary_key=True)
    side: int = Field(primary_key=True)
    """In the fixture's first match; seats take turns after it."""
    entrant_id: int = Field(foreign_key="entrant.id", index=True)
    played: int = with_default(0)
    """How many of the fixture's finished matches count, and `won` how many of those it won."""
    won: int = with_default(0)
    placed: int = with_default(0)
    """Those of `played` that were not cancelled. The scores and faults are theirs."""
    score_for: int = with_default(0)
    score_against: int = with_default(0)
    faults: int = with_default(0)
    ahead_of_first: int = with_default(0)
    """In how many it placed ahead of the fixture's first side, and so on."""
    ahead_of_second: int = with_default(0)
    ahead_of_third: int = with_default(0)
    deal_luck: int = Field(default=0, sa_type=BigInteger, sa_column_kwargs={"server_default": "0"})
    """The sum of its seats', over `placed`."""
    luck_squares: int = Field(
        default=0, sa_type=BigInteger, sa_column_kwargs={"server_default": "0"}
    )
    """What luck adds to `won` to give the sum of its squared adjusted results, in millionths."""
    awarded: int = with_default(0)
    """How many of the fixture's `unplayed` matches it was given."""
    came: bool = with_default(False)
    """It was all there at some moment between the set time and the end of the grace."""
    proposed_at: int | None = Field(default=None, sa_type=BigInteger)
    answer_by: int | None = Field(default=None, sa_type=BigInteger)
    """To accept its proposal after this is to give it short notice."""
    absence: str | None = None
    """Why its bot could not play when last tried: `away` or `version`."""


class ReadyRow(Row, table=True):
    """A person who has said that they are ready for a fixture, and when their page last said so."""

    __tablename__ = "fixture_ready"
    __table_args__ = CLUSTERED

    fixture_id: int = Field(foreign_key="fixture.id", primary_key=True)
    player_id: int = Field(foreign_key="player.id", primary_key=True)
    seen_at: int = Field(sa_type=BigInteger)


class UnseenMoveRow(Row, table=True):
    """A change of time that a player, or a bot's owner, has yet to look at."""

    __tablename__ = "unseen_move"
    __table_args__ = CLUSTERED

    player_id: int = Field(foreign_key="player.id", primary_key=True)
    league_id: int = Field(foreign_key="league.id", primary_key=True)
    number: int = Field(primary_key=True)
    """The fixture's, or 0 for the first round of a league that has not started."""


class LeagueEventRow(Row, table=True):
    """A line of the league's public log."""

    __tablename__ = "league_event"
    __table_args__ = (UniqueConstraint("league_id", "once"), Index(None, "league_id", "id"))

    id: int = serial_key()
    league_id: int = Field(foreign_key="league.id")
    at_ms: int = Field(sa_type=BigInteger)
    kind: str
    once: str | None = None
    """Names a thing that must happen only once, such as a round's opening."""
    actor_id: int | None = Field(default=None, foreign_key="player.id")
    stage: int | None = None
    round: int | None = None
    fixture_id: int | None = Field(default=None, foreign_key="fixture.id")
    entrant_id: int | None = Field(default=None, foreign_key="entrant.id")
    reason: str | None = None
    detail: str = "{}"
    """JSON, by `kind`. People appear in it only as `PlayerRow` ids."""


class PulseRow(Row, table=True):
    """The last moment at which a server is known to have been running."""

    __tablename__ = "pulse"

    id: int = Field(default=1, primary_key=True)
    at_ms: int = Field(sa_type=BigInteger)
    mended_at: int | None = Field(default=None, sa_type=BigInteger)
    """When a site that shares the database last failed the people and bots connected to it."""
