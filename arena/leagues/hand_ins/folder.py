"""All of a league's hand-ins as one zip file, with a roster and a league file that plays them."""

import asyncio
import io
import re
import zipfile
from collections import Counter
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

import msgspec
from limits import parse
from msgspec import Struct
from msgspec.structs import fields
from sqlmodel import Session

from arena.competition.stages.stage import Stage
from arena.competition.terms import PLAY_KEYS, Terms
from arena.core.context import Arena
from arena.core.person import Person
from arena.core.sheets import Row, Sheet
from arena.leagues.access import organised_league
from arena.leagues.hand_ins.queries import deadline_of, outside_id, roster_name, students_in
from arena.leagues.queries import Lineup, lineups_in, terms_of
from arena.store.tables import HandInRow
from arena.times import moment

_DOWNLOADS_PER_ACCOUNT = parse("10/minute")
# What every file system takes, and nothing that Windows keeps for a device.
_FILE_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)\b)[^\W_][\w-]{0,59}", re.IGNORECASE)
_NAME_LENGTH = 80
_COLUMNS = ["name", "id", "username"]


class _Student(Struct, frozen=True):
    key: int
    stem: str
    row: Row


class _Pipe(io.BytesIO):
    """It cannot seek, so `zipfile` never goes back to what has been sent."""

    def tell(self) -> int:
        raise OSError

    def take(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written


async def zipped_folder(
    arena: Arena, person: Person, slug: str, site_url: str
) -> AsyncIterator[bytes]:
    """One archive is in memory at a time. Any refusal is raised by this call."""

    def read(session: Session) -> tuple[list[_Student], bytes]:
        league = organised_league(session, slug, person)
        deadline_of(league)
        sides = lineups_in(session, league.id).values()
        house = [side for side in sides if {p.kind for p in side.players} == {"house"}]
        file = _league_file(terms_of(league), house, f"{site_url}/leagues/{league.slug}")
        return _students(students_in(session, league)), file

    def archive_of(session: Session, key: int) -> HandInRow | None:
        return session.get(HandInRow, key)

    students, league_file = await arena.database.read(read)
    arena.rates.spend(_DOWNLOADS_PER_ACCOUNT, "hand-ins", person.key)

    def named(name: str, at_ms: int) -> zipfile.ZipInfo:
        info = zipfile.ZipInfo(f"{slug}/{name}", moment(at_ms).timetuple()[:6])
        info.external_attr = 0o100644 << 16
        return info

    async def pieces() -> AsyncIterator[bytes]:
        pipe, now = _Pipe(), arena.clock.now_ms()
        with zipfile.ZipFile(pipe, "w") as folder:
            folder.writestr(named("league.toml", now), league_file)
            roster = Sheet(_COLUMNS, [student.row for student in students])
            folder.writestr(named("roster.csv", now), roster.as_csv())
            folder.mkdir(f"{slug}/hand-ins")
            for student in students:
                if row := await arena.database.read(partial(archive_of, key=student.key)):
                    name = named(f"hand-ins/{student.stem}{row.ending}", row.at_ms)
                    await asyncio.to_thread(folder.writestr, name, row.content)
                    yield pipe.take()
        yield pipe.take()

    return pieces()


def _students(lineups: list[Lineup]) -> list[_Student]:
    """An id that cannot name a file gives way to the account's, which `username` then holds."""
    alike = Counter((outside_id(lineup) or "").casefold() for lineup in lineups)
    students = []
    for lineup in lineups:
        id = outside_id(lineup)
        account = next((player.public_id for player in lineup.players), "")
        stem = id if id and _FILE_NAME.fullmatch(id) and alike[id.casefold()] == 1 else account
        # A roster reads "Ana & Bo" as two people, and a pair hands in as one.
        name = (roster_name(lineup) or lineup.name).replace(" & ", " + ")[:_NAME_LENGTH]
        row: Row = {"name": name, "id": id or account, "username": stem}
        students.append(_Student(lineup.entrant.id, stem, row))
    return students


def _league_file(terms: Terms, house: list[Lineup], address: str) -> bytes:
    usual = {key.name: key.default for key in fields(Terms)}
    keys: dict[str, Any] = {key: getattr(terms, key) for key in ("name", "visibility", *PLAY_KEYS)}
    keys = {key: value for key, value in keys.items() if value != usual[key]}
    # What a file means by leaving this out depends on its other keys.
    keys["rank_by"] = terms.rank_by
    keys |= {"entrants_from": "hand-ins", "roster": "roster.csv"}
    if terms.stages:
        stages = msgspec.to_builtins(terms.stages)
        keys["stages"] = [{k: v for k, v in stage.items() if v != _unset(k)} for stage in stages]
    if house:
        keys["entrants"] = [{"name": side.name, "bot": side.players[0].name} for side in house]
    commands = (
        "# arena league run league.toml --csv results.csv\n"
        f"# arena league publish league.toml --to {address}\n"
    )
    return commands.encode() + msgspec.toml.encode(keys)


def _unset(key: str) -> object:
    return next(field.default for field in fields(Stage) if field.name == key)
