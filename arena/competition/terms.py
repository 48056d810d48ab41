"""A league's terms, and the file that states them."""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from msgspec import Struct
from msgspec.structs import fields, replace

from arena.competition.names import clean_name, league_slug, name_key
from arena.competition.schedule_section import check_schedule, read_hand_ins, read_schedule
from arena.competition.stages.section import check_sureness, read_stages, read_sure_of
from arena.competition.stages.sizes import misfits, sizes
from arena.competition.stages.stage import (
    MAX_ENTRANTS,
    OVERRIDES,
    Legs,
    Matches,
    PersonTurnSeconds,
    RoundMinutes,
    Stage,
    TurnSeconds,
    numbers_of,
)
from arena.competition.standings import TIE_BREAKS, LastResort, RankBy, TieBreak
from arena.competition.timetable import HandIns, Schedule
from arena.competition.toml_sections import MAX_FILE_BYTES, Section, parse_toml
from arena.errors import Phrase
from arena.games import Variant, get_variant
from arena.textfiles import read_text

DEFAULT_TURN_SECONDS = 2.0
CONTEST_KEYS = ("entrants_from", "roster")
"""The command line turns these into entrants, so they are no part of the terms."""

Players = Literal["bots", "people", "both"]
EntryRule = Literal["invitation", "approval", "open"]
Visibility = Literal["public", "unlisted", "members"]
Seeding = Literal["list", "rating", "draw"]


class Entrant(Struct, frozen=True):
    """One competitor: a bot or a person. A bot with no partner fills every seat of its side."""

    name: str
    bot: str | None = None
    person: str | None = None
    """An account's name."""
    partner_bot: str | None = None
    partner_person: str | None = None
    third_bot: str | None = None
    """This or `third_person` completes a trio."""
    third_person: str | None = None

    def seats(self) -> list[tuple[str | None, str | None]]:
        """Those that it names, each as (bot, person)."""
        named = (
            (self.bot, self.person),
            (self.partner_bot, self.partner_person),
            (self.third_bot, self.third_person),
        )
        return [seat for seat in named if any(seat)]


class Terms(Struct, frozen=True):
    """All that decides a league's fixtures. The fields are the keys of the league file.

    The file, the form and the API take each key's type, default and limits from here.
    """

    name: str
    variant: str
    legs: Legs = 1
    matches_per_fixture: Matches = 1
    turn_seconds: TurnSeconds = DEFAULT_TURN_SECONDS
    schedule: Schedule | None = None
    entrants: tuple[Entrant, ...] = ()
    players: Players = "bots"
    person_turn_seconds: PersonTurnSeconds = 60
    entry: EntryRule = "invitation"
    visibility: Visibility = "public"
    withhold_replays: bool = False
    lock_versions: bool = False
    same_owner_pairs: bool = True
    """Whether two seats of a side may be one owner's, who could share their cards."""
    stages: tuple[Stage, ...] = ()
    seeding: Seeding = "list"
    tie_breaks: tuple[TieBreak, ...] = TIE_BREAKS
    last_resort: LastResort = "draw"
    """What parts those still level for a place that decides who goes on, or the champion."""
    rank_by: RankBy = "wins"
    sure_of: tuple[int, ...] = ()
    """For the last stage, unless it has its own."""
    sure_percent: Annotated[int, 50, 99] = 95
    extra_matches: Matches = 10_000
    """The most that a stage plays to be sure."""
    check_in: bool = False
    round_minutes: RoundMinutes = 0
    """The round clock. With 0 there is none."""
    real_cards: bool = False
    """Whether its fixtures are played in the room, unless one says otherwise."""
    hand_ins: HandIns | None = None
    """With it, entrants on the site are the bots' authors, and the site plays nothing."""

    @property
    def is_evening(self) -> bool:
        """Whether people play it with no set times, each round following the last."""
        return self.schedule is None and self.players != "bots"

    @property
    def all_stages(self) -> tuple[Stage, ...]:
        """A league that names none is one round-robin."""
        return self.stages or (Stage("round-robin"),)

    @property
    def sides(self) -> int:
        return get_variant(self.variant).sides

    def in_stage(self, number: int) -> "Terms":
        """With the variant, legs, matches and clocks of that stage, counted from 1."""
        own = {key: getattr(self.all_stages[number - 1], key) for key in OVERRIDES}
        return replace(self, **{key: value for key, value in own.items() if value is not None})

    def ranks_by(self, number: int) -> RankBy:
        """Withheld luck must not show in whom anybody meets next, so it decides only at the end."""
        stage, is_last = self.all_stages[number - 1], number == len(self.all_stages)
        leads_to_draws = stage.format == "swiss" or not is_last
        if stage.is_knockout or (self.withhold_replays and leads_to_draws):
            return "wins"
        return self.rank_by

    def sure_places(self, number: int) -> tuple[int, ...]:
        is_last = number == len(self.all_stages)
        return self.all_stages[number - 1].sure_of or (self.sure_of if is_last else ())

    @property
    def most_extra_matches(self) -> int:
        stages = range(1, len(self.all_stages) + 1)
        return sum(self.extra_matches for number in stages if self.sure_places(number))

    @property
    def slug(self) -> str:
        return league_slug(self.name)

    @property
    def timezone(self) -> str:
        dates = self.schedule or self.hand_ins
        return dates.timezone if dates else "UTC"


