"""A small store with something of everything in it, made by the product's own use cases."""

from functools import partial
from unittest.mock import patch

from arena.accounts.api_tokens import create_token
from arena.accounts.queries import player_row
from arena.authors.submission import submit_bot
from arena.authors.views import bot_row
from arena.competition.matchmaking import Candidate
from arena.competition.ratings import first_rating
from arena.competition.terms import Entrant, Terms
from arena.ladders.entry import prepare_ladders, set_enrolled
from arena.ladders.pairing import deal_ranked
from arena.ladders.queries import find_ladder
from arena.leagues import rulings
from arena.leagues.fixtures.mine import replace_calendar
from arena.leagues.outages import note_pulse
from arena.leagues.runs import run_league
from arena.matches.feeds import open_feed
from arena.matches.moves import make_move, resign
from arena.matches.running import play_stored
from arena.operations.account_deletion import delete_person
from arena.referee.match import Entry, new_id
from arena.series.setup import NewSeries, create_series
from arena.store.entries import Append, append_entries
from arena.store.matches import find_match, load_match
from arena.store.tables import BotRow, RankedMatchRow
from arena.tables import changes
from arena.tables.opening import open_room
from arena.tables.talk.chat import say
from arena.tables.talk.presence import connected
from arena.tables.views import TableTerms, get_table
from tests.leagues.season import simulated
from tests.people import ADDRESS, table_in
from tests.referee.scenes import ScriptedBot, always_late
from tests.results import at_random, enter, finish, lose, win
from tests.signing_in import PASSWORD, new_account, new_guest
from tests.site.playing import act

TRUCO, TUTE = "truco-2p-15", "tute-2p-3"


async def stock(store):
    """Returns the ids and secrets by which a test can find its way about it."""
    async with simulated(store, bot_port=0) as season:
        arena = season.arena
        visitor = await new_account(arena, "Ana", "admin")
        await season.accounts("Beto", "Caro")
        season.people["Ana"] = ana = visitor.person
        beto, caro = season.people["Beto"], season.people["Caro"]
        guest = (await new_guest(arena, "Ñandú")).person
        await _league_of_bots(arena)
        await _league_on_the_site(season)
        bot_id = await _ladders(arena, ana, beto, caro)
        await _friendlies(arena, ana, guest)
        await delete_person(arena, caro, PASSWORD)
        series = await _series(season, ana)
        room = await _room(arena, ana, beto)
        await note_pulse(arena, after_a_stop=False)
        return {
            "now_ms": arena.clock.now_ms(),
            "players": [ana.id, beto.id, guest.id, bot_id, "house-easy"],
            "series": series,
            "room": room.id,
            "unfinished": room.match_id,
            "password": PASSWORD,
            "session": visitor.secret,
            "token": await create_token(arena, ana, "scripts"),
            "calendar": await replace_calendar(arena, ana),
        }


async def _league_of_bots(arena):
    bots = {"first": ScriptedBot(), "last": ScriptedBot(lambda turn: turn.legal_actions[-1])}
    bots["late"] = ScriptedBot(always_late)
    entrants = tuple(Entrant(name, "easy") for name in bots)
    await run_league(arena, Terms("Bots", TRUCO, entrants=entrants, matches_per_fixture=2), bots)


async def _league_on_the_site(season):
    """Left after its first round of three: a match, a walkover, and a ruling on a played match."""
    await season.create(["Ana", "Beto", "easy", "random"], matches_per_fixture=2)
    await season.until("2027-03-20 20:00")
    first, second = [(row, names) for row, names in await season.fixtures() if row.round == 1]
    for fixture, names in (first, second):
        people = [name for name in names if name in season.people]
        await season.come(fixture, *people)
        if people:
            await season.lose(fixture, people[0])
    await season.until("2027-03-20 21:00")
    ruling = (season.slug, second[0].number, "Played at the club", [1, 1])
    await rulings.set_result(season.arena, season.organiser, *ruling)


