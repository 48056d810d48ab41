import base64
import hashlib
import hmac
import secrets
from contextlib import AsyncExitStack

import pytest
from sqlmodel import select

from arena.core.errors import Forbidden, Invalid, Refused, TooMany
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.store.tables import VoiceSignalRow
from arena.tables import changes
from arena.tables.opening import open_room
from arena.tables.presence import forget_lost_listeners, renew_listeners
from arena.tables.talk import chat
from arena.tables.talk.chat import MAX_LINE_LENGTH, say, say_phrase
from arena.tables.talk.feed import History, Lines, People, Signalled, TalkFeed, Voice
from arena.tables.talk.presence import Disconnected, connected
from arena.tables.talk.voice import (
    IceServer,
    Offer,
    ice_servers,
    join_voice,
    leave_voice,
    send_signal,
    set_microphone,
)
from arena.tables.views import TableTerms, get_table
from tests.people import ADDRESS, SkippingClock, new_person, skip

SOUND = "v=0\r\nm=audio 9 UDP/TLS/RTP/SAVPF 111\r\n"
OFFER = Offer(1, SOUND)
STUN = ("stun:stun.example.org",)


def new_id():
    return secrets.token_hex(12)


class Tab:
    def __init__(self, arena, listener):
        self.arena, self.listener, self.person = arena, listener, listener.person
        self.feed = TalkFeed(arena, listener)

    async def news(self, *kinds):
        return [each for each in await self.feed.advance() if isinstance(each, kinds)]

    async def read(self):
        frames = await self.news(History, Lines)
        return [(line.name, line.text or line.phrase) for each in frames for line in each.lines]

    async def say(self, text, line_id=None):
        await say(self.arena, self.listener, line_id or new_id(), text)

    async def join_voice(self):
        voice_id = new_id()
        await join_voice(self.arena, self.listener, voice_id, False)
        return voice_id


@pytest.fixture
async def arena(store):
    async with open_arena(store, SkippingClock(), Settings(stun_urls=STUN)) as arena:
        yield arena


@pytest.fixture
async def people(arena):
    return [await new_person(arena, name) for name in ("Ana", "Beto", "Cris")]


@pytest.fixture
async def room(arena, people):
    room = await open_room(arena, people[0], TableTerms("truco-4p-15", "easy"), ADDRESS)
    for seat in (1, 2):
        await changes.sit(arena, people[seat], room, seat)
    return room


@pytest.fixture
async def open_tab(arena, room):
    async with AsyncExitStack() as stack:

        async def opened(person):
            return Tab(arena, await stack.enter_async_context(connected(arena, person, room)))

        yield opened


@pytest.fixture
async def tabs(open_tab, people):
    return [await open_tab(person) for person in people]


async def test_everybody_seated_reads_each_line_once(arena, tabs, open_tab):
    ana, beto, cris = tabs
    await ana.say("hola", line_id := new_id())
    assert await beto.read() == [("Ana", "hola")]
    await ana.say("hola", line_id)
    await say_phrase(arena, beto.listener, new_id(), "good-luck")
    assert await beto.read() == [("Beto", "good-luck")]
    assert await beto.read() == []
    for tab in (ana, cris, await open_tab(beto.person)):
        assert await tab.read() == [("Ana", "hola"), ("Beto", "good-luck")]


async def test_talk_reaches_another_process_without_any_notice(store, arena, room, people, tabs):
    async with open_arena(store) as other, connected(other, people[1], room) as listener:
        ana, beto = tabs[0], Tab(other, listener)
        await ana.say("¿me oís?")
        assert await beto.read() == [("Ana", "¿me oís?")]
        hers, his = await ana.join_voice(), await beto.join_voice()
        await send_signal(arena, ana.listener, his, OFFER)
        assert await beto.news(Signalled) == [Signalled(hers, his, OFFER)]


# On PostgreSQL, beginning to listen is itself a notice.
@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
async def test_talk_does_not_wake_those_who_follow_the_table(arena, room, tabs):
    with arena.changes.listening((await get_table(arena, None, room)).topic) as table_changed:
        with arena.changes.listening(*tabs[1].feed.topics) as talk_changed:
            await tabs[0].say("hola")
        assert talk_changed.is_set() and not table_changed.is_set()


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("  two\n\tlines ", "two lines"),
        ("nul\0 and \u202eflipped", "nul and flipped"),
        ("👩\u200d👩\u200d👧 <b>100%</b>", "👩\u200d👩\u200d👧 <b>100%</b>"),
        ("🧉" * MAX_LINE_LENGTH, "🧉" * MAX_LINE_LENGTH),
    ],
    ids=["spaces", "controls", "emoji and markup", "longest"],
)
async def test_a_line_is_kept_as_one_line_of_text(tabs, typed, stored):
    await tabs[0].say(typed)
    assert await tabs[1].read() == [("Ana", stored)]


async def test_a_blank_long_or_unknown_line_is_refused(arena, tabs):
    for text, why in [("", "write"), (" \u200b\0", "write"), ("x" * 301, "at most 300")]:
        with pytest.raises(Invalid, match=why):
            await tabs[0].say(text)
    with pytest.raises(Invalid, match="no such quick phrase"):
        await say_phrase(arena, tabs[0].listener, new_id(), "i-hold-the-ace")
    assert await tabs[1].read() == []