_TOP_KEYS = (*Terms.__struct_fields__, *CONTEST_KEYS)
_DEFAULTS = {key.name: key.default for key in fields(Terms)}
_TYPES = {key.name: key.type for key in fields(Terms)}
NUMBERS = numbers_of(Terms)
CHOICES = {key: get_args(kind) for key, kind in _TYPES.items() if get_origin(kind) is Literal}
FLAGS = [key for key, kind in _TYPES.items() if kind is bool]
_OF_THE_SITE = (
    *("name", "schedule", "hand_ins", "entrants", "players", "entry", "visibility", "check_in"),
    *("lock_versions", "same_owner_pairs", "real_cards", "round_minutes", "person_turn_seconds"),
)
PLAY_KEYS = [key for key in _TYPES if key not in _OF_THE_SITE]
"""Those that decide how bots are drawn, played and ranked, wherever that is done."""


def read_terms(path: Path) -> Terms:
    """The terms in a league file."""
    return parse_terms(read_text(path, MAX_FILE_BYTES), str(path))


def parse_terms(text: str, source: str, *, more_may_enter: bool = False) -> Terms:
    """The terms in the text of a league file; `source` names it in errors."""
    return terms_in(parse_toml(text, source), more_may_enter)


def terms_from(values: dict[str, object]) -> Terms:
    """The same keys and checks for a form or a JSON body. More entrants may come later."""
    return terms_in(Section(values, "", {}), more_may_enter=True)


def terms_in(top: Section, more_may_enter: bool) -> Terms:
    for key in CONTEST_KEYS:
        if key in top.values:
            cause = Phrase("%(key)s names a file on your computer: use arena league run", key=key)
            raise top.error(key, cause)
    top.allow_only(_TOP_KEYS)
    # A top-level key written below a section lands in it; say that before calling it missing.
    sections = top.sections("entrants", lambda number: Phrase("entrant %(number)s", number=number))
    entrants = _entrants(sections)
    stage_sections = top.sections(
        "stages", lambda number: Phrase("stage %(number)s", number=number)
    )
    for section in stage_sections:
        section.allow_only(Stage.__struct_fields__, top_keys=_TOP_KEYS)
    schedule_section = top.section("schedule")
    if schedule_section:
        schedule_section.allow_only(Schedule.__struct_fields__, top_keys=_TOP_KEYS)
    schedule = read_schedule(schedule_section) if schedule_section else None
    if hand_ins_section := top.section("hand_ins"):
        hand_ins_section.allow_only(HandIns.__struct_fields__, top_keys=_TOP_KEYS)
    hand_ins = read_hand_ins(hand_ins_section) if hand_ins_section else None
    name = _name(top)
    variant_name = top.text("variant")
    with top.placing("variant"):
        variant = get_variant(variant_name)
    has_people = any(person for entrant in entrants for _, person in entrant.seats())
    in_room = top.flag("real_cards", False)
    usual: Players = "people" if in_room else "both" if has_people and not hand_ins else "bots"
    players: Players = top.choice("players", CHOICES["players"], usual)
    for section, entrant in zip(sections, entrants, strict=True):
        _check_seats(section, entrant, variant, "both" if hand_ins else players, bool(hand_ins))
    if len(entrants) < variant.sides and not more_may_enter:
        cause = Phrase(
            "%(variant)s needs at least %(least)s [[entrants]], not %(count)s",
            variant=variant.name,
            least=variant.sides,
            count=len(entrants),
        )
        raise top.error("entrants", cause)
    defaults = _DEFAULTS | {"players": players, "same_owner_pairs": players == "bots"}
    stages, sure_of = read_stages(stage_sections, variant), read_sure_of(top)
    if sure_of or any(stage.sure_of for stage in stages):
        defaults["rank_by"] = "adjusted"
    settings = _settings(top, defaults)
    settings |= {"stages": stages, "sure_of": sure_of, "tie_breaks": _tie_breaks(top)}
    terms = Terms(
        name, variant.name, schedule=schedule, entrants=entrants, hand_ins=hand_ins, **settings
    )
    for misfit in misfits(terms, None if more_may_enter else len(entrants)):
        if not stage_sections:
            raise top.error("sure_of" if misfit.key == "sure_of" else "entrants", misfit.cause)
        raise stage_sections[misfit.stage - 1].error(misfit.key, misfit.cause)
    _check_together(top, stage_sections, terms)
    check_sureness(top, stage_sections, terms)
    if schedule_section and schedule:
        rounds = max(sum(size.rounds for size in sizes(terms, len(entrants))), 1)
        check_schedule(schedule_section, schedule, rounds, for_people=players != "bots")
    return terms


