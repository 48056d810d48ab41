"""A club's year: members, events made from the last, and the table."""

import re
from datetime import datetime

import httpx
import msgspec
import pytest

from arena.core.errors import NotFound, Refused
from arena.leagues.browsing import get_league
from arena.leagues.entrants.entries import Entry, add_entries
from arena.leagues.entrants.lineups import Member
from arena.leagues.fixtures.browsing import list_fixtures
from arena.leagues.room.codes import list_codes, look_up, take_seat
from arena.leagues.rulings import set_result
from arena.leagues.setup import change_league, delete_league, start_league
from arena.leagues.terms import amended, organised_terms
from arena.operations.account_deletion import delete_person
from arena.operations.account_export import export_person
from arena.operations.audit import audit
from arena.series import members
from arena.series.events import MemberEntry, NextEvent, enter_members, make_next_event
from arena.series.members import NewMember
from arena.series.points import Scale
from arena.series.setup import NewSeries, SeriesChanges, begin_season, change_series, create_series
from arena.series.views import get_table, series_of_event, standings_sheet
from arena.server.opening import open_arena
from tests.browser import serving_site
from tests.leagues.season import Season, StillClock, at
from tests.signing_in import PASSWORD, new_account


class Club(Season):
    async def enter_by_name(self, league, *pairs):
        entries = [
            Entry(tuple(Member("guest", name) for name in pair.split("+"))) for pair in pairs
        ]
        await add_entries(self.arena, self.organiser, league, entries)

    async def ids(self):
        listed = await members.list_members(self.arena, self.organiser, self.series)
        return {member.name: member.id for member in listed}

    async def next_event(self, name, *pairs):
        event = NextEvent(name, datetime.fromisoformat("2027-04-01T20:00"))
        league = await make_next_event(self.arena, self.organiser, self.series, event)
        ids = await self.ids()
        entries = [MemberEntry(tuple(ids[name] for name in pair.split("+"))) for pair in pairs]
        await enter_members(self.arena, self.organiser, self.series, league, entries)
        return league

    async def play(self, league, start=True, order=1):
        """Those who were entered first win, or lose if `order` is -1."""
        if start:
            await start_league(self.arena, self.organiser, league)
        entrants = [e.id for e in (await get_league(self.arena, league, self.organiser)).entrants]
        for fixture in (await list_fixtures(self.arena, league, self.organiser)).items:
            one, other = (entrants.index(side.id) for side in fixture.sides)
            wins = [1, 0] if (other - one) * order > 0 else [0, 1]
            await set_result(self.arena, self.organiser, league, fixture.number, "cards", wins)

    async def points(self, viewer=None, season=None):
        _, rows = await get_table(self.arena, self.series, viewer, season)
        return {row.name: row.points for row in rows}


@pytest.fixture
async def club(store):
    """One event is over: Lola and Mario beat Nuria and Pepe. Ana has an account, and Eve too."""
    async with open_arena(store, StillClock(at("2027-03-01 12:00"))) as arena:
        club = Club(arena)
        await club.accounts("Ana", "Eve")
        club.olga = await new_account(arena, "Olga", "organiser")
        club.people["Olga"] = club.olga.person
        await club.create(variant="truco-4p-15", players="people")
        await club.enter_by_name(club.slug, "Lola+Mario", "Nuria+Pepe")
        await club.play(club.slug)
        club.series = await create_series(arena, club.organiser, NewSeries("Club", "public", "cup"))
        await members.add_members(arena, club.organiser, "club", [NewMember("ana", account=True)])
        yield club


async def test_points_follow_people_as_partners_change_and_follow_rulings(club):
    second = await club.next_event("Second", "Lola+Nuria", "Ana+Pepe")
    assert await club.points() == {"Lola": 25, "Mario": 25, "Nuria": 20, "Pepe": 20}
    await club.play(second)
    assert await club.points() == {"Lola": 50, "Nuria": 45, "Pepe": 40, "Mario": 25, "Ana": 20}
    await club.play(club.slug, start=False, order=-1)
    assert await club.points() == {"Nuria": 50, "Lola": 45, "Pepe": 45, "Ana": 20, "Mario": 20}
    sheet = await standings_sheet(club.arena, "club", None)
    assert sheet.columns[-4:] == ["cup_place", "cup_points", "second_place", "second_points"]
    assert re.search(r"2,\w+,Lola,,45,2,1,2,20,1,25", sheet.as_csv().decode())
    assert (await audit(club.arena)).differences == []


async def test_a_code_opens_no_seat_in_another_event_that_is_open(club):
    arena, olga = club.arena, club.organiser
    second = await club.next_event("Second", "Lola+Nuria", "Mario+Pepe")
    third = await club.next_event("Third", "Lola+Mario", "Nuria+Pepe")

    async def scan(league):
        code = (await list_codes(arena, olga, league))[0].code
        return code, (await take_seat(arena, code, 0, None, "phone")).person

    # Nuria has the code of her pair in one, and plays against Lola in the other.
    (_, as_lola), (code, lola) = await scan(second), await scan(third)
    assert as_lola.key != lola.key
    assert [seat.state for seat in (await look_up(arena, code, as_lola, "phone")).seats] == [
        "taken",
        "free",
    ]
    await club.play(second)
    await club.play(third)
    assert await club.points() == {"Lola": 75, "Mario": 70, "Nuria": 65, "Pepe": 60}
    # Two guests are enough for any later two events.
    later = [await club.next_event(name, "Lola+Ana") for name in ("Fourth", "Fifth")]
    assert [(await scan(league))[1].key for league in later] == [as_lola.key, lola.key]
    assert (await audit(arena)).differences == []


