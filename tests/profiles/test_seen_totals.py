"""Totals counted again for an outsider are those that were stored before the hidden matches."""

from arena.authors.figures import bot_results
from arena.profiles.leaderboard import get_leaderboard
from arena.profiles.views import get_profile
from tests.leagues.season import simulated
from tests.results import beat, finish, resigned_by, win
from tests.secret_leagues import move_into_league, paper_bot


async def test_a_bots_results_and_profile_leave_out_a_members_only_league(store):
    async with simulated(store) as season:
        arena = season.arena
        await season.accounts("Ana", "Bo", "Otto")
        await season.create(["Ana", "Bo"], visibility="members")
        ana, bo, owner = (season.people[name] for name in ("Ana", "Bo", "Otto"))
        bot = await paper_bot(arena, owner)

        async def seen_by(viewer):
            return await bot_results(arena, "lince", viewer), await get_profile(
                arena, viewer, bot.id
            )

        for variant, seats in (
            ("truco-2p-15", [bot, "easy"]),
            ("truco-2p-15", [ana, bot]),
            ("truco-4p-15", [bot, "easy", bot, "easy"]),
            ("truco-4p-15", [bot, ana, "hard", bo]),
            ("truco-4p-15", [bot] * 4),
            ("tute-3p-3", [bot, "easy", "normal"]),
        ):
            await finish(arena, variant, seats, resigned_by(1))
        before = await seen_by(None)
        assert len(before[0]) == 7

        arena.clock.ms += 60_000
        rivals = ("easy", "random", ana)
        hidden = [await finish(arena, "truco-2p-15", [bot, r], resigned_by(1)) for r in rivals]
        await move_into_league(arena, *hidden)
        assert await seen_by(None) == before
        for insider in (owner, bo):
            results, profile = await seen_by(insider)
            assert (sum(row.played for row in results), profile.results[0].played) == (11, 3)


async def test_the_leaderboard_counts_a_members_only_league_only_for_members(store):
    async with simulated(store) as season:
        arena = season.arena
        await season.accounts("Ana", "Bo", "Otto")
        await season.create(["Ana", "Bo"], visibility="members")
        ana, bo, otto = (season.people[name] for name in ("Ana", "Bo", "Otto"))
        await win(arena, otto)
        await move_into_league(arena, await beat(arena, ana, bo), await beat(arena, ana, bo))
        for viewer, shown in ((None, [("Otto", 1)]), (bo, [("Ana", 2), ("Otto", 1)])):
            leaders = (await get_leaderboard(arena, viewer)).leaders
            assert [(row.name, row.earned) for row in leaders] == shown
