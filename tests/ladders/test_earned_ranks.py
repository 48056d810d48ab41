"""Ratings and ranks go to those who played for them, and nobody loses a match they never saw."""

# ruff: noqa: F811

import asyncio

import pytest
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import select

from arena.core.errors import Refused
from arena.ladders import attendance
from arena.ladders.histories import get_entrant
from arena.ladders.search import keep_searching, pause_search, start_search
from arena.matches.browsing import get_match
from arena.matches.feeds import open_feed
from arena.matches.moves import load_for, make_move, resign
from arena.matches.running import play_stored
from arena.operations.audit import audit
from arena.profiles.leaderboard import get_leaderboard
from arena.profiles.views import get_profile
from arena.store.migrating import alembic_config
from arena.store.tables import TallyRow
from tests.ladders.test_ladders import TRUCO, accounts, arena, seat_everybody  # noqa: F401
from tests.people import skip
from tests.ranked import ranked
from tests.results import finish, resigned_by, resigned_near_the_end
from tests.signing_in import new_guest
from tests.site.playing import act


def cards_only(match):
    while match.outcome is None:
        legal = match.state.view(match.state.to_act).legal_actions
        act(match, next(action for action in legal if action in match.variant.deck))


def seat_one_folds(match):
    while match.outcome is None:
        view = match.state.view(match.state.to_act)
        act(match, "mazo" if match.state.to_act == 1 else view.cards[0])


async def dealt(arena):
    people = await accounts(arena, "Ana", "Beto")
    for person in people:
        await start_search(arena, person, TRUCO)
    [match_id] = await seat_everybody(arena)
    return match_id, *people


async def verdict(arena, match_id, person):
    assert await play_stored(arena, await load_for(arena, match_id, person), [])
    assert (await audit(arena)).differences == []
    return (await get_match(arena, match_id)).rating


@pytest.mark.parametrize("leave", ["silently", "by closing the page"])
async def test_whoever_has_left_the_waiting_page_is_not_seated(arena, leave):
    [ana] = await accounts(arena, "Ana")
    await start_search(arena, ana, TRUCO)
    left_at = 14 if leave == "silently" else 19
    skip(arena, left_at)
    await keep_searching(arena, ana)
    if leave != "silently":
        await pause_search(arena, ana)
    skip(arena, 20 - left_at)
    assert await seat_everybody(arena) == []
    await keep_searching(arena, ana)
    assert len(await seat_everybody(arena)) == 1


@pytest.mark.parametrize(
    ("beto_does", "is_void"),
    [("nothing", True), ("watch", True), ("open the table", False), ("try a move", False)],
)
async def test_a_match_is_void_just_if_a_seat_was_never_sent_its_cards(arena, beto_does, is_void):
    match_id, ana, beto = await dealt(arena)
    await open_feed(arena, ana, match_id)
    if beto_does == "try a move":
        with pytest.raises(Refused):
            await make_move(arena, beto, match_id, 0, "quiero")
    elif beto_does != "nothing":
        await open_feed(arena, beto, match_id, spectating=beto_does == "watch")
    skip(arena, 60)
    await resign(arena, ana, match_id)
    rating = await verdict(arena, match_id, ana)
    assert rating.unrated == ("void" if is_void else None)
    assert (await get_entrant(arena, TRUCO, ana.id)).rating == (1500 if is_void else 1450)
    assert bool((await get_profile(arena, ana, ana.id)).results) != is_void


async def test_resigning_before_the_rival_arrives_voids_no_bad_deal(arena, monkeypatch):
    match_id, ana, beto = await dealt(arena)
    is_waiting, wait = asyncio.Event(), attendance.wait_for_change
    monkeypatch.setattr(attendance, "ARRIVAL_SECONDS", 600)
    monkeypatch.setattr(attendance, "wait_for_change", lambda *a: is_waiting.set() or wait(*a))
    await open_feed(arena, ana, match_id)
    resigning = asyncio.create_task(resign(arena, ana, match_id))
    await is_waiting.wait()
    await open_feed(arena, beto, match_id)
    await resigning
    assert (await verdict(arena, match_id, ana)).unrated is None


@pytest.mark.parametrize(("play", "rating"), [(None, 1500), (seat_one_folds, 1550)])
async def test_new_accounts_cannot_hand_over_a_rating(arena, play, rating):
    ana, *fresh = await accounts(arena, "Ana", "Beto", "Cris", "Dani")
    for accomplice in fresh:
        match_id = await ranked(arena, [ana.id, accomplice.id], play=play)
        assert (await get_entrant(arena, TRUCO, accomplice.id)).rating < 1460
    assert (await get_entrant(arena, TRUCO, ana.id)).rating == rating
    changes = (await get_match(arena, match_id)).rating.changes
    assert [(c.given, c.pinned) for c in changes] == [(True, False), (False, False)]
    assert (await get_leaderboard(arena, None)).leaders == []
    assert (await audit(arena)).differences == []


async def test_handing_matches_over_does_not_end_being_a_newcomer(arena, monkeypatch):
    monkeypatch.setattr("arena.competition.ratings.PROVISIONAL_MATCHES", 2)
    ana, beto = await accounts(arena, "Ana", "Beto")
    for _ in range(3):
        await ranked(arena, [ana.id, beto.id])
    assert (await get_entrant(arena, TRUCO, ana.id)).rating == 1500
    assert (await get_entrant(arena, TRUCO, beto.id)).provisional
    assert (await audit(arena)).differences == []


@pytest.mark.parametrize("play", [cards_only, resigned_near_the_end])
async def test_a_win_that_was_played_for_counts(arena, play):
    ana, beto = await accounts(arena, "Ana", "Beto")
    match_id = await ranked(arena, [ana.id, beto.id], play=play)
    assert [c.after for c in (await get_match(arena, match_id)).rating.changes] == [1550, 1450]
    assert [row.earned for row in (await get_leaderboard(arena, None)).leaders] == [1]


async def test_the_leaderboard_leaves_out_given_wins_and_so_does_the_migration(arena):
    ana, beto = [(await new_guest(arena)).person for _ in range(2)]
    for seed, play in enumerate([resigned_by(1), seat_one_folds, resigned_near_the_end]):
        await finish(arena, TRUCO, [ana, beto], play, seed=seed)
    await finish(arena, "tute-4p-3", [ana, beto, "easy", "easy"], resigned_by(1))
    await finish(arena, "tute-3p-3", [ana, "easy", beto], resigned_by(1))
    own = (await get_leaderboard(arena, ana)).own
    assert (own.earned, own.results.won) == (2, 5)

    def count_as_the_migration_does(session):
        earned = select(TallyRow.__table__).order_by(*TallyRow.__table__.primary_key)
        before = session.connection().execute(earned).all()
        scripts = ScriptDirectory.from_config(alembic_config(session.connection()))
        with Operations.context(MigrationContext.configure(session.connection())):
            scripts.get_revision("0002").module._count_earned_wins()
        assert session.connection().execute(earned).all() == before

    await arena.database.write(count_as_the_migration_does)