def _check_together(top: Section, stage_sections: list[Section], terms: Terms) -> None:
    if terms.last_resort == "play-off" and terms.sides != 2:
        cause = Phrase("a play-off is for two sides: at tables of three the last resort is a draw")
        raise top.error("last_resort", cause)
    if terms.real_cards and terms.players != "people":
        raise top.error("real_cards", Phrase("real cards are for a league of people only"))
    if terms.hand_ins and (terms.players != "bots" or terms.schedule or terms.lock_versions):
        cause = Phrase("a league with hand-ins is for bots, with no schedule and no lock_versions")
        raise top.error("hand_ins", cause)
    for section in (top, *stage_sections):
        if section.values.get("round_minutes") and not terms.is_evening:
            cause = Phrase("a round clock is for people whose rounds have no set times")
            raise section.error("round_minutes", cause)


def _tie_breaks(top: Section) -> tuple[TieBreak, ...]:
    """Any that are left out follow in their usual order."""
    given = top.values.get("tie_breaks", [])
    if not isinstance(given, list):
        raise top.wrong("tie_breaks", Phrase('a list, such as ["score-difference"]'))
    order: list[TieBreak] = []
    for each in given:
        one = replace(top, values={"tie_breaks": each})
        if (chosen := one.choice("tie_breaks", TIE_BREAKS, TIE_BREAKS[0])) in order:
            raise top.error(
                "tie_breaks", Phrase("%(name)s is among the tie-breaks twice", name=chosen)
            )
        order.append(chosen)
    return (*order, *(each for each in TIE_BREAKS if each not in order))


def _settings(top: Section, defaults: dict[str, Any]) -> dict[str, Any]:
    return {
        **{key: top.number(key, defaults[key], *limits) for key, limits in NUMBERS.items()},
        **{key: top.choice(key, choices, defaults[key]) for key, choices in CHOICES.items()},
        **{key: top.flag(key, defaults[key]) for key in FLAGS},
    }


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
        section.allow_only(Entrant.__struct_fields__, top_keys=_TOP_KEYS)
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


def _check_seats(
    section: Section, entrant: Entrant, variant: Variant, players: Players, hands_in: bool
) -> None:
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
    if entrant.third_bot and entrant.third_person:
        raise section.error("third_person", Phrase("give third_bot or third_person, not both"))
    seats, has_third = entrant.seats(), entrant.third_bot or entrant.third_person
    if has_third and variant.side_size < 3:
        cause = Phrase(
            "%(variant)s is not played in trios, so there is no third player", variant=variant.name
        )
        raise section.error(None, cause)
    is_alone = len(seats) == 1 and (entrant.bot or hands_in)
    if variant.side_size == 3 and len(seats) < 3 and not is_alone:
        cause = Phrase(
            "a trio needs a partner_person or partner_bot, and a third_person or third_bot"
        )
        raise section.error(None, cause)
    has_partner = len(seats) > 1
    if has_partner and variant.players == variant.sides:
        cause = Phrase(
            "%(variant)s is not played in pairs, so there is no partner", variant=variant.name
        )
        raise section.error(None, cause)
    if entrant.person and not (has_partner or hands_in) and variant.players != variant.sides:
        raise section.error("person", Phrase("a person needs a partner_person or a partner_bot"))
    if players == "bots" and any(person for _, person in seats):
        raise section.error(None, Phrase('this is a person, and players is "bots"'))
    if players == "people" and any(bot for bot, _ in seats):
        raise section.error(None, Phrase('this is a bot, and players is "people"'))
