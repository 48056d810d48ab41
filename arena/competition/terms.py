"""A league's terms, and the file that states them."""

from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct

from arena.competition.names import clean_name, league_slug, name_key
from arena.competition.pairings import count_rounds
from arena.competition.schedule_section import check_schedule, read_schedule
from arena.competition.timetable import Schedule
from arena.competition.toml_sections import MAX_FILE_BYTES, Section, parse_toml
from arena.errors import Phrase
from arena.games import Variant, get_variant
from arena.textfiles import read_text

MAX_ENTRANTS = 128
MAX_LEGS = 100
MAX_MATCHES_PER_FIXTURE = 1_000_000
MIN_TURN_SECONDS = 0.01
MAX_TURN_SECONDS = 3600
DEFAULT_TURN_SECONDS = 2.0
MIN_PERSON_SECONDS = 5
MAX_PERSON_SECONDS = 600
DEFAULT_PERSON_SECONDS = 60

Players = Literal["bots", "people", "both"]
EntryRule = Literal["invitation", "approval", "open"]
Visibility = Literal["public", "unlisted", "members"]


class Entrant(Struct, frozen=True):
    """One competitor: a bot or a person. A bot with no partner fills both seats of its side."""

    name: str
    bot: str | None = None
    person: str | None = None
    """An account's name."""
    partner_bot: str | None = None
    partner_person: str | None = None


class Terms(Struct, frozen=True):
    """All that decides a league's fixtures. The fields are the keys of the league file."""

    name: str
    variant: str
    legs: int = 1
    matches_per_fixture: int = 1
    turn_seconds: float = DEFAULT_TURN_SECONDS
    schedule: Schedule | None = None
    entrants: tuple[Entrant, ...] = ()
    players: Players = "bots"
    person_turn_seconds: int = DEFAULT_PERSON_SECONDS
    entry: EntryRule = "invitation"
    visibility: Visibility = "public"
    withhold_replays: bool = False
    lock_versions: bool = False
    same_owner_pairs: bool = True
    """Whether both seats of a side may be one owner's, who could share their cards."""

    @property
    def slug(self) -> str:
        return league_slug(self.name)


def read_terms(path: Path) -> Terms:
    """The terms in a league file."""
    return parse_terms(read_text(path, MAX_FILE_BYTES), str(path))


def parse_terms(text: str, source: str, *, more_may_enter: bool = False) -> Terms:
    """The terms in the text of a league file; `source` names it in errors."""
    return _terms(parse_toml(text, source), more_may_enter)


def terms_from(values: dict[str, object]) -> Terms:
    """The same keys and checks for a form or a JSON body. More entrants may come later."""
    return _terms(Section(values, "", {}), more_may_enter=True)


