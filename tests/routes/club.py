"""A site with one of everything, in every state that a route needs. Nothing runs by itself.

Ana owns the bots and hosts the tables, Bea plays against her, and Olga organises their leagues.
"""

import contextlib
from datetime import timedelta
from ipaddress import ip_address

from msgspec import Struct
from sqlmodel import select

from arena.accounts import api_tokens, links
from arena.authors import practice, submission
from arena.competition.room_scores import Score
from arena.competition.terms import terms_from
from arena.core.context import Greeting
from arena.errors import ArenaError
from arena.ladders import entry as ladder_entry
from arena.ladders import search
from arena.ladders.practice import practise
from arena.ladders.seasons import SeasonPlan, plan_seasons
from arena.leagues import rulings, setup
from arena.leagues.clock import take_due_fixtures
from arena.leagues.entrants import bot_requests, entries
from arena.leagues.entrants.browsing import list_entrants
from arena.leagues.entrants.lineups import Member
from arena.leagues.fixtures import meeting, mine
from arena.leagues.fixtures.browsing import get_fixture
from arena.leagues.fixtures.play import advance_fixture
from arena.leagues.hand_ins.handing_in import hand_in
from arena.leagues.publishing.beginning import begin_publishing
from arena.leagues.publishing.messages import Run, RunEntrant
from arena.leagues.room import assistants, codes, scores
from arena.matches import moves
from arena.matches.running import play_stored
from arena.protocol.messages import Description
from arena.referee.match import Entry
from arena.seats.guard import AddressGuard
from arena.series.members import NewMember, add_members, merge_member
from arena.series.setup import NewSeries, create_series
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.store.entries import Append
from arena.store.matches import find_match, load_match
from arena.store.tables import BotRow
from arena.tables import changes
from arena.tables.opening import open_room
from arena.tables.talk import chat, presence
from arena.tables.views import TableTerms, get_table
from arena.times import moment
from tests.consenting import agree_to_all
from tests.leagues.season import StillClock, at
from tests.people import ADDRESS
from tests.ranked import ranked
from tests.signing_in import PASSWORD, new_account, new_guest

VARIANT = "truco-2p-15"
BOT_HOST = "lair.test"

_ACCOUNTS = {
    "player": ("Eve", "player"),
    "owner": ("Ana", "player"),
    "rival": ("Bea", "player"),
    "other organiser": ("Otto", "organiser"),
    "organiser": ("Olga", "organiser"),
    "admin": ("Ruth", "admin"),
    "second admin": ("Sol", "admin"),
    "bystander": ("Vic", "player"),
}


class Club(Struct):
    arena: object
    visitors: dict = {}
    """By role, as `tokens` is."""
    tokens: dict = {}
    names: dict = {}
    """What each `{placeholder}` of a request or a secret stands for."""

    def person(self, role):
        return self.visitors[role].person

    def forget_logs(self):
        """A test that winds the store back must not leave later entries in memory."""
        followed = self.arena.followed
        for log in list(followed._by_key.values()):
            followed._drop(log)

    async def stored(self, match_id):
        return await self.arena.database.read(lambda s: load_match(s, find_match(s, match_id)))


@contextlib.asynccontextmanager
async def open_club(store):
    clock = StillClock(at("2027-03-01 12:00"))
    async with open_arena(store, clock, Settings(bot_port=50051, thinkers=1)) as arena:
        arena.rates.spend = lambda *_: None
        _cut_off_from_the_network(arena)
        club = Club(arena)
        for stock in (_people, _bots, _tables, _leagues_taking_entries, _leagues_under_way):
            await stock(club, arena, club.names)
        await _series_and_practice(club, arena, club.names)
        await _lost_phone(club, arena, club.names)
        await _evening(club, arena, club.names)
        await _real_cards(club, arena, club.names)
        await _contests(club, arena, club.names)
        yield club


def _cut_off_from_the_network(arena):
    """With no runners or checks, only these two would look up or dial a bot's address."""

    async def look_up(host):
        if host not in (BOT_HOST, "127.0.0.1"):
            raise ArenaError(f"the host name {host} does not resolve")
        return [ip_address("127.0.0.1")]

    async def greet(_key):
        return Greeting(Description(version="1", variants=("truco",)), 1)

    arena.bot_lines.guard = AddressGuard(["127.0.0.1"], look_up)
    arena.bot_lines.greet = greet


