"""Adding entrants to a league. Other writes wait meanwhile, so it takes few queries for many."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec import Struct
from sqlalchemy import insert
from sqlmodel import Session, col, select

from arena.accounts.signing_up import add_guests
from arena.competition.names import clean_name
from arena.competition.stages.stage import MAX_ENTRANTS
from arena.core.errors import Invalid, Refused, as_invalid
from arena.errors import ArenaError, Phrase, quoted
from arena.games import get_variant
from arena.leagues.entrants.consent import needs_consent
from arena.leagues.entrants.directory import Directory
from arena.leagues.entrants.guests import guest_name, new_code
from arena.leagues.entrants.lineups import KnownGuest, Member, Rivals, player_in
from arena.leagues.entrants.names import TakenNames, name_newcomer
from arena.leagues.queries import Lineup, lineups_in, terms_of
from arena.referee.match import new_id
from arena.store.tables import BotRequestRow, EntrantPlayerRow, EntrantRow, LeagueRow, PlayerRow
from arena.store.tables.base import Row


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    """An entrant to be. It has a member for each seat of a side, or one bot that fills them all."""

    members: tuple[Member, ...]
    name: str | None = None
    """Without one, it goes by its players' names."""


class BadEntry(Invalid):
    """One of several entries was refused, and so none was added."""

    def __init__(self, index: int, refusal: ArenaError) -> None:
        super().__init__(*refusal.args)
        self.index = index
        self.refusal = refusal
        first = refusal.args[0]
        self.cause = first if isinstance(first, Phrase) else Phrase(first)


def add_entrants(
    session: Session, league: LeagueRow, entries: Sequence[Entry], *, by_owners: bool = False
) -> list[EntrantRow]:
    """Each is `entered`, or `invited` while a seat or the consent of a bot's owner is awaited."""
    if not entries:
        return []
    adding = _Adding(session, league, entries)
    for index, entry in enumerate(entries):
        with _blaming(index):
            adding.add(entry, by_owners)
    return adding.store()


def checked_outside_id(session: Session, league: LeagueRow, member: Member) -> str | None:
    taken = select(EntrantPlayerRow.outside_id).join(EntrantRow)
    return _free_outside_id(
        member, set(session.exec(taken.where(EntrantRow.league_id == league.id)))
    )


