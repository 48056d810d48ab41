"""Finding the league for a run, and giving it that run's terms, entrants and first draw."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace
from sqlalchemy import func
from sqlmodel import Session, col, select

from arena.competition.names import clean_name, name_key
from arena.competition.stages.sizes import check_field
from arena.competition.stages.state import Seed
from arena.competition.terms import PLAY_KEYS, Terms
from arena.core.context import Arena
from arena.core.errors import Invalid, Refused, as_invalid
from arena.core.person import Person, require_role
from arena.errors import Phrase, quoted
from arena.games import get_variant
from arena.leagues.access import organised_league
from arena.leagues.entrants.names import TakenNames
from arena.leagues.fixtures.queries import log_event
from arena.leagues.hand_ins.queries import deadline_of, hand_ins_in, roster_name, students_in
from arena.leagues.publishing.messages import Published, Run, RunEntrant
from arena.leagues.publishing.taking_back import UNNAMED, clear_run
from arena.leagues.queries import Lineup, lineups_in, terms_of
from arena.leagues.setup import add_site_league, apply_terms, spend_new_league
from arena.leagues.stages.progress import begin_stages, draw_aside
from arena.leagues.terms import checked_terms
from arena.store.tables import EntrantPlayerRow, EntrantRow, LeagueRow, MatchRow, PlayerRow


async def begin_publishing(arena: Arena, person: Person, run: Run) -> Published:
    """For a run that is begun already, this only says how far it has got."""
    require_role(person, "organiser")
    terms = _checked(run)

    def write(session: Session) -> tuple[int, Published]:
        now = arena.clock.now_ms()
        league = _league_for(session, person, run, terms.name)
        if league is None:
            spend_new_league(arena, person)
            league = add_site_league(arena, session, person, terms)
            league.played_elsewhere = True
        elif not league.played_elsewhere:
            raise Refused("this league is played on the site, so nothing can be published in it")
        elif not league.taking_entries:
            if league.draw_seed == run.draw_seed and not run.replace:
                return league.id, progress_of(session, league)
            if not run.replace:
                cause = Phrase(
                    "another run is published in %(slug)s: --replace takes it back",
                    slug=quoted(league.slug),
                )
                raise Refused(cause)
            clear_run(session, league, person, now)
        strangers = _begin(session, league, person, run, terms, now)
        return league.id, Published(league.slug, 0, False, strangers)

    key, published = await arena.database.write(write)
    await draw_aside(arena, key)
    return published


def progress_of(session: Session, league: LeagueRow) -> Published:
    matches = session.exec(select(func.count()).where(MatchRow.league_id == league.id)).one()
    return Published(league.slug, matches, league.finished_at is not None)


def _checked(run: Run) -> Terms:
    terms = checked_terms({key: run.terms.get(key) for key in ("name", "visibility", *PLAY_KEYS)})
    if len({entrant.id for entrant in run.entrants}) < max(len(run.entrants), terms.sides):
        raise Invalid("the run has too few entrants, or one of them twice")
    with as_invalid():
        check_field(terms, len(run.entrants))
    return terms


def _league_for(session: Session, person: Person, run: Run, name: str) -> LeagueRow | None:
    if run.league is not None:
        return organised_league(session, run.league, person)
    own = select(LeagueRow).where(LeagueRow.organiser_id == person.key, LeagueRow.played_elsewhere)
    leagues = session.exec(own.order_by(col(LeagueRow.id))).all()
    named = [league for league in leagues if name_key(league.name) == name_key(name)]
    found = [league for league in leagues if league.draw_seed == run.draw_seed] or named
    if len(found) > 1:
        cause = Phrase(
            "several of your leagues have that name: give the address of one of %(slugs)s",
            slugs=", ".join(league.slug for league in found[-5:]),
        )
        raise Refused(cause)
    return found[0] if found else None


def _begin(
    session: Session, league: LeagueRow, person: Person, run: Run, played: Terms, now: int
) -> list[str]:
    terms = terms_of(league)
    if terms.hand_ins and now < deadline_of(league):
        raise Refused("its hand-ins are still open: publish once the deadline has passed")
    if terms.hand_ins and played.variant != terms.variant:
        raise Refused(Phrase("this league is of %(variant)s", variant=terms.variant))
    ids = [entrant.id for entrant in run.entrants]
    for column in (col(PlayerRow.public_id), col(EntrantRow.public_id)):
        if session.exec(select(column).where(column.in_(ids))).first():
            raise Refused("this site has that run already, in another league")
    earlier = list(lineups_in(session, league.id).values())
    terms = replace(terms, **{key: getattr(played, key) for key in PLAY_KEYS})
    apply_terms(league, terms, len(ids))
    theirs, taken = _matched(session, league, run.entrants, earlier), TakenNames(earlier)
    for lineup in earlier:
        left_out = {"entered": "absent", "invited": "absent" if lineup.people else "lapsed"}
        lineup.entrant.status = left_out.get(lineup.entrant.status, lineup.entrant.status)
    field, strangers = [], []
    first = earlier[-1].entrant.position + 1 if earlier else 0
    for position, each in enumerate(run.entrants, first):
        own = theirs.get(each.id)
        # Roster names are the organiser's alone, in a league that has a roster.
        is_private = terms.hand_ins is not None and each.sha256 is not None
        name = (own and own.name) or _free_name(each, is_private, taken)
        # The matches are its code's, and must not count as its people's or a house bot's.
        session.add(player := PlayerRow(public_id=each.id, kind="league", name=name))
        if own is None:
            taken.add(_add_entrant(session, league, player, position))
            strangers += [each.name] if is_private else []
        else:
            entrant = own.entrant
            entrant.public_id, entrant.position, entrant.status = each.id, position, "entered"
            entrant.name = entrant.name if own.name else name
        field.append(Seed(each.id, name))
    league.taking_entries, league.draw_seed = False, run.draw_seed
    log_event(session, league.id, "published", now, actor_id=person.key)
    begin_stages(session, league, field, {}, now)
    return strangers


def _add_entrant(session: Session, league: LeagueRow, player: PlayerRow, position: int) -> Lineup:
    variant = get_variant(league.variant)
    entrant = EntrantRow(
        public_id=player.public_id, league_id=league.id, position=position, name=player.name
    )
    session.add(entrant)
    session.flush()
    seats = [
        EntrantPlayerRow(entrant_id=entrant.id, position=seat, player_id=player.id)
        for seat in range(variant.players // variant.sides)
    ]
    session.add_all(seats)
    return Lineup(entrant, [(seat, player) for seat in seats])


def _matched(
    session: Session, league: LeagueRow, entrants: Sequence[RunEntrant], earlier: Sequence[Lineup]
) -> dict[str, Lineup]:
    """The league's entrant for each of the run's that is surely one of them, by the run's id."""
    hand_ins = hand_ins_in(session, EntrantRow.league_id == league.id)
    students: dict[str, dict[int, Lineup]] = defaultdict(dict)
    for lineup in students_in(session, league):
        key = lineup.entrant.id
        labels = [seat.outside_id for seat, _ in lineup.seats] + [roster_name(lineup)]
        labels += [player.public_id for player in lineup.players]
        labels += [hand_ins[key].sha256] if key in hand_ins else []
        for label in filter(None, labels):
            students[name_key(label)][key] = lineup
    house = {side.name: side for side in earlier if not (side.people or side.open_seats)}
    found: dict[str, Lineup] = {}
    used = set()
    for each in entrants:
        if each.sha256 is None:
            fitting = [house[each.name]] if each.name in house else []
        else:
            # A student with an id is never taken for a namesake, or for whoever sent the same file.
            labels = [*each.known_as] or [each.name, each.sha256]
            holders = (students.get(name_key(label or ""), {}) for label in labels)
            fitting = [next(iter(one.values())) for one in holders if len(one) == 1]
        if fitting and fitting[0].entrant.id not in used:
            found[each.id] = fitting[0]
            used.add(fitting[0].entrant.id)
    return found


def _free_name(entrant: RunEntrant, is_private: bool, taken: TakenNames) -> str:
    with as_invalid():
        name = f"{UNNAMED}{(entrant.sha256 or '')[:8]}" if is_private else clean_name(entrant.name)
    return name if taken.is_free(name) else f"{name[:70]} ({entrant.id[:6]})"
