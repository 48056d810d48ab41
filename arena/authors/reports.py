"""Where a submitted bot's points go, for its owner: over its latest matches of one kind."""

import logging
from collections import defaultdict
from functools import cache, partial
from itertools import groupby
from operator import itemgetter

from msgspec import Struct
from sqlalchemy import bindparam, select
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
    .where(_SEAT.player_id == bindparam("key"), _SEAT.place.is_not(None))
    .order_by(_SEAT.match_id.desc())
    .limit(bindparam("most"))
    .correlate(None)
)
_SEATS = (
    select(
        *(_MATCH.id, _MATCH.public_id, _MATCH.variant, _MATCH.kind, _MATCH.league_id),
        *(_SEAT.seat, _SEAT.player_id, _SEAT.version),
    )
    .join_from(SeatRow.__table__, MatchRow.__table__)
    .where(_SEAT.match_id.in_(_LATEST))
    .order_by(_SEAT.match_id.desc())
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

    def read(session: Session) -> dict[tuple[str, str, str], list[_Played]]:
        return _samples(arena, session, person, own_bot_row(session, person, name).player_id)

    found = await arena.database.read(read)
    samples = {kind: ReportSample(*kind, len(played)) for kind, played in found.items()}
    fitting = (k for k in found if all(w in (None, v) for w, v in zip(wanted, k, strict=True)))
    if (kind := next(fitting, None)) is None:
        return OwnReport([*samples.values()], None, 0, None)
    known = arena.weighed.ask(person.key, found[kind], partial(_weigh, arena, person))
    weighed = [match for match in known.values() if match is not None]
    report = sum_up(kind[0], weighed) if weighed else None
    return OwnReport([*samples.values()], samples[kind], len(found[kind]) - len(known), report)


def _samples(
    arena: Arena, session: Session, person: Person, bot_key: int
) -> dict[tuple[str, str, str], list[_Played]]:
    """Finished matches whose cards the owner may see, by variant, version and rival."""
    described = house.descriptions()
    levels = run(session, _HOUSE, ids=[HOUSE + name for name in described])
    askable = {(key, described[name].version): name for key, name in levels}

    @cache
    def most_of(variant_name: str) -> int:
        variant = VARIANTS.get(variant_name)
        is_weighed = variant is not None and {YARDSTICK, STAND_IN} <= set(house.levels(variant))
        return ledger_of(variant_name).matches if is_weighed else 0

    is_open: dict[tuple[str, int | None], bool] = {}
    samples: dict[tuple[str, str, str], list[_Played]] = defaultdict(list)
    rows = run(session, _SEATS, key=bot_key, most=_LATEST_SEATS).all()
    for (key, public_id, name, kind, league), of_match in groupby(rows, itemgetter(slice(5))):
        if not (most := most_of(name)):
            continue
        # Those who sat at a league's matches see as much of one as of another.
        if (kind, league) not in is_open:
            stored = session.get_one(MatchRow, key)
            is_open[kind, league] = sight_of(arena, session, stored, person) is Sight.RECORD
        if not is_open[kind, league]:
            continue
        seats, side_of = sorted([row[5:] for row in of_match]), VARIANTS[name].side_of
        own = [(seat, version) for seat, player, version in seats if player == bot_key]
        first, version = own[0]
        ours = tuple([seat for seat, _ in own if side_of(seat) == side_of(first)])
        others = {s: level for s, who, at in seats if (level := askable.get((who, at or "")))}
        is_one_rival = len(ours) + len(others) == len(seats) and len({*others.values()}) == 1
        played = samples[name, version or "", min(others.values()) if is_one_rival else OTHERS]
        if len(played) < most:
            played.append(_Played(public_id, ours, tuple(others.items())))
    return samples


async def _weigh(arena: Arena, person: Person, played: _Played) -> Weighed | None:
    try:
        record = await get_record(arena, played.match_id, person)
        others = {seat: await arena.house.bot(name) for seat, name in played.house}
        hard, stand_in = await arena.house.bot(YARDSTICK), await arena.house.bot(STAND_IN)
        return await Weighing(record, played.seats, others, hard, stand_in).whole()
    except ArenaError as error:
        _log.warning("match %s is left out of a bot's report: %s", played.match_id, error)
        return None
