import asyncio
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from arena.referee.loop import run_match
from arena.referee.ports import BotSeat, SystemClock, UnkeptLog
from arena.server.opening import open_arena
from tests.bots import PATIENCE, new_match
from tests.browser import serving_site
from tests.commands import records_in
from tests.site.stocking import AnyCard, store_match

LAST_LEGAL = 'def decide(turn):\n    return turn.legal_actions[-1], "the last"\n'
PLAY = ("--seed", 3, "--turn-seconds", PATIENCE, "--notes", "--out", "games.jsonl")


@pytest.fixture
def record(arena, tmp_path):
    """A match of easy against random, in games.jsonl."""
    assert arena("play", "tute-2p-3", "easy", "random", *PLAY).status == 0
    return records_in(tmp_path / "games.jsonl")[0]


def places(result):
    return [(m["hand"], m["action"]) for match in result["matches"] for m in match["moves"]]


@pytest.mark.parametrize(
    ("variant", "rivals"), [("truco-4p-15-flor", ["easy"] * 2), ("tute-2p-3", ["random"])]
)
def test_the_turns_are_the_very_bytes_that_the_seat_was_sent(arena, puppet, variant, rivals):
    then, now = puppet(), puppet()
    seats = [seat for rival in rivals for seat in (rival, then.address())]
    assert arena("play", variant, *seats, *PLAY).status == 0
    result = arena("bot", "replay", "games.jsonl", now.address(), "--json").json()
    assert now.requests("Decide") == then.requests("Decide") != []
    assert result["differing"] == 0 and result["matches"][0]["seats"] == [1, 3][: len(rivals)]


def test_a_bot_that_draws_on_its_luck_answers_as_before(arena, record):
    ran = arena("bot", "replay", "games.jsonl", "random")
    assert ran.status == 0 and ran.out.startswith("random now answers differently on 0 of ")


@pytest.mark.slow
def test_differences_are_shown_with_notes_and_old_faults(arena, puppet, bot_file):
    arena("play", "tute-2p-3", puppet("answer", "illegal").address(), "easy", *PLAY)
    command = ("bot", "replay", "games.jsonl", bot_file(LAST_LEGAL), "--seat", 0)
    first, second, *_ = arena(*command, "--json", "--show-turn").json()["matches"][0]["moves"]
    legal = first["turn"]["legal_actions"]
    assert first["differs"] and (first["then"]["action"], first["now"]) == (
        legal[0],
        {"action": legal[-1], "note": "the last", "fault": None},
    )
    assert second["then"]["fault"] == "illegal" and "13z" in second["then"]["note"]
    text = arena(*command).out
    assert f"now   {legal[-1]}: the last" in text and "then  FAULT (illegal), default" in text


def test_a_fault_now_is_explained(arena, record, puppet):
    one = ("--hand", 0, "--action", 0)
    text = arena("bot", "replay", "games.jsonl", puppet(then="illegal").address(), *one).out
    assert "now   FAULT (illegal)" in text and "'13z' is not a card" in text


def test_one_hand_or_one_move_can_be_chosen(arena, record):
    replay = ("bot", "replay", "games.jsonl", "easy", "--json", "--hand", 1)
    whole = places(arena(*replay).json())
    assert len(whole) >= 20 and {hand for hand, _ in whole} == {1}
    assert places(arena(*replay, "--action", whole[3][1]).json()) == [whole[3]]
    rivals = next(n for n in range(40) if (1, n) not in whole)
    assert "was seat 1's; seat 0 took actions: " in arena(*replay, "--action", rivals).refusal()


def test_a_bot_with_another_name_is_the_one_that_is_not_a_house_bot(arena, record, tmp_path):
    record["seats"], record["players"][0]["id"] = ["easy", "lince"], "house-easy"
    (tmp_path / "site.jsonl").write_text(json.dumps(record))
    (match,) = arena("bot", "replay", "site.jsonl", "random", "--json").json()["matches"]
    assert match["seats"] == [1]


