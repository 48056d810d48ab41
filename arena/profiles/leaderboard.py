"""Who has won most. Only the top of an index is read, however many have played."""

from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import func
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import Select

from arena.core import house
from arena.core.context import Arena
from arena.core.errors import Invalid
from arena.core.paging import DEFAULT_LIMIT
from arena.core.person import Person
from arena.errors import Phrase
from arena.games import GAMES
from arena.profiles.queries import ALL, PEOPLE, Tally
from arena.profiles.seen_totals import career_seen
from arena.profiles.views import Results, results_of
from arena.store.players import HOUSE
from arena.store.tables import EntrantRow, LeagueRow, PersonRow, PlayerRow, SeatRow, TallyRow

_Row = tuple[Tally | TallyRow, PlayerRow, PersonRow]

MAX_RANK = 1000
"""Finding a rank means counting all who are ahead, so it stops here."""


class Leader(Struct, frozen=True):
    rank: int | None
    """From 1, and shared by equal wins. None with no win, or below the first thousand."""
    player_id: str
    name: str
    is_guest: bool
    results: Results
    earned: int
    """The wins that rank: all but those that the loser handed over."""


class Leaderboard(Struct, frozen=True):
    game: str
    against: str
    leaders: list[Leader]
    own: Leader | None
    """The asker's row, whether or not it is among the leaders, once they have played."""


def kinds_of_rival() -> list[str]:
    return [ALL, PEOPLE, *(HOUSE + level for level in house.levels())]


async def get_leaderboard(
    arena: Arena,
    viewer: Person | None,
    game: str = ALL,
    against: str = ALL,
    limit: int = DEFAULT_LIMIT,
) -> Leaderboard:
    """Most wins first and, of equals, the latest to win."""
    for name, value, known in (
        ("game", game, [ALL, *GAMES]),
        ("against", against, kinds_of_rival()),
    ):
        if value not in known:
            raise Invalid(
                Phrase("%(name)s must be one of %(choices)s", name=name, choices=", ".join(known))
            )
    board = (
        select(TallyRow, PlayerRow, PersonRow)
        .join(PersonRow, col(PersonRow.player_id) == TallyRow.player_id)
        .join(PlayerRow, col(PlayerRow.id) == TallyRow.player_id)
        .where(TallyRow.game == game, TallyRow.against == against)
        .where(col(PersonRow.suspended_at).is_(None))
    )
    # Partners win at the same moment.
    best_first = [col(key).desc() for key in (TallyRow.earned, TallyRow.won_at, TallyRow.player_id)]

    def read(session: Session) -> Leaderboard:
        top = session.exec(board.where(TallyRow.earned > 0).order_by(*best_first).limit(limit))
        ranks: dict[int, int] = {}
        leaders = [
            _leader(ranks.setdefault(tally.earned, place), tally, player, person)
            for place, (tally, player, person) in enumerate(_as_seen(session, top.all(), viewer), 1)
        ]
        own = viewer and session.exec(board.where(TallyRow.player_id == viewer.key)).first()
        if not own:
            return Leaderboard(game, against, leaders, None)
        rank = ranks.get(own[0].earned) or _rank(session, board, own[0].earned)
        return Leaderboard(game, against, leaders, _leader(rank, *own))

    return await arena.database.read(read)


def _as_seen(session: Session, top: Sequence[_Row], viewer: Person | None) -> list[_Row]:
    """Without the matches of leagues that are hidden from the viewer, and so in a new order."""
    private = select(EntrantRow.id).join(LeagueRow).where(LeagueRow.visibility == "members")
    seats = select(SeatRow.player_id).where(col(SeatRow.entrant_id).in_(private))
    members = set(session.exec(seats.where(col(SeatRow.player_id).in_([p.id for _, p, _ in top]))))
    seen = []
    for tally, player, person in top:
        if player.id in members:
            tally = career_seen(session, player, viewer).tally(tally.game, tally.against)
        if tally.earned:
            seen.append((tally, player, person))
    return sorted(seen, key=lambda row: (-row[0].earned, -row[0].won_at))


def _rank(session: Session, board: Select[TallyRow, PlayerRow, PersonRow], won: int) -> int | None:
    if won == 0:
        return None
    ahead = board.with_only_columns(col(TallyRow.player_id)).where(col(TallyRow.earned) > won)
    count = session.exec(select(func.count()).select_from(ahead.limit(MAX_RANK).subquery())).one()
    return count + 1 if count < MAX_RANK else None


def _leader(
    rank: int | None, tally: Tally | TallyRow, player: PlayerRow, person: PersonRow
) -> Leader:
    is_guest = person.password_hash is None
    return Leader(rank, player.public_id, player.name, is_guest, results_of(tally), tally.earned)