def _terms(top: Section, more_may_enter: bool) -> Terms:
    top.allow_only(Terms.__struct_fields__)
    # A top-level key written below a section lands in it; say that before calling it missing.
    sections = top.sections("entrants", lambda number: Phrase("entrant %(number)s", number=number))
    entrants = _entrants(sections)
    schedule_section = top.section("schedule")
    if schedule_section:
        schedule_section.allow_only(Schedule.__struct_fields__, top_keys=Terms.__struct_fields__)
    schedule = read_schedule(schedule_section) if schedule_section else None
    name = _name(top)
    variant_name = top.text("variant")
    with top.placing("variant"):
        variant = get_variant(variant_name)
    has_people = any(entrant.person or entrant.partner_person for entrant in entrants)
    players: Players = top.choice("players", get_args(Players), "both" if has_people else "bots")
    for section, entrant in zip(sections, entrants, strict=True):
        _check_seats(section, entrant, variant, players)
    if len(entrants) < variant.sides and not more_may_enter:
        cause = Phrase(
            "%(variant)s needs at least %(least)s [[entrants]], not %(count)s",
            variant=variant.name,
            least=variant.sides,
            count=len(entrants),
        )
        raise top.error("entrants", cause)
    legs = _count(top, "legs", MAX_LEGS)
    if schedule_section and schedule:
        rounds = count_rounds(max(len(entrants), variant.sides), sides=variant.sides, legs=legs)
        check_schedule(schedule_section, schedule, rounds, for_people=players != "bots")
    elif players != "bots":
        raise top.error(
            "players", Phrase("people need set times, so this league needs a [schedule]")
        )
    return Terms(
        name=name,
        variant=variant.name,
        legs=legs,
        matches_per_fixture=_count(top, "matches_per_fixture", MAX_MATCHES_PER_FIXTURE),
        turn_seconds=top.number(
            "turn_seconds",
            default=DEFAULT_TURN_SECONDS,
            low=MIN_TURN_SECONDS,
            high=MAX_TURN_SECONDS,
        ),
        schedule=schedule,
        entrants=entrants,
        players=players,
        person_turn_seconds=int(
            top.number(
                "person_turn_seconds",
                default=DEFAULT_PERSON_SECONDS,
                low=MIN_PERSON_SECONDS,
                high=MAX_PERSON_SECONDS,
                whole=True,
            )
        ),
        entry=top.choice("entry", get_args(EntryRule), "invitation"),
        visibility=top.choice("visibility", get_args(Visibility), "public"),
        withhold_replays=top.flag("withhold_replays", False),
        lock_versions=top.flag("lock_versions", False),
        same_owner_pairs=top.flag("same_owner_pairs", players == "bots"),
    )


def _count(section: Section, key: str, limit: int) -> int:
    return int(section.number(key, default=1, low=1, high=limit, whole=True))


def _name(section: Section) -> str:
    text = section.text("name")
    with section.placing("name"):
        return clean_name(text)


def _entrants(sections: list[Section]) -> tuple[Entrant, ...]:
    if len(sections) > MAX_ENTRANTS:
        cause = Phrase(
            "a league takes up to %(limit)s entrants, not %(count)s",
            limit=MAX_ENTRANTS,
            count=len(sections),
        )
        raise sections[MAX_ENTRANTS].error(None, cause)
    entrants = []
    holders: dict[str, tuple[str, str]] = {}
    for section in sections:
        section.allow_only(Entrant.__struct_fields__, top_keys=Terms.__struct_fields__)
        name = _name(section)
        if holder := holders.get(name_key(name)):
            cause = Phrase(
                "name %(name)s is taken by %(holder)s (%(held)s); case does not count",
                name=repr(name),
                holder=holder[0],
                held=repr(holder[1]),
            )
            raise section.error("name", cause)
        holders[name_key(name)] = section.label, name
        entrants.append(Entrant(name, *map(section.optional_text, Entrant.__struct_fields__[1:])))
    return tuple(entrants)


def _check_seats(section: Section, entrant: Entrant, variant: Variant, players: Players) -> None:
    if not (entrant.bot or entrant.person):
        raise section.error(None, Phrase("missing key 'bot' (or 'person')"))
    if entrant.bot and entrant.person:
        raise section.error(
            "person", Phrase("give bot or person; a partner is partner_bot or partner_person")
        )
    if entrant.partner_bot and entrant.partner_person:
        raise section.error(
            "partner_person", Phrase("give partner_bot or partner_person, not both")
        )
    has_partner = entrant.partner_bot or entrant.partner_person
    if has_partner and variant.players == variant.sides:
        raise section.error(
            None,
            Phrase(
                "%(variant)s is not played in pairs, so there is no partner", variant=variant.name
            ),
        )
    if entrant.person and not has_partner and variant.players != variant.sides:
        raise section.error("person", Phrase("a person needs a partner_person or a partner_bot"))
    if players == "bots" and (entrant.person or entrant.partner_person):
        raise section.error(None, Phrase('this is a person, and players is "bots"'))
    if players == "people" and (entrant.bot or entrant.partner_bot):
        raise section.error(None, Phrase('this is a bot, and players is "people"'))