def test_a_file_of_many_is_replayed_where_the_bot_sat(arena, tmp_path):
    lines = []
    for seats in (("easy", "random"), ("random", "random"), ("random", "easy")):
        arena("play", "truco-2p-15", *seats, *PLAY)
        lines += records_in(tmp_path / "games.jsonl")
    many = "".join(json.dumps(line) + "\r\n" for line in lines)
    (tmp_path / "many.jsonl").write_bytes(many.encode("utf-16"))
    ran = arena("bot", "replay", "many.jsonl", "easy", "--json")
    assert [match["seats"] for match in ran.json()["matches"]] == [[0], [1]]
    assert "2 of the 3 matches" in ran.err
    one = arena("bot", "replay", "many.jsonl", "easy", "--json", "--match", lines[2]["id"]).json()
    assert [match["id"] for match in one["matches"]] == [lines[2]["id"]]
    assert "give --seat N" in arena("bot", "replay", "many.jsonl", "random").refusal()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("missing.jsonl", "easy"), "cannot read it"),
        (("games.jsonl", "nobody"), "not a house bot"),
        (("games.jsonl", "easy", "--seat", 2), "no seat 2: 0 is 'easy', 1 is 'random'"),
        (("games.jsonl", "easy", "--hand", 9), "no hand 9"),
        (("games.jsonl", "easy", "--hand", 0, "--action", 99), "actions, which count from 0"),
        (("games.jsonl", "easy", "--action", 1), "needs --hand"),
        (("games.jsonl", "easy", "--match", "abc"), "no match 'abc'"),
        (("club/matches/abc", "easy"), "begins with http://"),
        (("-", "easy"), "no record in it"),
        (("http://127.0.0.1:port/matches/a", "easy"), "not a web address"),
        (("http:///matches/a", "easy"), "it has no host"),
    ],
)
def test_a_mistake_is_one_line(arena, record, arguments, said):
    assert said in arena("bot", "replay", *arguments).refusal()


def test_a_record_that_breaks_the_rules_names_the_place(arena, record):
    record["hands"][1]["actions"][2] = "mazo"
    ran = arena("bot", "replay", "-", "easy", stdin=json.dumps(record).encode())
    assert "hand 1, action 2: 'mazo' is not" in ran.refusal()


async def test_a_match_on_a_site_is_replayed_from_its_links(arena, tmp_path):
    finished, in_play = new_match("tute-2p-3"), new_match()
    await run_match(finished, [BotSeat(AnyCard(), 2)] * 2, UnkeptLog(), SystemClock())
    leader = finished.deals[1][0].first

    async def replay(url, *more):
        return await asyncio.to_thread(arena, "bot", "replay", url, "easy", "--json", *more)

    async with open_arena(tmp_path / "data") as server, serving_site(server) as site:
        for match in (finished, in_play):
            await store_match(server, match)
        page = f"{site}/matches/{finished.id}"
        whole = (await replay(f"{site}/api/v1/matches/{finished.id}/record", "--seat", 0)).json()
        assert whole["moves"] == sum(entry.seat == 0 for entry in finished.entries)
        assert places((await replay(f"{page}?view=0")).json()) == places(whole)
        # A link to a fault shows the table just after it.
        after_lead = f"{page}?hand=1&action=1&view=all"
        assert places((await replay(after_lead)).json()) == [(1, 0)]
        assert places((await replay(after_lead, "--seat", 1 - leader)).json()) == [(1, 1)]
        assert "never played" in (await replay(f"{page}?hand=1&action=99")).refusal()
        assert "still being played" in (await replay(f"{site}/matches/{in_play.id}")).refusal()
        assert "not the address of a match" in (await replay(f"{site}/leagues/cup")).refusal()
        assert "hand must be a number" in (await replay(f"{page}?hand=x")).refusal()
        assert "no such match" in (await replay(f"{site}/matches/0123")).refusal()


def test_the_token_goes_to_the_site_and_is_not_redirected(arena, record):
    asked = []

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["Authorization"]))
            self.send_response(200 if self.path == "/moved" else 302)
            self.send_header("Location", "/moved")
            self.end_headers()
            if self.path == "/moved":
                self.wfile.write(json.dumps(record).encode())

    with HTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{site.server_port}/club/matches/abc"
        ran = arena("bot", "replay", url, "easy", "--token", "sesame")
        site.shutdown()
    assert ran.status == 0
    assert asked == [("/club/api/v1/matches/abc/record", "Bearer sesame"), ("/moved", None)]


def test_a_site_that_is_down_is_one_line(arena):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        ran = arena(
            "bot", "replay", f"http://127.0.0.1:{unheard.getsockname()[1]}/matches/a", "easy"
        )
    assert "cannot fetch it: Connection refused" in ran.refusal()