async def _ladders(arena, ana, beto, caro):
    await prepare_ladders(arena)
    bot = (await submit_bot(arena, beto, "lince", None)).bot

    def report(session, version, relay="unused"):
        row = bot_row(session, "lince")
        row.passed, row.relay, row.version, row.variants = True, relay, version, "truco tute"

    await arena.database.write(partial(report, version="1"))
    await set_enrolled(arena, beto, TRUCO, bot.id, True)
    await _ranked(arena, TRUCO, [bot.id, "house-easy"], _with_faults)
    await _ranked(arena, TRUCO, [ana.id, bot.id], at_random(1))
    await arena.database.write(partial(report, version="2"))
    await _ranked(arena, TRUCO, [bot.id, caro.id], at_random(2))
    await _ranked(arena, TRUCO, [beto.id, bot.id], at_random(3))
    await _ranked(arena, TRUCO, [ana.id, beto.id], lambda match: enter(match, "cancelled", 0))
    await _ranked(arena, TUTE, [ana.id, beto.id], at_random(4))
    await arena.database.write(partial(report, version="2", relay=None))
    return bot.id


async def _ranked(arena, variant, player_ids, play):
    def candidate(session, player_id):
        row = player_row(session, player_id)
        bot, is_person = session.get(BotRow, row.id), row.kind == "person"
        owner = bot.owner_id if bot else row.id if is_person else None
        return Candidate(row.id, owner, first_rating(is_person=is_person))

    def write(session):
        lineup = [candidate(session, player_id) for player_id in player_ids]
        stored = deal_ranked(arena, session, find_ladder(session, variant), lineup)
        session.get(RankedMatchRow, stored.key).unseen_seats = 0
        play(stored.match)
        append_entries(session, [Append(stored.key, 1, entry) for entry in stored.match.entries])
        return stored

    arena.clock.ms += 60_000
    # A runner would try to call the bot, which exists only on paper.
    with patch.object(arena.queue, "enqueue"):
        assert await play_stored(arena, await arena.database.write(write), [])


def _with_faults(match):
    while match.state.to_act != 0:
        act(match, match.state.default_action())
    default = match.state.default_action()
    match.apply(Entry(match.next_number, "action", 0, 0, default, 2000, "late", "no answer in 2 s"))
    at_random()(match)


async def _friendlies(arena, ana, guest):
    """The clock stands still, so only the stored order can tell these apart."""
    for result in (win, win, win, lose):
        await result(arena, guest)
    await finish(arena, "truco-4p-15-flor", [ana, "easy", guest, "easy"], at_random(5), seed=5)
    await finish(arena, "tute-3p-3", [ana, guest, "easy"], at_random(6), seed=6, listed=True)


async def _series(season, person):
    """Its one event is a Swiss stage with byes, and then a final."""
    arena, stages = (
        season.arena,
        [{"format": "swiss", "rounds": 2, "advance": 2}, {"format": "knockout"}],
    )
    entrants = [f"{level}#{n}" for n, level in enumerate(["easy", "random"] * 2 + ["easy"])]
    soon = {"first_round": "2027-03-20T23:00", "every": "1 hour"}
    await season.create(entrants, soon, name="Open", variant="brisca-2p-1", stages=stages)
    await season.until("2027-03-21 06:00")
    await finish(arena, "truco-6p-30-senas", [person, *["easy"] * 5], at_random(7), seed=7)
    return await create_series(arena, season.organiser, NewSeries("Circuit", first_event="open"))


async def _room(arena, host, guest):
    """A finished match, some talk, and a rematch that is still being played."""
    table_id = await open_room(arena, host, TableTerms(TUTE, "easy", None), ADDRESS)
    await changes.sit(arena, guest, table_id, 1)
    await changes.start(arena, host, table_id)
    match_id = (await get_table(arena, host, table_id)).match_id
    for person in (guest, host):
        await resign(arena, person, match_id)
    await table_in(arena, host, table_id, "over")
    async with connected(arena, host, table_id) as listener:
        await say(arena, listener, new_id(), "¿Otra? \\N 🃏 <b>'sí'</b>")
    for person in (host, guest):
        await changes.ask_rematch(arena, person, table_id)
    table = await get_table(arena, host, table_id)
    await arena.database.write(partial(_play_nearly_out, match_id=table.match_id))
    return table


def _play_nearly_out(session, match_id):
    """As `move_once` would, so that a test has only a few moves left to make."""
    stored = load_match(session, find_match(session, match_id))
    while (match := stored.match).outcome is None:
        act(match, match.state.legal_actions()[0])
    append_entries(session, [Append(stored.key, None, entry) for entry in match.entries[:-4]])


async def move_once(arena, match_id, people):
    """Whoever is to act plays their first legal action. False if the match is over."""
    for person in people:
        moment = (await open_feed(arena, person, match_id)).latest
        if moment.outcome is None and moment.view.legal_actions:
            await make_move(arena, person, match_id, moment.number, moment.view.legal_actions[0])
            return True
    return False