async def test_one_person_s_flood_stops_nobody_else_and_old_lines_go(tabs, monkeypatch):
    monkeypatch.setattr(chat, "KEPT_LINES", 3)
    for number in range(15):
        await tabs[0].say(str(number))
    with pytest.raises(TooMany):
        await tabs[0].say("15")
    await tabs[1].say("basta")
    assert await tabs[2].read() == [("Ana", "13"), ("Ana", "14"), ("Beto", "basta")]


async def test_whoever_has_no_seat_neither_reads_nor_writes_even_the_host(
    arena, room, tabs, open_tab
):
    host = tabs[0]
    await changes.free_seat(arena, host.person, room, 0)
    for attempt in (
        host.read(),
        host.say("psst"),
        host.join_voice(),
        (await open_tab(host.person)).read(),
        (await open_tab(await new_person(arena, "Mirón"))).read(),
    ):
        with pytest.raises(Forbidden, match="only those who are seated"):
            await attempt
    assert await tabs[1].read() == []


async def test_the_table_sees_who_is_connected_on_voice_and_speaking(arena, room, people, open_tab):
    ana = await open_tab(people[0])

    async def beto_as_seen():
        [frame] = await ana.news(People)
        beto = frame.people[1]
        return beto.connected, beto.voice, beto.muted, beto.speaking

    skip(arena, 30)
    assert await beto_as_seen() == (False, None, False, False)
    async with connected(arena, people[1], room) as listener:
        voice = await Tab(arena, listener).join_voice()
        await set_microphone(arena, listener, muted=False, speaking=True)
        assert await beto_as_seen() == (True, voice, False, True)
        await set_microphone(arena, listener, muted=True, speaking=True)
        assert await beto_as_seen() == (True, voice, True, False)
    assert await beto_as_seen() == (False, None, False, False)


async def test_the_connections_of_a_dead_server_are_forgotten(arena, tabs):
    ana, beto, _ = tabs
    skip(arena, 100)
    arena.listeners = {ana.listener.key}
    await renew_listeners(arena)
    await forget_lost_listeners(arena)
    [frame] = await ana.news(People)
    assert [person.connected for person in frame.people] == [True, False, False]
    with pytest.raises(Disconnected):
        await beto.read()
    # A server that was only paused learns that its connection was given up.
    arena.listeners.add(beto.listener.key)
    await renew_listeners(arena)
    assert arena.listeners == {ana.listener.key}


async def test_signals_pass_only_between_two_who_are_seated_and_on_voice(arena, room, tabs):
    ana, beto, cris = tabs
    his = await beto.join_voice()
    with pytest.raises(Refused, match="turn voice on"):
        await send_signal(arena, ana.listener, his, OFFER)
    hers, third = await ana.join_voice(), await cris.join_voice()
    await send_signal(arena, ana.listener, his, OFFER)
    assert await beto.news(Signalled) == [Signalled(hers, his, OFFER)]
    assert await beto.news(Signalled) == await cris.news(Signalled) == []

    await leave_voice(arena, beto.listener)
    await changes.leave(arena, cris.person, room)
    for gone in (his, third):
        await send_signal(arena, ana.listener, gone, OFFER)
    assert await arena.database.read(lambda s: s.exec(select(VoiceSignalRow)).all()) == []
    [frame] = await ana.news(People)
    assert [person.voice for person in frame.people] == [hers, None]


@pytest.mark.parametrize(
    "sdp", ["I hold the ace", SOUND + "m=application 9 UDP/DTLS/SCTP\r\n", "v=0\nm=video 9\n"]
)
async def test_a_connection_may_carry_only_sound(arena, tabs, sdp):
    await tabs[0].join_voice()
    with pytest.raises(Invalid, match="one stream of sound"):
        await send_signal(arena, tabs[0].listener, await tabs[1].join_voice(), Offer(1, sdp))


async def test_a_second_tab_takes_the_voice_and_nobody_else_can(arena, tabs, open_tab):
    first, second = tabs[0], await open_tab(tabs[0].person)
    assert await first.news(Voice) == []
    voice = await first.join_voice()
    assert await first.news(Voice) == [Voice(voice, [IceServer(STUN)])]
    with pytest.raises(Invalid, match="somebody else's"):
        await join_voice(arena, tabs[1].listener, voice, False)
    await second.join_voice()
    assert await first.news(Voice) == [Voice(None, [])]


def test_ice_servers_are_only_the_operator_s():
    turn = ("turn:turn.example.org",)
    assert ice_servers(Settings(), "ana", 0) == []
    fixed = Settings(stun_urls=STUN, turn_urls=turn, turn_username="club", turn_password="pw")
    assert ice_servers(fixed, "ana", 0) == [IceServer(STUN), IceServer(turn, "club", "pw")]

    [server] = ice_servers(Settings(turn_urls=turn, turn_secret="north"), "ana", 3_601_000)
    digest = hmac.new(b"north", b"25200:ana", hashlib.sha1).digest()
    assert server == IceServer(turn, "25200:ana", base64.b64encode(digest).decode())
