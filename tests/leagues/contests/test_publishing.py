import asyncio
import csv
import os
import re
import sys
from hashlib import sha256

import httpx
import msgspec
import pytest
from sqlmodel import select

from arena.accounts.api_tokens import create_token
from arena.competition.terms import terms_from
from arena.leagues.browsing import get_league
from arena.leagues.clock import take_due_fixtures
from arena.leagues.entrants.withdrawal import set_entrant_aside
from arena.leagues.publishing.reading import HAND_IN, finished_run, steps_of
from arena.leagues.runs import run_league
from arena.matches.browsing import league_records
from arena.operations.account_deletion import delete_person
from arena.operations.administration import rename
from arena.operations.audit import audit
from arena.server.opening import open_arena
from arena.store.tables import CareerMatchRow, HandInRow, RatingChangeRow
from tests.browser import serving_site
from tests.leagues.contests.course import download, hand_in, new_course, zipped
from tests.leagues.organising import HOUR, Api, account
from tests.people import SkippingClock, skip
from tests.referee.scenes import ScriptedBot, always_late
from tests.signing_in import PASSWORD

IDS = {"Ana Álvarez": "007", "Bruno Bo": "2021/04", "Carla Paz": "c3", "Late Comer": "z9"}


class Hanging(ScriptedBot):
    """It is set aside in the middle of a match, once it has been asked in so many."""

    def __init__(self, arena, name, after):
        super().__init__(lambda turn: turn.legal_actions[-1])
        self.arena, self.name, self.after, self.matches = arena, name, after, set()

    async def decide(self, turn, *, urgent=False):
        self.matches.add(turn.match_id)
        if len(self.matches) > self.after:
            await set_entrant_aside(self.arena, "final", self.name, "it keeps hanging")
        return await super().decide(turn)


async def played(folder, names=tuple(IDS), hangs_after=None, **keys):
    """On the teacher's machine: what it sends, and its standings and records."""
    entrants = [{"name": n, "bot": HAND_IN + sha256(n.encode()).hexdigest()} for n in names]
    terms = terms_from({"name": "Final", "variant": "truco-2p-15", "entrants": entrants, **keys})
    async with open_arena(folder) as local:
        bots = {name: ScriptedBot(lambda turn: turn.legal_actions[-1]) for name in names}
        bots[names[-1]] = ScriptedBot(always_late)
        if hangs_after is not None:
            bots[names[1]] = Hanging(local, names[1], hangs_after)
        await run_league(local, terms, bots, at_once=3)
        finished = await finished_run(local, "final", {name: [id] for name, id in IDS.items()})
        steps = [step async for step in steps_of(local, finished, 0)]
        return *msgspec.to_builtins((finished.run, steps)), await results(local, "final")


async def results(arena, slug, viewer=None):
    standings = (await get_league(arena, slug, viewer)).standings
    table = {s.id: (s.rank, s.played, s.won, s.score_for, s.faults, s.status) for s in standings}
    records = {
        r.id: (r.seed, r.hands, r.faults, r.ended, r.overruled, r.round, r.finished_at)
        async for r in league_records(arena, slug, viewer)
    }
    return table, records


async def send(olga, run, steps, expect=None, slug="final"):
    sent = msgspec.json.encode({"draw_seed": run["draw_seed"], "steps": steps})
    return (
        await olga.send(
            "POST", f"/api/v1/leagues/{slug}/publication", expect, content=sent, timeout=120
        )
    ).json()


async def closed_course(arena, client, **keys):
    olga, league, students = await new_course(arena, client, **keys)
    for student in students:
        await hand_in(student, league, zipped())
    skip(arena, HOUR)
    return olga, league, students


