"""A room in real browsers, with fake microphones and no network beyond this machine."""

import asyncio
import re

import pytest
from playwright.async_api import Expect

from arena.matches.browsing import get_record
from arena.matches.feeds import open_feed
from arena.server.hosting import hosting
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.tables import changes
from arena.tables.opening import open_room
from arena.tables.views import TableTerms, get_table
from tests.browser import LIGHTEST_CHROMIUM, PHONE, launch_chromium
from tests.people import ADDRESS, SkippingClock, follow, skip
from tests.signing_in import new_guest

MARKUP = "<img src=x onerror=alert(1)> <b>hola</b>"
MICROPHONE = {"permissions": ["microphone"], "reduced_motion": "reduce"}
CLIPBOARD = ["clipboard-read", "clipboard-write"]
PLAIN_HTTP_HOST = "club.test"
# The window's own controls are pages too, and cost twice what the page under test does.
WINDOW_PAGES = "InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup"

expect = Expect()
expect.set_options(timeout=30_000)

# Keeps what the page makes, so that a test can look at it.
SPY = """
window.made = { connections: [], sounds: [], microphones: [] };
for (const [name, list] of [["RTCPeerConnection", made.connections], ["Audio", made.sounds]]) {
  const construct = (kind, given) => list[list.push(new kind(...given)) - 1];
  window[name] = new Proxy(window[name], { construct });
}
const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wanted) => {
  const stream = await ask(wanted);
  made.microphones.push(stream.getTracks()[0]);
  return stream;
};
"""
HEARS_SOUND = """async () => {
  const open = made.connections.filter((each) => each.connectionState === "connected");
  const reports = await Promise.all(open.map((each) => each.getStats()));
  const inbound = reports.flatMap((r) => [...r.values()]).filter((s) => s.type === "inbound-rtp");
  return inbound.some((each) => each.packetsReceived > 5 && each.totalAudioEnergy > 0);
}"""


@pytest.fixture
async def arena(tmp_path):
    settings = Settings(house_pace_seconds=0)
    async with open_arena(tmp_path, SkippingClock(), settings) as arena, hosting(arena):
        yield arena


@pytest.fixture
def refuses_microphones():
    return False


@pytest.fixture
async def chromium(playwright, refuses_microphones):
    """The shell keeps no permissions, so refusing one takes the whole browser."""
    program = "chromium" if refuses_microphones else LIGHTEST_CHROMIUM
    flags = [
        "--use-fake-device-for-media-stream",
        "--deny-permission-prompts" if refuses_microphones else "--use-fake-ui-for-media-stream",
        "--allow-loopback-in-peer-connection",
        f"--disable-features=WebRtcHideLocalIpsWithMdns,{WINDOW_PAGES}",
        "--no-proxy-server",
        f"--host-resolver-rules=MAP {PLAIN_HTTP_HOST} 127.0.0.1",
    ]
    async with await launch_chromium(playwright, program, *flags) as launched:
        yield launched


@pytest.fixture
async def pair(arena, site, visit):
    """`await pair(number, ...)` opens the lobby as Ana, the host (0), or as Beto (1)."""
    guests = [await new_guest(arena, name) for name in ("Ana", "Beto")]
    room = await open_room(arena, guests[0].person, TableTerms("truco-2p-15", "easy"), ADDRESS)
    await changes.sit(arena, guests[1].person, room, 1)

    async def opened(number, at=site, **options):
        page = await visit(f"{at}/join", storage_state=guests[number].storage_state(at), **options)
        if at == site:
            await page.context.add_init_script(SPY)
        await page.goto(f"/tables/{room}")
        return page

    return opened


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def lines(page):
    return page.locator("#talk-lines li:not(.is-unsent) bdi")


def talker(page, name):
    return page.locator("#talk-people li", has_text=name)


async def write(page, text):
    await page.locator("#talk-text").fill(text)
    await page.keyboard.press("Enter")


async def until(page, script):
    async with asyncio.timeout(60):
        while not await page.evaluate(script):
            await asyncio.sleep(0.1)


async def hear_each_other(*pages):
    for page in pages:
        await expect(page.locator("#talk")).to_have_attribute("data-voice", "connected")
        await until(page, HEARS_SOUND)


async def play_to_the_end(page):
    """Accepts every call and raises when it can, which makes for a short match."""
    await page.evaluate("""() => {
      const wanted = ["quiero", "falta-envido", "truco"].map((word) => `[value="${word}"]`);
      setInterval(() => {
        document.querySelector("#skip:not([hidden])")?.click();
        const legal = (which) => document.querySelector(`[name=action]${which}:enabled`);
        [...wanted, ""].map(legal).find(Boolean)?.click();
      }, 50);
    }""")
    await expect(page.locator("#result")).to_be_visible(timeout=120_000)


