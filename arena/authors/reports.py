"""Where a submitted bot's points go, for its owner: over its latest matches of one kind."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial

from msgspec import Struct
from sqlalchemy import String, bindparam, cast, func, select
from sqlmodel import Session

from arena.authors.views import own_bot_row
from arena.core import house
from arena.core.context import Arena
from arena.core.hooks import Sight
from arena.core.person import Person
from arena.errors import ArenaError
from arena.games import VARIANTS, get_variant
from arena.matches.access import sight_of
from arena.matches.browsing import get_record
from arena.store.plain import run
from arena.store.players import HOUSE
from arena.store.tables import MatchRow, PlayerRow, SeatRow
from arena.workshop.reporting.ledger import ledger_of
from arena.workshop.reporting.summing import BotReport, sum_up
from arena.workshop.reporting.weighing import STAND_IN, YARDSTICK, Weighed, Weighing

OTHERS = "-"
_LATEST_SEATS = 1000
_SEAT, _PLAYER, _MATCH = SeatRow.__table__.c, PlayerRow.__table__.c, MatchRow.__table__.c
_LATEST = (
    select(_SEAT.match_id)
    .where(_SEAT.player_id == bindparam("key"))
    .order_by(_SEAT.match_id.desc())
    .limit(bindparam("most"))
    .correlate(None)
)
# No version holds a control character.
_NEXT_SEAT = "\x1f"
_SEATING = (
    select(
        func.aggregate_strings(
            cast(_SEAT.seat, String)
            + " "
            + cast(_SEAT.player_id, String)
            + " "
            + func.coalesce(_SEAT.version, ""),
            _NEXT_SEAT,
        )
    )
    .where(_SEAT.match_id == _MATCH.id, _SEAT.place.is_not(None))
    # Adding 0 has the store go by the match's seats, and not by each player's.
    .where((_SEAT.player_id + 0).in_(bindparam("known")))
    .scalar_subquery()
)
_SEATED = (
    select(_MATCH.id, _MATCH.public_id, _MATCH.variant, _MATCH.kind, _MATCH.league_id)
    .add_columns(_SEATING.label("seating"))
    .where(_MATCH.id.in_(_LATEST))
    .cte()
    .prefix_with("MATERIALIZED")
    .c
)
_ALIKE = (_SEATED.variant, _SEATED.kind, _SEATED.league_id, _SEATED.seating)
# A few rows for a thousand matches, since each row must win the interpreter back from the loop.
_RUNS = (
    select(*_ALIKE, func.max(_SEATED.id), func.count())
    .add_columns(func.aggregate_strings(cast(_SEATED.id, String) + ":" + _SEATED.public_id, " "))
    .group_by(*_ALIKE)
    .order_by(func.max(_SEATED.id).desc())
)
_HOUSE = select(_PLAYER.id, _PLAYER.name).where(_PLAYER.public_id.in_(bindparam("ids")))

_log = logging.getLogger(__name__)


class ReportSample(Struct, frozen=True):
    variant: str
    version: str
    against: str
    """A house bot's name, or `-` for any other company."""
    matches: int


class OwnReport(Struct, frozen=True):
    samples: list[ReportSample]
    """What there is to report on, the latest played first."""
    sample: ReportSample | None
    waiting: int
    """How many of the sample's matches `hard` has yet to play again. Ask until it is 0."""
    report: BotReport | None
    """Of the rest."""


class _Played(Struct, frozen=True):
    match_id: str
    seats: tuple[int, ...]
    house: tuple[tuple[int, str], ...]
    """Seats, each with the house bot that can be asked again in it."""


class _Run(Struct, frozen=True):
    """Matches in which the bot and the house bots sat alike."""

    count: int
    matches: str
    """Each as its key, a colon and its id, with spaces between them."""
    seats: tuple[int, ...]
    house: tuple[tuple[int, str], ...]