async def _people(club, arena, names):
    names["first_admin_key"] = await links.first_admin_key(arena)
    club.visitors["guest"] = await new_guest(arena, "Gus")
    for role, (name, rank) in _ACCOUNTS.items():
        club.visitors[role] = await new_account(arena, name, rank)
        label = "Laptop in the attic" if role == "owner" else "tests"
        club.tokens[role] = await api_tokens.create_token(arena, club.person(role), label)
        # A token's first use is noted, which would look like a change.
        await api_tokens.token_holder(arena, club.tokens[role])
    ana, vic = club.person("owner"), club.person("bystander")
    names.update(
        ana=ana.id,
        bea=club.person("rival").id,
        vic=vic.id,
        password=PASSWORD,
        api_token=club.tokens["owner"],
        session=club.visitors["owner"].secret,
        token_id=(await api_tokens.list_tokens(arena, ana))[0].id,
        calendar=await mine.replace_calendar(arena, ana),
        reset_key=await links.password_key(arena, vic.id),
    )


async def _bots(club, arena, names):
    """`lince` has played and is on the ladder. `puma` takes challenges."""
    ana = club.person("owner")
    for name in ("puma", "lince"):
        issued = await submission.submit_bot(arena, ana, name, f"{BOT_HOST}:50051")
        names[name], names["bot_secret"] = issued.bot.id, issued.secret

    def pass_the_check(session):
        for bot in session.exec(select(BotRow)):
            bot.passed = bot.address_proved = True
            bot.check_asked, bot.check_due_at = False, None
            bot.version, bot.variants, bot.open_to_challenges = "1", "truco", bot.name_key == "puma"

    await arena.database.write(pass_the_check)
    [match_id] = await practice.start_practice(arena, ana, "lince", VARIANT, "easy", 1)
    stored = await club.stored(match_id)
    match, said = stored.match, [("a private note", None), ("a private traceback", "error")]
    while said:
        seat, action = match.state.to_act, match.state.legal_actions()[0]
        note, fault = said.pop() if match.players[seat].name == "lince" else (None, None)
        entry = Entry(match.next_number, "action", seat, 0, action, note=note, fault=fault)
        match.apply(entry)
        assert await arena.appender.append(Append(stored.key, None, entry))
    await moves.append_composed(
        arena, match_id, lambda s: Entry(match.next_number, "resigned", 1, 0)
    )
    await _finish(club, match_id)
    names["practice"] = match_id

    await ladder_entry.prepare_ladders(arena)
    await ladder_entry.set_enrolled(arena, ana, VARIANT, names["lince"], True)
    names["ranked_match"] = await ranked(arena, [ana.id, names["bea"]])
    await search.start_search(arena, ana, VARIANT)


async def _tables(club, arena, names):
    """A `room` with seats free, a `table` in play, one that Ana has `left`, and one `over`."""
    ana, bea = club.person("owner"), club.person("rival")
    for name in ("room", "table", "left", "over"):
        # Only in Tute does the computer take over from somebody who resigns.
        variant = {"room": "truco-4p-15", "left": "tute-2p-3"}.get(name, VARIANT)
        terms = TableTerms(variant, "easy")
        names[name] = table_id = await open_room(arena, ana, terms, ADDRESS)
        await changes.sit(arena, bea, table_id, 1)
        if name != "room":
            await changes.start(arena, ana, table_id)
        table = await get_table(arena, ana, table_id)
        names[f"{name}_code"], names[f"{name}_match"] = table.code, table.match_id
    async with presence.connected(arena, ana, names["room"]) as listener:
        await chat.say(arena, listener, "0" * 16, "just between us")

    for name in ("left_match", "over_match"):
        await moves.resign(arena, ana, names[name])
    await _finish(club, names["over_match"])

    match = (await club.stored(names["table_match"])).match
    if match.state.to_act == 1:
        await moves.make_move(arena, bea, match.id, 0, match.state.legal_actions()[0])
        match = (await club.stored(match.id)).match
    names.update(
        after=str(len(match.entries)), card=match.state.legal_actions()[0], seed=match.seed.hex()
    )