async def test_two_friends_play_a_four_seat_room_with_chat_and_voice(arena, site, visit):
    ana = await visit(
        f"{site}/rooms/new", permissions=["microphone", *CLIPBOARD], reduced_motion="reduce"
    )
    await ana.context.add_init_script(SPY)
    await ana.locator('[name="truco-players"][value="4"]').check()
    await ana.get_by_label("Your name").fill("Ana")
    await button(ana, "Open the room").click()
    await ana.wait_for_url("**/tables/*")
    await button(ana, "Copy link").click()
    await until(ana, "navigator.clipboard.readText()")
    link = await ana.evaluate("navigator.clipboard.readText()")
    code = await ana.locator("#lobby-code").inner_text()
    assert link == f"{site}/r/{code}"

    # The host's choice, and her focus, outlast a friend's arrival.
    two_minutes = ana.locator('[name="turn_seconds"][value="120"]')
    await two_minutes.check()
    beto = await visit(f"{site}/join", viewport=PHONE, **MICROPHONE)
    await beto.context.add_init_script(SPY)
    await beto.get_by_label("Room code").fill(f"{code[:3]} {code[3:]}".lower())
    await button(beto, "Join the room").click()
    await beto.wait_for_url("**/tables/*")
    await beto.get_by_label("Your name").fill("Beto")
    async with beto.expect_event("load"):
        await beto.get_by_role("button", name="as the partner of Ana").click()
    await expect(ana.locator("#lobby-seat-2")).to_contain_text(re.compile("Your partner\\s+Beto"))
    await expect(two_minutes).to_be_checked()
    await expect(two_minutes).to_be_focused()
    await expect(beto.locator("#lobby-summary")).to_contain_text("120 s a turn")
    await beto.locator("#lobby-sit-1").click()
    await expect(ana.locator("#lobby-seat-1")).to_contain_text("Beto")
    await expect(talker(ana, "Beto")).to_have_attribute("data-state", "connected")

    spectator = await visit(f"{site}/join")
    overheard = []
    spectator.on("websocket", lambda socket: socket.on("framereceived", overheard.append))
    await spectator.goto(link)

    await write(ana, MARKUP)
    await expect(beto.locator("#talk-preview")).to_have_text(f"Ana {MARKUP}")
    await expect(beto.locator("#talk-unread")).to_have_text("1")
    await expect(beto.locator("#talk-announcements")).to_have_text(f"Ana: {MARKUP}")
    await beto.locator("#talk-toggle").click()
    await expect(beto.locator("#talk-unread")).to_be_hidden()
    await button(beto, "Quick phrases").click()
    await button(beto, "Good luck!").click()
    await button(beto, "Emojis").click()
    await button(beto, "🧉").click()
    await button(beto, "Send").click()
    said = [MARKUP, "Good luck!", "🧉"]
    await expect(lines(ana)).to_have_text(said)

    await button(ana, "Join voice").click()
    await expect(talker(beto, "Ana")).to_have_attribute("data-state", re.compile("voice|speaking"))
    for page, microphones in ((ana, 1), (beto, 0)):
        made = await page.evaluate("[made.microphones.length, made.connections.length]")
        assert made == [microphones, 0]
    await button(beto, "Join voice").click()
    await hear_each_other(ana, beto)
    await expect(talker(ana, "Beto")).to_have_attribute("data-state", "speaking")

    await button(ana, "Mute Beto").click()
    await expect(lines(ana)).to_have_text([MARKUP])
    assert await ana.evaluate("made.sounds.at(-1).muted")
    await button(ana, "Mute Beto").click()
    assert await ana.evaluate("!made.sounds.at(-1).muted && !made.sounds.at(-1).paused")
    await button(beto, "Close the chat").click()

    await button(ana, "Deal the cards").click()
    for page in (ana, beto, spectator):
        await expect(page.locator(".table")).to_be_visible()
    await beto.reload()
    await expect(lines(beto)).to_have_text(said)
    await expect(beto.locator("#talk-unread")).to_be_hidden()
    await until(ana, "made.connections.length > 1")
    await hear_each_other(ana, beto)
    await button(beto, "Mute my microphone").click()
    await expect(talker(ana, "Beto")).to_have_attribute("data-state", "microphone-off")
    assert await beto.evaluate("made.microphones.map((track) => track.enabled)") == [False]

    await expect(spectator.locator("#talk")).to_be_hidden()
    assert overheard and not re.search("hola|good-luck|candidate", "".join(map(str, overheard)))
    await spectator.close()
    await button(ana, "Leave voice").click()
    await expect(beto.locator("#talk")).to_have_attribute("data-voice", "alone")
    await beto.locator("#talk-toggle").click()
    await button(beto, "Leave voice").click()

    table = await get_table(arena, None, ana.url.rpartition("/")[2])
    feed = await open_feed(arena, None, table.match_id)
    await follow(arena, feed, lambda moment: moment.view.to_act in (0, 1))
    late, waiting = feed.latest.view.to_act, feed.latest.number
    skip(arena, 125, feed)
    await follow(arena, feed, lambda moment: moment.number > waiting)

    await asyncio.gather(play_to_the_end(ana), play_to_the_end(beto))
    record = await get_record(arena, table.match_id)
    assert record.ended == "played" and list(record.seats) == ["Ana", "Beto", "easy", "easy"]
    assert [(fault.seat, fault.reason) for fault in record.faults] == [(late, "late")]
    await button(ana, "Back to the room").click()
    await expect(beto.locator("#lobby-code")).to_have_text(code)