async def bot_report(
    arena: Arena,
    person: Person,
    name: str,
    variant: str | None = None,
    version: str | None = None,
    against: str | None = None,
) -> OwnReport:
    """Of the latest sample that fits. It answers at once, with the matches weighed so far."""
    wanted = get_variant(variant).name if variant else None, version, against or None

    def read(session: Session) -> dict[tuple[str, str, str], list[_Run]]:
        return _samples(arena, session, person, own_bot_row(session, person, name).player_id)

    found = await arena.database.read(read)
    samples = {
        kind: ReportSample(*kind, min(sum(run.count for run in runs), ledger_of(kind[0]).matches))
        for kind, runs in found.items()
    }
    fitting = (k for k in found if all(w in (None, v) for w, v in zip(wanted, k, strict=True)))
    if (kind := next(fitting, None)) is None:
        return OwnReport([*samples.values()], None, 0, None)
    played = _latest_of(found[kind], samples[kind].matches)
    known = arena.weighed.ask(person.key, played, partial(_weigh, arena, person))
    weighed = [match for match in known.values() if match is not None]
    report = sum_up(kind[0], weighed) if weighed else None
    return OwnReport([*samples.values()], samples[kind], len(played) - len(known), report)


def _samples(
    arena: Arena, session: Session, person: Person, bot_key: int
) -> dict[tuple[str, str, str], list[_Run]]:
    """Finished matches whose cards the owner may see, by variant, version and rival."""
    described = house.descriptions()
    levels = run(session, _HOUSE, ids=[HOUSE + name for name in described])
    askable = {(key, described[name].version): name for key, name in levels}

    @cache
    def is_weighed(name: str) -> bool:
        return name in VARIANTS and {YARDSTICK, STAND_IN} <= set(house.levels(VARIANTS[name]))

    is_open: dict[tuple[str, int | None], bool] = {}
    samples: dict[tuple[str, str, str], list[_Run]] = defaultdict(list)
    known = [bot_key, *(key for key, _ in askable)]
    rows = run(session, _RUNS, key=bot_key, most=_LATEST_SEATS, known=known).all()
    for name, kind, league, seating, latest, count, matches in rows:
        if seating is None or not is_weighed(name):
            continue
        # Those who sat at a league's matches see as much of one as of another.
        if (kind, league) not in is_open:
            stored = session.get_one(MatchRow, latest)
            is_open[kind, league] = sight_of(arena, session, stored, person) is Sight.RECORD
        if not is_open[kind, league]:
            continue
        fields = (seat.split(" ", 2) for seat in seating.split(_NEXT_SEAT))
        seats, variant = sorted((int(s), int(who), at) for s, who, at in fields), VARIANTS[name]
        own = [(seat, version) for seat, player, version in seats if player == bot_key]
        first, version = own[0]
        ours = tuple(seat for seat, _ in own if variant.side_of(seat) == variant.side_of(first))
        others = {seat: level for seat, who, at in seats if (level := askable.get((who, at)))}
        is_one_rival = len(ours) + len(others) == variant.players and len({*others.values()}) == 1
        against = min(others.values()) if is_one_rival else OTHERS
        samples[name, version, against].append(_Run(count, matches, ours, tuple(others.items())))
    return samples


def _latest_of(runs: Sequence[_Run], most: int) -> list[_Played]:
    matches = [(match.split(":"), run) for run in runs for match in run.matches.split()]
    matches.sort(key=lambda match: -int(match[0][0]))
    return [_Played(match_id, run.seats, run.house) for (_, match_id), run in matches[:most]]


async def _weigh(arena: Arena, person: Person, played: _Played) -> Weighed | None:
    try:
        record = await get_record(arena, played.match_id, person)
        others = {seat: await arena.house.bot(name) for seat, name in played.house}
        hard, stand_in = await arena.house.bot(YARDSTICK), await arena.house.bot(STAND_IN)
        pause = arena.capacity.let_pages_pass
        return await Weighing(record, played.seats, others, hard, stand_in, pause).whole()
    except ArenaError as error:
        _log.warning("match %s is left out of a bot's report: %s", played.match_id, error)
        return None
