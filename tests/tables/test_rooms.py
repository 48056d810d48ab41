"""A room's pages and forms, and its talk connection, without a browser."""

import asyncio
import json
import re
from urllib.parse import unquote

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from arena.accounts.sessions import end_session
from arena.tables.opening import open_room
from arena.tables.talk.chat import MAX_LINE_LENGTH, PHRASES
from arena.tables.views import TableTerms, get_table
from tests.people import ADDRESS
from tests.signing_in import new_account, new_guest

TUTE = {"game": "tute", "tute-players": "4", "tute-target": "5", "relaxed": "on", "level": "random"}
LINE_ID = "0123456789abcdef"


@pytest.fixture
async def ana(arena):
    return await new_guest(arena, "Ana")


@pytest.fixture
async def room(arena, ana):
    table_id = await open_room(arena, ana.person, TableTerms("truco-4p-15", "easy"), ADDRESS)
    return await get_table(arena, ana.person, table_id)


@pytest.fixture
def post(client, room):
    async def posted(visitor, what, **fields):
        headers = visitor.headers if visitor else {}
        return await client.post(f"/tables/{room.id}/{what}", data=fields, headers=headers)

    return posted


@pytest.fixture
def talk(site, room):
    def opened(visitor, **options):
        url = f"{site.replace('http', 'ws')}/tables/{room.id}/live"
        headers = visitor.headers if visitor else {}
        return connect(url, additional_headers=headers, proxy=None, **options)

    return opened


async def names_at(arena, room):
    return [chair and chair.name for chair in (await get_table(arena, None, room.id)).chairs]


async def next_frame(socket, kind):
    async with asyncio.timeout(30):
        while True:
            for frame in json.loads(await socket.recv()).get("talk", ()):
                if frame["type"] == kind:
                    return frame


async def messages_until(socket, text):
    messages = [await socket.recv()]
    async with asyncio.timeout(30):
        while text not in messages[-1]:
            messages.append(await socket.recv())
    return "".join(messages)


async def frames_until_closed(socket):
    frames = []
    with pytest.raises(ConnectionClosed):
        async with asyncio.timeout(30):
            while True:
                frames.append(await socket.recv())
    return frames


async def test_a_newcomer_opens_a_room_on_the_terms_they_chose(arena, client):
    form = {**TUTE, "turn_seconds": "", "listed": "on", "name": " Ñata "}
    answer = await client.post("/rooms/new", data=form)
    table = await get_table(arena, None, answer.headers["location"].removeprefix("/tables/"))
    assert table.terms == TableTerms("tute-4p-5-relaxed", "random", None, True)
    assert table.host_name == "Ñata"
    assert "Deal the cards" in (await client.get(answer.headers["location"])).text


@pytest.mark.parametrize(
    ("wrong", "why"),
    [
        ({"turn_seconds": "2"}, "from 5 to 600 seconds"),
        ({"turn_seconds": "soon"}, "turn_seconds"),
        ({"tute-players": "5"}, "Choose a game"),
        ({"level": "127.0.0.1:1"}, "no such level"),
        ({"name": "easy"}, "kept for the site"),
    ],
)
async def test_a_wrong_form_comes_back_with_the_reason_and_makes_no_guest(client, wrong, why):
    answer = await client.post("/rooms/new", data={**TUTE, **wrong})
    assert answer.status_code == 400 and why in answer.text and 'id="new-room"' in answer.text
    assert not client.cookies


async def test_a_refused_name_loses_none_of_the_choices(client):
    answer = await client.post("/rooms/new", data={**TUTE, "turn_seconds": "15", "name": "easy"})
    ticked = dict(re.findall(r'name="([\w-]+)" value="(\w*)" checked', answer.text))
    assert ticked.items() >= {**TUTE, "turn_seconds": "15"}.items()


async def test_a_code_is_found_however_it_is_typed_and_looking_changes_nothing(
    arena, client, site, room
):
    code = room.code.lower()
    typed = [f" {code[:3]} {code[3:]} ", f"{code[:3]}-{code[3:]}", f"{site}/r/{room.code}"]
    answers = [await client.get("/join", params={"code": each}) for each in typed]
    for answer in [*answers, await client.get(f"/r/{code}")]:
        assert answer.headers["location"] == f"/tables/{room.id}"
    assert room.code in (await client.get(f"/r/{code}", follow_redirects=True)).text
    assert not client.cookies and await names_at(arena, room) == ["Ana", None, None, None]


async def test_a_wrong_code_is_told_on_the_form(client):
    answer = await client.get("/join", params={"code": '"><i>'})
    assert answer.status_code == 404 and "No open room has that code" in answer.text
    assert "<i>" not in answer.text and 'name="code"' in answer.text
    assert 'name="code"' in (await client.get("/r/AAAAAA")).text


async def test_the_lobby_invites_and_keeps_names_as_text(client, site, room, post, ana):
    await post(ana, "sit", seat=0, name="<i>Ana</i>")
    html = (await client.get(f"/tables/{room.id}", headers=ana.headers)).text
    assert "<i>Ana" not in html and "&lt;i&gt;Ana" in html and 'name="action"' not in html
    [message] = re.findall(r'href="https://wa.me/\?text=([^"]+)"', html)
    assert unquote(message).endswith(f"with me: {site}/r/{room.code}")
    assert tuple(re.findall(r'data-phrase="([^"]+)"', html)) == PHRASES
    assert f'id="talk-text" maxlength="{MAX_LINE_LENGTH}"' in html