async def _leagues_taking_entries(club, arena, names):
    """Olga's `open` one, with an applicant and an invitation, and one that is Otto's."""
    olga, vic = club.person("organiser"), club.person("bystander")
    entrants = [{"name": "Lynx", "bot": "lince"}, {"name": "House", "bot": "easy"}]
    names["open"] = slug = await _league(club, "Open", entrants, days=7, entry="approval")
    invitee = entries.Entry((Member("invitee", "Rosa Roster", "student-4711"),))
    await entries.add_entries(arena, olga, slug, [invitee])
    applicant = entries.Entry((Member("person", vic.name),), "Hopeful Applicant")
    names["applicant"] = await entries.join_league(arena, vic, slug, applicant)
    lynx, _, invited, _ = await list_entrants(arena, slug, olga)
    names.update(lynx=lynx.id, invitation=invited.seats[0].invitation)
    await agree_to_all(arena)
    names["ottos"] = await _league(club, "Ottos", [], days=7, by="other organiser")


async def _leagues_under_way(club, arena, names):
    """The public `cup` of pairs withholds replays, `club` is for members, `paused` is unlisted."""
    olga = club.person("organiser")
    singles = [{"name": name, "person": name} for name in ("Ana", "Bea")]
    pairs = [{**single, "partner_bot": "easy"} for single in singles]
    names.update(
        cup=await _league(club, "Cup", pairs, variant="truco-4p-15", withhold_replays=True),
        club=await _league(club, "Secret Society", singles, visibility="members"),
        paused=await _league(club, "Backroom", singles, visibility="unlisted"),
    )
    for league in ("cup", "club", "paused"):
        await setup.start_league(arena, olga, names[league])
        names[f"{league}_ana"] = (await list_entrants(arena, names[league], olga))[0].id
    puma = Member("bot", "puma")
    await rulings.substitute(arena, olga, names["cup"], names["cup_ana"], 0, puma, "a trial")
    names["request"] = (await bot_requests.list_requests(arena, club.person("owner")))[0].id
    await rulings.pause_league(arena, olga, names["paused"], "holidays")
    arena.clock.ms += 1000

    for league in ("cup", "club"):
        table = await _meet(club, names[league])
        await moves.resign(arena, club.person("rival"), table.match_id)
        names[f"{league}_match"] = table.match_id
        names[f"{league}_seed"] = (await _finish(club, table.match_id)).seed.hex()
    table = await _meet(club, names["club"])
    names.update(club_table=table.id, club_live_match=table.match_id)
    for name, hours in (("soon", 2), ("later", 5)):
        when = moment(arena.clock.ms) + timedelta(hours=hours)
        names[name] = when.isoformat(timespec="seconds")


async def _series_and_practice(club, arena, names):
    """The `circle` is for members, with `open` as its event. The class of `club` practises."""
    olga, ana = club.person("organiser"), club.person("owner")
    new = NewSeries("Secret Society Circle", "members", names["open"])
    names["circle"] = circle = await create_series(arena, olga, new)
    names["bare_series"] = await create_series(arena, olga, NewSeries("Bare"))
    listed = [NewMember("Bea", account=True), *map(NewMember, ("Lola", "Lolla", "Lol"))]
    _, names["lola"], names["lolla"], names["alias"] = await add_members(
        arena, olga, circle, listed
    )
    await merge_member(arena, olga, circle, names["alias"], names["lola"])
    address = await ladder_entry.open_ladder(arena, olga, f"league-{names['club']}")
    for bot in ("lince", "puma"):
        await ladder_entry.set_enrolled(arena, ana, address, names[bot], True)
    [names["class_match"]] = await practise(arena, ana, address, "lince", "puma", 1)
    await plan_seasons(arena, olga, VARIANT, SeasonPlan(moment(at("2028-01-01 00:00"))))