async def test_a_new_season_keeps_the_old_table_and_its_scale(club):
    arena, olga, old = club.arena, club.organiser, await club.points()
    await begin_season(arena, olga, "club", "2028")
    with pytest.raises(Refused, match="no event yet"):
        await begin_season(arena, olga, "club", "2028")
    await change_series(arena, olga, "club", SeriesChanges(scale=Scale((3,), others=0)))
    await delete_league(arena, olga, await club.next_event("Mistake", "Lola+Ana"))
    await club.play(await club.next_event("Second", "Pepe+Nuria", "Lola+Ana"))
    assert await club.points() == {"Nuria": 3, "Pepe": 3, "Ana": 0, "Lola": 0}
    assert await club.points(season=1) == old


async def test_a_name_is_nobody_until_the_organiser_merges_it(club):
    arena, olga, known = club.arena, club.organiser, await club.ids()
    with pytest.raises(Refused, match="on the list already"):
        await members.add_members(arena, olga, "club", [NewMember("Zoe"), NewMember(" LOLA")])
    second = await club.next_event("Second", "Nuria+Pepe")
    await club.enter_by_name(second, "Lola+Marrio")
    await club.play(second)
    apart, ids = await club.points(), await club.ids()
    assert sorted(points for name, points in apart.items() if name.startswith("Lola #")) == [20, 25]
    with pytest.raises(Refused, match="same event"):
        await members.merge_member(arena, olga, "club", ids["Marrio"], ids["Pepe"])
    await members.merge_member(arena, olga, "club", ids["Marrio"], known["Mario"])
    merged = await club.points()
    assert merged["Mario"] == 45 and "Marrio" not in merged
    await members.separate_member(arena, olga, "club", ids["Marrio"])
    assert await club.points() == apart


async def test_a_deleted_member_keeps_their_line_and_none_of_their_names(club):
    arena, ana, ids = club.arena, club.people["Ana"], await club.ids()
    await members.merge_member(arena, club.organiser, "club", ids["Ana"], ids["Lola"])
    assert (await club.points())["Ana"] == 25
    exported = b"".join([piece async for piece in await export_person(arena, ana)])
    [joined] = msgspec.json.decode(exported)["series"]["member_of"]
    assert sorted(joined["listed_as"]) == ["Ana", "Lola"]
    await delete_person(arena, ana, PASSWORD)
    assert sorted((await club.points()).values()) == [20, 20, 25, 25]
    seen = [await get_table(arena, "club", None), await get_league(arena, "cup"), await club.ids()]
    for trace in ('"Ana"', "Lola", ana.id, ids["Ana"]):
        assert trace not in msgspec.json.encode(seen).decode()


async def test_an_event_counts_only_for_those_who_may_see_it(club):
    arena, olga, ana, eve = club.arena, club.organiser, club.people["Ana"], club.people["Eve"]
    for visibility, pair in (("members", "Ana+Lola"), ("unlisted", "Mario+Lola")):
        league = await club.next_event(visibility, pair, "Nuria+Pepe")
        terms = amended(await organised_terms(arena, olga, league), {"visibility": visibility})
        await change_league(arena, olga, league, terms)
        await club.play(league)
    assert [(await club.points(who))["Lola"] for who in (None, eve, ana, olga)] == [25, 25, 75, 75]
    series, _ = await get_table(arena, "club", eve)
    assert ([event.slug for event in series.events], series.hidden_events) == (["cup"], 2)
    await change_series(arena, olga, "club", SeriesChanges(visibility="members"))
    assert await series_of_event(arena, "cup", eve) is None
    assert (await series_of_event(arena, "cup", ana)).slug == "club"
    with pytest.raises(NotFound):
        await club.points(eve)


@pytest.mark.slow
async def test_members_are_entered_by_ticking_and_pairing(club):
    async with (
        serving_site(club.arena) as site,
        httpx.AsyncClient(base_url=site, headers=club.olga.headers, trust_env=False) as client,
    ):
        await client.post("/series/club/members", data={"names": "Zoe <b>\r\n\r\n"})
        form = {"name": "Second", "first_round": "2027-04-01T20:00"}
        here = (await client.post("/series/club/next", data=form)).headers["location"]
        assert "already has" in (await client.post("/series/club/next", data=form)).text
        page, ids = (await client.get(here)).text, await club.ids()
        form = dict(re.findall(r'name="(pair-\w+)"[^>]*value="(\w*)"', page))
        form |= {f"in-{id}": "on" for name, id in ids.items() if name != "Pepe"}
        refusal = await client.post(here, data=form)
        assert "Without a partner: Ana, Zoe &lt;b&gt;, Nuria." in refusal.text
        assert "odd number" in (await client.post(here, data=form | {"draw": "on"})).text
        del form[f"in-{ids['Nuria']}"]
        for _ in range(2):
            assert (await client.post(here, data=form | {"draw": "on"})).status_code == 303
    entrants = (await get_league(club.arena, "second", club.organiser)).entrants
    pairs = [sorted(entrant.name.split(" & ")) for entrant in entrants]
    assert pairs == [["Lola", "Mario"], ["Ana", "Zoe <b>"]]
    assert await club.ids() == ids