async def test_a_newcomer_who_loses_a_seat_is_offered_the_others(arena, room, post):
    answer = await post(None, "sit", seat=0, name="Beto")
    assert answer.status_code == 409 and "just taken that seat" in answer.text
    assert re.findall(r'id="lobby-sit-(\d)"', answer.text) == ["1", "2", "3"]
    assert (await post(None, "sit", seat=2, name="Beto")).status_code == 303
    assert await names_at(arena, room) == ["Ana", None, "Beto", None]


async def test_only_the_host_runs_the_room(arena, room, post, ana):
    olga = await new_account(arena, "Olga")
    await post(olga, "sit", seat=3, name="Another")
    for visitor in (olga, None):
        for what in ("free", "terms", "start", "listed"):
            assert (await post(visitor, what, seat=0, **TUTE)).status_code == 403
    assert await names_at(arena, room) == ["Ana", None, None, "Olga"]

    for what, fields in [("terms", TUTE), ("listed", {"listed": "on"}), ("room", {})]:
        assert (await post(ana, what, **fields)).headers["location"] == f"/tables/{room.id}"
    terms = (await get_table(arena, None, room.id)).terms
    assert terms == TableTerms("tute-4p-5-relaxed", "random", None, True)
    await post(ana, "leave")
    assert (await get_table(arena, olga.person, room.id)).i_am_host


async def test_dealing_takes_the_terms_on_the_screen_and_deals_once(arena, room, post, ana):
    assert (await post(ana, "start", **TUTE)).status_code == 303
    dealt = await get_table(arena, None, room.id)
    assert (dealt.phase, dealt.terms.variant) == ("playing", "tute-4p-5-relaxed")
    assert (await post(ana, "start", **TUTE)).status_code == 303
    assert await get_table(arena, None, room.id) == dealt


async def test_a_spectator_s_connection_carries_no_talk_either_way(arena, talk, post, ana):
    async with talk(ana) as seated, talk(None) as nobody, talk(await new_guest(arena)) as guest:
        await seated.send(json.dumps({"type": "say", "id": LINE_ID, "text": "hola"}))
        await messages_until(seated, "hola")
        await post(await new_guest(arena, "Beto"), "sit", seat=1)
        for spectator in (nobody, guest):
            assert "hola" not in await messages_until(spectator, "Beto")
            await spectator.send(json.dumps({"type": "say", "id": LINE_ID, "text": "psst"}))
            assert "who are seated" in (await next_frame(spectator, "refused"))["message"]
    with pytest.raises(InvalidStatus):
        await talk(ana, origin="http://elsewhere.example")


async def test_talk_comes_and_goes_with_a_seat_on_one_connection(arena, room, talk, post, ana):
    beto = await new_guest(arena, "Beto")
    async with talk(ana) as hers, talk(beto) as his:
        await next_frame(his, "unseated")
        await post(beto, "sit", seat=1)
        await next_frame(his, "history")
        await his.send(json.dumps({"type": "join-voice", "id": LINE_ID}))
        await next_frame(his, "voice")
        await post(beto, "free", seat=1)
        await hers.send(json.dumps({"type": "say", "id": LINE_ID, "text": "secreto"}))
        await messages_until(hers, "secreto")
        assert "secreto" not in await messages_until(his, '"unseated"')
        await post(beto, "sit", seat=2)
        again = await messages_until(his, '"history"')
        assert "secreto" not in again and LINE_ID not in again


async def test_talk_ends_with_the_session(arena, talk, post, ana):
    beto = await new_guest(arena, "Beto")
    await post(beto, "sit", seat=1)
    async with talk(ana) as hers, talk(beto) as his:
        await next_frame(his, "history")
        await end_session(arena, beto.secret)
        await hers.send(json.dumps({"type": "say", "id": LINE_ID, "text": "secreto"}))
        assert "secreto" not in "".join(await frames_until_closed(his))
        assert his.close_code == 4401


async def test_a_bad_frame_is_refused_and_the_connection_goes_on(talk, ana):
    signal = {"type": "signal", "to_voice": LINE_ID}
    bad = [
        "not json",
        b"\x00",
        "[" * 15_000,
        '{"type": "say", "id": "0123456789abcdef", "text": "\\ud800"}',
        json.dumps({"type": "whisper"}),
        json.dumps({"type": "move", "match": "\0", "after": 0, "action": "1e"}),
        json.dumps({"type": "move", "match": LINE_ID, "after": "soon", "action": "1e"}),
        json.dumps({"type": "say", "id": "<b>", "text": "hola"}),
        json.dumps({"type": "say", "id": LINE_ID, "text": "x" * 20_000}),
        json.dumps({**signal, "signal": {"kind": "candidate", "attempt": 1, "candidate": "ace"}}),
        json.dumps({**signal, "signal": {"kind": "offer", "attempt": 1, "sdp": "x" * 8001}}),
    ]
    async with talk(ana) as socket:
        for frame in bad:
            await socket.send(frame)
            message = (await next_frame(socket, "refused"))["message"]
            assert re.match("The message could not be read|That is more than", message)
        await socket.send(json.dumps({"type": "say", "id": LINE_ID, "text": " "}))
        refusal = {"type": "refused", "id": LINE_ID, "message": "Write something first."}
        assert await next_frame(socket, "refused") == refusal