class _Adding:
    def __init__(self, session: Session, league: LeagueRow, entries: Sequence[Entry]) -> None:
        self._session, self._league, self._terms = session, league, terms_of(league)
        self._seats = get_variant(self._terms.variant).side_size
        earlier = list(lineups_in(session, league.id).values())
        if len(entries) > (room := max(MAX_ENTRANTS - len(earlier), 0)):
            full = Phrase("a league takes up to %(limit)s entrants", limit=MAX_ENTRANTS)
            raise BadEntry(room, Refused(full))
        names, guests = [], []
        for index, entry in enumerate(entries):
            with _blaming(index):
                self._check_seats(entry)
                name = _cleaned(entry.name) or ""
                names += [name, *name.split("&")]
                names += [m.name for m in entry.members if m.kind in ("person", "bot")]
                new = (m for m in entry.members if m.kind == "guest" and type(m) is not KnownGuest)
                guests += [guest_name(self._terms, member) for member in new]
        self._directory = Directory(session, names)
        self._new_guests = iter(add_guests(session, guests, league.created_at))
        self._position = earlier[-1].entrant.position + 1 if earlier else 0
        self._names = TakenNames(earlier)
        self._rivals = Rivals(session, league)
        self._outside_ids = {seat.outside_id for lineup in earlier for seat, _ in lineup.seats}
        self._added: list[tuple[Lineup, list[PlayerRow]]] = []
        """Each with the bots whose owners are to be asked."""

    def add(self, entry: Entry, by_owners: bool) -> None:
        session, league = self._session, self._league
        entrant = EntrantRow(
            public_id=new_id(),
            league_id=league.id,
            position=self._position + len(self._added),
            name=_cleaned(entry.name) or "",
            code=None if self._terms.players == "bots" else new_code(),
        )
        lineup = Lineup(entrant, [self._seat(*each) for each in enumerate(entry.members)])
        for place in range(len(lineup.seats), self._seats):
            seat, bot = lineup.seats[0]
            lineup.seats.append(
                (EntrantPlayerRow(entrant_id=0, position=place, player_id=seat.player_id), bot)
            )
        self._rivals.admit(lineup)
        name_newcomer(session, league, lineup, self._names, self._directory)
        bots = [] if by_owners else [p for p in lineup.distinct_players if p.kind == "bot"]
        asked = [bot for bot in bots if needs_consent(session, league, bot)]
        if asked or lineup.open_seats:
            entrant.status = "invited"
        self._added.append((lineup, asked))

    def store(self) -> list[EntrantRow]:
        session = self._session
        _insert(session, [lineup.entrant for lineup, _ in self._added])
        added = select(EntrantRow).where(
            EntrantRow.league_id == self._league.id, EntrantRow.position >= self._position
        )
        stored = list(session.exec(added.order_by(col(EntrantRow.position))))
        seats, keys, requests = [], [], []
        for entrant, (lineup, asked) in zip(stored, self._added, strict=True):
            seats += [seat for seat, _ in lineup.seats]
            keys += [{"entrant_id": entrant.id}] * self._seats
            requests += [
                BotRequestRow(public_id=new_id(), entrant_id=entrant.id, bot_id=bot.id)
                for bot in asked
            ]
        _insert(session, seats, keys)
        _insert(session, requests)
        return stored

    def _check_seats(self, entry: Entry) -> None:
        members = entry.members
        is_bot = len(members) == 1 and (members[0].kind == "bot" or self._terms.players == "bots")
        if len(members) != self._seats and not is_bot:
            if self._seats == 3:
                raise Invalid("this league is played in trios: give three players, or one bot")
            if self._seats == 2:
                raise Invalid("this league is played in pairs: give two players, or one bot")
            raise Invalid("this league is not played in pairs: give one player")

    def _seat(self, place: int, member: Member) -> tuple[EntrantPlayerRow, PlayerRow | None]:
        player = player_in(self._directory, self._terms, member)
        outside_id = _free_outside_id(member, self._outside_ids)
        self._outside_ids.add(outside_id)
        columns: dict[str, Any] = {"position": place, "outside_id": outside_id}
        if member.kind == "guest":
            if isinstance(member, KnownGuest):
                player = self._session.get_one(PlayerRow, member.key)
            else:
                player = next(self._new_guests)
            columns |= {"roster_name": guest_name(self._terms, member), "guest_id": player.id}
        elif player is None:
            columns |= {"roster_name": _cleaned(member.name), "invitation": secrets.token_hex(12)}
        return EntrantPlayerRow(player_id=None if player is None else player.id, **columns), player


@contextmanager
def _blaming(index: int) -> Iterator[None]:
    try:
        yield
    except (Invalid, Refused) as error:
        raise BadEntry(index, error) from None


def _insert(session: Session, rows: Sequence[Row], more: Sequence[dict[str, int]] = ()) -> None:
    """In one statement. A flush would send one for each row whose key it has to learn."""
    if rows:
        table = rows[0].__table__
        names = [column.name for column in table.columns if column.name != "id"]
        values = [{name: vars(row).get(name) for name in names} for row in rows]
        for own, extra in zip(values, more, strict=False):
            own.update(extra)
        session.execute(insert(table), values)


def _free_outside_id(member: Member, taken: set[str | None]) -> str | None:
    outside_id = _cleaned(member.outside_id)
    if outside_id is not None and outside_id in taken:
        raise Refused(Phrase("the id %(id)s is already in this league", id=quoted(outside_id)))
    return outside_id


def _cleaned(text: str | None) -> str | None:
    with as_invalid():
        return clean_name(text) if text and text.strip() else None
