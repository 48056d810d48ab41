"""Where a submitted bot's points go, for its owner: over its latest matches of one kind."""

import logging
from collections import defaultdict
from functools import partial

from msgspec import Struct
from sqlmodel import Session, col, select

from arena.authors.views import own_bot_row
from arena.core import house
from arena.core.context import Arena
from arena.core.hooks import Sight
from arena.core.person import Person
from arena.errors import ArenaError
from arena.games import VARIANTS, get_variant
from arena.matches.access import sight_of
from arena.matches.browsing import get_record
from arena.store.tables import MatchRow, PlayerRow, SeatRow
from arena.workshop.reporting.ledger import ledger_of
from arena.workshop.reporting.summing import BotReport, sum_up
from arena.workshop.reporting.weighing import STAND_IN, YARDSTICK, Weighed, Weighing

OTHERS = "-"
_LATEST_SEATS = 1000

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
    latest = (
        select(SeatRow.match_id)
        .where(SeatRow.player_id == bot_key, col(SeatRow.place).is_not(None))
        .order_by(col(SeatRow.match_id).desc())
        .limit(_LATEST_SEATS)
    )
    keys = session.exec(latest).all()
    seat, player, match = SeatRow.__table__.c, PlayerRow.__table__.c, MatchRow.__table__.c
    rows = session.connection().execute(
        SeatRow.__table__.select()
        .with_only_columns(
            *(match.id, match.public_id, match.variant, match.league_id),
            *(match.kind.label("match_kind"), seat.seat, seat.player_id, seat.version),
            *(player.kind, player.name),
        )
        .join_from(SeatRow.__table__, MatchRow.__table__)
        .join(PlayerRow.__table__, player.id == seat.player_id)
        .where(seat.match_id.in_(keys))
        .order_by(seat.match_id.desc(), seat.seat)
    )
    tables = defaultdict(list)
    for row in rows:
        tables[row.id].append(row)
    versions = {name: said.version for name, said in house.descriptions().items()}
    is_open: dict[tuple[str, int | None], bool] = {}
    samples: dict[tuple[str, str, str], list[_Played]] = defaultdict(list)
    for key, seats in tables.items():
        own = [row for row in seats if row.player_id == bot_key]
        first = own[0]
        variant = VARIANTS.get(first.variant)
        if variant is None or not {YARDSTICK, STAND_IN} <= set(house.levels(variant)):
            continue
        # Those who sat at a league's matches see as much of one as of another.
        place = first.match_kind, first.league_id
        if place not in is_open:
            stored = session.get_one(MatchRow, key)
            is_open[place] = sight_of(arena, session, stored, person) is Sight.RECORD
        if not is_open[place]:
            continue
        side = variant.side_of(first.seat)
        ours = tuple(row.seat for row in own if variant.side_of(row.seat) == side)
        others = {
            row.seat: row.name
            for row in seats
            if row.kind == "house" and versions.get(row.name) == (row.version or "")
        }
        is_one_rival = len(ours) + len(others) == len(seats) and len({*others.values()}) == 1
        against = min(others.values()) if is_one_rival else OTHERS
        played = samples[variant.name, first.version or "", against]
        if len(played) < ledger_of(variant.name).matches:
            played.append(_Played(first.public_id, ours, tuple(others.items())))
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
