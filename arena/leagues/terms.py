"""A league's terms as they reach the site: from a form, a JSON body or a file."""

from typing import Any

import msgspec
from sqlmodel import Session

from arena.competition.schedule import PlannedStage, outline
from arena.competition.stages.sizes import check_field
from arena.competition.stages.stage import MAX_ENTRANTS
from arena.competition.terms import Terms, parse_terms, terms_from
from arena.core.context import Arena
from arena.core.errors import Invalid, as_invalid
from arena.core.person import Person
from arena.core.uploads import parse_aside
from arena.errors import Phrase
from arena.leagues.access import organised_league
from arena.leagues.entrants.browsing import list_entrants
from arena.leagues.queries import terms_of
from arena.textfiles import decode_text
from arena.times import moment


def checked_terms(values: dict[str, Any]) -> Terms:
    """A key whose value is None counts as left out."""
    with as_invalid():
        return terms_from(_given(values))


async def terms_in_file(data: bytes | str) -> Terms:
    def parse() -> Terms:
        return parse_terms(decode_text(data), Phrase("league file"), more_may_enter=True)

    with as_invalid():
        return await parse_aside(parse)


async def organised_terms(arena: Arena, person: Person, slug: str) -> Terms:
    """The terms as they stand, for somebody who may change them."""

    def read(session: Session) -> Terms:
        return terms_of(organised_league(session, slug, person))

    return await arena.database.read(read)


async def outline_league(
    arena: Arena, person: Person, slug: str, entrants: int | None = None
) -> list[PlannedStage]:
    """What starting now would come to, with so many entrants or else with those that it has."""
    terms = await organised_terms(arena, person, slug)
    if entrants is None:
        listed = await list_entrants(arena, slug, person)
        entrants = sum(each.status == "entered" and not each.needs_check_in for each in listed)
        if entrants < terms.sides:
            return []
    if entrants > MAX_ENTRANTS:
        raise Invalid(Phrase("a league takes up to %(limit)s entrants", limit=MAX_ENTRANTS))
    with as_invalid():
        check_field(terms, entrants)
        return outline(terms, entrants, moment(arena.clock.now_ms()))


def amended(terms: Terms, changes: dict[str, Any]) -> Terms:
    """A schedule is replaced whole, as the stages are."""
    return checked_terms({**msgspec.to_builtins(terms), "entrants": None, **changes})


def _given(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _given(each) for key, each in value.items() if each is not None}
    return [_given(each) for each in value] if isinstance(value, list | tuple) else value