async def test_chat_and_voice_come_back_after_the_network_does(pair, visit):
    ana, beto = await pair(0, **MICROPHONE), await pair(1, **MICROPHONE)
    for page in (ana, beto):
        await button(page, "Join voice").click()
    await hear_each_other(ana, beto)

    await beto.context.set_offline(True)
    await expect(beto.locator("#talk-problem")).to_contain_text("Reconnecting")
    await write(beto, "written offline")
    await write(ana, "said meanwhile")
    await expect(lines(ana)).to_have_text(["said meanwhile"])
    await beto.context.set_offline(False)
    for page in (ana, beto):
        await expect(lines(page)).to_have_text(["said meanwhile", "written offline"])
    await hear_each_other(beto, ana)
    visit.complaints[:] = [line for line in visit.complaints if "WebSocket" not in line]

    second_tab = await beto.context.new_page()
    await second_tab.goto(beto.url)
    await button(second_tab, "Join voice").click()
    await expect(beto.locator("#voice-status")).to_contain_text("moved to another tab")
    await hear_each_other(second_tab, ana)

    await button(ana, "Mute everyone").click()
    await ana.reload()
    await expect(lines(ana)).to_have_text(["said meanwhile"])
    await until(ana, "made.sounds.length && made.sounds.every((sound) => sound.muted)")

    # Giving up a seat ends its voice at both ends.
    await button(ana, "Remove Beto").click()
    await expect(second_tab.locator("#talk")).to_be_hidden()
    await until(second_tab, "made.microphones.every((track) => track.readyState === 'ended')")
    for page in (ana, second_tab):
        await until(page, "made.connections.every((each) => each.connectionState === 'closed')")


@pytest.mark.parametrize("refuses_microphones", [True])
async def test_a_player_is_told_why_there_is_no_voice(pair, site):
    refusing = await pair(0)
    await button(refusing, "Join voice").click()
    await expect(refusing.locator("#voice-status")).to_contain_text("microphone was refused")

    plain = await pair(1, at=site.replace("127.0.0.1", PLAIN_HTTP_HOST))
    await button(plain, "Join voice").click()
    await expect(plain.locator("#voice-status")).to_contain_text("only on HTTPS pages")
    await button(plain, "Copy code").click()
    await plain.locator("#talk-text").press("Control+V")
    await plain.keyboard.press("Enter")
    await expect(lines(refusing)).to_have_text([await plain.locator("#lobby-code").inner_text()])

    # With no route that avoids a relay, as between two strict networks.
    ana, beto = refusing, await pair(1, **MICROPHONE)
    await ana.context.grant_permissions(["microphone"])
    await ana.clock.install()
    await ana.reload()
    for page in (ana, beto):
        await page.evaluate("""() => {
          const construct = (kind) => new kind({ iceTransportPolicy: "relay" });
          window.RTCPeerConnection = new Proxy(RTCPeerConnection, { construct });
        }""")
        await button(page, "Join voice").click()
    await until(ana, "made.connections.length")
    # In steps, since a long silence would make the page connect again.
    for word in ("one", "two", "three"):
        await beto.locator("#talk-text").fill(word)
        await beto.keyboard.press("Enter")
        await expect(lines(ana).last).to_have_text(word)
        await ana.clock.fast_forward(7000)
    await expect(ana.locator("#voice-status")).to_contain_text("need a TURN relay")