async def _real_cards(club, arena, names):
    """Ana and Bea have one score in the `hall`, where Eve assists. A guest is at the `door`."""
    olga, keys = club.person("organiser"), {"players": "people", "real_cards": True}
    singles = [{"name": name, "person": name} for name in ("Ana", "Bea")]
    names["hall"] = slug = await _league(club, "Hall", singles, **keys)
    await setup.start_league(arena, olga, slug)
    arena.clock.ms += 1000
    await scores.send_score(arena, olga, slug, 1, 1, Score([15, 4]))
    await assistants.add_assistant(arena, olga, slug, "Eve")
    names["door"] = slug = await _league(club, "Door", [], days=7, **keys)
    await entries.add_entries(arena, olga, slug, [entries.Entry((Member("guest", "Gil"),))])
    [gil] = await codes.list_codes(arena, olga, slug)
    names.update(gil=gil.id, entrant_code=gil.code, assistant=club.person("player").id)


async def _lost_phone(club, arena, names):
    """Hal is in a match of the league on `phones`, and asks to carry on from another."""
    olga, bots = club.person("organiser"), [{"name": "Bots", "bot": "easy", "partner_bot": "easy"}]
    names["phones"] = slug = await _league(club, "Phones", bots, variant="truco-4p-15")
    pair = entries.Entry((Member("guest", "Hal"), Member("guest", "Ivo")))
    await entries.add_entries(arena, olga, slug, [pair])
    [card] = await codes.list_codes(arena, olga, slug)
    await setup.start_league(arena, olga, slug)
    arena.clock.ms += 1000
    for position in (0, 1):
        seated = await codes.take_seat(arena, card.code, position, None, ADDRESS)
        await meeting.set_ready(arena, seated.person, slug, 1, True)
    for key in await take_due_fixtures(arena):
        await advance_fixture(arena, key)
    await codes.take_seat(arena, card.code, 0, None, ADDRESS)
    names["hal"] = card.id


async def _contests(club, arena, names):
    """Ana has handed in to the `course` and Bea has not. A `run` is being published."""
    olga, deadline = club.person("organiser"), {"timezone": "UTC", "deadline": "2027-04-01"}
    students = [{"name": name, "person": name} for name in ("Ana", "Bea")]
    terms = {"name": "Course", "variant": VARIANT, "hand_ins": deadline, "entrants": students}
    slug = await setup.create_league(arena, olga, terms_from(terms))
    await hand_in(arena, club.person("owner"), slug, b"BZh the source of a bot")
    names.update(course=slug, course_ana=(await list_entrants(arena, slug, olga))[0].id)
    field = [RunEntrant(letter * 16, letter) for letter in "abc"]
    run = Run({"name": "Run", "variant": VARIANT}, "a" * 64, field)
    names["run"] = (await begin_publishing(arena, olga, run)).slug


async def _evening(club, arena, names):
    """The `night` is in its first Swiss round, and Ana has missed check-in."""
    olga, swiss = club.person("organiser"), [{"format": "swiss", "rounds": 2}]
    field = [{"name": "Ana", "person": "Ana"}, *({"name": n, "bot": "easy"} for n in "WXYZ")]
    terms = {"name": "Night", "variant": VARIANT, "check_in": True, "stages": swiss}
    slug = await setup.create_league(arena, olga, terms_from(terms | {"entrants": field}))
    await setup.start_league(arena, olga, slug)
    names.update(night=slug, night_ana=(await list_entrants(arena, slug, olga))[0].id)


async def _league(club, name, entrants, days=0, by="organiser", **keys):
    first = moment(club.arena.clock.ms) + timedelta(days=days, seconds=1)
    schedule = {"timezone": "UTC", "first_round": first.isoformat(), "every": "7 days"}
    usual = {"variant": VARIANT, "players": "both", "legs": 1, "matches_per_fixture": 3}
    terms = terms_from({"name": name, "entrants": entrants, "schedule": schedule, **usual, **keys})
    return await setup.create_league(club.arena, club.person(by), terms)


async def _meet(club, slug):
    arena, ana = club.arena, club.person("owner")
    for person in (ana, club.person("rival")):
        await meeting.set_ready(arena, person, slug, 1, True)
    for key in await take_due_fixtures(arena):
        await advance_fixture(arena, key)
    return await get_table(arena, ana, (await get_fixture(arena, slug, 1, ana)).my_table)


async def _finish(club, match_id):
    stored = await club.stored(match_id)
    assert await play_stored(club.arena, stored, [])
    return stored.match
