"""The promise, held against what the players saw. Each check yields the ways it was broken."""

from collections import Counter

from sqlmodel import select

from arena.leagues.browsing import get_league
from arena.matches.moments import all_moments
from arena.matches.moves import seat_in
from arena.operations.audit import audit
from arena.referee.match import Match
from arena.referee.timekeeping import NEW_HAND_ALLOWANCE_MS
from arena.store.matches import load_match
from arena.store.tables import LeagueEventRow, LeagueRow, MatchRow

# Between a failure and word of it reaching the player.
_TRAVEL_MS = 500


async def broken_promises(season):
    def read(session):
        rows = session.exec(select(MatchRow).order_by(MatchRow.id)).all()
        return {row.public_id: load_match(session, row) for row in rows}

    arena = season.onlooker
    matches = await arena.database.read(read)
    broken = [f"{name} never finished" for name in await season.unfinished()]
    for player in season.people:
        broken += _lost_moves(player, matches)
        broken += _rewritten_moments(player, matches)
        broken += _unfair_timeouts(player, matches)
    for stored in matches.values():
        broken += _wrongs_to_bots(stored, {bot.name: bot for bot in season.world.bots.values()})
    broken += [line async for line in _miscounts(season, matches)]
    report = await audit(arena)
    return [*broken, *report.differences, *(f"set aside: {aside}" for aside in report.set_aside)]


def _lost_moves(player, matches):
    for match_id, after, seat, action in player.acknowledged:
        later = matches[match_id].match.entries[after:]
        kept = next(((e.seat, e.action, e.fault) for e in later if e.kind == "action"), None)
        if kept != (seat, action, None):
            yield f"{match_id}: {action} after {after} was acknowledged, but the log has {kept}"


def _rewritten_moments(player, matches):
    final = {}
    for match_id, moment in player.shown:
        if match_id not in final:
            stored = matches[match_id]
            final[match_id] = all_moments(stored.match, seat_in(stored, player.person))
        if final[match_id][moment.index : moment.index + 1] != [moment]:
            yield f"{match_id}: {player.person.name} was shown another entry {moment.number}"


def _unfair_timeouts(player, matches):
    for stored in matches.values():
        seat = seat_in(stored, player.person)
        for entry in stored.match.entries:
            if entry.seat != seat or (entry.kind == "action" and entry.fault is None):
                continue
            began = entry.at_ms - (stored.person_turn_ms or 0)
            place = (
                f"{stored.match.id}, entry {entry.number}, at {entry.at_ms}: {player.person.name}"
            )
            earliest = began - NEW_HAND_ALLOWANCE_MS
            if not any(left <= entry.at_ms and earliest <= back for left, back in player.absences):
                yield f"{place} was there all along, and was timed out"
            if any(began + _TRAVEL_MS < at < entry.at_ms for at in player.let_down_at):
                yield f"{place} had a move fail, and got no fresh clock"


def _wrongs_to_bots(stored, bots):
    known = stored.match
    match = Match(known.id, known.variant, known.seed, known.players)
    for entry in known.entries:
        state, name = match.state, known.players[entry.seat].name
        place = f"{match.id}, entry {entry.number}, at {entry.at_ms}: {name}"
        if entry.kind == "action" and (bot := bots.get(name)):
            turn_id = f"{match.id}:{state.hand}:{len(state.actions)}"
            if any(view != state.view(entry.seat) for view in bot.views[turn_id]):
                yield f"{place} was asked about a position that the log does not have"
            if entry.fault is None and entry.action not in bot.answers[turn_id]:
                yield f"{place} never answered {entry.action}"
            is_its_own = entry.fault in (None, *bot.misdeeds[turn_id])
            if not is_its_own and not bot.was_away(entry.at_ms - stored.bot_turn_ms, entry.at_ms):
                yield f"{place} did nothing wrong, and was charged: {entry.fault}, {entry.note}"
        elif entry.fault and stored.sitters[entry.seat].kind == "house":
            yield f"{place} is a house bot, and was charged: {entry.fault}, {entry.note}"
        match.apply(entry)


async def _miscounts(season, matches):
    """The audit recounts from the stored matches. This also counts what should have been stored."""
    arena = season.onlooker
    for match_id, times in Counter(season.reported).items():
        if times > 1:
            yield f"{match_id}: `league run` reported it {times} times"
    for league in await arena.database.read(lambda s: s.exec(select(LeagueRow)).all()):
        own = [stored.match for stored in matches.values() if stored.league_key == league.id]
        standings = (await get_league(arena, league.slug)).standings
        counts = {
            "planned": league.matches_total,
            "finished": league.matches_finished,
            "stored": len(own),
            "played": sum(row.played for row in standings) / 2,
            "won": sum(row.won for row in standings),
        }
        if len(set(counts.values())) > 1:
            yield f"league {league.name}: {counts}"
    unplayed = select(LeagueEventRow).where(LeagueEventRow.kind.in_(["walkover", "no-show"]))
    for event in await arena.database.read(lambda s: s.exec(unplayed).all()):
        yield f"fixture {event.fixture_id} ended in a {event.kind}, though everybody came"
