"""Real servers, with people and bots connected to them as they die."""

import signal

import httpx
import pytest

from arena.authors.practice import start_practice
from arena.authors.submission import submit_bot
from arena.matches.feeds import open_feed
from arena.server.opening import open_arena
from arena.tables.changes import sit, start
from arena.tables.opening import open_room
from arena.tables.views import TableTerms, get_table
from tests.bots import PATIENCE
from tests.crashes.cluster import cluster_in, said
from tests.people import ADDRESS, claimed
from tests.signing_in import new_account, new_guest
from tests.submitted import BOT, TAKES_BOTS, bot_in, finished, until
from tests.tables.at_table import listening


def site_of(server):
    return said(server, "Naipes Arena is at").rstrip("/")


async def room_of_two(arena, turn_seconds):
    """The table, and its two people with the one who leads first."""
    people = [await new_guest(arena), await new_guest(arena)]
    terms = TableTerms("tute-2p-3", "easy", turn_seconds)
    table_id = await open_room(arena, people[0].person, terms, ADDRESS)
    await sit(arena, people[1].person, table_id, 1)
    await start(arena, people[0].person, table_id)
    table = await get_table(arena, people[0].person, table_id)
    leader = (await open_feed(arena, None, table.match_id)).latest.view.to_act
    return table, people[leader], people[1 - leader]


async def play_a_card(arena, site, table, visitor):
    moment = (await open_feed(arena, visitor.person, table.match_id)).latest
    card = next(card for card in moment.view.cards if card in moment.view.legal_actions)
    form = {"match": table.match_id, "after": moment.number, "action": card}
    async with httpx.AsyncClient(trust_env=False, timeout=PATIENCE) as client:
        url = f"{site}/tables/{table.id}/move"
        reply = await client.post(url, data=form, headers={**visitor.headers, "origin": site})
    assert reply.status_code == 303, reply.text
    return card


@pytest.mark.slow
async def test_after_a_kill_the_server_has_every_move_and_gives_a_fresh_clock(tmp_path):
    serving = ("serve", "--port", 0, "--data", tmp_path / "data")
    with cluster_in(tmp_path, None) as cluster:
        server = cluster.start(*serving)
        async with open_arena(tmp_path / "data") as arena:
            table, first, second = await room_of_two(arena, 120)
            hand = (await open_feed(arena, second.person, table.match_id)).latest.view.cards
            card = await play_a_card(arena, site_of(server), table, first)
            server.kill()
            server.wait()
            killed_at = arena.clock.now_ms()
            server = cluster.start(*serving)
            await claimed(arena, table.match_id, killed_at)
            view = (await open_feed(arena, second.person, table.match_id)).latest.view
            assert (view.cards, view.actions) == (hand, (card,))
            await play_a_card(arena, site_of(server), table, second)
        server.send_signal(signal.SIGTERM)
        assert server.wait(PATIENCE) == 0


async def test_two_sites_share_a_table_and_the_death_of_one_costs_its_bot_nothing(cluster):
    (cluster.folder / "bot.py").write_text(BOT)
    hold, turns = cluster.folder / "hold", cluster.folder / "turns"
    site_only = ("serve", "--site-only", "--port", 0, "--bot-turn-seconds", 3)
    servers = [cluster.arena(*site_only), cluster.arena(*site_only)]
    worker = cluster.arena("worker")
    async with open_arena(cluster.url, settings=TAKES_BOTS) as arena:
        ada = (await new_account(arena, "Ada")).person
        token = (await submit_bot(arena, ada, "lince", None)).token
        bot_address = said(servers[0], "Bots can dial in")
        bot = cluster.start("bot", "connect", "bot.py", "--arena", bot_address, "--token", token)
        sites = [site_of(server) for server in servers]

        table, first, second = await room_of_two(arena, 120)
        async with listening(sites[1], f"/tables/{table.id}/live", second) as rival:
            await rival.until(lambda frame: True)
            await play_a_card(arena, sites[0], table, first)
            await rival.until(lambda frame: frame.get("index") == 1)

        await bot_in(arena, ada, "lince", "ready")
        hold.touch()
        (match_id,) = await start_practice(arena, ada, "lince", "truco-2p-15", "easy", 1)
        await until(lambda: match_id in turns.read_text())
        servers[0].kill()
        killed_at = arena.clock.now_ms()
        hold.unlink()
        # Until it is given up on, which is long after the bot's turn would have run out.
        await until(lambda: cluster.rows("SELECT 1 FROM pulse WHERE mended_at > %s", killed_at))
        cluster.arena(*site_only, "--bot-port", bot_address.rpartition(":")[2])
        record = await finished(arena, match_id)
        assert (record.ended, record.faults) == ("played", [])
        assert all("onnected to" in line for line in bot.log.read_text().splitlines())

    worker.send_signal(signal.SIGTERM)
    assert worker.wait(PATIENCE) == 0
    assert cluster.rows("SELECT 1 FROM process WHERE runs_matches") == []