@pytest.mark.parametrize(
    ("hangs_after", "keys"),
    [
        (1, {"matches_per_fixture": 2}),
        (7, {"matches_per_fixture": 2}),
        (1, {"stages": [{"format": "swiss", "rounds": 3}], "seeding": "draw"}),
        (
            None,
            {
                "stages": [
                    {"format": "round-robin", "groups": 2, "advance": 4},
                    {"format": "knockout", "best_of": 3},
                ]
            },
        ),
        (0, {"stages": [{"format": "double-knockout", "best_of": 3}], "variant": "truco-4p-15"}),
        (None, {"variant": "tute-3p-3", "stages": [{"format": "swiss", "rounds": 1}]}),
        (None, {"sure_of": [1], "extra_matches": 12, "rank_by": "adjusted"}),
    ],
    ids=["annulled", "withdrawn", "swiss", "groups", "pairs", "threes", "until sure"],
)
@pytest.mark.slow
async def test_the_site_comes_to_the_same_results_however_often_they_are_sent(
    arena, client, tmp_path, hangs_after, keys
):
    run, steps, theirs = await played(tmp_path / "local", "ABCDEF", hangs_after, **keys)
    olga = await account(arena, client, "Olga", "organiser")
    for end in (len(steps) // 2, len(steps), len(steps)):
        await olga.post("/publications", **run)
        progress = await send(olga, run, steps[:end])
        assert await take_due_fixtures(arena) == []
        assert (await audit(arena)).differences == []
    assert progress["is_complete"] and await results(arena, "final") == theirs
    assert len((await olga.get("/leagues"))["items"]) == 1


@pytest.mark.slow
async def test_students_see_their_own_results_and_nobody_sees_the_roster(arena, client, tmp_path):
    joining = ("ana", "bruno", "carla", "dani")
    olga, league, (ana, _, _, dani) = await closed_course(
        arena, client, visibility="members", joining=joining
    )
    run, steps, theirs = await played(tmp_path / "local")
    assert (await olga.post("/publications", **run))["strangers"] == ["Late Comer"]
    pages = ("", "/log", "/fixtures", "/fixtures/1", "/fixtures/6", "/projector", "/hand-in")
    slug = league.removeprefix("/leagues/")
    for part in (steps[:2], steps):
        await send(olga, run, part, slug=slug)
        for path in (*(league + page for page in pages), "/fixtures", "/leagues", "/"):
            assert not re.search("Álvarez|Late Comer|2021/04", await ana.page(path))
        for page in ("/manage", "/hand-ins", "/fixtures/6"):
            await olga.page(league + page)
        await ana.post(f"{league}/fixtures/6/ready", 409, ready=True)
    assert await results(arena, slug, ana.visitor.person) == theirs
    page = await ana.page(league)
    assert "Your bot played as ana" in page and "Played elsewhere" in page
    assert re.search(r"ana\W* finished in place \d\.</b> <a [^>]+entrant=\w+\">Was I unlucky", page)
    assert "Your hand-in did not play" in await dani.page(league)
    link = re.search('id="own-matches"[^>]* href="([^"]+)"', page)[1].replace("&amp;", "&")
    own = (await ana.get(link))["items"]
    assert (await ana.page(link)).count('<li id="match-') == 3
    assert len(own) == 3 and all(match["played_elsewhere"] for match in own)
    replay = await ana.page(f"/matches/{own[0]['id']}")
    assert "Played elsewhere" in replay and "published before the first card" not in replay
    assert "nobody can choose another" not in await ana.page(f"{league}/draw")
    await Api(client).get(f"/matches/{own[0]['id']}", 404)
    for kind in (CareerMatchRow, RatingChangeRow):
        assert await arena.database.read(lambda s, kind=kind: s.exec(select(kind)).all()) == []
    await olga.post(f"{league}/fixtures/1/walkover", 409, winners=[0], reason="Why not")

    async def names():
        return {seat["name"] for seat in (await olga.get(f"/matches/{own[0]['id']}"))["seats"]}

    await rename(arena, ana.visitor.person.id, "anita")
    assert "anita" in await names()
    await delete_person(arena, ana.visitor.person, PASSWORD)
    assert not {"ana", "anita"} & await names()
    assert len(await arena.database.read(lambda s: s.exec(select(HandInRow)).all())) == 3
    assert (await audit(arena)).differences == []


async def test_a_false_or_misplaced_record_is_refused_and_stores_nothing(arena, client, tmp_path):
    olga, _, _ = await new_course(arena, client)
    run, steps, _ = await played(tmp_path / "local")
    assert "still open" in str(await olga.post("/publications", 409, **run))
    skip(arena, HOUR)
    await olga.post("/publications", **run)
    (good,) = steps[0]["matches"]

    def changed(fixture=good["fixture"], **fields):
        return [{"matches": [{"fixture": fixture, "record": good["record"] | fields}]}]

    for status, cause, bad in (
        (400, "but the play gives", changed(winner=1 - good["record"]["winner"])),
        (400, "not the hash", changed(seed="0" * 64)),
        (400, "its id", changed(id="../x")),
        (409, "does not fit fixture", changed(fixture=good["fixture"] % 6 + 1)),
        (409, "does not fit fixture", changed(fixture=2**40)),
    ):
        assert cause in str(await send(olga, run, bad, status))
    assert "not the one" in str(await send(olga, run | {"draw_seed": "0" * 64}, steps, 409))
    odd_times = changed(started_at="0001-01-01T00:00:00", finished_at="9999-01-01T00:00:00Z")
    assert (await send(olga, run, odd_times))["matches"] == 1
    assert "does not fit" in str(await send(olga, run, changed(id="f" * 16), 409))


@pytest.mark.slow
async def test_another_run_takes_its_place_only_when_asked(store, tmp_path):
    async with (
        open_arena(store, SkippingClock()) as arena,
        serving_site(arena) as site,
        httpx.AsyncClient(base_url=site, trust_env=False) as client,
    ):
        olga, league, _ = await closed_course(arena, client)

        async def entrants():
            return sorted((e["name"], e["status"]) for e in await olga.get(f"{league}/entrants"))

        before = await entrants()
        first, steps, _ = await played(tmp_path / "first", hangs_after=0)
        await olga.post("/publications", **first)
        await send(olga, first, steps)
        second, steps, theirs = await played(tmp_path / "second", legs=2)
        assert "--replace" in str(await olga.post("/publications", 409, **second))
        await olga.post("/publications", **second | {"replace": True})
        await send(olga, second, steps)
        assert await results(arena, "final") == theirs
        assert (await audit(arena)).differences == []
        await olga.form(f"{league}/unpublish")
        assert await entrants() == before
        assert len((await download(olga, league)).namelist()) == 5
        report = await audit(arena)
        assert (report.matches, report.differences) == (0, [])


@pytest.mark.slow
async def test_the_download_is_played_and_published_by_the_commands_in_it(arena, client, tmp_path):
    keys = {"turn_seconds": 60, "entrants": [{"name": "Yardstick", "bot": "easy"}]}
    olga, league, students = await new_course(arena, client, ("ana", "bruno", "carla"), **keys)
    archives = zipped(choice=0), zipped(choice=-1), zipped("no python")
    for student, content in zip(students, archives, strict=True):
        await hand_in(student, league, content)
    skip(arena, HOUR)
    (await download(olga, league)).extractall(tmp_path)
    folder, token = tmp_path / "final", await create_token(arena, olga.visitor.person, "laptop")
    run, publish = re.findall("# arena (.*)", (folder / "league.toml").read_text())
    for command in (run + " --unconfined", publish, publish):
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "arena", *command.split()),
            cwd=folder,
            env=os.environ | {"ARENA_API_TOKEN": token},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        said = (await process.communicate())[0].decode()
        assert process.returncode == 0, said
    assert "Published, with 3 matches" in said
    rows = list(csv.DictReader((folder / "results.csv").read_text("utf-8-sig").splitlines()))
    assert [row["id"] for row in rows] == ["007", "2021/04", "c3", "d4", ""]
    assert rows[0]["sha256"] == sha256(archives[0]).hexdigest()
    won = {each["name"]: str(each["won"]) for each in await olga.get(f"{league}/standings")}
    assert won == {"ana": rows[0]["won"], "bruno": rows[1]["won"], "Yardstick": rows[4]["won"]}
